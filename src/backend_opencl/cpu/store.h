/* Writes items to the caller's outputs. Indices are widened on the way out. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_STORE_H
#define UNISORT_BACKEND_OPENCL_CPU_STORE_H

#include "backend_opencl/cpu/load.h"
#include "backend_opencl/cpu/vectors.h"

/* Unpacks items to the output from `position` on: in turn, or if `picks`, those at the positions
 * that `words` hold under `mask`. */
INLINE void unpack(const Worker *worker, u64 position, GLOBAL const Item *items, size_t count,
                   bool picks, GLOBAL const u32 *words, u32 mask) {
    if (writes_keys(worker)) {
        GLOBAL StoredKey *keys = worker->keys_out + position;
        ITEM_LOOP
        for (size_t i = 0; i < count; i++)
            keys[i] = KEY_OF(items[picks ? words[i] & mask : i]);
    }
#if VALUE_BYTES == 4
    if (worker->job.index_bytes == 8) {
        GLOBAL u64 *indices = (GLOBAL u64 *)worker->values_out + position;
        ITEM_LOOP
        for (size_t i = 0; i < count; i++)
            indices[i] = VALUE_OF(items[picks ? words[i] & mask : i]);
        return;
    }
#endif
#if VALUE_BYTES > 0
    GLOBAL Value *values = (GLOBAL Value *)worker->values_out + position;
    ITEM_LOOP
    for (size_t i = 0; i < count; i++)
        values[i] = VALUE_OF(items[picks ? words[i] & mask : i]);
#endif
}

FUNCTION void store_items(const Worker *worker, u64 position, GLOBAL const Item *items,
                          size_t count) {
    unpack(worker, position, items, count, false, 0, 0);
}

/* Writes unfinished items as packs_keys() says. */
INLINE void store_packed(const Worker *worker, u64 position, GLOBAL const Item *items,
                         size_t count) {
#if VALUE_BYTES == 4
    GLOBAL u64 *entries = (GLOBAL u64 *)worker->values_out + position;
    ITEM_LOOP
    for (size_t i = 0; i < count; i++)
        entries[i] = (u64)KEY_OF(items[i]) << 32 | VALUE_OF(items[i]);
#endif
}

/* Writes to each huge page under a stripe of an input range's outputs, unless they are its inputs.
 * Fresh pages are then cleared side by side, and not by all workers as they get to each. */
INLINE void touch_outputs(const Worker *worker, const Range *range, Stripe stripe) {
    const u64 page_items = (2 << 20) / MAX(KEY_BYTES, value_size(worker));
    bool has_own_keys = writes_keys(worker) && worker->keys_out != worker->keys_in;
    bool has_own_values =
        makes_indices(worker) || (VALUE_BYTES && worker->values_out != worker->values_in);
    for (u64 at = range->begin + stripe.from; at < range->begin + stripe.to; at += page_items) {
        if (has_own_keys)
            worker->keys_out[at] = 0;
        if (has_own_values)
            worker->values_out[at * value_size(worker)] = 0;
    }
}

/* Writes the bare keys that have these codes. */
FUNCTION void store_codes(const Worker *worker, u64 position, GLOBAL const Code *codes,
                          size_t count) {
    GLOBAL StoredKey *keys = worker->keys_out + position;
    KeyOrder order = worker->job.order;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        keys[i] = (StoredKey)key_of_code(order, codes[i]);
}

/* Fetches the codes at the places that `words` hold under `mask`, in rows of `length`. Gather
 * instructions are no faster. */
FUNCTION void pick_codes(GLOBAL const Code *codes, GLOBAL const u32 *words, u32 mask, size_t count,
                         size_t length, GLOBAL Code *picked) {
    for (size_t row = 0; row < count; row += length) {
        SCALAR_LOOP
        for (size_t i = 0; i < length; i++)
            picked[row + i] = (codes + row)[words[row + i] & mask];
    }
}

/* Writes a leaf of bare 8-byte keys, as pick_codes() orders them. */
INLINE void store_picked_codes(const Worker *worker, const Range *leaf, GLOBAL const Code *codes,
                               GLOBAL const u32 *words, u32 mask, size_t length) {
    GLOBAL Code *output = (GLOBAL Code *)worker->keys_out + leaf->begin;
    pick_codes(codes, words, mask, leaf->count, length, output);
    store_codes(worker, leaf->begin, output, leaf->count);
}

/* Streaming stores move 4 or 8 bytes. */
#define CAN_STREAM (KEY_BYTES >= 4 && MAY_BE_INDEX)

/* An argsort of the input needs no items: positions are indices. */
INLINE bool needs_only_positions(const Worker *worker, const Range *leaf) {
    return leaf->source == FROM_INPUT && !writes_keys(worker);
}

/* Short leaves are not, since most of their cache lines would be written in parts. */
INLINE bool posts_indices(const Worker *worker, const Range *leaf) {
    return MAY_BE_INDEX && worker->job.streams && worker->job.index_bytes == 8 &&
           leaf->count > MAX_SQUARE_WORDS;
}

INLINE bool is_streamed(const Worker *worker, const Range *leaf) {
    if (needs_only_positions(worker, leaf))
        return posts_indices(worker, leaf);
    return worker->job.streams && CAN_STREAM && leaf->source == FROM_STAGE;
}

/* Makes errands of a leaf's place in the output, if that is not in the cache and has to be. */
INLINE void expect_output(Worker *worker, const Range *leaf, bool is_collected) {
    if ((!is_collected && sorts_in_place(worker)) || is_streamed(worker, leaf))
        return;
    if (leaf->source == FROM_INPUT && posts_indices(worker, leaf))
        add_errands(&worker->errands, worker->keys_out + leaf->begin, leaf->count * KEY_BYTES);
    else
        expect(worker, leaf->begin, leaf->count, output_source(worker));
}

/* Picks staged items as unpack() does, and writes them past the cache. */
INLINE void stream_picks(const Worker *worker, Range range, GLOBAL const u32 *words, u32 mask) {
#if CAN_STREAM
    GLOBAL const Item *items = OWN(Item, worker, stage);
    GLOBAL StoredKey *keys = worker->keys_out + range.begin;
    size_t key_count = writes_keys(worker) ? range.count : 0;
    SCALAR_LOOP
    for (size_t i = 0; i < key_count; i++)
        STREAM(&keys[i], KEY_OF(items[words[i] & mask]));
    GLOBAL u32 *narrow = (GLOBAL u32 *)worker->values_out + range.begin;
    GLOBAL u64 *wide = (GLOBAL u64 *)worker->values_out + range.begin;
    if (value_size(worker) == 4) {
        SCALAR_LOOP
        for (size_t i = 0; i < range.count; i++)
            STREAM(&narrow[i], (u32)VALUE_OF(items[words[i] & mask]));
    } else {
        SCALAR_LOOP
        for (size_t i = 0; i < range.count; i++)
            STREAM(&wide[i], (u64)VALUE_OF(items[words[i] & mask]));
    }
#endif
}

/* Of the two trays, the one that the outbox is not taking its words from. */
INLINE GLOBAL u32 *free_tray(const Worker *worker) {
    GLOBAL u32 *first = OWN(u32, worker, trays[0]), *second = OWN(u32, worker, trays[1]);
    return worker->errands.outbox.words < second ? second : first;
}

/* Makes errands of writing the indices. */
INLINE void post_positions(Worker *worker, Range range, GLOBAL const u32 *words, u32 mask) {
    u32 row_length = (u32)worker->job.row_length;
    u64 room = MAX(worker->job.network_items, (u32)MAX_BATCH_WORDS);
    for (size_t at = 0; at < range.count; at += room) {
        size_t count = MIN(range.count - at, room);
        GLOBAL u32 *tray = free_tray(worker);
        for (size_t i = 0; i < count && (words != tray || range.row_inverse); i += LANES)
            store_unaligned(tray + i,
                            WITHIN_ROW(range, load_unaligned(words + at + i) & mask, row_length));
        refill_outbox(&worker->errands, (GLOBAL u64 *)worker->values_out + range.begin + at, tray,
                      (u32)count, mask, range.begin - range.origin);
    }
}

INLINE void store_positions(const Worker *worker, Range range, GLOBAL const u32 *words, u32 mask) {
    u32 row_length = (u32)worker->job.row_length;
    GLOBAL u32 *narrow = (GLOBAL u32 *)worker->values_out + range.begin;
    GLOBAL u64 *wide = (GLOBAL u64 *)worker->values_out + range.begin;
    if (worker->job.index_bytes == 4) {
        VECTOR_LOOP
        for (size_t i = 0; i < range.count; i++)
            narrow[i] = (u32)input_index(range, words[i] & mask, row_length);
    } else {
        VECTOR_LOOP
        for (size_t i = 0; i < range.count; i++)
            wide[i] = input_index(range, words[i] & mask, row_length);
    }
}

/* Writes indices from `position` on, each `base` above a word. */
INLINE void store_indices(const Worker *worker, u64 position, u64 base, GLOBAL const u32 *words,
                          size_t count) {
    store_positions(worker, (Range){position, count, position - base}, words, ~0U);
}

/* The keys are copied first, since the output may be the input. */
INLINE void pick_input_keys(const Worker *worker, const Range *range, GLOBAL const u32 *words,
                            u32 mask) {
    GLOBAL StoredKey *copy = OWN(StoredKey, worker, stage), *keys = worker->keys_out + range->begin;
    GLOBAL const StoredKey *input = worker->keys_in + range->begin;
    size_t count = range->count;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        copy[i] = input[i];
    SCALAR_LOOP
    for (size_t i = 0; i < count; i++)
        keys[i] = copy[words[i] & mask];
}

/* Writes a leaf to the output, in the order of the positions that `words` hold under `mask`. */
FUNCTION void store_in_order(Worker *worker, const Range *range, GLOBAL const u32 *words,
                             u32 mask) {
    GLOBAL Item *stage = OWN(Item, worker, stage);
    if (makes_indices(worker) && range->source == FROM_INPUT) {
        if (writes_keys(worker))
            pick_input_keys(worker, range, words, mask);
        if (posts_indices(worker, range))
            post_positions(worker, *range, words, mask);
        else
            store_positions(worker, *range, words, mask);
    } else if (is_streamed(worker, range)) {
        stream_picks(worker, *range, words, mask);
    } else {
        if (range->source != FROM_STAGE)
            load_items(worker, range, 0, range->count, stage);
        unpack(worker, range->begin, stage, range->count, true, words, mask);
    }
}

#endif
