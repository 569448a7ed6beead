/* Vectors of 32-bit words. With 16-byte registers, a vector is a pair of them. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_VECTORS_H
#define UNISORT_BACKEND_OPENCL_CPU_VECTORS_H

#include "backend_opencl/cpu/hints.h"

/* EACH_LANE() lists a macro's value for every lane. */
#if VECTOR_BYTES == 64
typedef uint16 Vector;
typedef int16 Truths;
enum { LANE_BITS = 4 };
#define EACH_LANE(f, x)                                                                            \
    FOUR_LANES(f, x, 0), FOUR_LANES(f, x, 4), FOUR_LANES(f, x, 8), FOUR_LANES(f, x, 12)
#else
typedef uint8 Vector;
typedef int8 Truths;
enum { LANE_BITS = 3 };
#define EACH_LANE(f, x) FOUR_LANES(f, x, 0), FOUR_LANES(f, x, 4)
#endif
#define FOUR_LANES(f, x, first)                                                                    \
    f((first), x), f((first + 1), x), f((first + 2), x), f((first + 3), x)

/* A vector whose lane i is lane source(i, x) of `a` and `b` end to end. */
#ifdef CLANG_ON_X86
#define PICK(a, b, source, x) __builtin_shufflevector(a, b, EACH_LANE(source, x))
#else
#define PICK(a, b, source, x) shuffle2(a, b, (Vector)(EACH_LANE(source, x)))
#endif

#define FLIPPED(lane, bits) (lane ^ (bits))
#define LANE_NUMBERS ((Vector)(EACH_LANE(FLIPPED, 0)))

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
