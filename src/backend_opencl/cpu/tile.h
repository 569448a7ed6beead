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

INLINE void put_merged_rows(Vector *rows, size_t stride, Vector *v, Width width) {
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++) {
        merge_up_to(v, i, LANE_BITS, width);
        rows[i * stride] = v[i];
    }
}

/* ---- Within columns ---- */

/* Makes a square of the tile from vectors whose lanes belong to its columns. */
INLINE void put_square(Tile *tile, size_t first_row, Vector *v, Width width) {
    sort_columns(v, width);
    put_rows(tile->rows + first_row, 1, v);
    run_errand(tile->errands);
}

/* The steps between squares, of merging the two sorted halves of each span of 2^bits. */
INLINE void fold_spans(Tile *tile, int bits, Width width) {
    const int span = 1 << bits;
    Vector *end = tile->rows + tile->squares * LANES;
    for (Vector *rows = tile->rows; rows + span / 2 * LANES < end; rows += span * LANES) {
        NO_UNROLL
        for (size_t i = 0; i < LANES; i++) {
            Vector v[2 * LANES], *halves[2] = {rows + i, rows + LANES - 1 - i};
            UNROLL_FULLY
            for (int s = 0; s < span; s++)
                v[s] = halves[s >> (bits - 1)][s * LANES];
            fold(v, span, bits, false, width);
            UNROLL_FULLY
            for (int s = 0; s < 2 * LANES; s++) {
                if (s < span) {
                    merge_up_to(v, s, bits - 1, width);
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
INLINE void merge_rows_of(Tile *tile, Width width) {
    for (Vector *rows = tile->rows, *end = rows + tile->squares * LANES; rows < end;
         rows += LANES) {
        Vector v[LANES];
        take_rows(v, rows, 1);
        put_merged_rows(rows, 1, v, width);
        run_errand(tile->errands);
    }
}

FUNCTION void merge_rows(Tile *tile, Width chosen) {
    WITH_WIDTH(chosen, merge_rows_of(tile, width));
}

/* Merges each two squares in one pass, which just fits the registers. */
INLINE void merge_pairs(Tile *tile, Width width) {
    Vector *end = tile->rows + tile->squares / 2 * 2 * LANES;
    for (Vector *rows = tile->rows; rows < end; rows += 2 * LANES) {
        Vector v[2 * LANES];
        take_rows(v, rows, 1);
        take_rows(v + LANES, rows + LANES, 1);
        merge_odd_even(v, 2 * LANES, LANE_BITS, width);
        put_rows(rows, 1, v);
        put_rows(rows + LANES, 1, v + LANES);
        run_errand(tile->errands);
    }
}

/* Merges the sorted squares of each column, but for the last merge_rows(). */
INLINE void merge_squares_of(Tile *tile, Width width) {
    NO_UNROLL
    for (u32 row = tile->squares * LANES; row & (row - 1); row++)
        tile->rows[row] = PADDING;
    merge_pairs(tile, width);
    UNROLL_FULLY
    for (int bits = 2; bits <= LANE_BITS + 1; bits++) {
        if (tile->squares <= 1 << (bits - 1))
            return;
        if (bits > 2)
            merge_rows(tile, width);
        fold_spans(tile, bits, width);
    }
}

FUNCTION void merge_squares(Tile *tile, Width chosen) {
    WITH_WIDTH(chosen, merge_squares_of(tile, width));
}

/* Takes a square through the last merge_rows(). */
INLINE void finish_square(const Tile *tile, size_t square, bool merges, Vector *v, Width width) {
    take_rows(v, tile->rows + square * LANES, 1);
    if (merges)
        merge_vectors(v, LANES, LANE_BITS, width);
}

/* Writes column i of a square from `words + i * pitch` on. Wide columns take two vectors, and their
 * ends go first. */
INLINE void write_square(const Tile *tile, Vector *v, GLOBAL u32 *words, size_t pitch,
                         Width width) {
    transpose(v, width);
    UNROLL_FULLY
    for (int turn = 0; turn < LANES; turn++) {
        int i = (turn + (LANES >> width)) % LANES;
        store_unaligned(words + column_place(i, pitch, width), v[i]);
    }
    run_errand(tile->errands);
}

/* ---- Across columns ---- */

/* Every other group of 2^bits columns is to descend, until the groups have 2^last_bits. Its words
 * are held with all bits flipped, so that every step ascends. */
INLINE Vector descending_lanes(int bits, u32 last_bits, Width width) {
    return bits < last_bits ? 0 - (LANE_NUMBERS >> (bits + (int)width) & 1) : (Vector)0;
}

/* The steps of merging each group of 2^bits columns that cross the lanes, and the next LANE_BITS.
 */
INLINE void merge_columns(Tile *tile, int bits, u32 last_bits, Width width) {
    Vector flips =
        descending_lanes(bits - 1, last_bits, width) ^ descending_lanes(bits, last_bits, width);
    size_t stride = tile->squares;
    NO_UNROLL
    for (size_t row = 0; row < stride; row++) {
        Vector v[LANES];
        take_rows(v, tile->rows + row, stride);
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            v[i] ^= flips;
        merge_lanes(v, bits, width);
        put_merged_rows(tile->rows + row, stride, v, width);
        run_errand(tile->errands);
    }
}

INLINE void sort_tile_of(Tile *tile, GLOBAL u32 *words, u32 run_bits, Width width) {
    const u32 all_bits = LANE_BITS - width, column_bits = run_bits - width;
    Vector flips = descending_lanes(0, column_bits, width);
    for (size_t row = 0; row < tile->squares * LANES; row += LANES) {
        Vector v[LANES];
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            v[i] = load_unaligned(words + row * LANES + column_place(i, LANES << width, width));
        if (column_bits < all_bits)
            transpose(v, width); /* a word must stay in its own run */
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            v[i] ^= flips;
        put_square(tile, row, v, width);
    }
    merge_squares(tile, width);
    NO_UNROLL
    for (int bits = 1; bits <= column_bits; bits++) {
        if (tile->squares > (bits == 1 ? 2 : 1))
            merge_rows(tile, width);
        merge_columns(tile, bits, column_bits, width);
    }
    const size_t lanes = LANES << width; /* of one column in one square */
    for (size_t square = 0; square < tile->squares; square++) {
        Vector v[LANES];
        finish_square(tile, square, tile->squares > 1, v, width);
        write_square(tile, v, words + square * lanes, tile->squares * lanes, width);
    }
}

/* Sorts 2^square_bits squares of words. In a single square, each run of 2^run_bits vectors may be
 * sorted by itself, if it holds at least LANES words. */
FUNCTION void sort_tile(GLOBAL u32 *words, u32 square_bits, u32 run_bits, Width chosen,
                        Errands *errands) {
    Tile tile;
    tile.squares = 1 << square_bits;
    tile.errands = errands;
    WITH_WIDTH(chosen, sort_tile_of(&tile, words, run_bits, width));
}

#endif
