/* Bare keys of up to 16 bits are counted in a histogram, and written out afresh. As with tallies,
 * each stripe is counted by itself, and then any stripe can be written. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_HISTOGRAM_H
#define UNISORT_BACKEND_OPENCL_CPU_HISTOGRAM_H

#include "backend_opencl/cpu/compress.h"
#include "backend_opencl/cpu/tally.h"

enum { HISTOGRAM_SLOTS = HISTOGRAM_SLOTS_FOR(KEY_BYTES) };

INLINE u32 slot_of_code(Code code) {
    return (u32)(code + code / CODE_GROUP * GROUP_PADDING);
}

INLINE bool has_histograms(const Worker *worker) {
    return KEY_BYTES <= 2 && is_bare(worker);
}

/* ---- Counting ---- */

/* Copies of one slot wait for each other's increments. So if `heavy` makes up much of a chunk, it
 * is taken out first. Returns the number of slots that are left. */
INLINE size_t drop_heavy(GLOBAL u32 *slots, size_t count, u32 heavy) {
    u32 copies = 0;
    VECTOR_LOOP
    for (size_t i = 0; i < CHUNK_ITEMS / 8; i++)
        copies += slots[i] == heavy;
    if (count < CHUNK_ITEMS || copies < CHUNK_ITEMS / 64)
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < CHUNK_ITEMS; i += LANES) {
        Vector some = load_unaligned(slots + i);
        kept += keep_lanes(slots + kept, some, bits_of(some != heavy));
    }
    return kept;
}

/* Counts only what the tally has not. */
FUNCTION void take_histogram(const Worker *worker, const Range *range, Stripe stripe,
                             GLOBAL const Survey *tally, GLOBAL Count *histogram) {
    GLOBAL const StoredKey *keys = keys_of(worker, *range);
    GLOBAL u32 *slots = OWN(u32, worker, words);
    KeyOrder order = worker->job.order;
    VECTOR_LOOP
    for (u32 slot = 0; slot < HISTOGRAM_SLOTS; slot++)
        histogram[slot] = 0;
    for (u32 i = 0; i < tally->distinct; i++)
        histogram[slot_of_code((Code)tally->key[i])] = (Count)tally->copies[i];
    u32 heavy = 0;
    for (u64 at = stripe.from; at < stripe.to && !tally->distinct; at += CHUNK_ITEMS) {
        size_t count = MIN(stripe.to - at, (u64)CHUNK_ITEMS);
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            slots[i] = slot_of_code(bare_code(order, keys[at + i]));
        size_t kept = drop_heavy(slots, count, heavy);
        if (kept < count)
            histogram[heavy] += count - kept;
        else
            heavy = slots[0];
        SCALAR_LOOP
        for (size_t i = 0; i < kept; i++)
            histogram[slots[i]]++;
    }
}

/* ---- Writing ---- */

/* The copies of each of a group of codes in all the histograms. */
typedef struct Group {
    Count copies[CODE_GROUP];
    Count total;
    Count most;
} Group;

INLINE void add_up_group(GLOBAL const Count *histograms, u32 count, u32 first, Group *group) {
    GLOBAL const Count *counts = histograms + slot_of_code(first);
    VECTOR_LOOP
    for (u32 i = 0; i < CODE_GROUP; i++)
        group->copies[i] = counts[i];
    for (size_t stripe = 1; stripe < count; stripe++) {
        VECTOR_LOOP
        for (u32 i = 0; i < CODE_GROUP; i++)
            group->copies[i] += counts[stripe * HISTOGRAM_SLOTS + i];
    }
    Count total = 0, most = 0;
    VECTOR_LOOP
    for (u32 i = 0; i < CODE_GROUP; i++) {
        total += group->copies[i];
        most = MAX(most, group->copies[i]);
    }
    group->total = total;
    group->most = most;
}

/* Runs of up to this many are written without a branch, as one store that later runs cover. */
enum { SHORT_RUN = 16 / KEY_BYTES };

INLINE void write_short_runs(GLOBAL StoredKey *to, KeyOrder order, u32 first, const Group *group) {
    StoredKey keys[CODE_GROUP];
    VECTOR_LOOP
    for (u32 i = 0; i < CODE_GROUP; i++)
        keys[i] = (StoredKey)key_of_code(order, first + i);
    SCALAR_LOOP
    for (u32 i = 0; i < CODE_GROUP; to += group->copies[i++]) {
        StoredKey key = keys[i];
        UNROLL_FULLY
        for (int copy = 0; copy < SHORT_RUN; copy++)
            to[copy] = key;
    }
}

/* Visits only the codes that occur. */
INLINE void write_runs(GLOBAL StoredKey *keys, Stripe stripe, u64 begin, KeyOrder order, u32 first,
                       const Group *group) {
    for (u32 at = 0; at < CODE_GROUP; at += 32) {
        u32 present = 0;
        VECTOR_LOOP
        for (u32 i = 0; i < 32; i++)
            present |= (u32)(group->copies[at + i] != 0) << i;
        for (; present; present &= present - 1) {
            u32 i = at + highest_bit(present & -present);
            u64 end = begin + group->copies[i];
            write_run(keys, stripe, begin, end, (StoredKey)key_of_code(order, first + i));
            begin = end;
        }
    }
}

FUNCTION void write_counted(const Worker *worker, const Range *range, Stripe stripe,
                            GLOBAL const Count *histograms, u32 count) {
    KeyOrder order = worker->job.order;
    GLOBAL StoredKey *keys = worker->keys_out + range->begin;
    u64 begin = 0;
    for (u32 first = 0; begin < stripe.to; first += CODE_GROUP) {
        Group group;
        add_up_group(histograms, count, first, &group);
        u64 end = begin + group.total;
        bool is_inside = begin >= stripe.from && end + SHORT_RUN <= stripe.to;
        if (is_inside && group.most <= SHORT_RUN && group.total > CODE_GROUP / 8)
            write_short_runs(keys + begin, order, first, &group);
        else if (end > MAX(begin, stripe.from))
            write_runs(keys, stripe, begin, order, first, &group);
        begin = end;
    }
}

#endif
