/* The steps of the sorting networks, on a square of LANES vectors that stays in the registers.
 * Every count is a constant, so that the loops vanish. Comparisons are only ever made between whole
 * vectors: zip() brings lanes that must meet into different vectors. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SQUARE_H
#define UNISORT_BACKEND_OPENCL_CPU_SQUARE_H

#include "backend_opencl/cpu/vectors.h"

INLINE void exchange(Vector *low, Vector *high) {
    Vector a = *low, b = *high;
    *low = MIN(a, b);
    *high = MAX(a, b);
}

/* Intel runs 64-byte minima and maxima on one port, and logic on two. Shuffles take the second, so
 * this is for steps that have none. */
INLINE void exchange_unshuffled(Vector *low, Vector *high) {
#if INTEL_CPU && VECTOR_BYTES == 64
    Vector both = *low ^ *high;
    *low = MIN(*low, *high);
    *high = both ^ *low;
#else
    exchange(low, high);
#endif
}

/* Interleaves two vectors in the way that parts their lanes by `bit` of the lane's number, once the
 * higher bits have had their turn. Below bit 0, it brings all lanes home again. */
INLINE void zip(Vector *low, Vector *high, int bit) {
    Vector a = *low, b = *high;
    if (bit >= 2) {
        *low = PICK(a, b, LOW_QUADS);
        *high = PICK(a, b, HIGH_QUADS);
    } else if (bit >= 0) {
        *low = PICK(a, b, LOW_IN_QUADS);
        *high = PICK(a, b, HIGH_IN_QUADS);
    } else {
        *low = PICK(a, b, LOW_LANES);
        *high = PICK(a, b, HIGH_LANES);
    }
}

/* The index of the `pair`-th vector in which `bit` is clear. */
INLINE int lower_of_pair(int pair, int bit) {
    return pair + (pair >> bit << bit);
}

INLINE void transpose(Vector *v) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= 0; bit--) {
        UNROLL_FULLY
        for (int pair = 0; pair < LANES / 2; pair++) {
            int i = lower_of_pair(pair, bit);
            zip(&v[i], &v[i + (1 << bit)], bit);
        }
    }
}

/* Batcher's odd-even merge sort, in every lane at once. */
INLINE void sort_columns(Vector *v) {
    UNROLL_FULLY
    for (int level = 0; level < LANE_BITS; level++) {
        UNROLL_FULLY
        for (int bit = LANE_BITS - 1; bit >= 0; bit--) {
            UNROLL_FULLY
            for (int pair = 0; pair < LANES / 2; pair++) {
                int i = lower_of_pair(pair, bit) + (bit < level ? 1 << bit : 0), j = i + (1 << bit);
                if (bit <= level && i >> (level + 1) == j >> (level + 1))
                    exchange_unshuffled(&v[i], &v[j]);
            }
        }
    }
}

/* The first step of merging runs into groups of 2^bits vectors: each run meets the mirror image of
 * its neighbour. The upper halves keep their lanes reversed, which no later step minds. */
INLINE void fold(Vector *v, int count, int bits, bool across_lanes) {
    UNROLL_FULLY
    for (int pair = 0; pair < count / 2; pair++) {
        int i = lower_of_pair(pair, bits - 1), j = i ^ ((1 << bits) - 1);
        if (across_lanes)
            v[j] = PICK(v[j], v[j], BACKWARDS);
        exchange(&v[i], &v[j]);
    }
}

/* Puts the vectors of each bitonic group of 2^bits in order, and leaves each vector bitonic. */
INLINE void merge_vectors(Vector *v, int count, int bits) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= 0; bit--) {
        UNROLL_FULLY
        for (int pair = 0; pair < count / 2; pair++) {
            int i = lower_of_pair(pair, bit);
            if (bit < bits)
                exchange_unshuffled(&v[i], &v[i + (1 << bit)]);
        }
    }
}

/* Sorts each of a square's bitonic vectors. */
INLINE void merge_lanes(Vector *v) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= -1; bit--) {
        UNROLL_FULLY
        for (int i = 0; i < LANES; i += 2) {
            zip(&v[i], &v[i + 1], bit);
            if (bit >= 0)
                exchange(&v[i], &v[i + 1]);
        }
    }
}

INLINE void load_vectors(Vector *v, GLOBAL const Vector *from, int stride) {
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        v[i] = from[i * stride];
}

INLINE void store_vectors(GLOBAL Vector *to, int stride, const Vector *v) {
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        to[i * stride] = v[i];
}

#endif
