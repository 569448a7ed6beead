/* A bitonic merge sort of 32-bit words, whose cost depends on the length alone. Squares of words
 * are sorted first, a tile of them at a time where there are enough. Sorted spans of squares are
 * then merged in pairs: by sweeps across the squares, and at last within each. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_NETWORK_H
#define UNISORT_BACKEND_OPENCL_CPU_NETWORK_H

#include "backend_opencl/cpu/errands.h"
#include "backend_opencl/cpu/square.h"

enum { SQUARE_WORDS = LANES * LANES, TILE_WORDS = LANES * SQUARE_WORDS };

/* Sorts after every word, or ties with one that it cannot be told from. */
#define PADDING 0xffffffffU

/* ---- Squares and tiles ---- */

/* Sorts each run of `run_words`, a power of two from LANES up. */
FUNCTION void sort_square(GLOBAL Vector *square, u32 run_words, Errands *errands) {
    Vector v[LANES];
    load_vectors(v, square, 1);
    if (run_words < SQUARE_WORDS)
        transpose(v); /* a word must stay in its own run */
    run_errand(errands);
    sort_columns(v);
    transpose(v);
    run_errand(errands);
    UNROLL_FULLY
    for (int bits = 1; bits <= LANE_BITS; bits++) {
        if (run_words >= LANES << bits) {
            fold(v, LANES, bits, true);
            merge_vectors(v, LANES, bits - 1);
            merge_lanes(v);
        }
        run_errand(errands);
    }
    store_vectors(square, 1, v);
}

/* Leaves LANES squares sorted, in two thirds of the time of sort_square(). The words in each lane
 * are sorted as one long column, which takes no shuffles, and become a square in one transposition.
 * Vector i of square s is row i * LANES + s of the columns. */
FUNCTION void sort_tile(GLOBAL Vector *tile, u32 run_words, Errands *errands) {
    Vector v[LANES];
    NO_UNROLL
    for (int i = 0; i < LANES; i++) {
        load_vectors(v, tile + i, LANES);
        if (run_words < TILE_WORDS)
            transpose(v); /* a word must stay in its own square */
        sort_columns(v);
        store_vectors(tile + i, LANES, v);
        run_errand(errands);
    }
    UNROLL_FULLY
    for (int bits = 1; bits <= LANE_BITS; bits++) {
        NO_UNROLL
        for (int s = 0; s < LANES; s++) {
            GLOBAL Vector *halves[2] = {tile + s * LANES, tile + (LANES - 1 - s) * LANES};
            UNROLL_FULLY
            for (int i = 0; i < LANES; i++)
                v[i] = halves[i >> (bits - 1) & 1][i];
            fold(v, LANES, bits, false);
            merge_vectors(v, LANES, bits - 1);
            UNROLL_FULLY
            for (int i = 0; i < LANES; i++)
                halves[i >> (bits - 1) & 1][i] = v[i];
        }
        NO_UNROLL
        for (int i = 0; i < LANES; i++) {
            load_vectors(v, tile + i, LANES);
            merge_vectors(v, LANES, LANE_BITS);
            if (bits == LANE_BITS)
                transpose(v);
            store_vectors(tile + i, LANES, v);
            run_errand(errands);
        }
    }
}

/* ---- Merging ---- */

/* Sorts a bitonic square. */
FUNCTION void merge_square(GLOBAL Vector *square) {
    Vector v[LANES];
    load_vectors(v, square, 1);
    merge_vectors(v, LANES, LANE_BITS);
    merge_lanes(v);
    store_vectors(square, 1, v);
}

/* Merge steps in one sweep. Its 2^3 streams share a set of the L1 cache, which has at least 8 ways.
 */
enum { SWEEP_BITS = 3 };

/* The top `bits` steps of merging the 2^span_bits squares from `first` on. Squares from `count` on
 * are all padding, and the one at `count` stands in for them. */
INLINE void sweep(GLOBAL Vector *squares, u32 count, u32 first, u32 span_bits, int bits,
                  bool folds) {
    const int streams = 1 << bits;
    u32 stride = 1 << (span_bits - bits);
    for (u32 step = 0; step < stride && first + step < count; step++) {
        GLOBAL Vector *stream[1 << SWEEP_BITS];
        UNROLL_FULLY
        for (int s = 0; s < streams; s++) {
            bool mirrored = folds && s >= streams / 2;
            u32 square = first + s * stride + (mirrored ? stride - 1 - step : step);
            stream[s] = squares + (size_t)MIN(square, count) * LANES;
        }
        NO_UNROLL
        for (size_t i = 0; i < LANES; i++) {
            Vector v[1 << SWEEP_BITS];
            UNROLL_FULLY
            for (int s = 0; s < streams; s++)
                v[s] = stream[s][folds && s >= streams / 2 ? LANES - 1 - i : i];
            if (folds)
                fold(v, streams, bits, true);
            merge_vectors(v, streams, folds ? bits - 1 : bits);
            UNROLL_FULLY
            for (int s = 0; s < streams; s++)
                stream[s][folds && s >= streams / 2 ? LANES - 1 - i : i] = v[s];
        }
    }
}

/* Sorts each bitonic span of 2^span_bits squares in [first, end), depth first. `span_bits` is a
 * whole number of sweeps. */
FUNCTION void merge_spans(GLOBAL Vector *squares, u32 count, u32 first, u32 end, u32 span_bits,
                          Errands *errands) {
    for (u32 square = first; square < MIN(end, count); square++) {
        for (u32 bits = span_bits; bits > 0; bits -= SWEEP_BITS)
            if (square % (1 << bits) == 0)
                sweep(squares, count, square, bits, SWEEP_BITS, false);
        merge_square(squares + square * LANES);
        run_errand(errands);
    }
}

/* Merges the two sorted halves of the 2^span_bits squares from `first` on. */
FUNCTION void merge_halves(GLOBAL Vector *squares, u32 count, u32 first, u32 span_bits,
                           Errands *errands) {
    u32 top_bits = (span_bits - 1) % SWEEP_BITS + 1;
    if (top_bits == 1)
        sweep(squares, count, first, span_bits, 1, true);
    else if (top_bits == 2)
        sweep(squares, count, first, span_bits, 2, true);
    else
        sweep(squares, count, first, span_bits, 3, true);
    merge_spans(squares, count, first, first + (1 << span_bits), span_bits - top_bits, errands);
}

/* ---- Entry points. `words` is aligned, and has room for NETWORK_OVERRUN more. ---- */

INLINE void pad(GLOBAL u32 *words, u32 word_count, u32 squares) {
    for (u32 i = word_count; i < squares * SQUARE_WORDS; i += LANES)
        store_unaligned(words + i, PADDING);
}

/* Sorts each run of `run_words`, a power of two from LANES up; the last may be cut short. */
FUNCTION void sort_words(GLOBAL u32 *words, u32 word_count, u32 run_words, Errands *errands) {
    u32 count = (word_count + SQUARE_WORDS - 1) / SQUARE_WORDS, tiled = 0;
    if (run_words >= SQUARE_WORDS) {
        tiled = (count + 2) / LANES * LANES; /* a tile is worth two squares of padding */
        count = MAX(count, tiled);
    }
    bool needs_stand_in = count > 1 && count * SQUARE_WORDS % run_words;
    pad(words, word_count, count + needs_stand_in);

    /* Each span is merged as soon as its last square is sorted, while it is still in the cache. */
    GLOBAL Vector *squares = (GLOBAL Vector *)words;
    for (u32 square = 0; square < count; square++) {
        if (square >= tiled)
            sort_square(squares + square * LANES, run_words, errands);
        else if (square % LANES == 0)
            sort_tile(squares + square * LANES, run_words, errands);
        for (u32 bits = 1; SQUARE_WORDS << bits <= run_words; bits++) {
            u32 first = square >> bits << bits, span = 1 << bits;
            if (square + 1 < MIN(first + span, count))
                break;
            if (square >= first + span / 2)
                merge_halves(squares, count, first, bits, errands);
        }
    }
}

#endif
