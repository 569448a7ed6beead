/* Sorts ranges that fit the cache: each item becomes a word, and a network sorts the words.
 *
 * A bare key of up to 32 bits is its own word. Any other item becomes its scaled code above its
 * position, which makes the sort stable, and is fetched by that position afterwards. The few items
 * that the scale failed to tell apart are then put right. If they are many, and for
 * short rows of bare 64-bit keys, see wide.h. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_LEAF_H
#define UNISORT_BACKEND_OPENCL_CPU_LEAF_H

#include "backend_opencl/cpu/store.h"
#include "backend_opencl/cpu/ties.h"

INLINE void sort_by_code(Worker *worker, const Batch *batch) {
    GLOBAL Code *codes = OWN(Code, worker, words);
    Range all = batch->all;
    if (rows_take_keys(CODE_WIDTH) && batch->has_margin && batch->count % LANES == 0 &&
        goes_side_by_side(worker, batch)) {
        sort_rows((GLOBAL const u32 *)(worker->keys_in + all.begin),
                  (GLOBAL u32 *)(worker->keys_out + all.begin), (u32)all.count, batch->starts[1],
                  &worker->job.order, CODE_WIDTH, &worker->errands);
        return;
    }
    encode(worker, &all, 0, all.count, codes);
    sort_each_range(worker, batch, (GLOBAL u32 *)codes, CODE_WIDTH);
    store_codes(worker, all.begin, codes, all.count);
}

/* Normal floats tie 14 times as often with their gap as without. Finding it is worth a pass once a
 * batch has one pair of words in the same range for every 2^FEW_PAIRS_BITS scaled codes. */
enum { FEW_PAIRS_BITS = 8 };

INLINE Scale scale_for(const Batch *batch, GLOBAL const Code *codes, u32 bits) {
    u64 count = batch->all.count;
    bool has_few_pairs = count * count << FEW_PAIRS_BITS <= (u64)batch->count << bits;
    /* A pile seldom has a gap. */
    return fit_scale(codes, count, bits, 0, !has_few_pairs && batch->all.source != FROM_STAGE);
}

INLINE u32 bits_for_positions(u64 count) {
    return bit_width((Code)(count - 1) | 1);
}

/* Fills `words` with the positions of `codes` in order, and returns the mask they are under. */
FUNCTION u32 order_positions(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                             GLOBAL u32 *words) {
    size_t count = batch->all.count;
    u32 bits = 32 - bits_for_positions(count), mask = ~0U >> bits;
    Scale scale = scale_for(batch, codes, bits);
    Squeeze squeeze = squeeze_for(scale, bits);
    Vector positions = LANE_NUMBERS;
    for (size_t first = 0; first < count; first += SQUARE_WORDS) {
        UNROLL_FULLY
        for (size_t i = 0; i < SQUARE_WORDS; i += LANES, positions += LANES)
            store_unaligned(words + first + i,
                            make_words(load_code_vector(codes + first + i), squeeze, mask) |
                                positions);
    }
    sort_each_range(worker, batch, words, NARROW);
    if (scale.shift > 0)
        settle_ties(worker, batch, codes, words, mask, squeeze);
    return mask;
}

INLINE void store_leaf(Worker *worker, const Range *leaf, GLOBAL const Code *codes,
                       GLOBAL const u32 *words, u32 mask) {
    if (KEY_BYTES == 8 && is_bare(worker))
        store_picked_codes(worker, leaf, codes, words, mask, leaf->count);
    else
        store_in_order(worker, leaf, words, mask);
}

/* Sorts rows side by side. A word holds only a place in its row at first, which leaves its code so
 * many bits that ties are rare, and is all that indices need. */
INLINE void sort_by_place(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                          GLOBAL u32 *words) {
    Range all = batch->all;
    u32 length = batch->starts[1], bits = 32 - bits_for_positions(length), place_mask = ~0U >> bits;
    Scale scale = scale_for(batch, codes, bits);
    Squeeze squeeze = squeeze_for(scale, bits);
    bool has_ties =
        order_rows(codes, (u32)all.count, length, squeeze, place_mask, words, &worker->errands) &&
        scale.shift > 0;
    if (!has_ties && needs_only_positions(worker, &all)) {
        all.row_inverse = 0;
        store_in_order(worker, &all, words, place_mask);
        return;
    }
    if (!has_ties && KEY_BYTES == 8 && is_bare(worker)) {
        store_picked_codes(worker, &all, codes, words, place_mask, length);
        return;
    }
    u32 mask = (1U << bits_for_positions(all.count)) - 1;
    for (u32 i = 0; i < all.count; i += LANES) {
        Vector word = load_unaligned(words + i), position = LANE_NUMBERS + i;
        Vector row_start = position - WITHIN_ROW(all, position, length);
        store_unaligned(words + i, (word & ~mask) | (row_start + (word & place_mask)));
    }
    if (has_ties)
        settle_ties(worker, batch, codes, words, mask, squeeze);
    store_leaf(worker, &all, codes, words, mask);
}

/* Words that are made in a tray need no copying to be posted. */
INLINE GLOBAL u32 *words_for(const Worker *worker, const Range *leaf) {
    return posts_indices(worker, leaf) ? free_tray(worker) : OWN(u32, worker, words);
}

/* Indices need only each item's place in its row. */
INLINE void sort_by_pairs(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                          GLOBAL u32 *words) {
    Range tagged = batch->all, stored = batch->all;
    if (needs_only_positions(worker, &batch->all))
        stored.row_inverse = 0;
    else
        tagged.row_inverse = 0;
    u32 row_length = (u32)worker->job.row_length;
    for (u32 i = 0; i < tagged.count; i += LANES)
        store_unaligned(words + i, WITHIN_ROW(tagged, LANE_NUMBERS + i, row_length));
    sort_pairs(worker, batch, codes, words, ~0U, words);
    store_in_order(worker, &stored, words, ~0U);
}

INLINE void sort_by_position(Worker *worker, const Batch *batch) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    GLOBAL u32 *words = words_for(worker, &batch->all);
    encode(worker, &batch->all, 0, batch->all.count, codes);
    if (sorts_by_pairs(worker))
        sort_by_pairs(worker, batch, codes, words);
    else if (goes_side_by_side(worker, batch))
        sort_by_place(worker, batch, codes, words);
    else
        store_leaf(worker, &batch->all, codes, words, order_positions(worker, batch, codes, words));
}

FUNCTION void sort_batch(Worker *worker, const Batch *batch) {
    if (sorts_by_code(worker, batch))
        sort_by_code(worker, batch);
    else
        sort_by_position(worker, batch);
}

INLINE void sort_leaf(Worker *worker, Range range) {
    Batch batch;
    make_batch_of_one(&batch, range);
    expect_output(worker, &range, range.source == FROM_STAGE);
    sort_batch(worker, &batch);
}

#endif
