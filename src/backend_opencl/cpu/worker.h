/* A worker's view of the caller's arrays and of its own share of the workspace, and the moves
 * between the two. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_WORKER_H
#define UNISORT_BACKEND_OPENCL_CPU_WORKER_H

#include "backend_opencl/cpu/base.h"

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

INLINE void copy_items(GLOBAL Item *to, GLOBAL const Item *from, size_t count) {
    VECTOR_LOOP
    for (size_t i = 0; i < count * sizeof(Item); i++)
        ((GLOBAL u8 *)to)[i] = ((GLOBAL const u8 *)from)[i];
}

#if MAY_BE_INDEX
INLINE u64 index_at(const Worker *worker, u64 position) {
    return worker->job.index_bytes == 4 ? ((GLOBAL const u32 *)worker->values_out)[position]
                                        : ((GLOBAL const u64 *)worker->values_out)[position];
}
#endif

/* Copies a range of the input or the output. */
FUNCTION void load_items(const Worker *worker, Range range, GLOBAL Item *items) {
    bool is_input = range.source == FROM_INPUT;
    GLOBAL const StoredKey *keys = (is_input ? worker->keys_in : worker->keys_out) + range.begin;
#if MAY_BE_INDEX
    if (worker->job.index_bytes && is_input) {
        Value first = (Value)(range.begin - range.origin);
        VECTOR_LOOP
        for (size_t i = 0; i < range.count; i++)
            items[i] = (Item){keys[i], first + (Value)i};
        return;
    }
    if (worker->job.index_bytes) {
        /* With no output for keys, the index finds the key again. */
        for (size_t i = 0; i < range.count; i++) {
            u64 index = index_at(worker, range.begin + i);
            StoredKey key =
                worker->job.writes_keys ? keys[i] : worker->keys_in[range.origin + index];
            items[i] = (Item){key, (Value)index};
        }
        return;
    }
#endif
#if VALUE_BYTES > 0
    GLOBAL const Value *values =
        (GLOBAL const Value *)(is_input ? worker->values_in : worker->values_out) + range.begin;
    VECTOR_LOOP
    for (size_t i = 0; i < range.count; i++)
        items[i] = (Item){keys[i], values[i]};
#else
    copy_items(items, (GLOBAL const Item *)keys, range.count);
#endif
}

/* Writes items to the output from `position` on. */
FUNCTION void store_items(const Worker *worker, u64 position, GLOBAL const Item *items,
                          size_t count) {
    if (worker->job.writes_keys) {
        GLOBAL StoredKey *keys = worker->keys_out + position;
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            keys[i] = items[i].key;
    }
#if VALUE_BYTES == 4
    if (worker->job.index_bytes == 8) {
        GLOBAL u64 *indices = (GLOBAL u64 *)worker->values_out + position;
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            indices[i] = items[i].value;
        return;
    }
#endif
#if VALUE_BYTES > 0
    GLOBAL Value *values = (GLOBAL Value *)worker->values_out + position;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        values[i] = items[i].value;
#endif
}

/* Items [skipped, skipped + count) of a range, to read: where they lie, or else in `buffer`. */
INLINE GLOBAL const Item *view_items(const Worker *worker, Range range, u64 skipped, u64 count,
                                     GLOBAL Item *buffer) {
    if (range.source == FROM_STAGE)
        return OWN(Item, worker, stage) + skipped;
    if (VALUE_BYTES == 0) {
        GLOBAL const StoredKey *keys =
            range.source == FROM_INPUT ? worker->keys_in : worker->keys_out;
        return (GLOBAL const Item *)(keys + range.begin + skipped);
    }
    load_items(worker, part_of(range, skipped, count), buffer);
    return buffer;
}

INLINE StoredKey key_at(const Worker *worker, Range range, u64 i) {
    if (range.source == FROM_STAGE)
        return OWN(Item, worker, stage)[i].key;
    if (range.source == FROM_INPUT)
        return worker->keys_in[range.begin + i];
#if MAY_BE_INDEX
    if (!worker->job.writes_keys)
        return worker->keys_in[range.origin + index_at(worker, range.begin + i)];
#endif
    return worker->keys_out[range.begin + i];
}

FUNCTION void encode(const Worker *worker, GLOBAL const Item *items, size_t count,
                     GLOBAL Code *codes) {
    KeyOrder order = worker->job.order;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        codes[i] = order_code(order, items[i].key);
}

#endif
