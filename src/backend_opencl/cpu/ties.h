/* Words that hold only the top bits of their codes can tie: they differ only under `mask`, where
 * their positions are. A few ties are settled one by one, and many by sorting on all the bits. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TIES_H
#define UNISORT_BACKEND_OPENCL_CPU_TIES_H

#include "backend_opencl/cpu/batch.h"
#include "backend_opencl/cpu/compress.h"
#include "backend_opencl/cpu/load.h"
#include "backend_opencl/cpu/scale.h"

/* Lists each vector in which some word ties with the next: the vector's number, above a bit for
 * each such lane. It has no branch to mispredict. */
INLINE u32 list_ties(GLOBAL const u32 *words, u32 count, u32 mask, GLOBAL u32 *ties,
                     Errands *errands) {
    u32 last = (count - 1) / LANES, listed = 0;
    for (size_t first = 0; first <= last; first += LANES) {
        UNROLL_FULLY
        for (size_t i = 0; i < LANES; i++) {
            GLOBAL const u32 *at = words + (first + i) * LANES;
            ties[first + i] = bits_of((load_unaligned(at) ^ load_unaligned(at + 1)) <= mask);
        }
        run_errand(errands);
    }
    ties[last] %= 1U << (count - 1) % LANES;
    store_unaligned(ties + last + 1, 0);
    for (u32 first = 0; first <= last; first += LANES) {
        Vector lanes = load_unaligned(ties + first);
        listed +=
            keep_lanes(ties + listed, (LANE_NUMBERS + first) << LANES | lanes, bits_of(lanes != 0));
    }
    return listed;
}

/* A bit for each word of a vector whose full code is above that of the next word. */
INLINE u32 out_of_order(GLOBAL const u32 *words, GLOBAL const Code *codes, u32 mask) {
    u32 lanes = 0;
    UNROLL_FULLY
    for (int lane = LANES - 1; lane >= 0; lane--)
        lanes += lanes + (codes[words[lane] & mask] > codes[words[lane + 1] & mask]);
    return lanes;
}

/* Many ties in a vector are mostly equal keys, which are in order, and are struck off the list.
 * Says whether the rest are so many, in so many runs, that settling them costs more than digits. */
INLINE bool sift_ties(GLOBAL u32 *ties, u32 listed, GLOBAL const u32 *words, u32 count,
                      GLOBAL const Code *codes, u32 mask) {
    u32 runs = 0, descents = 0;
    for (u32 i = 0; i < listed; i++) {
        u32 lanes = ties[i] % (1 << LANES);
        if (popcount(lanes) <= 2)
            continue;
        u32 descending = lanes & out_of_order(words + (ties[i] >> LANES) * LANES, codes, mask);
        ties[i] ^= lanes ^ descending;
        descents += popcount(descending);
        runs += descending ? popcount((lanes << 1 & ~lanes) % (1 << LANES)) : 0;
    }
    return descents > count / 8 && runs > count / 128;
}

/* Sorts by one digit of the codes after another, lowest first. Each digit fills a word but for the
 * position. The digits still to come travel along, above the position that the item began at. */
FUNCTION void order_by_digits(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                              GLOBAL u32 *words, u32 mask) {
    size_t count = batch->all.count;
    GLOBAL Code *rest = OWN(Code, worker, digits), *sorted = rest + count;
    u32 position_bits = bit_width(mask), digit_bits = 32 - position_bits;
    Span span = span_from(codes, count, 0);
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++) {
        words[i] = (u32)(codes[i] - span.first) << position_bits | (u32)i;
        rest[i] = (codes[i] - span.first) >> digit_bits << position_bits | (u32)i;
    }
    for (u32 bits_done = 0; bits_done < bit_width(span.last - span.first);
         bits_done += digit_bits) {
        sort_each_range(worker, batch, words);
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            sorted[i] = rest[words[i] & mask];
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++) {
            words[i] = ((u32)sorted[i] & ~mask) | (u32)i;
            rest[i] = (Code)((u64)sorted[i] >> 32 << position_bits) | (sorted[i] & mask);
        }
    }
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        words[i] = (u32)rest[i];
}

/* Orders a run of tied words by their full codes, unless it is long and out of order. */
INLINE bool settle_run(GLOBAL u32 *run, u32 count, GLOBAL const Code *codes, u32 mask) {
    if (count == 2) { /* the usual case, and a toss-up, so it gets no branch either */
        u32 swap = (run[0] ^ run[1]) * (codes[run[0] & mask] > codes[run[1] & mask]);
        run[0] ^= swap;
        run[1] ^= swap;
        return true;
    }
    for (u32 i = 1; i < count; i++) {
        u32 word = run[i];
        for (u32 to = i; to > 0 && codes[run[to - 1] & mask] > codes[word & mask]; to--) {
            if (count > MAX_INSERTION)
                return false;
            run[to] = run[to - 1];
            run[to - 1] = word;
        }
    }
    return true;
}

/* A run that insertion would be slow on is parked, to be sorted again on a scale of its own. */
FUNCTION void settle_ties(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                          GLOBAL u32 *words, u32 mask) {
    GLOBAL u32 *ties = OWN(u32, worker, slots);
    store_unaligned(words + batch->all.count, 0); /* padding holds no position */
    u32 listed = list_ties(words, (u32)batch->all.count, mask, ties, &worker->errands);
    if (sift_ties(ties, listed, words, (u32)batch->all.count, codes, mask)) {
        order_by_digits(worker, batch, codes, words, mask);
        return;
    }
    for (u32 i = 0, r = 0, end = 0; i < listed; i++) {
        u32 first = (ties[i] >> LANES) * LANES, lanes = ties[i] % (1 << LANES);
        for (; lanes; lanes &= lanes - 1) {
            u32 at = first + highest_bit(lanes & -lanes), begin = at;
            if (at < end)
                continue;
            while (batch->starts[r + 1] <= at)
                r++;
            while (begin > batch->starts[r] && (words[begin - 1] ^ words[at]) <= mask)
                begin--;
            end = at + 1;
            while (end < batch->starts[r + 1] && (words[end] ^ words[at]) <= mask)
                end++;
            if (!settle_run(words + begin, end - begin, codes, mask))
                park(worker, (Range){batch->all.begin + begin, end - begin,
                                     batch->all.origin + r * worker->job.row_length,
                                     output_source(worker)});
        }
    }
}

#endif
