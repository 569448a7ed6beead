/* Shuffles of two vectors, and transpositions made of them. Those within quads of 16 bytes cost
 * half as much as the others. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SHUFFLES_H
#define UNISORT_BACKEND_OPENCL_CPU_SHUFFLES_H

#include "backend_opencl/cpu/width.h"

/* Sources for PICK(), each for the first or the second of two results. */
#define ZIPPED(lane, half) (lane % 2 * LANES + lane / 4 * 4 + 2 * half + lane % 4 / 2)
#define UNZIPPED(lane, parity) (lane / 2 % 2 * LANES + lane / 4 * 4 + lane % 2 * 2 + parity)
#define ALTERNATE_QUADS(lane, parity) (lane / 4 * 8 + 4 * parity + lane % 4)
#define HALVES(lane, half) (lane / (LANES / 2) * LANES + half * (LANES / 2) + lane % (LANES / 2))
#define EVERY_OTHER(lane, parity) (2 * lane + parity)
#define INTERLEAVED(lane, half) (lane % 2 * LANES + half * (LANES / 2) + lane / 2)
/* This one and INTERLEAVED undo what merge_lanes() has done to groups of 16 and of 8 lanes. */
#define SIXTEENS(lane, half) (lane % 2 * LANES + half * 4 + lane / 8 * 8 + lane % 8 / 2)

/* Their counterparts for wide lanes, whose groups have half as many. */
#define WIDE_ZIPPED(lane, half) (lane / 2 % 2 * LANES + lane / 4 * 4 + 2 * half + lane % 2)
#define WIDE_INTERLEAVED(lane, half)                                                               \
    (lane / 2 % 2 * LANES + half * (LANES / 2) + lane / 4 * 2 + lane % 2)
#define WIDE_EIGHTS(lane, half)                                                                    \
    (lane / 2 % 2 * LANES + half * 4 + lane / 8 * 8 + lane % 8 / 4 * 2 + lane % 2)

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

/* A transposition turns each block of quads, and then the blocks. x86 and Arm have an instruction
 * for each shuffle. Wide words make two squares, one in each half of the vectors, and their blocks
 * take a step less. */
INLINE void transpose_in_steps(Vector *v, int steps, Width width) {
    const int block_steps = width == WIDE ? 1 : 2;
    UNROLL_FULLY
    for (int step = 0; step < steps; step++) {
        int bit = step < block_steps ? block_steps - 1 - step : step;
        UNROLL_FULLY
        for (int pair = 0; pair < LANES / 2; pair++) {
            int i = lower_of_pair(pair, bit);
            if (step >= block_steps)
                SHUFFLE(v[i], v[i + (1 << bit)], ALTERNATE_QUADS);
            else if (width == WIDE)
                SHUFFLE(v[i], v[i + (1 << bit)], WIDE_ZIPPED);
            else
                SHUFFLE(v[i], v[i + (1 << bit)], ZIPPED);
        }
    }
}

INLINE void transpose(Vector *v, Width width) {
    transpose_in_steps(v, LANE_BITS - width, width);
}

/* Where vector i of a transposed square lies, in lanes, if its columns start `pitch` apart. */
INLINE size_t column_place(size_t i, size_t pitch, Width width) {
    return i % (LANES >> width) * pitch + i / (LANES >> width) * LANES;
}

/* Loading half a vector from each of two rows is cheaper than a step of transposing them. Each side
 * of vector i then takes the half that lies half_offset() lanes into row half_row(). */
INLINE size_t half_row(size_t i, size_t side, Width width) {
    size_t quad = 4 >> width;
    return i % quad + side * quad + i % (LANES / 2 >> width) / quad * 2 * quad;
}

INLINE size_t half_offset(size_t i, Width width) {
    return i / (LANES / 2 >> width) * (LANES / 2);
}

/* The places in their rows of the words that vector i takes. */
INLINE Vector half_places(size_t i, Width width) {
    return (LANE_NUMBERS % (LANES / 2) + (u32)half_offset(i, width)) >> (u32)width;
}

INLINE void transpose_halves(Vector *v, Width width) {
    transpose_in_steps(v, LANE_BITS - width - 1, width);
}

#endif
