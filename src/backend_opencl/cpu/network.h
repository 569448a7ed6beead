/* A bitonic merge sort of words, whose cost depends on the length alone. The words are cut
 * into the largest tiles that fit, and those are sorted. Sorted spans of squares are then merged in
 * pairs: by sweeps across the squares, and at last within each. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_NETWORK_H
#define UNISORT_BACKEND_OPENCL_CPU_NETWORK_H

#include "backend_opencl/cpu/tile.h"

/* ---- Merging ---- */

/* Sorts a bitonic square. */
INLINE void merge_square_of(GLOBAL Vector *square, Width width) {
    Vector v[LANES];
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        v[i] = square[i];
    merge_vectors(v, LANES, LANE_BITS, width);
    merge_lanes(v, LANE_BITS - width, width);
    UNROLL_FULLY
    for (int i = 0; i < LANES; i++)
        square[i] = v[i];
}

FUNCTION void merge_square(GLOBAL Vector *square, Width chosen) {
    WITH_WIDTH(chosen, merge_square_of(square, width));
}

/* Merge steps in one sweep. Its 2^3 streams share a set of the L1 cache, which has at least 8 ways.
 */
enum { SWEEP_BITS = 3 };

/* The top `bits` steps of merging the 2^span_bits squares from `first` on. Squares from `count` on
 * are all padding, and the one at `count` stands in for them. */
INLINE void sweep(GLOBAL Vector *squares, u32 count, u32 first, u32 span_bits, int bits, bool folds,
                  Width width) {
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
                fold(v, streams, bits, true, width);
            merge_vectors(v, streams, folds ? bits - 1 : bits, width);
            UNROLL_FULLY
            for (int s = 0; s < streams; s++)
                stream[s][folds && s >= streams / 2 ? LANES - 1 - i : i] = v[s];
        }
    }
}

/* Sorts each bitonic span of 2^span_bits squares in [first, end), depth first. `span_bits` is a
 * whole number of sweeps. */
FUNCTION void merge_spans(GLOBAL Vector *squares, u32 count, u32 first, u32 end, u32 span_bits,
                          Width chosen, Errands *errands) {
    for (u32 square = first; square < MIN(end, count); square++) {
        for (u32 bits = span_bits; bits > 0; bits -= SWEEP_BITS)
            if (square % (1 << bits) == 0)
                WITH_WIDTH(chosen, sweep(squares, count, square, bits, SWEEP_BITS, false, width));
        merge_square(squares + square * LANES, chosen);
        run_errand(errands);
    }
}

/* Merges the two sorted halves of the 2^span_bits squares from `first` on. */
FUNCTION void merge_halves(GLOBAL Vector *squares, u32 count, u32 first, u32 span_bits,
                           Width chosen, Errands *errands) {
    u32 top_bits = (span_bits - 1) % SWEEP_BITS + 1;
    if (top_bits == 1)
        WITH_WIDTH(chosen, sweep(squares, count, first, span_bits, 1, true, width));
    else if (top_bits == 2)
        WITH_WIDTH(chosen, sweep(squares, count, first, span_bits, 2, true, width));
    else
        WITH_WIDTH(chosen, sweep(squares, count, first, span_bits, 3, true, width));
    merge_spans(squares, count, first, first + (1 << span_bits), span_bits - top_bits, chosen,
                errands);
}

/* ---- Whole ranges, whose lengths are in lanes ---- */

/* About, in a network of several squares. Too low a guess bunches the errands, and some are
 * dropped. */
enum { TURNS_A_SQUARE = 4 * LANE_BITS };

/* The logarithm of the number of vectors that hold the words, rounded up to a column. */
INLINE u32 vector_bits(u32 lanes, Width width) {
    return highest_bit((MAX(lanes, (u32)LANES << width) - 1) / LANES * 2 + 1);
}

/* Enough for the words. A last tile is worth an eighth of padding. */
INLINE u32 squares_for(u32 lanes) {
    u32 count = (lanes + SQUARE_WORDS - 1) / SQUARE_WORDS, rest = count % LANES;
    u32 tile = 2 << highest_bit(rest | 1);
    return 8 * rest >= 7 * tile ? count - rest + tile : count;
}

/* The words that sort_words() writes. Sweeps need a square of padding, unless all spans are full.
 */
INLINE u32 room_for(u32 lanes) {
    u32 count = squares_for(lanes);
    return (count + (popcount(count) > 1)) * SQUARE_WORDS;
}

/* `words` is aligned, and has room for NETWORK_OVERRUN more. */
FUNCTION void sort_words(GLOBAL u32 *words, u32 lanes, Width width, Errands *errands) {
    u32 count = squares_for(lanes);
    for (u32 i = lanes, end = room_for(lanes); i < end; i += LANES)
        store_unaligned(words + i, PADDING);

    space_errands(errands, count >= LANES / 2 ? count * TURNS_A_SQUARE : 0);

    /* Each span is merged as soon as its last square is sorted, while it is still in the cache. */
    GLOBAL Vector *squares = (GLOBAL Vector *)words;
    for (u32 done = 0; done < count;) {
        u32 bits = highest_bit(MIN(count - done, (u32)LANES)), start = done;
        u32 run_bits = vector_bits(MIN(lanes - done * SQUARE_WORDS, (u32)SQUARE_WORDS), width);
        sort_tile(words + done * SQUARE_WORDS, bits, run_bits, width, errands);
        done += 1 << bits;
        while (1 << bits++ < count) {
            u32 first = start >> bits << bits, span = 1 << bits;
            if (done < MIN(first + span, count))
                break;
            if (start >= first + span / 2)
                merge_halves(squares, count, first, bits, width, errands);
        }
    }
}

#endif
