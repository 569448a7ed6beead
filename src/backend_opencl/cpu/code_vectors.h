/* Vectors of LANES keys or codes, of any width. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_CODE_VECTORS_H
#define UNISORT_BACKEND_OPENCL_CPU_CODE_VECTORS_H

#include "backend_opencl/cpu/vectors.h"
#include "kernels/keys.h"

typedef Key Code;

#define PASTE(a, b) a##b
#define GLUE(a, b) PASTE(a, b)
#if VECTOR_BYTES == 64
#define IN_LANES(name) GLUE(name, 16)
#else
#define IN_LANES(name) GLUE(name, 8)
#endif

#if KEY_BYTES == 8
#define CODE_TYPE ulong
#define STORED_TYPE ulong
#define SIGNED_TYPE long
#else
#define CODE_TYPE uint
#if KEY_BYTES == 4
#define STORED_TYPE uint
#elif KEY_BYTES == 2
#define STORED_TYPE ushort
#else
#define STORED_TYPE uchar
#endif
#define SIGNED_TYPE int
#endif

typedef IN_LANES(CODE_TYPE) Codes;
typedef IN_LANES(SIGNED_TYPE) SignedCodes;

#ifdef CLANG_ON_X86
#define CONVERT(vector, type) __builtin_convertvector(vector, IN_LANES(type))
#else
#define CONVERT(vector, type) GLUE(convert_, IN_LANES(type))(vector)
#endif

typedef struct __attribute__((packed)) UnalignedKeys {
    IN_LANES(STORED_TYPE) keys;
} UnalignedKeys;

typedef struct __attribute__((packed)) UnalignedCodes {
    Codes codes;
} UnalignedCodes;

typedef union EachCode {
    Codes all;
    Code lane[LANES];
} EachCode;

INLINE Codes load_code_vector(GLOBAL const Code *from) {
    return ((GLOBAL const UnalignedCodes *)from)->codes;
}

INLINE Codes load_code_halves(GLOBAL const Code *low, GLOBAL const Code *high) {
#if KEY_BYTES == 8
    return (Codes)(load_code_vector(low).lo, load_code_vector(high).lo);
#else
    return load_halves(low, high);
#endif
}

INLINE void store_code_vector(GLOBAL Code *to, Codes codes) {
    ((GLOBAL UnalignedCodes *)to)->codes = codes;
}

INLINE Codes load_keys(GLOBAL const StoredKey *keys) {
    return CONVERT(((GLOBAL const UnalignedKeys *)keys)->keys, CODE_TYPE);
}

INLINE u32 lanes_where(SignedCodes truths) {
    return bits_of(CONVERT(truths, int));
}

INLINE Vector top_words(Codes codes) {
    return CONVERT(codes >> (8 * sizeof(Code) - 32), uint);
}

/* As flip_negative() does to one. */
INLINE Codes flip_negatives(KeyOrder order, Codes keys) {
    SignedCodes at_top = CONVERT(keys << (8 * (sizeof(Key) - KEY_BYTES)), SIGNED_TYPE);
    return keys ^ (CONVERT(at_top >> (8 * sizeof(Key) - 1), CODE_TYPE) & (Code)order.negative_flip);
}

/* As bare_code() does to one, but with stray bits above a narrow key's. */
INLINE Codes bare_codes(KeyOrder order, Codes keys) {
    return (flip_negatives(order, keys) + (Code)(order.sign_flip - order.rotation)) ^
           (Code)order.reverse;
}

INLINE Codes keys_of_codes(KeyOrder order, Codes codes) {
    return flip_negatives(order,
                          (codes ^ (Code)order.reverse) - (Code)(order.sign_flip - order.rotation));
}

#endif
