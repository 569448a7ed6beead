/* Reads the keys and items of a range, wherever it is. Indices are made up on the way in. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_LOAD_H
#define UNISORT_BACKEND_OPENCL_CPU_LOAD_H

#include "backend_opencl/cpu/worker.h"

/* Where a range is once it has been stored. */
INLINE Source output_source(const Worker *worker) {
    return writes_keys(worker) ? FROM_OUTPUT : FROM_INDICES;
}

/* Whether a range that is FROM_INDICES has each key above its index, until it is finished. Fetching
 * the keys from the input again is slow. */
INLINE bool packs_keys(const Worker *worker) {
    return KEY_BYTES <= 4 && VALUE_BYTES == 4 && !writes_keys(worker) &&
           worker->job.index_bytes == 8;
}

/* Whether keys_of() can be used. Staged keys lie between their values. */
INLINE bool has_key_array(Range range) {
    return VALUE_BYTES == 0 || range.source == FROM_INPUT || range.source == FROM_OUTPUT;
}

INLINE GLOBAL const StoredKey *keys_of(const Worker *worker, Range range) {
    if (range.source == FROM_STAGE)
        return OWN(StoredKey, worker, stage);
    return (range.source == FROM_INPUT ? worker->keys_in : worker->keys_out) + range.begin;
}

INLINE GLOBAL const char *values_of(const Worker *worker, Range range) {
    return (range.source == FROM_INPUT ? worker->values_in : worker->values_out) +
           range.begin * value_size(worker);
}

/* A position or a vector of them, less the whole rows of the range that come before. */
#define WITHIN_ROW(range, i, row_length) ((i) - ((i) * (range).row_inverse >> 24) * (row_length))

/* The index of item `i` of a short range of the input. */
INLINE Count input_index(Range range, u32 i, u32 row_length) {
    return (Count)(range.begin - range.origin) + WITHIN_ROW(range, i, row_length);
}

INLINE u64 output_index(const Worker *worker, u64 position) {
    return worker->job.index_bytes == 4 ? ((GLOBAL const u32 *)worker->values_out)[position]
                                        : ((GLOBAL const u64 *)worker->values_out)[position];
}

INLINE GLOBAL const StoredKey *key_by_index(const Worker *worker, Range range, u64 i) {
    return worker->keys_in + range.origin + output_index(worker, range.begin + i);
}

INLINE StoredKey key_at(const Worker *worker, Range range, u64 i) {
    if (has_key_array(range))
        return keys_of(worker, range)[i];
    if (range.source == FROM_STAGE)
        return KEY_OF(OWN(Item, worker, stage)[i]);
    if (packs_keys(worker))
        return (StoredKey)(output_index(worker, range.begin + i) >> 32);
    return *key_by_index(worker, range, i);
}

/* Turns keys into their codes. */
INLINE void encode_in_place(const Worker *worker, GLOBAL Code *keys, size_t count) {
    KeyOrder order = worker->job.order;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        keys[i] = order_code(order, keys[i]);
}

/* The codes of `count` items of a range, from item `at` on. */
FUNCTION void encode(const Worker *worker, const Range *range, u64 at, size_t count,
                     GLOBAL Code *codes) {
    KeyOrder order = worker->job.order;
    GLOBAL const StoredKey *keys = keys_of(worker, *range) + at;
    GLOBAL const Item *staged = OWN(Item, worker, stage) + at;
    if (is_bare(worker)) {
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = bare_code(order, keys[i]);
    } else if (has_key_array(*range)) {
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = order_code(order, keys[i]);
    } else if (range->source == FROM_STAGE) {
        ITEM_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = KEY_OF(staged[i]);
        encode_in_place(worker, codes, count);
    } else if (packs_keys(worker)) {
        GLOBAL const u64 *entries = (GLOBAL const u64 *)worker->values_out + range->begin + at;
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = order_code(order, (Code)(entries[i] >> 32));
    } else {
        /* Asking for all the keys first lets their cache misses overlap. */
        for (size_t i = 0; i < count; i++)
            PREFETCH(key_by_index(worker, *range, at + i));
        for (size_t i = 0; i < count; i++)
            codes[i] = *key_by_index(worker, *range, at + i);
        encode_in_place(worker, codes, count);
    }
}

/* Packs `count` items of a range of the input or the output, from item `at` on. */
FUNCTION void load_items(const Worker *worker, const Range *whole, u64 at, size_t count,
                         GLOBAL Item *items) {
    Range range = *whole;
    range.begin += at;
    GLOBAL const StoredKey *keys = keys_of(worker, range);
    GLOBAL const char *values = values_of(worker, range);
#if MAY_BE_INDEX
    u32 row_length = (u32)worker->job.row_length;
    if (makes_indices(worker) && range.source == FROM_INPUT) {
        ITEM_LOOP
        for (size_t i = 0; i < count; i++)
            items[i] = ITEM(keys[i], (Value)input_index(range, (u32)i, row_length));
        return;
    }
    if (packs_keys(worker)) {
        GLOBAL const u64 *entries = (GLOBAL const u64 *)values;
        ITEM_LOOP
        for (size_t i = 0; i < count; i++)
            items[i] = ITEM((StoredKey)(entries[i] >> 32), (Value)entries[i]);
        return;
    }
    if (makes_indices(worker)) {
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            items[i] = ITEM(key_at(worker, range, i), (Value)output_index(worker, range.begin + i));
        return;
    }
#endif
    ITEM_LOOP
    for (size_t i = 0; i < count; i++)
        items[i] = ITEM(keys[i], ((GLOBAL const Value *)values)[i]);
}

/* Up to a chunk of a range's items, to read: where they lie, or else in the first chunk. */
INLINE GLOBAL const Item *view_items(const Worker *worker, const Range *range, u64 at,
                                     size_t count) {
    if (VALUE_BYTES == 0)
        return (GLOBAL const Item *)keys_of(worker, *range) + at;
    if (range->source == FROM_STAGE)
        return OWN(Item, worker, stage) + at;
    load_items(worker, range, at, count, OWN(Item, worker, chunks));
    return OWN(Item, worker, chunks);
}

/* Makes errands of the arrays that hold a range of the input or the output. */
FUNCTION void expect(Worker *worker, u64 begin, u64 count, Source source) {
    Range range = {.begin = begin, .source = source};
    if (has_key_array(range))
        add_errands(&worker->errands, keys_of(worker, range), count * KEY_BYTES);
    if (source != FROM_INPUT || !makes_indices(worker))
        add_errands(&worker->errands, values_of(worker, range), count * value_size(worker));
}

#endif
