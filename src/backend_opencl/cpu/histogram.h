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

/* The copies of each of a group of codes in all the histograms. Returns their sum. */
INLINE Count add_up_group(GLOBAL const Count *histograms, u32 count, u32 first, Count *copies) {
    GLOBAL const Count *counts = histograms + slot_of_code(first);
    Count total = 0;
    VECTOR_LOOP
    for (u32 i = 0; i < CODE_GROUP; i++)
        total += copies[i] = counts[i];
    for (size_t stripe = 1; stripe < count; stripe++) {
        VECTOR_LOOP
        for (u32 i = 0; i < CODE_GROUP; i++) {
            copies[i] += counts[stripe * HISTOGRAM_SLOTS + i];
            total += counts[stripe * HISTOGRAM_SLOTS + i];
        }
    }
    return total;
}

/* Lists the keys of a group that occur, with no branch to mispredict. Each has the number of its
 * code in the group above it. Returns how many there are. */
INLINE u32 list_present(KeyOrder order, u32 first, const Count *copies, GLOBAL u32 *present) {
    VECTOR_LOOP
    for (u32 i = 0; i < CODE_GROUP; i++)
        present[i] = copies[i] ? i << 16 | key_of_code(order, first + i) : ~0U;
    u32 listed = 0;
    for (u32 at = 0; at < CODE_GROUP; at += LANES) {
        Vector some = load_unaligned(present + at);
        listed += keep_lanes(present + listed, some, bits_of(some != ~0U));
    }
    return listed;
}

/* Runs of up to this many are written as one store, whose excess later runs cover. */
enum { SHORT_RUN = 16 / KEY_BYTES };

/* Writes the stripe's part of a group's runs, which start at `begin`. */
INLINE void write_group(const Worker *worker, GLOBAL StoredKey *to, Stripe stripe, u64 begin,
                        u64 total, u32 first, const Count *copies) {
    GLOBAL u32 *present = OWN(u32, worker, words);
    u32 listed = list_present(worker->job.order, first, copies, present);
    bool is_inside = begin >= stripe.from && begin + total + SHORT_RUN <= stripe.to;
    if (!is_inside || total > listed * SHORT_RUN) {
        for (u32 i = 0; i < listed; begin += copies[present[i++] >> 16])
            write_run(to, stripe, begin, begin + copies[present[i] >> 16], (StoredKey)present[i]);
        return;
    }
    SCALAR_LOOP
    for (size_t i = 0; i < listed; i++) {
        StoredKey key = (StoredKey)present[i];
        u64 run = copies[present[i] >> 16];
        UNROLL_FULLY
        for (int copy = 0; copy < SHORT_RUN; copy++)
            to[begin + copy] = key;
        if (RARELY(run > SHORT_RUN))
            write_run(to, stripe, begin, begin + run, key);
        begin += run;
    }
}

FUNCTION void write_counted(const Worker *worker, const Range *range, Stripe stripe,
                            GLOBAL const Count *histograms, u32 count) {
    GLOBAL StoredKey *keys = worker->keys_out + range->begin;
    u64 begin = 0;
    for (u32 first = 0; begin < stripe.to; first += CODE_GROUP) {
        Count copies[CODE_GROUP];
        u64 total = add_up_group(histograms, count, first, copies);
        if (begin + total > MAX(begin, stripe.from))
            write_group(worker, keys, stripe, begin, total, first, copies);
        begin += total;
    }
}

#endif
