/* Sorts short rows side by side, each as a column of a tile, so that no step crosses the lanes and
 * a length need not be a power of two. A last group of fewer than LANES rows takes along whatever
 * follows it. Rows are written in whole vectors, so their ends go first: the rows after them then
 * cover the excess. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_ROWS_H
#define UNISORT_BACKEND_OPENCL_CPU_ROWS_H

#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/tile.h"

INLINE void start_columns(Tile *tile, u32 length, Errands *errands) {
    tile->squares = (length + LANES - 1) / LANES;
    tile->errands = errands;
    space_errands(errands, 0);
}

/* For the vector from place `at` of a row on. */
INLINE Vector padding_beyond(u32 length, u32 at) {
    return LANE_NUMBERS + at < length ? (Vector)0 : (Vector)PADDING;
}

/* Whether sort_rows() turns keys into codes and back, which spares bare keys two passes. */
#define ROWS_TAKE_KEYS (KEY_BYTES == 4 && MAY_BE_BARE)

#if ROWS_TAKE_KEYS
#define TO_WORDS bare_codes
#define FROM_WORDS keys_of_codes
#else
#define TO_WORDS(order, words) (words)
#define FROM_WORDS(order, words) (words)
#endif

/* Sorts the rows that `count` words make. Both arrays have a vector more, which stays as it is. */
FUNCTION void sort_rows(GLOBAL const u32 *from, GLOBAL u32 *to, u32 count, u32 length,
                        const KeyOrder *key_order, Errands *errands) {
    KeyOrder order = *key_order;
    Tile tile;
    start_columns(&tile, length, errands);
    for (size_t first = 0; first < count; first += LANES * length) {
        Vector v[LANES];
        for (u32 at = 0; at < length; at += LANES) {
            Vector padding = padding_beyond(length, at);
            UNROLL_FULLY
            for (size_t i = 0; i < LANES; i++) {
                GLOBAL const u32 *words = from + first + at + half_row(i) * length + half_offset(i);
                v[i] = load_halves(words, words + 4UL * length);
                v[i] = TO_WORDS(order, v[i]) | halves_of(padding, i);
            }
            transpose_halves(v);
            put_square(&tile, at, v);
        }
        merge_squares(&tile);
        Vector beyond = load_unaligned(to + first + LANES * length);
        for (size_t square = tile.squares; square-- > 0;) {
            finish_square(&tile, square, tile.squares > 2, v);
            UNROLL_FULLY
            for (int i = 0; i < LANES; i++)
                v[i] = FROM_WORDS(order, v[i]);
            write_square(&tile, v, to + first + square * LANES, length);
        }
        store_unaligned(to + first + LANES * length, beyond);
    }
}

/* Makes a word of each code, with its place in its row under `mask`, and sorts the rows of words.
 * Says whether any of them tie. */
FUNCTION bool order_rows(GLOBAL const Code *codes, u32 count, u32 length, Squeeze squeeze, u32 mask,
                         GLOBAL u32 *words, Errands *errands) {
    Tile tile;
    start_columns(&tile, length, errands);
    Vector nearest = PADDING; /* less one, so that padding, which is all the same, is far apart */
    for (size_t first = 0; first < count; first += LANES * length) {
        Vector v[LANES], above = PADDING;
        for (u32 at = 0; at < length; at += LANES) {
            Vector places = (LANE_NUMBERS + at) | padding_beyond(length, at);
            UNROLL_FULLY
            for (size_t i = 0; i < LANES; i++) {
                GLOBAL const Code *own = codes + first + at + half_row(i) * length + half_offset(i);
                Codes halves = load_code_halves(own, own + 4UL * length);
                v[i] = make_words(halves, squeeze, mask) | halves_of(places, i);
            }
            transpose_halves(v);
            put_square(&tile, at, v);
        }
        merge_squares(&tile);
        for (size_t square = tile.squares; square-- > 0;) {
            finish_square(&tile, square, tile.squares > 2, v);
            UNROLL_FULLY
            for (int i = LANES - 1; i >= 0; above = v[i--])
                nearest = MIN(nearest, (v[i] ^ above) - 1);
            write_square(&tile, v, words + first + square * LANES, length);
        }
    }
    return lanes_below(nearest, mask);
}

/* Sorts LANES neighbouring rows of any lengths, to the same places in another array. Both arrays
 * have a column's worth more. */
FUNCTION void sort_ragged_rows(GLOBAL const u32 *from, GLOBAL u32 *to, const Lanes *starts,
                               const Lanes *lengths, Errands *errands) {
    u32 longest = 0;
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        longest = MAX(longest, lengths->lanes[i]);
    Tile tile;
    start_columns(&tile, longest, errands);
    Vector v[LANES];
    for (u32 at = 0; at < longest; at += LANES) {
        UNROLL_FULLY
        for (size_t i = 0; i < LANES; i++) {
            GLOBAL const u32 *words = from + at + half_offset(i);
            const u32 *start = starts->lanes + half_row(i);
            v[i] = load_halves(words + start[0], words + start[4]);
        }
        transpose_halves(v);
        UNROLL_FULLY
        for (u32 i = 0; i < LANES; i++)
            v[i] = at + i < lengths->vector ? v[i] : (Vector)PADDING;
        put_square(&tile, at, v);
    }
    merge_squares(&tile);
    for (size_t square = tile.squares; square-- > 0;) {
        finish_square(&tile, square, tile.squares > 2, v);
        transpose(v);
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            store_unaligned(to + square * LANES + starts->lanes[i], v[i]);
        run_errand(errands);
    }
}

#endif
