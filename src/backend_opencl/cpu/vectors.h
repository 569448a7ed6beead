/* Vectors of 32-bit words. With 16-byte registers, a vector is a pair of them. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_VECTORS_H
#define UNISORT_BACKEND_OPENCL_CPU_VECTORS_H

#include "backend_opencl/cpu/hints.h"

/* Lanes of two vectors, in the orders that x86 and Arm have single instructions for. A quad is four
 * lanes, or 16 bytes. */
#if VECTOR_BYTES == 64
typedef uint16 Vector;
typedef int16 Truths;
enum { LANE_BITS = 4 };
#define FORWARDS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define BACKWARDS 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0
#define LOW_LANES 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define HIGH_LANES 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#define LOW_QUADS 0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23
#define HIGH_QUADS 8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14, 15, 28, 29, 30, 31
#define LOW_IN_QUADS 0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29
#define HIGH_IN_QUADS 2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31
#else
typedef uint8 Vector;
typedef int8 Truths;
enum { LANE_BITS = 3 };
#define FORWARDS 0, 1, 2, 3, 4, 5, 6, 7
#define BACKWARDS 7, 6, 5, 4, 3, 2, 1, 0
#define LOW_LANES 0, 8, 1, 9, 2, 10, 3, 11
#define HIGH_LANES 4, 12, 5, 13, 6, 14, 7, 15
#define LOW_QUADS 0, 1, 2, 3, 8, 9, 10, 11
#define HIGH_QUADS 4, 5, 6, 7, 12, 13, 14, 15
#define LOW_IN_QUADS 0, 8, 1, 9, 4, 12, 5, 13
#define HIGH_IN_QUADS 2, 10, 3, 11, 6, 14, 7, 15
#endif

#ifdef CLANG_ON_X86
#define PICK(a, b, lanes) __builtin_shufflevector(a, b, lanes)
#else
#define PICK(a, b, lanes) shuffle2(a, b, (Vector)(lanes))
#endif

#define LANE_NUMBERS ((Vector)(FORWARDS))

enum { LANES = 1 << LANE_BITS };

typedef union Lanes {
    Vector vector;
    u32 lanes[LANES];
    u64 wide_lanes[LANES / 2];
} Lanes;

typedef struct __attribute__((packed)) Unaligned {
    Vector vector;
} Unaligned;

INLINE Vector load_unaligned(GLOBAL const void *from) {
    return ((GLOBAL const Unaligned *)from)->vector;
}

INLINE void store_unaligned(GLOBAL void *to, Vector vector) {
    ((GLOBAL Unaligned *)to)->vector = vector;
}

/* Rounds `bytes` up to whole vectors. */
INLINE void copy_vectors(GLOBAL void *to, GLOBAL const void *from, size_t bytes) {
    SCALAR_LOOP
    for (size_t at = 0; at < bytes; at += sizeof(Vector))
        store_unaligned((GLOBAL char *)to + at, load_unaligned((GLOBAL const char *)from + at));
}

/* Bit i is set if lane i is true. */
INLINE u32 bits_of(Truths truths) {
#if defined(CLANG_ON_X86) && VECTOR_BYTES == 64 && defined(__AVX512DQ__)
    return __builtin_ia32_cvtd2mask512(truths);
#elif defined(CLANG_ON_X86) && VECTOR_BYTES == 32 && defined(__AVX__)
    return __builtin_ia32_movmskps256(as_float8(truths));
#else
    Lanes weights = {truths ? (Vector)1 << LANE_NUMBERS : (Vector)0};
    u32 bits = 0;
    UNROLL_FULLY
    for (int lane = 0; lane < LANES; lane++)
        bits |= weights.lanes[lane];
    return bits;
#endif
}

/* Bit i is set if lane i is below `limit`. */
INLINE u32 lanes_below(Vector words, u32 limit) {
    return bits_of(words < limit);
}

/* The same for lanes of 8 bytes. */
INLINE u32 wide_lanes_below(Vector words, u64 limit) {
#if defined(CLANG_ON_X86) && VECTOR_BYTES == 64 && defined(__AVX512DQ__)
    return __builtin_ia32_cvtq2mask512(as_ulong8(words) < limit);
#elif defined(CLANG_ON_X86) && VECTOR_BYTES == 32 && defined(__AVX__)
    return __builtin_ia32_movmskpd256(as_double4(as_ulong4(words) < limit));
#else
    Lanes all = {words};
    u32 bits = 0;
    UNROLL_FULLY
    for (int lane = 0; lane < LANES / 2; lane++)
        bits |= (u32)(all.wide_lanes[lane] < limit) << lane;
    return bits;
#endif
}

#endif
