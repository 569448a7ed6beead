/* Sorts short rows side by side, each as a column of a tile, so that no step crosses the lanes and
 * a length need not be a power of two. A last group of fewer than LANES rows takes along whatever
 * follows it. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_ROWS_H
#define UNISORT_BACKEND_OPENCL_CPU_ROWS_H

#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/tile.h"

INLINE void start_columns(Tile *tile, u32 length, Errands *errands) {
    tile->squares = (length + LANES - 1) / LANES;
    tile->errands = errands;
}

/* For the vector from place `at` of a row on. */
INLINE Vector padding_beyond(u32 length, u32 at) {
    return LANE_NUMBERS + at < length ? (Vector)0 : (Vector)PADDING;
}

/* Sorts the rows that `count` words make. */
FUNCTION void sort_rows(GLOBAL u32 *words, u32 count, u32 length, Errands *errands) {
    Tile tile;
    start_columns(&tile, length, errands);
    for (GLOBAL u32 *end = words + count; words < end; words += LANES * length) {
        for (u32 at = 0; at < length; at += LANES) {
            Vector v[LANES], padding = padding_beyond(length, at);
            UNROLL_FULLY
            for (size_t i = 0; i < LANES; i++)
                v[i] = load_unaligned(words + at + i * length) | padding;
            transpose(v);
            put_square(&tile, at, v);
        }
        merge_squares(&tile);
        Vector beyond = load_unaligned(words + LANES * length);
        finish_tile(&tile, words, length);
        store_unaligned(words + LANES * length, beyond);
    }
}

/* Makes a word of each code, with its place in its row under `mask`, and sorts the rows of words.
 * Says whether any of them tie. */
FUNCTION bool order_rows(GLOBAL const Code *codes, u32 count, u32 length, Squeeze squeeze, u32 mask,
                         GLOBAL u32 *words, Errands *errands) {
    Tile tile;
    start_columns(&tile, length, errands);
    bool has_ties = false;
    for (size_t first = 0; first < count; first += LANES * length) {
        for (u32 at = 0; at < length; at += LANES) {
            Vector v[LANES], places = (LANE_NUMBERS + at) | padding_beyond(length, at);
            UNROLL_FULLY
            for (size_t i = 0; i < LANES; i++)
                v[i] = (squeezed(codes + first + at + i * length, squeeze) & ~mask) | places;
            transpose(v);
            put_square(&tile, at, v);
        }
        merge_squares(&tile);
        has_ties |= write_columns(&tile, words + first, length, true, mask);
    }
    return has_ties;
}

#endif
