/* Shortcuts for bare keys that take few values. Equal keys cannot be told apart, so they are
 * counted and written out afresh: a handful of values by vector comparisons, and keys of up to 16
 * bits in a histogram. Each stripe is counted by itself, and then any stripe can be written. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TALLY_H
#define UNISORT_BACKEND_OPENCL_CPU_TALLY_H

#include "backend_opencl/cpu/trend.h"
#include "backend_opencl/cpu/vectors.h"

enum { HISTOGRAM_SLOTS = HISTOGRAM_SLOTS_FOR(KEY_BYTES) };

INLINE u32 slot_of_code(Code code) {
    return (u32)(code + code / CODE_GROUP * GROUP_PADDING);
}

INLINE bool has_histograms(const Worker *worker) {
    return KEY_BYTES <= 2 && is_bare(worker);
}

/* ---- Counting ---- */

/* The sum is no wider than it must be, so that a vector holds as many sums as keys. */
INLINE u32 copies_of(StoredKey key, GLOBAL const StoredKey *keys, size_t count) {
#if KEY_BYTES == 1
    u16 copies = 0;
#else
    StoredKey copies = 0;
#endif
    SUM_LOOP
    for (size_t i = 0; i < count; i++)
        copies += keys[i] == key;
    return (u32)copies;
}

INLINE bool is_tallied(GLOBAL const Survey *tally, StoredKey key) {
    for (u32 i = 0; i < tally->distinct; i++)
        if (tally->key[i] == key)
            return true;
    return false;
}

/* Adds keys to the tally, unless they take too many values. */
FUNCTION bool tally_keys(GLOBAL Survey *tally, GLOBAL const StoredKey *keys, size_t count) {
    for (size_t i = 0, counted = 0, next = 0; counted < count; i++) {
        if (i == MAX_TALLIED)
            return false;
        if (i == tally->distinct) {
            while (is_tallied(tally, keys[next]))
                next++;
            tally->key[i] = keys[next];
            tally->copies[tally->distinct++] = 0;
        }
        u32 copies = copies_of((StoredKey)tally->key[i], keys, count);
        tally->copies[i] += copies;
        counted += copies;
    }
    return true;
}

/* Few values are unlikely if the first key does not soon come again, and most keys stop there. */
INLINE void take_tally(GLOBAL Survey *tally, GLOBAL const StoredKey *keys, Stripe stripe) {
    size_t glance = MIN(stripe.to - stripe.from, 8UL * MAX_TALLIED);
    if (copies_of(keys[stripe.from], keys + stripe.from, glance) == 1)
        return;
    for (u64 at = stripe.from, most = glance; at < stripe.to; at += most, most = 4 * CHUNK_ITEMS) {
        if (!tally_keys(tally, keys + at, MIN(stripe.to - at, most))) {
            tally->distinct = 0;
            return;
        }
    }
}

/* Counts only what the tally has not. */
FUNCTION void take_histogram(const Worker *worker, const Range *range, Stripe stripe,
                             GLOBAL const Survey *tally, GLOBAL Count *histogram) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    VECTOR_LOOP
    for (u32 slot = 0; slot < HISTOGRAM_SLOTS; slot++)
        histogram[slot] = 0;
    for (u32 i = 0; i < tally->distinct; i++)
        histogram[slot_of_code(bare_code(worker->job.order, (Key)tally->key[i]))] =
            (Count)tally->copies[i];
    for (u64 at = stripe.from; at < stripe.to && !tally->distinct; at += CHUNK_ITEMS) {
        size_t count = MIN(stripe.to - at, (u64)CHUNK_ITEMS);
        encode(worker, range, at, count, codes);
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            codes[i] = slot_of_code(codes[i]);
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            histogram[codes[i]]++;
    }
}

/* ---- Writing ---- */

/* Writes the part of a run of equal keys that lies in the stripe. Short runs are common, so it
 * writes whole vectors where later runs will cover the excess. */
INLINE void write_run(GLOBAL StoredKey *keys, Stripe stripe, u64 begin, u64 end, StoredKey key) {
    const u64 step = sizeof(Vector) / KEY_BYTES;
    u64 at = MAX(begin, stripe.from), pattern = key * (~0UL / (StoredKey)~0UL);
    Vector copies = (LANE_NUMBERS & 1) != 0 ? (Vector)(pattern >> 32) : (Vector)(u32)pattern;
    while (at + step <= stripe.to) {
        store_unaligned(keys + at, copies);
        if ((at += step) >= end)
            return;
    }
    NO_UNROLL
    for (; at < MIN(end, stripe.to); at++)
        keys[at] = key;
}

/* The copies of one key in all the tallies. */
INLINE u64 tallied_copies(GLOBAL const Survey *tallies, u32 count, StoredKey key) {
    u64 copies = 0;
    for (GLOBAL const Survey *tally = tallies; tally < tallies + count; tally++)
        for (u32 i = 0; i < tally->distinct; i++)
            copies += tally->key[i] == key ? tally->copies[i] : 0;
    return copies;
}

/* The lowest code in all the tallies from `least` up. */
INLINE Code next_tallied(KeyOrder order, GLOBAL const Survey *tallies, u32 count, Code least) {
    Code distance = ~(Code)0;
    for (GLOBAL const Survey *tally = tallies; tally < tallies + count; tally++)
        for (u32 i = 0; i < tally->distinct; i++)
            distance = min(distance, bare_code(order, (Key)tally->key[i]) - least);
    return least + distance;
}

FUNCTION void write_tallied(const Worker *worker, const Range *range, Stripe stripe,
                            GLOBAL const Survey *tallies, u32 count) {
    KeyOrder order = worker->job.order;
    Code code = 0;
    for (u64 begin = 0, end; begin < stripe.to; begin = end, code++) {
        code = next_tallied(order, tallies, count, code);
        StoredKey key = (StoredKey)key_of_code(order, code);
        end = begin + tallied_copies(tallies, count, key);
        write_run(worker->keys_out + range->begin, stripe, begin, end, key);
    }
}

/* The copies of each of a group of codes in all the histograms, and their total. */
INLINE u64 add_up_group(GLOBAL const Count *histograms, u32 count, u32 first, Count *copies) {
    VECTOR_LOOP
    for (u32 i = 0; i < CODE_GROUP; i++)
        copies[i] = 0;
    for (u32 s = 0; s < count; s++) {
        GLOBAL const Count *group = histograms + (size_t)s * HISTOGRAM_SLOTS + slot_of_code(first);
        VECTOR_LOOP
        for (u32 i = 0; i < CODE_GROUP; i++)
            copies[i] += group[i];
    }
    Count total = 0;
    VECTOR_LOOP
    for (u32 i = 0; i < CODE_GROUP; i++)
        total += copies[i];
    return total;
}

FUNCTION void write_counted(const Worker *worker, const Range *range, Stripe stripe,
                            GLOBAL const Count *histograms, u32 count) {
    KeyOrder order = worker->job.order;
    GLOBAL StoredKey *keys = worker->keys_out + range->begin;
    u64 begin = 0;
    for (u32 first = 0; begin < stripe.to; first += CODE_GROUP) {
        Count copies[CODE_GROUP];
        u64 end = begin + add_up_group(histograms, count, first, copies);
        for (u32 i = 0; begin < end && end > stripe.from; begin += copies[i++])
            write_run(keys, stripe, begin, begin + copies[i],
                      (StoredKey)key_of_code(order, first + i));
        begin = end;
    }
}

#endif
