/* Shortcuts for ranges that are in order already, or in reverse order. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TREND_H
#define UNISORT_BACKEND_OPENCL_CPU_TREND_H

#include "backend_opencl/cpu/store.h"

/* What rules each shortcut out. */
enum { NOT_IN_ORDER = 1, NOT_REVERSED = 2, SHUFFLED = NOT_IN_ORDER | NOT_REVERSED };

/* Shuffled keys give themselves away within this many. */
enum { GLANCE_ITEMS = 16 };

/* Compares each item of the stripe with the next. */
FUNCTION u32 find_trend(const Worker *worker, const Range *range, Stripe stripe) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    u32 trend = 0, if_tied = is_bare(worker) ? 0 : NOT_REVERSED;
    u64 end = MIN(stripe.to, range->count - 1);
    for (u64 at = stripe.from, most = GLANCE_ITEMS; at < end && trend != SHUFFLED;
         at += most, most = CHUNK_ITEMS) {
        size_t count = MIN(end - at, most);
        encode(worker, range, at, count + 1, codes);
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            trend |= codes[i] > codes[i + 1]   ? NOT_IN_ORDER
                     : codes[i] < codes[i + 1] ? NOT_REVERSED
                                               : if_tied;
    }
    return trend;
}

/* Writes the indices of a stripe of the input that is in order, or in reverse order. */
FUNCTION void count_off(const Worker *worker, const Range *range, Stripe stripe, bool backwards) {
    GLOBAL u32 *words = OWN(u32, worker, words);
    VECTOR_LOOP
    for (u32 i = 0; i < CHUNK_ITEMS; i++)
        words[i] = backwards ? CHUNK_ITEMS - 1 - i : i;
    for (u64 at = stripe.from; at < stripe.to; at += CHUNK_ITEMS) {
        u64 first = backwards ? range->count - at - CHUNK_ITEMS : at;
        store_indices(worker, range->begin + at, range->begin - range->origin + first, words,
                      MIN(stripe.to - at, (u64)CHUNK_ITEMS));
    }
}

FUNCTION void keep_order(const Worker *worker, const Range *range, Stripe stripe) {
    bool is_stored = range->source != FROM_STAGE && !packs_keys(worker);
    if (range->source == FROM_INPUT ? sorts_in_place(worker) : is_stored)
        return;
    if (needs_only_positions(worker, range)) {
        count_off(worker, range, stripe, false);
        return;
    }
    for (u64 at = stripe.from; at < stripe.to; at += CHUNK_ITEMS) {
        size_t count = MIN(stripe.to - at, (u64)CHUNK_ITEMS);
        store_items(worker, range->begin + at, view_items(worker, range, at, count), count);
    }
}

FUNCTION void copy_reversed(const Worker *worker, const Range *range, u64 at, size_t count,
                            GLOBAL Item *to) {
    GLOBAL const Item *items = view_items(worker, range, at, count);
    ITEM_LOOP
    for (size_t i = 0; i < count; i++)
        to[i] = items[count - 1 - i];
}

/* Swaps the stripe's share of the first half with its mirror image, so that it works in place. */
INLINE void reverse_order(const Worker *worker, const Range *range, Stripe stripe) {
    if (needs_only_positions(worker, range)) {
        count_off(worker, range, stripe, true);
        return;
    }
    GLOBAL Item *front = OWN(Item, worker, chunks) + CHUNK_ITEMS, *back = front + CHUNK_ITEMS;
    u64 end = (stripe.to + 1) / 2;
    for (u64 at = (stripe.from + 1) / 2; at < end; at += CHUNK_ITEMS) {
        size_t count = MIN(end - at, (u64)CHUNK_ITEMS);
        u64 mirror = range->count - at - count;
        copy_reversed(worker, range, at, count, back);
        copy_reversed(worker, range, mirror, count, front);
        store_items(worker, range->begin + at, front, count);
        store_items(worker, range->begin + mirror, back, count);
    }
}

#endif
