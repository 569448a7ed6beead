/* A sorting network on whole 64-bit codes, for keys whose top bits would tie again and again in the
 * 32-bit words of leaf.h. It is bitonic, and stays in the registers. Code i of the order is in
 * lane i / WIDE_ROWS of row i % WIDE_ROWS, so most steps compare whole rows. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_WIDE_H
#define UNISORT_BACKEND_OPENCL_CPU_WIDE_H

#include "backend_opencl/cpu/vectors.h"

/* A vector's words in pairs. */
#if VECTOR_BYTES == 64
typedef ulong8 Wide;
#define AS_WIDE as_ulong8
#define AS_VECTOR as_uint16
#else
typedef ulong4 Wide;
#define AS_WIDE as_ulong4
#define AS_VECTOR as_uint8
#endif

enum {
    WIDE_LANE_BITS = LANE_BITS - 1,
    WIDE_LANES = 1 << WIDE_LANE_BITS,
    WIDE_ROWS = LANES,
    WIDE_ITEMS = WIDE_ROWS * WIDE_LANES
};

/* As PICK(), for wide lanes. */
#define HALF_OF(lane, source) (2 * source(lane / 2) + lane % 2)
#define PICK_WIDE(a, b, source) AS_WIDE(PICK(AS_VECTOR(a), AS_VECTOR(b), HALF_OF, source))
#define WIDE_LANE_NUMBERS (AS_WIDE(LANE_NUMBERS) >> 33)

#define FLIP_0(lane) ((lane) ^ 1)
#define FLIP_1(lane) ((lane) ^ 2)
#define FLIP_2(lane) ((lane) ^ 4)
#define ZIP_LOW(lane) ((lane) / 2 + (lane) % 2 * WIDE_LANES)
#define ZIP_HIGH(lane) (ZIP_LOW(lane) + WIDE_LANES / 2)

/* Each lane takes the one whose number differs in the given bits. */
INLINE Wide flip_lanes(Wide row, int bits) {
    row = bits & 1 ? PICK_WIDE(row, row, FLIP_0) : row;
    row = bits & 2 ? PICK_WIDE(row, row, FLIP_1) : row;
    return bits & 4 ? PICK_WIDE(row, row, FLIP_2) : row;
}

/* Orders each pair of codes whose numbers differ in the bits of `flip`, the highest being `top`. */
INLINE void exchange_wide(Wide *rows, int flip, int top) {
    Wide partners[WIDE_ROWS];
    UNROLL_FULLY
    for (int i = 0; i < WIDE_ROWS; i++)
        partners[i] = flip_lanes(rows[i ^ flip % WIDE_ROWS], flip / WIDE_ROWS);
    UNROLL_FULLY
    for (int i = 0; i < WIDE_ROWS; i++) {
        Wide lower = MIN(rows[i], partners[i]), higher = MAX(rows[i], partners[i]);
        rows[i] = ((WIDE_LANE_NUMBERS * WIDE_ROWS + (u64)i) & (u64)top) != 0 ? higher : lower;
    }
}

/* Sorts up to WIDE_ITEMS codes. The array is aligned, and has room for that many. */
FUNCTION void sort_wide(GLOBAL u64 *codes, u32 count) {
    GLOBAL Wide *stored = (GLOBAL Wide *)codes;
    Wide rows[WIDE_ROWS];
    UNROLL_FULLY
    for (int i = 0; i < WIDE_ROWS; i++)
        rows[i] = WIDE_LANE_NUMBERS + (u64)i * WIDE_LANES < count ? stored[i] : ~(Wide)0;

    UNROLL_FULLY
    for (int level = 0; level < LANE_BITS + WIDE_LANE_BITS; level++) {
        exchange_wide(rows, (2 << level) - 1, 1 << level);
        UNROLL_FULLY
        for (int bit = LANE_BITS + WIDE_LANE_BITS - 1; bit >= 0; bit--)
            if (bit < level)
                exchange_wide(rows, 1 << bit, 1 << bit);
    }

    /* Each round moves the top bit of the row's number to the bottom of the lane's. */
    UNROLL_FULLY
    for (int round = 0; round < LANE_BITS; round++) {
        Wide zipped[WIDE_ROWS];
        UNROLL_FULLY
        for (int i = 0; i < WIDE_ROWS / 2; i++) {
            zipped[2 * i] = PICK_WIDE(rows[i], rows[i + WIDE_ROWS / 2], ZIP_LOW);
            zipped[2 * i + 1] = PICK_WIDE(rows[i], rows[i + WIDE_ROWS / 2], ZIP_HIGH);
        }
        UNROLL_FULLY
        for (int i = 0; i < WIDE_ROWS; i++)
            rows[i] = zipped[i];
    }
    UNROLL_FULLY
    for (int i = 0; i < WIDE_ROWS; i++)
        stored[i] = rows[i];
}

#endif
