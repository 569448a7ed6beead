/* Vectors of codes: loading them, finding their least and packing some of them into a list. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TOP_K_CODES_H
#define UNISORT_BACKEND_OPENCL_CPU_TOP_K_CODES_H

#include "backend_opencl/cpu/compress.h"
#include "backend_opencl/cpu/square.h"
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

INLINE Codes load_codes(GLOBAL const Code *from) {
    return ((GLOBAL const UnalignedCodes *)from)->codes;
}

INLINE void store_codes(GLOBAL Code *to, Codes codes) {
    ((GLOBAL UnalignedCodes *)to)->codes = codes;
}

/* ---- Lanes as bits ---- */

INLINE u32 lanes_where(SignedCodes truths) {
    return bits_of(CONVERT(truths, int));
}

INLINE u32 first_lanes(u32 count) {
    return (1U << MIN(count, (u32)LANES)) - 1;
}

/* Lanes from `count` on become `padding`. */
INLINE Codes padded_from(Codes codes, u32 count, Code padding) {
    return CONVERT(LANE_NUMBERS, CODE_TYPE) < (Code)count ? codes : (Codes)padding;
}

/* ---- From keys to codes, in two steps that make order_code() ---- */

/* Rough codes keep NaNs and zeros apart. Their least is still that of the least code, which saves
 * the second step for most keys. */
INLINE Codes rough_codes(KeyOrder order, Codes keys) {
    SignedCodes at_top = CONVERT(keys << (8 * (sizeof(Key) - KEY_BYTES)), SIGNED_TYPE);
    Codes flipped = at_top < 0 ? keys ^ (Code)order.negative_flip : keys;
    Codes ascending = flipped + (Code)(order.sign_flip - order.rotation);
    return (ascending ^ (Code)order.reverse) & (Code)order.mask;
}

INLINE Codes tie_codes(KeyOrder order, Codes rough) {
    Codes codes = MIN(rough ^ (Code)order.reverse, (Codes)(Code)order.ceiling);
    codes = codes == (Code)order.minus_zero ? (Codes)(Code)(order.minus_zero + order.ties_zeros)
                                            : codes;
    return codes ^ (Code)order.reverse;
}

INLINE Codes load_keys(GLOBAL const StoredKey *keys) {
    return CONVERT(((GLOBAL const UnalignedKeys *)keys)->keys, CODE_TYPE);
}

/* Reads no more than `count`. */
INLINE Codes load_last_keys(GLOBAL const StoredKey *keys, u32 count) {
    EachCode loaded = {0};
    for (u32 lane = 0; lane < MIN(count, (u32)LANES); lane++)
        loaded.lane[lane] = keys[lane];
    return loaded.all;
}

INLINE void prefetch_vector(GLOBAL const StoredKey *keys) {
    UNROLL_FULLY
    for (int i = 0; i < LANES; i += 64 / KEY_BYTES)
        PREFETCH(keys + i);
}

/* ---- Across lanes ---- */

INLINE void transpose_codes(Codes v[LANES]) {
    UNROLL_FULLY
    for (int bit = 0; bit < LANE_BITS; bit++) {
        UNROLL_FULLY
        for (int pair = 0; pair < LANES / 2; pair++) {
            int i = lower_of_pair(pair, bit);
            Codes a = v[i], b = v[i + (1 << bit)];
            v[i] = (Codes)(a.even, b.even);
            v[i + (1 << bit)] = (Codes)(a.odd, b.odd);
        }
    }
}

/* The lesser of each two neighbours: those of `a`, then those of `b`. */
INLINE Codes lesser_neighbours(Codes a, Codes b) {
    Codes even = (Codes)(a.even, b.even), odd = (Codes)(a.odd, b.odd);
    return MIN(even, odd);
}

INLINE Code least_lane(Codes codes) {
    UNROLL_FULLY
    for (int bit = 0; bit < LANE_BITS; bit++)
        codes = lesser_neighbours(codes, codes);
    return codes.s0;
}

/* Lane i gets the least of vector i. */
INLINE Codes least_of_each(Codes v[LANES]) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= 0; bit--) {
        UNROLL_FULLY
        for (int i = 0; i < LANES / 2; i++)
            if (i < 1 << bit)
                v[i] = lesser_neighbours(v[2 * i], v[2 * i + 1]);
    }
    return v[0];
}

/* ---- Packing ---- */

/* Stores the chosen lanes side by side, and garbage up to a whole vector. */
INLINE void keep_codes(GLOBAL Code *to, Codes codes, u32 chosen) {
#if KEY_BYTES == 8
    to += keep_wide_lanes(to, GLUE(as_, IN_LANES(uint))(codes.lo), chosen & first_lanes(LANES / 2));
    keep_wide_lanes(to, GLUE(as_, IN_LANES(uint))(codes.hi), chosen >> LANES / 2);
#else
    keep_lanes(to, codes, chosen);
#endif
}

#endif
