/* A worker's view of the caller's arrays and of its own share of the workspace, and the moves
 * between the two. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_WORKER_H
#define UNISORT_BACKEND_OPENCL_CPU_WORKER_H

#include "backend_opencl/cpu/errands.h"

#define MAY_BE_INDEX (VALUE_BYTES == 4 || VALUE_BYTES == 8)

typedef struct Worker {
    CpuParams job;
    u32 id;
    GLOBAL const StoredKey *keys_in;
    GLOBAL StoredKey *keys_out;
    GLOBAL const char *values_in;
    GLOBAL char *values_out;
    GLOBAL const u64 *offsets;
    GLOBAL char *workspace;
    GLOBAL char *desk;
    u32 parked_count;
    Errands *errands;
} Worker;

/* The regions that layout.h lists. */
#define SHARED(type, worker, name) ((GLOBAL type *)((worker)->workspace + (worker)->job.at.name))
#define OWN(type, worker, name) ((GLOBAL type *)((worker)->desk + (worker)->job.at.name))

INLINE Range part_of(Range range, u64 skipped, u64 most) {
    range.begin += skipped;
    range.count = MIN(range.count - skipped, most);
    return range;
}

/* Leaves a range that has been written to the output for this worker to come back to. */
INLINE void park(Worker *worker, Range range) {
    range.source = FROM_OUTPUT;
    OWN(Range, worker, parked)[worker->parked_count++] = range;
}

INLINE Range unpark(Worker *worker) {
    return OWN(Range, worker, parked)[--worker->parked_count];
}

#if MAY_BE_INDEX
/* The index of item `i` of a range of the input. */
INLINE Value input_index(Range range, u32 i, u32 row_length) {
    u32 rows_before = i * range.rows_an_item >> 20;
    return (Value)(range.begin - range.origin) + (i - rows_before * row_length);
}

INLINE u64 index_at(const Worker *worker, u64 position) {
    return worker->job.index_bytes == 4 ? ((GLOBAL const u32 *)worker->values_out)[position]
                                        : ((GLOBAL const u64 *)worker->values_out)[position];
}
#endif

INLINE GLOBAL const StoredKey *keys_of(const Worker *worker, Range range) {
    return (range.source == FROM_INPUT ? worker->keys_in : worker->keys_out) + range.begin;
}

INLINE GLOBAL const char *values_of(const Worker *worker, Range range) {
    return (range.source == FROM_INPUT ? worker->values_in : worker->values_out) +
           range.begin * MAX(worker->job.index_bytes, (u32)VALUE_BYTES);
}

INLINE StoredKey key_at(const Worker *worker, Range range, u64 i) {
    if (range.source == FROM_STAGE)
        return KEY_OF(OWN(Item, worker, stage)[i]);
#if MAY_BE_INDEX
    /* With no output for keys, the index finds the key again. */
    if (range.source == FROM_OUTPUT && !worker->job.writes_keys)
        return worker->keys_in[range.origin + index_at(worker, range.begin + i)];
#endif
    return keys_of(worker, range)[i];
}

/* Packs a range of the input or the output. */
INLINE void load_items(const Worker *worker, Range range, GLOBAL Item *items) {
    GLOBAL const StoredKey *keys = keys_of(worker, range);
#if MAY_BE_INDEX
    if (worker->job.index_bytes && range.source == FROM_INPUT) {
        u32 row_length = (u32)worker->job.row_length;
        ITEM_LOOP
        for (size_t i = 0; i < range.count; i++)
            items[i] = ITEM(keys[i], input_index(range, (u32)i, row_length));
        return;
    }
    if (worker->job.index_bytes) {
        SCALAR_LOOP
        for (size_t i = 0; i < range.count; i++)
            items[i] = ITEM(key_at(worker, range, i), (Value)index_at(worker, range.begin + i));
        return;
    }
#endif
    GLOBAL const char *values = values_of(worker, range);
    ITEM_LOOP
    for (size_t i = 0; i < range.count; i++)
        items[i] = ITEM(keys[i], ((GLOBAL const Value *)values)[i]);
}

/* Unpacks items to the output from `position` on. */
FUNCTION void store_items(const Worker *worker, u64 position, GLOBAL const Item *items,
                          size_t count) {
    if (worker->job.writes_keys) {
        GLOBAL StoredKey *keys = worker->keys_out + position;
        ITEM_LOOP
        for (size_t i = 0; i < count; i++)
            keys[i] = KEY_OF(items[i]);
    }
#if VALUE_BYTES == 4
    if (worker->job.index_bytes == 8) {
        GLOBAL u64 *indices = (GLOBAL u64 *)worker->values_out + position;
        ITEM_LOOP
        for (size_t i = 0; i < count; i++)
            indices[i] = VALUE_OF(items[i]);
        return;
    }
#endif
#if VALUE_BYTES > 0
    GLOBAL Value *values = (GLOBAL Value *)worker->values_out + position;
    ITEM_LOOP
    for (size_t i = 0; i < count; i++)
        values[i] = VALUE_OF(items[i]);
#endif
}

/* The same for the items at the positions that `words` hold under `mask`. */
FUNCTION void store_picked(const Worker *worker, u64 position, GLOBAL const Item *items,
                           size_t count, GLOBAL const u32 *words, u32 mask) {
    if (worker->job.writes_keys) {
        GLOBAL StoredKey *keys = worker->keys_out + position;
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            keys[i] = KEY_OF(items[words[i] & mask]);
    }
#if VALUE_BYTES == 4
    if (worker->job.index_bytes == 8) {
        GLOBAL u64 *indices = (GLOBAL u64 *)worker->values_out + position;
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            indices[i] = VALUE_OF(items[words[i] & mask]);
        return;
    }
#endif
#if VALUE_BYTES > 0
    GLOBAL Value *values = (GLOBAL Value *)worker->values_out + position;
    SCALAR_LOOP
    for (size_t i = 0; i < count; i++)
        values[i] = VALUE_OF(items[words[i] & mask]);
#endif
}

/* Items [skipped, skipped + count) of a range, to read: where they lie, or else in `buffer`. */
INLINE GLOBAL const Item *view_items(const Worker *worker, Range range, u64 skipped, u64 count,
                                     GLOBAL Item *buffer) {
    if (range.source == FROM_STAGE)
        return OWN(Item, worker, stage) + skipped;
#if VALUE_BYTES == 0
    return keys_of(worker, range) + skipped;
#else
    load_items(worker, part_of(range, skipped, count), buffer);
    return buffer;
#endif
}

/* Makes errands of the arrays that hold a range of the input or the output. */
INLINE void expect(const Worker *worker, Range range) {
    const CpuParams *job = &worker->job;
    bool is_input = range.source == FROM_INPUT;
    if (is_input || job->writes_keys)
        add_errands(worker->errands, keys_of(worker, range), range.count * KEY_BYTES);
    if (!is_input || !job->index_bytes)
        add_errands(worker->errands, values_of(worker, range),
                    range.count * MAX(job->index_bytes, (u32)VALUE_BYTES));
}

/* The codes of items [skipped, skipped + count) of a range. */
INLINE void encode_inline(const Worker *worker, Range range, u64 skipped, size_t count,
                          GLOBAL Code *codes) {
    KeyOrder order = worker->job.order;
    GLOBAL const Item *staged = OWN(Item, worker, stage) + skipped;
    GLOBAL const StoredKey *keys = keys_of(worker, range) + skipped;
    if (VALUE_BYTES == 0 && range.source == FROM_STAGE)
        keys = (GLOBAL const StoredKey *)staged;
    if (VALUE_BYTES == 0 && worker->job.bare) {
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = bare_code(order, keys[i]);
    } else if (VALUE_BYTES == 0 || range.source == FROM_INPUT ||
               (range.source == FROM_OUTPUT && worker->job.writes_keys)) {
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = order_code(order, keys[i]);
    } else if (ITEMS_ARE_INTEGERS && range.source == FROM_STAGE) {
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = order_code(order, KEY_OF(staged[i]));
    } else {
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = key_at(worker, range, skipped + i);
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = order_code(order, codes[i]);
    }
}

FUNCTION void encode(const Worker *worker, const Range *range, u64 skipped, size_t count,
                     GLOBAL Code *codes) {
    encode_inline(worker, *range, skipped, count, codes);
}

#endif
