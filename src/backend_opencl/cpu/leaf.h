/* Sorts ranges that fit the cache: each item becomes a 32-bit word, and a network sorts the words.
 *
 * A bare key of up to 32 bits is its own word. Any other item becomes its scaled code above its
 * position, which makes the sort stable, and is fetched by that position afterwards. The few items
 * that the scale failed to tell apart are then put right. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_LEAF_H
#define UNISORT_BACKEND_OPENCL_CPU_LEAF_H

#include "backend_opencl/cpu/network.h"
#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/store.h"

/* Ranges shorter than a square need no tile, and this many words keep all their arrays in L1. */
enum { SHORT_BATCH_WORDS = 1024 };

/* Neighbouring ranges that share one trip through the network, each in a slot of its own. */
typedef struct Batch {
    Range all;
    u32 count;
    u32 slot_words;
    u32 starts[SHORT_BATCH_WORDS / LANES + 1]; /* from all.begin; the last is all.count */
} Batch;

INLINE u32 slot_for(u32 count) {
    return 1U << bit_width(MAX(count, (u32)LANES) - 1);
}

INLINE void make_batch_of_one(Batch *batch, Range range) {
    batch->all = range;
    batch->count = 1;
    batch->slot_words = slot_for((u32)range.count);
    batch->starts[0] = 0;
    batch->starts[1] = (u32)range.count;
}

/* Sorts the words of each range. */
FUNCTION void sort_slots(Worker *worker, const Batch *batch, GLOBAL u32 *words) {
    u32 slot_words = batch->slot_words;
    if (batch->count == 1 || batch->count * slot_words == batch->all.count) {
        sort_words(words, (u32)batch->all.count, slot_words, &worker->errands);
        return;
    }
    GLOBAL u32 *slots = OWN(u32, worker, slots);
    for (u32 r = 0; r < batch->count; r++) {
        u32 start = batch->starts[r], count = batch->starts[r + 1] - start;
        NO_UNROLL
        for (u32 i = 0; i < slot_words; i += LANES) {
            Vector loaded = load_unaligned(words + start + i);
            store_unaligned(slots + r * slot_words + i,
                            LANE_NUMBERS + i < count ? loaded : (Vector)PADDING);
        }
    }
    sort_words(slots, batch->count * slot_words, slot_words, &worker->errands);
    for (u32 r = 0; r < batch->count; r++)
        copy_vectors(words + batch->starts[r], slots + r * slot_words, slot_words * sizeof(u32));
}

/* ---- Ties. Words tie if they differ only under `mask`, where their positions are. ---- */

/* Lists each vector in which some word ties with the next: the vector's number, above a bit for
 * each such lane. It has no branch to mispredict. */
INLINE u32 list_ties(GLOBAL const u32 *words, u32 count, u32 mask, GLOBAL u32 *ties) {
    u32 listed = 0;
    for (u32 at = 0; at < count; at += LANES) {
        Vector difference = load_unaligned(words + at) ^ load_unaligned(words + at + 1);
        u32 lanes = bits_of(difference <= mask && LANE_NUMBERS + at + 1 < count);
        ties[listed] = at / LANES << LANES | lanes;
        listed += lanes != 0;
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
    u32 listed = list_ties(words, (u32)batch->all.count, mask, ties);
    for (u32 i = 0, r = 0, end = 0; i < listed; i++) {
        u32 first = (ties[i] >> LANES) * LANES, lanes = ties[i] % (1 << LANES);
        if (popcount(lanes) > 2) /* many ties are mostly equal keys, which are in order */
            lanes &= first + LANES <= end ? 0 : out_of_order(words + first, codes, mask);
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

/* ---- The two kinds of word ---- */

INLINE void sort_by_code(Worker *worker, const Batch *batch) {
    GLOBAL Code *codes = OWN(Code, worker, words);
    size_t count = batch->all.count;
    encode(worker, &batch->all, 0, count, codes);
    sort_slots(worker, batch, (GLOBAL u32 *)codes);
    store_codes(worker, batch->all.begin, codes, count);
}

/* Fills `words` with the positions of `codes` in order, and returns the mask that they are under.
 */
FUNCTION u32 order_positions(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                             GLOBAL u32 *words) {
    size_t count = batch->all.count;
    u32 position_bits = bit_width((count - 1) | 1), mask = (1U << position_bits) - 1;
    /* A pile seldom has a gap worth a pass. */
    Scale scale = fit_scale(codes, count, 32 - position_bits, 0, batch->all.source != FROM_STAGE);
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        words[i] = scaled(codes[i], scale) << position_bits | (u32)i;
    sort_slots(worker, batch, words);
    if (scale.shift > 0)
        settle_ties(worker, batch, codes, words, mask);
    return mask;
}

INLINE void sort_by_position(Worker *worker, const Batch *batch) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    GLOBAL u32 *words = OWN(u32, worker, words);
    encode(worker, &batch->all, 0, batch->all.count, codes);
    store_in_order(worker, &batch->all, words, order_positions(worker, batch, codes, words));
}

/* Sorts a batch, and then reuses it for the runs that it parks. Each time round, their codes have
 * at least 16 bits fewer to differ in. */
FUNCTION void sort_batch(Worker *worker, Batch *batch) {
    bool by_code = KEY_BYTES <= 4 && is_bare(worker);
    bool is_output_cold = batch->all.source == FROM_STAGE || !sorts_in_place(worker);
    if (is_output_cold && (by_code || !is_streamed(worker, &batch->all)))
        expect(worker, batch->all.begin, batch->all.count, output_source(worker));
    for (u32 parked_before = worker->parked_count;; make_batch_of_one(batch, unpark(worker))) {
        if (by_code)
            sort_by_code(worker, batch);
        else
            sort_by_position(worker, batch);
        clear_errands(&worker->errands);
        if (worker->parked_count == parked_before)
            return;
    }
}

INLINE void sort_leaf(Worker *worker, Range range) {
    Batch batch;
    make_batch_of_one(&batch, range);
    sort_batch(worker, &batch);
}

#endif
