/* Sorts short rows side by side, each as a column of a tile, so that no step crosses the lanes and
 * a length need not be a power of two. A last group of fewer rows than columns takes along whatever
 * follows it. Rows are written in whole vectors, so their ends go first: the rows after them then
 * cover the excess. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_ROWS_H
#define UNISORT_BACKEND_OPENCL_CPU_ROWS_H

#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/tile.h"

/* For rows that take `lanes` in all, or 0 if that is not known. */
INLINE void start_columns(Tile *tile, u32 length, u32 lanes, Errands *errands) {
    tile->squares = (length + LANES - 1) / LANES;
    tile->errands = errands;
    u32 turns_a_square = 2 + highest_bit(tile->squares);
    space_errands(errands, lanes / SQUARE_WORDS * turns_a_square);
}

/* For the words at these places of a row. */
INLINE Vector padding_beyond(u32 length, Vector places) {
    return places < length ? (Vector)0 : (Vector)PADDING;
}

/* Whether sort_rows() turns keys into codes and back, which spares bare keys two passes. */
INLINE bool rows_take_keys(Width width) {
    return MAY_BE_BARE && KEY_BYTES == sizeof(u32) << width;
}

#if KEY_BYTES == 8
#define AS_CODES AS_WIDE
#else
#define AS_CODES(words) (words)
#endif

/* Sorts the rows that fill a tile's columns. */
INLINE void sort_some_rows(Tile *tile, GLOBAL const u32 *from, GLOBAL u32 *to, u32 length,
                           KeyOrder order, Width width) {
    const size_t pitch = (size_t)length << width;
    Vector v[LANES];
    for (u32 at = 0; at < length; at += LANES) {
        UNROLL_FULLY
        for (size_t i = 0; i < LANES; i++) {
            GLOBAL const u32 *words = from + (at << width) + half_offset(i, width);
            v[i] = load_halves(words + half_row(i, 0, width) * pitch,
                               words + half_row(i, 1, width) * pitch);
            if (rows_take_keys(width))
                v[i] = AS_VECTOR(BARE_CODES(order, AS_CODES(v[i])));
            v[i] |= padding_beyond(length - at, half_places(i, width));
        }
        transpose_halves(v, width);
        put_square(tile, at, v, width);
    }
    merge_squares(tile, width);
    GLOBAL u32 *end = to + LANES * length;
    Vector beyond[2] = {load_unaligned(end), load_unaligned(end + width * LANES)};
    for (size_t square = tile->squares; square-- > 0;) {
        finish_square(tile, square, tile->squares > 2, v, width);
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            if (rows_take_keys(width))
                v[i] = AS_VECTOR(KEYS_OF_CODES(order, AS_CODES(v[i])));
        write_square(tile, v, to + (square * LANES << width), pitch, width);
    }
    store_unaligned(end, beyond[0]);
    store_unaligned(end + width * LANES, beyond[1]);
}

/* Sorts the rows that `count` words make. Both arrays have LANES more, which stay as they are. */
FUNCTION void sort_rows(GLOBAL const u32 *from, GLOBAL u32 *to, u32 count, u32 length,
                        const KeyOrder *key_order, Width chosen, Errands *errands) {
    KeyOrder order = *key_order;
    Tile tile;
    start_columns(&tile, length, count << chosen, errands);
    for (size_t first = 0; first < count << chosen; first += LANES * length)
        WITH_WIDTH(chosen, sort_some_rows(&tile, from + first, to + first, length, order, width));
}

/* Makes a word of each code, with its place in its row under `mask`, and sorts the rows of words.
 * Says whether any of them tie. */
FUNCTION bool order_rows(GLOBAL const Code *codes, u32 count, u32 length, Squeeze squeeze, u32 mask,
                         GLOBAL u32 *words, Errands *errands) {
    Tile tile;
    start_columns(&tile, length, count, errands);
    Vector nearest = PADDING; /* less one, so that padding, which is all the same, is far apart */
    for (size_t first = 0; first < count; first += LANES * length) {
        Vector v[LANES], above = PADDING;
        for (u32 at = 0; at < length; at += LANES) {
            UNROLL_FULLY
            for (size_t i = 0; i < LANES; i++) {
                GLOBAL const Code *own = codes + first + at + half_offset(i, NARROW);
                Codes halves = load_code_halves(own + half_row(i, 0, NARROW) * length,
                                                own + half_row(i, 1, NARROW) * length);
                Vector places = at + half_places(i, NARROW);
                v[i] =
                    make_words(halves, squeeze, mask) | (places | padding_beyond(length, places));
            }
            transpose_halves(v, NARROW);
            put_square(&tile, at, v, NARROW);
        }
        merge_squares(&tile, NARROW);
        for (size_t square = tile.squares; square-- > 0;) {
            finish_square(&tile, square, tile.squares > 2, v, NARROW);
            UNROLL_FULLY
            for (int i = LANES - 1; i >= 0; above = v[i--])
                nearest = MIN(nearest, (v[i] ^ above) - 1);
            write_square(&tile, v, words + first + square * LANES, length, NARROW);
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
    start_columns(&tile, longest, 0, errands);
    Vector v[LANES];
    for (u32 at = 0; at < longest; at += LANES) {
        UNROLL_FULLY
        for (size_t i = 0; i < LANES; i++) {
            GLOBAL const u32 *words = from + at + half_offset(i, NARROW);
            v[i] = load_halves(words + starts->lanes[half_row(i, 0, NARROW)],
                               words + starts->lanes[half_row(i, 1, NARROW)]);
        }
        transpose_halves(v, NARROW);
        UNROLL_FULLY
        for (u32 i = 0; i < LANES; i++)
            v[i] = at + i < lengths->vector ? v[i] : (Vector)PADDING;
        put_square(&tile, at, v, NARROW);
    }
    merge_squares(&tile, NARROW);
    for (size_t square = tile.squares; square-- > 0;) {
        finish_square(&tile, square, tile.squares > 2, v, NARROW);
        transpose(v, NARROW);
        UNROLL_FULLY
        for (int i = 0; i < LANES; i++)
            store_unaligned(to + square * LANES + starts->lanes[i], v[i]);
        run_errand(errands);
    }
}

#endif
