/* Shortcuts for ranges that are in order already, or in reverse order. Each function works on
 * positions [from, to) of its range, so that workers can share one. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_PRESORTED_H
#define UNISORT_BACKEND_OPENCL_CPU_PRESORTED_H

#include "backend_opencl/cpu/worker.h"

/* What rules each shortcut out. */
enum { NOT_IN_ORDER = 1, NOT_REVERSED = 2, SHUFFLED = NOT_IN_ORDER | NOT_REVERSED };

/* Compares each item with the next. On shuffled keys it stops within the first chunk. */
FUNCTION u32 find_trend(const Worker *worker, Range range, u64 from, u64 to) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    u32 trend = 0, if_tied = worker->job.bare ? 0 : NOT_REVERSED;
    to = MIN(to, range.count - 1);
    for (u64 at = from, most = 16; at < to && trend != SHUFFLED; at += most, most = CHUNK_ITEMS) {
        size_t count = MIN(to - at, most);
        encode(worker, &range, at, count + 1, codes);
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            trend |= codes[i] > codes[i + 1]   ? NOT_IN_ORDER
                     : codes[i] < codes[i + 1] ? NOT_REVERSED
                                               : if_tied;
    }
    return trend;
}

FUNCTION void keep_order(const Worker *worker, Range range, u64 from, u64 to) {
    bool in_place = worker->keys_in == worker->keys_out && !worker->job.index_bytes &&
                    (VALUE_BYTES == 0 || worker->values_in == worker->values_out);
    if (range.source == FROM_OUTPUT || (range.source == FROM_INPUT && in_place))
        return;
    for (u64 at = from; at < to; at += CHUNK_ITEMS) {
        size_t count = MIN(to - at, (u64)CHUNK_ITEMS);
        store_items(worker, range.begin + at,
                    view_items(worker, range, at, count, OWN(Item, worker, sorted)), count);
    }
}

INLINE void copy_reversed(const Worker *worker, Range range, u64 at, size_t count,
                          GLOBAL Item *to) {
    GLOBAL const Item *items = view_items(worker, range, at, count, OWN(Item, worker, sorted));
    ITEM_LOOP
    for (size_t i = 0; i < count; i++)
        to[i] = items[count - 1 - i];
}

/* Swaps chunks of the first half with their mirror images, so it works in place. */
FUNCTION void reverse_order(const Worker *worker, Range range, u64 from, u64 to) {
    GLOBAL Item *front = OWN(Item, worker, sorted) + CHUNK_ITEMS, *back = front + CHUNK_ITEMS;
    from = (from + 1) / 2;
    to = (to + 1) / 2;
    for (u64 at = from; at < to; at += CHUNK_ITEMS) {
        size_t count = MIN(to - at, (u64)CHUNK_ITEMS);
        u64 mirror = range.count - at - count;
        copy_reversed(worker, range, at, count, back);
        copy_reversed(worker, range, mirror, count, front);
        store_items(worker, range.begin + at, front, count);
        store_items(worker, range.begin + mirror, back, count);
    }
}

/* `trend` is that of the whole range, and is not SHUFFLED. */
INLINE void take_shortcut(const Worker *worker, Range range, u32 trend, u64 from, u64 to) {
    if (trend & NOT_IN_ORDER)
        reverse_order(worker, range, from, to);
    else
        keep_order(worker, range, from, to);
}

#endif
