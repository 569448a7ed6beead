/* The steps of the sorting networks, on a square of LANES vectors that stays in the registers.
 * Counts are constants, so that the loops vanish. Comparisons are only ever made between whole
 * vectors: part_lanes() brings lanes that must meet into different ones. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SQUARE_H
#define UNISORT_BACKEND_OPENCL_CPU_SQUARE_H

#include "backend_opencl/cpu/shuffles.h"

/* Finds the higher word by logic. AVX-512 has ports to spare for that beside wide minima, and on
 * Intel beside narrow ones too. */
INLINE void exchange_by_logic(Vector *low, Vector *high, Width width) {
    Vector both = *low ^ *high;
    *low = lower_words(*low, *high, width);
    *high = both ^ *low;
}

INLINE void exchange(Vector *low, Vector *high, Width width) {
    if (width == WIDE && HAS_WIDE_MINIMUM) {
        exchange_by_logic(low, high, width);
        return;
    }
    Vector a = *low, b = *high;
    *low = lower_words(a, b, width);
    *high = higher_words(a, b, width);
}

/* For steps without shuffles, which on Intel take the spare port. */
INLINE void exchange_unshuffled(Vector *low, Vector *high, Width width) {
#if INTEL_CPU && VECTOR_BYTES == 64
    exchange_by_logic(low, high, width);
#else
    exchange(low, high, width);
#endif
}

/* Batcher's odd-even merge, in every lane at once, of each two sorted runs of 2^level vectors. It
 * takes fewer steps than a bitonic merge, but cannot be cut into passes. */
INLINE void merge_odd_even(Vector *v, int count, int level, Width width) {
    UNROLL_FULLY
    for (int bit = LANE_BITS; bit >= 0; bit--) {
        UNROLL_FULLY
        for (int pair = 0; pair < count / 2; pair++) {
            int i = lower_of_pair(pair, bit) + (bit < level ? 1 << bit : 0), j = i + (1 << bit);
            if (bit <= level && i >> (level + 1) == j >> (level + 1))
                exchange_unshuffled(&v[i], &v[j], width);
        }
    }
}

INLINE void sort_columns(Vector *v, Width width) {
    UNROLL_FULLY
    for (int level = 0; level < LANE_BITS; level++)
        merge_odd_even(v, LANES, level, width);
}

/* The first step of merging runs into groups of 2^bits vectors: each run meets the mirror image of
 * its neighbour. The upper halves keep their lanes reversed, which no later step minds. */
INLINE void fold(Vector *v, int count, int bits, bool across_lanes, Width width) {
    UNROLL_FULLY
    for (int pair = 0; pair < count / 2; pair++) {
        int i = lower_of_pair(pair, bits - 1), j = i ^ ((1 << bits) - 1);
        if (across_lanes)
            v[j] = width == WIDE ? PICK(v[j], v[j], FLIPPED, LANES - 2)
                                 : PICK(v[j], v[j], FLIPPED, LANES - 1);
        exchange(&v[i], &v[j], width);
    }
}

/* Putting the vectors of each bitonic group of 2^bits in order, depth first: takes the steps that
 * vector `i` still waits for. Stores can then start early, and keep pace with the steps. */
INLINE void merge_up_to(Vector *v, int i, int bits, Width width) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= 0; bit--) {
        UNROLL_FULLY
        for (int k = 0; k < LANES / 2; k++)
            if (bit < bits && k < 1 << bit && i % (2 << bit) == 0)
                exchange_unshuffled(&v[i + k], &v[i + k + (1 << bit)], width);
    }
}

/* All of those steps, which leave each vector bitonic. */
INLINE void merge_vectors(Vector *v, int count, int bits, Width width) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= 0; bit--) {
        UNROLL_FULLY
        for (int pair = 0; pair < count / 2; pair++) {
            int i = lower_of_pair(pair, bit);
            if (bit < bits)
                exchange_unshuffled(&v[i], &v[i + (1 << bit)], width);
        }
    }
}

/* Parts the lanes of two vectors by `bit` of their place in groups of 2^bits, once the higher bits
 * have had their turn. Below bit 0, it brings all lanes home again. */
INLINE void part_lanes(Vector *low, Vector *high, int bit, int bits) {
    if (bit == 3)
        SHUFFLE(*low, *high, HALVES);
    else if (bit == 2)
        SHUFFLE(*low, *high, ALTERNATE_QUADS);
    else if (bit == 0 && bits == 1)
        SHUFFLE(*low, *high, UNZIPPED);
    else if (bit >= 0 || bits <= 2)
        SHUFFLE(*low, *high, ZIPPED);
    else if (bits == 3)
        SHUFFLE(*low, *high, INTERLEAVED);
    else
        SHUFFLE(*low, *high, SIXTEENS);
}

/* The same for wide lanes. */
INLINE void part_wide_lanes(Vector *low, Vector *high, int bit, int bits) {
    if (bit == 2)
        SHUFFLE(*low, *high, HALVES);
    else if (bit == 1)
        SHUFFLE(*low, *high, ALTERNATE_QUADS);
    else if (bit == 0 || bits == 1)
        SHUFFLE(*low, *high, WIDE_ZIPPED);
    else if (bits == 2)
        SHUFFLE(*low, *high, WIDE_INTERLEAVED);
    else
        SHUFFLE(*low, *high, WIDE_EIGHTS);
}

/* Sorts each bitonic group of 2^bits words, in each vector of a square. */
INLINE void merge_lanes(Vector *v, int bits, Width width) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= -1; bit--) {
        if (bit >= bits || bit >= LANE_BITS - (int)width)
            continue;
        UNROLL_FULLY
        for (int i = 0; i < LANES; i += 2) {
            if (width == WIDE)
                part_wide_lanes(&v[i], &v[i + 1], bit, bits);
            else
                part_lanes(&v[i], &v[i + 1], bit, bits);
            if (bit >= 0)
                exchange(&v[i], &v[i + 1], width);
        }
    }
}

#endif
