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

/* ---- Shuffles of two vectors. Those within quads of 16 bytes cost half as much as the others.
 * ---- */

/* Sources for PICK(), each for the first or the second of two results. */
#define ZIPPED(lane, half) (lane % 2 * LANES + lane / 4 * 4 + 2 * half + lane % 4 / 2)
#define UNZIPPED(lane, parity) (lane / 2 % 2 * LANES + lane / 4 * 4 + lane % 2 * 2 + parity)
#define ALTERNATE_QUADS(lane, parity) (lane / 4 * 8 + 4 * parity + lane % 4)
#define HALVES(lane, half) (lane / (LANES / 2) * LANES + half * (LANES / 2) + lane % (LANES / 2))
/* These two undo what merge_lanes() has done to groups of 8 and of 16 lanes. */
#define EIGHTS(lane, half) (lane % 2 * LANES + half * (LANES / 2) + lane / 8 * 4 + lane % 8 / 2)
#define SIXTEENS(lane, half) (lane % 2 * LANES + half * 4 + lane / 8 * 8 + lane % 8 / 2)

#define FLIPPED(lane, bits) (lane ^ (bits))

#define SHUFFLE(low, high, source)                                                                 \
    do {                                                                                           \
        Vector a = low, b = high;                                                                  \
        low = PICK(a, b, source, 0);                                                               \
        high = PICK(a, b, source, 1);                                                              \
    } while (0)

/* The index of the `pair`-th vector in which `bit` is clear. */
INLINE int lower_of_pair(int pair, int bit) {
    return pair + (pair >> bit << bit);
}

/* A transposition turns each block of four by four, and then the blocks. x86 and Arm have an
 * instruction for each shuffle. */
INLINE void transpose_in_steps(Vector *v, int steps) {
    UNROLL_FULLY
    for (int step = 0; step < steps; step++) {
        int bit = step < 2 ? 1 - step : step;
        UNROLL_FULLY
        for (int pair = 0; pair < LANES / 2; pair++) {
            int i = lower_of_pair(pair, bit);
            if (bit < 2)
                SHUFFLE(v[i], v[i + (1 << bit)], ZIPPED);
            else
                SHUFFLE(v[i], v[i + (1 << bit)], ALTERNATE_QUADS);
        }
    }
}

INLINE void transpose(Vector *v) {
    transpose_in_steps(v, LANE_BITS);
}

/* Loading half a vector from each of two rows is cheaper than a step of transposing them. Vector i
 * then takes the halves that lie at half_offset(i) in half_row(i), and four rows on. */
INLINE size_t half_row(size_t i) {
    return i % 4 + i % (LANES / 2) / 4 * 8;
}

INLINE size_t half_offset(size_t i) {
    return i / (LANES / 2) * (LANES / 2);
}

/* What vector i would take from rows that were all `row`. */
INLINE Vector halves_of(Vector row, size_t i) {
    return half_offset(i) ? (Vector)(row.hi, row.hi) : (Vector)(row.lo, row.lo);
}

INLINE void transpose_halves(Vector *v) {
    transpose_in_steps(v, LANE_BITS - 1);
}

/* Batcher's odd-even merge, in every lane at once, of each two sorted runs of 2^level vectors. It
 * takes fewer steps than a bitonic merge, but cannot be cut into passes. */
INLINE void merge_odd_even(Vector *v, int count, int level) {
    UNROLL_FULLY
    for (int bit = LANE_BITS; bit >= 0; bit--) {
        UNROLL_FULLY
        for (int pair = 0; pair < count / 2; pair++) {
            int i = lower_of_pair(pair, bit) + (bit < level ? 1 << bit : 0), j = i + (1 << bit);
            if (bit <= level && i >> (level + 1) == j >> (level + 1))
                exchange_unshuffled(&v[i], &v[j]);
        }
    }
}

INLINE void sort_columns(Vector *v) {
    UNROLL_FULLY
    for (int level = 0; level < LANE_BITS; level++)
        merge_odd_even(v, LANES, level);
}

/* The first step of merging runs into groups of 2^bits vectors: each run meets the mirror image of
 * its neighbour. The upper halves keep their lanes reversed, which no later step minds. */
INLINE void fold(Vector *v, int count, int bits, bool across_lanes) {
    UNROLL_FULLY
    for (int pair = 0; pair < count / 2; pair++) {
        int i = lower_of_pair(pair, bits - 1), j = i ^ ((1 << bits) - 1);
        if (across_lanes)
            v[j] = PICK(v[j], v[j], FLIPPED, LANES - 1);
        exchange(&v[i], &v[j]);
    }
}

/* Putting the vectors of each bitonic group of 2^bits in order, depth first: takes the steps that
 * vector `i` still waits for. Stores can then start early, and keep pace with the steps. */
INLINE void merge_up_to(Vector *v, int i, int bits) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= 0; bit--) {
        UNROLL_FULLY
        for (int k = 0; k < LANES / 2; k++)
            if (bit < bits && k < 1 << bit && i % (2 << bit) == 0)
                exchange_unshuffled(&v[i + k], &v[i + k + (1 << bit)]);
    }
}

/* All of those steps, which leave each vector bitonic. */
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
        SHUFFLE(*low, *high, EIGHTS);
    else
        SHUFFLE(*low, *high, SIXTEENS);
}

/* Sorts each bitonic group of 2^bits lanes, in each vector of a square. */
INLINE void merge_lanes(Vector *v, int bits) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= -1; bit--) {
        UNROLL_FULLY
        for (int i = 0; i < LANES; i += 2) {
            if (bit < bits)
                part_lanes(&v[i], &v[i + 1], bit, bits);
            if (bit < bits && bit >= 0)
                exchange(&v[i], &v[i + 1]);
        }
    }
}

#endif
