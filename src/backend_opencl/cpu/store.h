/* Writes items to the caller's outputs. Indices are widened on the way out. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_STORE_H
#define UNISORT_BACKEND_OPENCL_CPU_STORE_H

#include "backend_opencl/cpu/load.h"

/* Unpacks items to the output from `position` on: in turn, or if `picks`, those at the positions
 * that `words` hold under `mask`. */
INLINE void unpack(const Worker *worker, u64 position, GLOBAL const Item *items, size_t count,
                   bool with_keys, bool picks, GLOBAL const u32 *words, u32 mask) {
    if (with_keys) {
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
    unpack(worker, position, items, count, writes_keys(worker), false, 0, 0);
}

FUNCTION void store_unfinished(const Worker *worker, u64 position, GLOBAL const Item *items,
                               size_t count) {
    unpack(worker, position, items, count, worker->job.parks_keys, false, 0, 0);
}

/* Streaming stores move 4 or 8 bytes. */
#define CAN_STREAM (KEY_BYTES >= 4 && (VALUE_BYTES == 0 || MAY_BE_INDEX))

/* The output of a job this long would not stay in the cache anyway. */
enum { MIN_STREAMED_ITEMS = 12000000 };

INLINE bool is_streamed(const Worker *worker, const Range *leaf) {
    return CAN_STREAM && leaf->source == FROM_STAGE && worker->job.count >= MIN_STREAMED_ITEMS;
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
#if VALUE_BYTES > 0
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
    END_STREAMS();
#endif
}

/* An argsort of the input needs no items: positions are indices. */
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

/* Writes a leaf to the output, in the order of the positions that `words` hold under `mask`. */
FUNCTION void store_in_order(const Worker *worker, const Range *range, GLOBAL const u32 *words,
                             u32 mask) {
    GLOBAL Item *stage = OWN(Item, worker, stage);
    if (range->source == FROM_INPUT && !writes_keys(worker)) {
        store_positions(worker, *range, words, mask);
    } else if (is_streamed(worker, range)) {
        stream_picks(worker, *range, words, mask);
    } else {
        if (range->source != FROM_STAGE)
            load_items(worker, range, 0, range->count, stage);
        unpack(worker, range->begin, stage, range->count, writes_keys(worker), true, words, mask);
    }
}

#endif
