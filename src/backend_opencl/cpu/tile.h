/* Sorts a tile, which is a few squares in L1. The words in each lane are first sorted as one long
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

INLINE void put_merged_rows(Vector *rows, size_t stride, Vector *v) {
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++) {
        merge_up_to(v, i, LANE_BITS);
        rows[i * stride] = v[i];
    }
}

/* ---- Within columns ---- */

/* Makes a square of the tile from vectors whose lanes belong to its columns. */
INLINE void put_square(Tile *tile, size_t first_row, Vector *v) {
    sort_columns(v);
    put_rows(tile->rows + first_row, 1, v);
    run_errand(tile->errands);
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
            UNROLL_FULLY
            for (int s = 0; s < 2 * LANES; s++) {
                if (s < span) {
                    merge_up_to(v, s, bits - 1);
                    halves[s >> (bits - 1)][s * LANES] = v[s];
                }
            }
            if (span >= LANES / 2 && i * span % LANES == 0)
                run_errand(tile->errands);
        }
        if (span < LANES / 2)
            run_errand(tile->errands);
    }
}

/* The steps within squares. Those that have been taken already do no harm. */
FUNCTION void merge_rows(Tile *tile) {
    for (Vector *rows = tile->rows, *end = rows + tile->squares * LANES; rows < end;
         rows += LANES) {
        Vector v[LANES];
        take_rows(v, rows, 1);
        put_merged_rows(rows, 1, v);
        run_errand(tile->errands);
    }
}

/* Merges each two squares in one pass, which just fits the registers. */
INLINE void merge_pairs(Tile *tile) {
    Vector *end = tile->rows + tile->squares / 2 * 2 * LANES;
    for (Vector *rows = tile->rows; rows < end; rows += 2 * LANES) {
        Vector v[2 * LANES];
        take_rows(v, rows, 1);
        take_rows(v + LANES, rows + LANES, 1);
        merge_odd_even(v, 2 * LANES, LANE_BITS);
        put_rows(rows, 1, v);
        put_rows(rows + LANES, 1, v + LANES);
        run_errand(tile->errands);
    }
}

/* Merges the sorted squares of each column, but for the last merge_rows(). */
FUNCTION void merge_squares(Tile *tile) {
    NO_UNROLL
    for (u32 row = tile->squares * LANES; row & (row - 1); row++)
        tile->rows[row] = PADDING;
    merge_pairs(tile);
    UNROLL_FULLY
    for (int bits = 2; bits <= LANE_BITS + 1; bits++) {
        if (tile->squares <= 1 << (bits - 1))
            return;
        if (bits > 2)
            merge_rows(tile);
        fold_spans(tile, bits);
    }
}

/* Takes a square through the last merge_rows(). */
INLINE void finish_square(const Tile *tile, size_t square, bool merges, Vector *v) {
    take_rows(v, tile->rows + square * LANES, 1);
    if (merges)
        merge_vectors(v, LANES, LANE_BITS);
}

/* Writes column i of a square from `words + i * pitch` on. */
INLINE void write_square(const Tile *tile, Vector *v, GLOBAL u32 *words, size_t pitch) {
    transpose(v);
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        store_unaligned(words + i * pitch, v[i]);
    run_errand(tile->errands);
}

/* ---- Across columns ---- */

/* Every other group of 2^bits lanes is to descend, until the groups have 2^last_bits. Its words are
 * held with all bits flipped, so that every step ascends. */
INLINE Vector descending_lanes(int bits, u32 last_bits) {
    return bits < last_bits ? 0 - (LANE_NUMBERS >> bits & 1) : (Vector)0;
}

/* The steps of merging each group of 2^bits columns that cross the lanes, and the next LANE_BITS.
 */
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
        put_merged_rows(tile->rows + row, stride, v);
        run_errand(tile->errands);
    }
}

/* Sorts 2^square_bits squares of words. In a single square, each run of 2^lane_bits vectors may be
 * sorted by itself. */
FUNCTION void sort_tile(GLOBAL u32 *words, u32 square_bits, u32 lane_bits, Errands *errands) {
    Tile tile;
    tile.squares = 1 << square_bits;
    tile.errands = errands;
    Vector flips = descending_lanes(0, lane_bits);
    for (size_t row = 0; row < tile.squares * LANES; row += LANES) {
        Vector v[LANES];
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            v[i] = load_unaligned(words + (row + i) * LANES);
        if (lane_bits < LANE_BITS)
            transpose(v); /* a word must stay in its own run */
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            v[i] ^= flips;
        put_square(&tile, row, v);
    }
    merge_squares(&tile);
    UNROLL_FULLY
    for (int bits = 1; bits <= LANE_BITS; bits++) {
        if (bits > lane_bits)
            break;
        if (square_bits > (bits == 1))
            merge_rows(&tile);
        merge_columns(&tile, bits, lane_bits);
    }
    for (size_t square = 0; square < tile.squares; square++) {
        Vector v[LANES];
        finish_square(&tile, square, square_bits > 0, v);
        write_square(&tile, v, words + square * LANES, tile.squares * LANES);
    }
}

#endif
