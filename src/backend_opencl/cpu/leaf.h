/* Sorts ranges that fit the cache: each item becomes a 32-bit word, and a network sorts the words.
 *
 * A bare key of up to 32 bits is its own word. Any other item becomes its scaled code above its
 * position, which makes the sort stable, and is fetched by that position afterwards. The few items
 * that the scale failed to tell apart are then put right. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_LEAF_H
#define UNISORT_BACKEND_OPENCL_CPU_LEAF_H

#include "backend_opencl/cpu/network.h"
#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/worker.h"

/* Neighbouring ranges that share one trip through the network, each in a slot of its own. */
typedef struct Batch {
    Range all;
    u32 count;
    u32 slot_words;
    u32 starts[BATCH_WORDS / LANES + 1]; /* from all.begin; the last is all.count */
} Batch;

INLINE u32 slot_for(u32 count) {
    return 1U << bit_width(MAX(count, (u32)LANES) - 1);
}

/* Sorts each range's words. */
FUNCTION void sort_slots(const Worker *worker, const Batch *batch, GLOBAL u32 *words) {
    u32 slot_words = batch->slot_words;
    if (batch->count == 1 || batch->count * slot_words == batch->all.count) {
        sort_words(words, (u32)batch->all.count, slot_words, worker->errands);
        return;
    }
    GLOBAL u32 *slots = OWN(u32, worker, slots);
    for (u32 r = 0; r < batch->count; r++) {
        u32 start = batch->starts[r], count = batch->starts[r + 1] - start;
        NO_UNROLL
        for (u32 i = 0; i < slot_words; i += LANES)
            store_unaligned(slots + r * slot_words + i, LANE_NUMBERS + i < count
                                                            ? load_unaligned(words + start + i)
                                                            : (Vector)PADDING);
    }
    sort_words(slots, batch->count * slot_words, slot_words, worker->errands);
    for (u32 r = 0; r < batch->count; r++) {
        NO_UNROLL
        for (u32 i = 0; i < slot_words; i += LANES)
            store_unaligned(words + batch->starts[r] + i,
                            load_unaligned(slots + r * slot_words + i));
    }
}

#if VALUE_BYTES == 0 && KEY_BYTES <= 4
INLINE void sort_bare(const Worker *worker, const Batch *batch) {
    GLOBAL u32 *words = OWN(u32, worker, words);
    size_t count = batch->all.count;
    encode(worker, &batch->all, 0, count, words);
    sort_slots(worker, batch, words);

    GLOBAL StoredKey *keys = worker->keys_out + batch->all.begin;
    KeyOrder order = worker->job.order;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        keys[i] = (StoredKey)key_of_code(order, words[i]);
}
#endif

/* Lists each vector in which some word has the scaled code of the next word: the vector's number
 * above a bit for each such lane. It has no branch to mispredict. */
INLINE u32 list_ties(GLOBAL const u32 *words, u32 count, u32 mask, GLOBAL u32 *ties) {
    u32 listed = 0;
    for (u32 at = 0; at < count; at += LANES) {
        u32 lanes = bits_of((load_unaligned(words + at) ^ load_unaligned(words + at + 1)) <= mask);
        ties[listed] = at / LANES << LANES | lanes;
        listed += lanes != 0;
    }
    return listed;
}

/* Most runs are pairs, and whether they swap is a toss-up, so this has no branch either. */
INLINE void settle_pair(GLOBAL u32 *pair, GLOBAL const Code *codes, u32 mask) {
    u32 swap = (pair[0] ^ pair[1]) * (codes[pair[0] & mask] > codes[pair[1] & mask]);
    pair[0] ^= swap;
    pair[1] ^= swap;
}

/* Orders a run of tied words by their full codes, unless it is long and out of order. */
INLINE bool settle_run(GLOBAL u32 *run, u32 count, GLOBAL const Code *codes, u32 position_mask) {
    for (u32 i = 1; i < count; i++) {
        u32 word = run[i], to = i;
        Code code = codes[word & position_mask];
        for (; to > 0 && codes[run[to - 1] & position_mask] > code; to--) {
            if (count > MAX_INSERTION)
                return false;
            run[to] = run[to - 1];
            run[to - 1] = word;
        }
    }
    return true;
}

/* A run that insertion would be slow on is parked, to be sorted again on a scale of its own. */
FUNCTION void settle_ties(Worker *worker, const Batch *batch, u32 mask) {
    GLOBAL const Code *codes = OWN(Code, worker, codes);
    GLOBAL u32 *words = OWN(u32, worker, words), *ties = OWN(u32, worker, slots);
    u32 count = (u32)batch->all.count, listed = list_ties(words, count, mask, ties);
    for (u32 i = 0, r = 0, end = 0; i < listed; i++) {
        for (u32 lanes = ties[i] % (1 << LANES); lanes; lanes &= lanes - 1) {
            u32 at = (ties[i] >> LANES) * LANES + bit_width(lanes & -lanes) - 1;
            if (at < end || at >= count)
                continue;
            while (batch->starts[r + 1] <= at)
                r++;
            end = at + 1;
            while (end < batch->starts[r + 1] && (words[end] ^ words[at]) <= mask)
                end++;
            if (end - at == 2) {
                settle_pair(words + at, codes, mask);
            } else if (!settle_run(words + at, end - at, codes, mask)) {
                Range run = {.begin = batch->all.begin + at,
                             .count = end - at,
                             .origin = batch->all.origin + r * worker->job.row_length};
                park(worker, run);
            }
        }
    }
}

/* Writes a range to the output in the order of its words. */
INLINE void store_in_order(const Worker *worker, Range range, GLOBAL const u32 *words, u32 mask) {
#if MAY_BE_INDEX
    if (range.source == FROM_INPUT && !worker->job.writes_keys) {
        u32 row_length = (u32)worker->job.row_length;
        if (worker->job.index_bytes == 4) {
            GLOBAL u32 *indices = (GLOBAL u32 *)worker->values_out + range.begin;
            VECTOR_LOOP
            for (size_t i = 0; i < range.count; i++)
                indices[i] = input_index(range, words[i] & mask, row_length);
        } else {
            GLOBAL u64 *indices = (GLOBAL u64 *)worker->values_out + range.begin;
            VECTOR_LOOP
            for (size_t i = 0; i < range.count; i++)
                indices[i] = input_index(range, words[i] & mask, row_length);
        }
        return;
    }
#endif
    GLOBAL Item *stage = OWN(Item, worker, stage);
    if (range.source != FROM_STAGE)
        load_items(worker, range, stage);
    store_picked(worker, range.begin, stage, range.count, words, mask);
}

INLINE void sort_by_position(Worker *worker, const Batch *batch) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    GLOBAL u32 *words = OWN(u32, worker, words);
    size_t count = batch->all.count;
    u32 position_bits = bit_width((count - 1) | 1), position_mask = (1U << position_bits) - 1;

    encode(worker, &batch->all, 0, count, codes);
    Scale scale = fit_scale(codes, count, 32 - position_bits, 0);
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        words[i] = scaled(codes[i], scale) << position_bits | (u32)i;
    sort_slots(worker, batch, words);
    if (scale.shift > 0)
        settle_ties(worker, batch, position_mask);

    store_in_order(worker, batch->all, words, position_mask);
}

INLINE void sort_once(Worker *worker, const Batch *batch) {
    Range all = batch->all;
    if (all.source == FROM_STAGE || worker->job.index_bytes || worker->keys_in != worker->keys_out)
        expect(worker, (Range){.begin = all.begin, .count = all.count, .source = FROM_OUTPUT});
#if VALUE_BYTES == 0 && KEY_BYTES <= 4
    if (worker->job.bare) {
        sort_bare(worker, batch);
        return;
    }
#endif
    sort_by_position(worker, batch);
}

INLINE void make_batch_of_one(Batch *batch, Range range) {
    batch->all = range;
    batch->count = 1;
    batch->slot_words = slot_for((u32)range.count);
    batch->starts[0] = 0;
    batch->starts[1] = (u32)range.count;
}

/* Sorts a batch, and then the runs that it parks. Each time round, their codes have at least 16
 * bits fewer to differ in. */
FUNCTION void sort_batch(Worker *worker, Batch *batch) {
    for (u32 parked_before = worker->parked_count;;) {
        sort_once(worker, batch);
        clear_errands(worker->errands);
        if (worker->parked_count == parked_before)
            return;
        make_batch_of_one(batch, unpark(worker));
    }
}

INLINE void sort_leaf(Worker *worker, Range range) {
    Batch batch;
    make_batch_of_one(&batch, range);
    sort_batch(worker, &batch);
}

#endif
