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

/* As flip_negative(), bare_code() and key_of_code() do to one, for a vector of any length. Codes
 * have stray bits above a narrow key's. */
#define FLIP_NEGATIVES(order, keys)                                                                \
    ((keys) ^ ((0 - ((keys) >> (8 * KEY_BYTES - 1) & 1)) & (Code)(order).negative_flip))
#define CODE_OFFSET(order) ((Code)((order).sign_flip - (order).rotation))
#define BARE_CODES(order, keys)                                                                    \
    ((FLIP_NEGATIVES(order, keys) + CODE_OFFSET(order)) ^ (Code)(order).reverse)
#define KEYS_OF_CODES(order, codes)                                                                \
    FLIP_NEGATIVES(order, ((codes) ^ (Code)(order).reverse) - CODE_OFFSET(order))

#endif
