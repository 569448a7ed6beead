/* Sorts a tile: up to LANES squares, in L1. The words in each lane are first sorted as one long
 * column, which takes no shuffles. A column may be a short range of its own. Otherwise the columns
 * are merged across the lanes, and only the last pass turns them back into neighbouring words. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TILE_H
#define UNISORT_BACKEND_OPENCL_CPU_TILE_H

#include "backend_opencl/cpu/errands.h"
#include "backend_opencl/cpu/square.h"

enum {
    SQUARE_WORDS = LANES * LANES,
    /* Taller columns would outgrow L1, and their folds the registers. */
    MAX_COLUMN_WORDS = 2 * SQUARE_WORDS
};

/* Sorts after every word, or ties with one that it cannot be told from. */
#define PADDING 0xffffffffU

typedef struct Tile {
    Vector rows[MAX_COLUMN_WORDS];
    u32 squares;
    Errands *errands;
} Tile;

INLINE void take_rows(Vector *v, const Vector *rows, size_t stride) {
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        v[i] = rows[i * stride];
}

INLINE void put_rows(Vector *rows, size_t stride, const Vector *v) {
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        rows[i * stride] = v[i];
}

/* ---- Within columns ---- */

/* Fills a square with sorted columns, of words that are flipped by `flips` on the way. If `turns`,
 * column i takes the LANES words from `words + i * pitch` on, and otherwise any. */
INLINE void start_square(Vector *rows, GLOBAL const u32 *words, size_t pitch, bool turns,
                         Vector padding, Vector flips, Errands *errands) {
    Vector v[LANES];
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        v[i] = load_unaligned(words + i * pitch) | padding;
    if (turns)
        transpose(v);
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        v[i] ^= flips;
    sort_columns(v);
    put_rows(rows, 1, v);
    run_errand(errands);
}

/* The steps between squares, of merging the two sorted halves of each span of 2^bits. */
INLINE void fold_spans(Tile *tile, int bits) {
    const int span = 1 << bits;
    Vector *end = tile->rows + tile->squares * LANES;
    for (Vector *rows = tile->rows; rows + span / 2 * LANES < end; rows += span * LANES) {
        NO_UNROLL
        for (size_t i = 0; i < LANES; i++) {
            Vector v[2 * LANES], *halves[2] = {rows + i, rows + LANES - 1 - i};
            UNROLL_FULLY
            for (int s = 0; s < span; s++)
                v[s] = halves[s >> (bits - 1)][s * LANES];
            fold(v, span, bits, false);
            merge_vectors(v, span, bits - 1);
            UNROLL_FULLY
            for (int s = 0; s < span; s++)
                halves[s >> (bits - 1)][s * LANES] = v[s];
        }
    }
}

/* The steps within squares. Those that have been taken already do no harm. */
FUNCTION void merge_rows(Tile *tile) {
    for (Vector *rows = tile->rows, *end = rows + tile->squares * LANES; rows < end; rows += LANES) {
        Vector v[LANES];
        take_rows(v, rows, 1);
        merge_vectors(v, LANES, LANE_BITS);
        put_rows(rows, 1, v);
        run_errand(tile->errands);
    }
}

/* Merges the sorted squares of each column, but for the last merge_rows(). */
FUNCTION void merge_squares(Tile *tile) {
    UNROLL_FULLY
    for (int bits = 1; bits <= LANE_BITS + 1; bits++) {
        if (tile->squares <= 1 << (bits - 1))
            return;
        if (bits > 1)
            merge_rows(tile);
        fold_spans(tile, bits);
    }
}

/* Does a last merge_rows(), and writes column i from `words + i * pitch` on. Columns are written in
 * whole vectors, so the excess goes first, where the next column will cover it. */
FUNCTION void finish_tile(const Tile *tile, GLOBAL u32 *words, size_t pitch) {
    for (size_t square = tile->squares; square-- > 0;) {
        Vector v[LANES];
        take_rows(v, tile->rows + square * LANES, 1);
        if (tile->squares > 1)
            merge_vectors(v, LANES, LANE_BITS);
        transpose(v);
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            store_unaligned(words + square * LANES + i * pitch, v[i]);
        run_errand(tile->errands);
    }
}

/* Sorts each of LANES neighbouring ranges of `length` words. */
FUNCTION void sort_side_by_side(GLOBAL u32 *words, u32 length, Errands *errands) {
    Tile tile;
    tile.squares = (length + LANES - 1) / LANES;
    tile.errands = errands;
    errands->lines_a_turn = 2 * LANES * LANES / 16 / MAX(1 + highest_bit(2 * tile.squares - 1), 2);
    Vector beyond = load_unaligned(words + LANES * length);
    for (u32 at = 0; at < length; at += LANES)
        start_square(tile.rows + at, words + at, length, true,
                     LANE_NUMBERS + at < length ? (Vector)0 : (Vector)PADDING, 0, errands);
    NO_UNROLL
    for (u32 row = tile.squares * LANES; row & (row - 1); row++)
        tile.rows[row] = PADDING;
    merge_squares(&tile);
    finish_tile(&tile, words, length);
    store_unaligned(words + LANES * length, beyond);
}

/* ---- Across columns ---- */

/* Every other group of 2^bits lanes is to descend, until the groups have 2^last_bits. Its words are
 * held with all bits flipped, so that every step ascends. */
INLINE Vector descending_lanes(int bits, u32 last_bits) {
    return bits < last_bits ? 0 - (LANE_NUMBERS >> bits & 1) : (Vector)0;
}

/* The steps of merging each group of 2^bits columns that cross the lanes, and the next LANE_BITS. */
INLINE void merge_columns(Tile *tile, int bits, u32 last_bits) {
    Vector flips = descending_lanes(bits - 1, last_bits) ^ descending_lanes(bits, last_bits);
    size_t stride = tile->squares;
    NO_UNROLL
    for (size_t row = 0; row < stride; row++) {
        Vector v[LANES];
        take_rows(v, tile->rows + row, stride);
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            v[i] ^= flips;
        merge_lanes(v, bits);
        merge_vectors(v, LANES, LANE_BITS);
        put_rows(tile->rows + row, stride, v);
        run_errand(tile->errands);
    }
}

/* Sorts 2^square_bits squares of words. In a single square, each run of 2^lane_bits vectors may be
 * sorted by itself. */
FUNCTION void sort_tile(GLOBAL u32 *words, u32 square_bits, u32 lane_bits, Errands *errands) {
    Tile tile;
    tile.squares = 1 << square_bits;
    tile.errands = errands;
    errands->lines_a_turn = square_bits ? LANES / 4 : LANES / 2;
    for (size_t row = 0; row < tile.squares * LANES; row += LANES)
        start_square(tile.rows + row, words + row * LANES, LANES, lane_bits < LANE_BITS, 0,
                     descending_lanes(0, lane_bits), errands);
    merge_squares(&tile);
    UNROLL_FULLY
    for (int bits = 1; bits <= LANE_BITS; bits++) {
        if (bits > lane_bits)
            break;
        if (square_bits > 0)
            merge_rows(&tile);
        merge_columns(&tile, bits, lane_bits);
    }
    finish_tile(&tile, words, tile.squares * LANES);
}

#endif
