/* Sorts 64-bit codes that are evenly spread, by counting them into about one bin each. The few that
 * share a bin are then put right by odd-even transposition. That costs less than a network of
 * 32-bit words, where they would tie and have to be fetched afterwards. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_BINS_H
#define UNISORT_BACKEND_OPENCL_CPU_BINS_H

#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/square.h"
#include "backend_opencl/cpu/worker.h"

enum {
    /* This many phases sort as many codes. Hardly a bin in 10^5 has more. */
    PHASES = 8,
    /* Bins this full would take longer to settle than a network takes. */
    CROWDED_BIN = 32,
    /* The three passes then have turns enough to fetch as many codes, and their place in the
       output. */
    CODES_AN_ERRAND = 64
};

typedef struct Bins {
    GLOBAL u16 *counts;
    Code low;
    u32 shift;
    u32 count;
} Bins;

/* From 0.9 to 1.8 bins a code, unless there are fewer values than that. */
INLINE Bins fit_bins(const Worker *worker, Span span, u32 count) {
    Code width = span.last - span.first;
    u32 shift = bit_width(width / (count * 9 / 5));
    return (Bins){OWN(u16, worker, bin_counts), span.first, shift, (u32)(width >> shift) + 1};
}

INLINE GLOBAL u16 *bin_of(Bins bins, Code code) {
    return bins.counts + ((code - bins.low) >> bins.shift);
}

FUNCTION void count_into_bins(Worker *worker, const Bins *fitted, GLOBAL const Code *codes,
                              size_t count) {
    Bins bins = *fitted;
    for (size_t at = 0; at < bins.count; at += 2 * LANES)
        store_unaligned(bins.counts + at, 0);
    for (size_t at = 0; at < count; at += CODES_AN_ERRAND) {
        SCALAR_LOOP
        for (size_t i = at; i < MIN(at + CODES_AN_ERRAND, count); i++)
            ++*bin_of(bins, codes[i]);
        run_errand(&worker->errands);
    }
}

#define LANE_BELOW(lane, by) (LANES + lane - (by))
#define MOVED_UP(vector, by) PICK((Vector)0, vector, LANE_BELOW, by)
#define LAST_LANE(lane, unused) (LANES - 1)

/* Turns counts into starts, two to a lane. Returns their bits or-ed together. */
INLINE u32 start_bins(Bins bins) {
    GLOBAL Vector *pairs = (GLOBAL Vector *)bins.counts;
    Lanes all_bits = {0};
    Vector before = 0;
    for (size_t i = 0; i * 2 * LANES < bins.count; i++) {
        Vector counts = pairs[i], both = (counts + (counts << 16)) >> 16, sums = both;
        all_bits.vector |= counts;
        sums += MOVED_UP(sums, 1);
        sums += MOVED_UP(sums, 2);
        sums += MOVED_UP(sums, 4);
        sums += MOVED_UP(sums, 8);
        Vector starts = before + sums - both;
        pairs[i] = starts | (starts + counts) << 16;
        before += PICK(sums, sums, LAST_LANE, 0);
    }
    u32 bits = 0;
    UNROLL_FULLY
    for (int lane = 0; lane < LANES; lane++)
        bits |= all_bits.lanes[lane];
    return (bits | bits >> 16) & 0xffff;
}

FUNCTION void fill_bins(Worker *worker, const Bins *fitted, GLOBAL const Code *codes, size_t count,
                        GLOBAL Code *binned) {
    Bins bins = *fitted;
    for (size_t at = 0; at < count; at += CODES_AN_ERRAND) {
        SCALAR_LOOP
        for (size_t i = at; i < MIN(at + CODES_AN_ERRAND, count); i++)
            binned[(*bin_of(bins, codes[i]))++] = codes[i];
        run_errand(&worker->errands);
    }
}

/* Runs all PHASES in one sweep. Each phase pairs a code with its other neighbour by delaying the
 * stream one place, so codes come out PHASES places later than they went in. */
FUNCTION void transpose_neighbours(Worker *worker, GLOBAL Code *codes, size_t count) {
    Vector held[PHASES] = {0};
    for (size_t at = 0; at < count + PHASES; at += 2 * WIDE_LANES) {
        GLOBAL Vector *in = (GLOBAL Vector *)(codes + at), *out = in - PHASES / WIDE_LANES;
        Vector left = in[0], right = in[1];
        SHUFFLE(left, right, WIDE_EVERY_OTHER);
        UNROLL_FULLY
        for (int phase = 0; phase < PHASES; phase++) {
            exchange(&right, &left, WIDE);
            Vector higher = left;
            left = PICK(held[phase], higher, LANE_BELOW, 2);
            held[phase] = higher;
        }
        SHUFFLE(left, right, WIDE_INTERLEAVED);
        out[0] = left;
        out[1] = right;
        if (at % CODES_AN_ERRAND == 0)
            run_errand(&worker->errands);
    }
}

INLINE bool is_in_order(GLOBAL const Code *codes, size_t count) {
    u64 descents = 0;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        descents |= codes[i] > codes[i + 1];
    return descents == 0;
}

/* Returns the codes in order, or nothing if too many share a bin. */
FUNCTION GLOBAL Code *sort_in_bins(Worker *worker, GLOBAL const Code *codes, u32 count, Span span) {
    Bins bins = fit_bins(worker, span, count);
    space_errands(&worker->errands, 3 * count / CODES_AN_ERRAND);
    count_into_bins(worker, &bins, codes, count);
    u32 fullest = start_bins(bins); /* or up to twice that */
    if (bins.shift > 0 && fullest >= CROWDED_BIN)
        return 0;

    GLOBAL Code *binned = OWN(Code, worker, binned) + PHASES;
    fill_bins(worker, &bins, codes, count, binned);
    for (u32 i = 0; i < BINNED_OVERRUN - PHASES; i++)
        binned[count + i] = ~(Code)0;
    for (bool is_sorted = bins.shift == 0; !is_sorted;) {
        transpose_neighbours(worker, binned, count);
        is_sorted = fullest < PHASES || is_in_order(binned, count);
    }
    return binned;
}

#endif
