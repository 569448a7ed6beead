/* Sorts ranges that fit the cache: each item becomes a 32-bit word, and a network sorts the words.
 *
 * A bare key of up to 32 bits is its own word. Any other item becomes its scaled code above its
 * position, which makes the sort stable, and is fetched by that position afterwards. The few items
 * that the scale failed to tell apart are then put right. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_LEAF_H
#define UNISORT_BACKEND_OPENCL_CPU_LEAF_H

#include "backend_opencl/cpu/store.h"
#include "backend_opencl/cpu/ties.h"

INLINE void sort_by_code(Worker *worker, const Batch *batch) {
    GLOBAL Code *codes = OWN(Code, worker, words);
    size_t count = batch->all.count;
    encode(worker, &batch->all, 0, count, codes);
    sort_each_range(worker, batch, (GLOBAL u32 *)codes);
    store_codes(worker, batch->all.begin, codes, count);
}

/* Fills `words` with the positions of `codes` in order, and returns the mask they are under. */
FUNCTION u32 order_positions(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                             GLOBAL u32 *words) {
    size_t count = batch->all.count;
    u32 position_bits = bit_width((count - 1) | 1), mask = (1U << position_bits) - 1;
    /* A pile seldom has a gap worth a pass. */
    Scale scale = fit_scale(codes, count, 32 - position_bits, 0, batch->all.source != FROM_STAGE);
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        words[i] = scaled(codes[i], scale) << position_bits | (u32)i;
    sort_each_range(worker, batch, words);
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
