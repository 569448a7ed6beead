/* Vectors of 32-bit words. With 16-byte registers, a vector is a pair of them. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_VECTORS_H
#define UNISORT_BACKEND_OPENCL_CPU_VECTORS_H

#include "backend_opencl/cpu/hints.h"

/* EACH_LANE() lists f(lane, ...) for every lane. LANE_OF() takes a constant. */
#if VECTOR_BYTES == 64
typedef uint16 Vector;
typedef uint8 HalfVector;
typedef int16 Truths;
enum { LANE_BITS = 4 };
#define EACH_LANE(f, a, b, c, d) EIGHT_LANES(f, 0, a, b, c, d), EIGHT_LANES(f, 8, a, b, c, d)
#define LANE_OF(v, i) ((i)&8 ? ONE_OF_8((v).hi, i) : ONE_OF_8((v).lo, i))
#define LANE_NUMBERS ((Vector)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#else
typedef uint8 Vector;
typedef uint4 HalfVector;
typedef int8 Truths;
enum { LANE_BITS = 3 };
#define EACH_LANE(f, a, b, c, d) EIGHT_LANES(f, 0, a, b, c, d)
#define LANE_OF ONE_OF_8
#define LANE_NUMBERS ((Vector)(0, 1, 2, 3, 4, 5, 6, 7))
#endif

#define TWO_LANES(f, i, a, b, c, d) f((i), a, b, c, d), f((i + 1), a, b, c, d)
#define FOUR_LANES(f, i, a, b, c, d) TWO_LANES(f, i, a, b, c, d), TWO_LANES(f, i + 2, a, b, c, d)
#define EIGHT_LANES(f, i, a, b, c, d) FOUR_LANES(f, i, a, b, c, d), FOUR_LANES(f, i + 4, a, b, c, d)

#define ONE_OF_2(v, i) ((i)&1 ? (v).hi : (v).lo)
#define ONE_OF_4(v, i) ((i)&2 ? ONE_OF_2((v).hi, i) : ONE_OF_2((v).lo, i))
#define ONE_OF_8(v, i) ((i)&4 ? ONE_OF_4((v).hi, i) : ONE_OF_4((v).lo, i))

/* A vector whose lane i is lane source(i, x) of `a` and `b` end to end. PoCL makes poor code of
 * shuffle2(), and at times loses sight of its constants. */
#ifdef CLANG_ON_X86
#define PICKED(lane, a, b, source, x) source(lane, x)
#define PICK(a, b, source, x) __builtin_shufflevector(a, b, EACH_LANE(PICKED, a, b, source, x))
#else
#define PICKED(lane, a, b, source, x)                                                              \
    (source(lane, x) < LANES ? LANE_OF(a, source(lane, x)) : LANE_OF(b, source(lane, x)))
#define PICK(a, b, source, x) ((Vector)(EACH_LANE(PICKED, a, b, source, x)))
#endif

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

typedef struct __attribute__((packed)) UnalignedHalf {
    HalfVector vector;
} UnalignedHalf;

INLINE Vector load_halves(GLOBAL const void *low, GLOBAL const void *high) {
    return (Vector)(((GLOBAL const UnalignedHalf *)low)->vector,
                    ((GLOBAL const UnalignedHalf *)high)->vector);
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

/* Of numbers below 2^16. */
INLINE Vector popcounts(Vector bits) {
    bits -= bits >> 1 & 0x5555;
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    bits = (bits + (bits >> 4)) & 0x0f0f;
    return (bits + (bits >> 8)) & 0x1f;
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
