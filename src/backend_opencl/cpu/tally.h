/* A shortcut for bare keys that take few values. Equal keys cannot be told apart, so they are
 * counted and written out afresh: a handful of values by vector comparisons, and up to a thousand
 * in a hash table. Each stripe is counted by itself, and then any stripe can be written. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TALLY_H
#define UNISORT_BACKEND_OPENCL_CPU_TALLY_H

#include "backend_opencl/cpu/labels.h"
#include "backend_opencl/cpu/store.h"
#include "backend_opencl/cpu/vectors.h"

enum {
    /* Comparing each key with this many values takes as long as hashing it. */
    MAX_COMPARED = KEY_BYTES <= 2 ? 32 : 96 / KEY_BYTES,
    /* And with this many, as long as counting it as a label. */
    COMPARED_LABELS = 16 / KEY_BYTES,
    /* A rare value takes a slow search to find. */
    MAX_LATE_VALUES = 3,
    /* Picking out the indices of more values takes longer than sorting them. */
    MAX_CLASSES = VECTOR_BYTES == 16 ? 2 : VECTOR_BYTES / 4,
    /* Hashing is given up unless each value has this many copies, on average. */
    COPIES_A_VALUE = 128,
    /* A table with longer chains has met keys that were made to collide. */
    MAX_PROBES = 8,
    /* Enough to show whether keys repeat. */
    GLANCED_KEYS = 256,
    /* A scan outruns the processor's own prefetches, which stop at the end of each page. */
    SCANNED_AHEAD = 4096,
    /* In is_constant(), they would only slow down the end of the array, which may be in the cache.
     */
    CACHED_BYTES = 4 << 20
};

/* ---- Comparing ---- */

INLINE u32 copies_of(StoredKey key, GLOBAL const StoredKey *keys, size_t count) {
    u32 copies = 0;
    size_t at = 0;
#ifdef CLANG_ON_X86
    /* The sums are as wide as the keys, in vectors longer than OpenCL's own. With several, no
     * addition waits for the one before. */
    enum { KEY_LANES = sizeof(Vector) / KEY_BYTES, SUMS = 4 };
    typedef StoredKey Keys __attribute__((ext_vector_type(KEY_LANES)));
    Keys sums[SUMS] = {0};
    NO_UNROLL
    for (; at + SUMS * KEY_LANES <= count; at += SUMS * KEY_LANES) {
        UNROLL_FULLY
        for (int i = 0; i < SUMS; i++) {
            Keys some = __builtin_astype(load_unaligned(keys + at + i * KEY_LANES), Keys);
            sums[i] -= __builtin_astype(some == (Keys)key, Keys);
        }
    }
    Keys sum = sums[0] + sums[1] + sums[2] + sums[3];
    UNROLL_FULLY
    for (int lane = 0; lane < KEY_LANES; lane++)
        copies += (u32)sum[lane];
#endif
    VECTOR_LOOP
    for (; at < count; at++)
        copies += keys[at] == key;
    return copies;
}

INLINE bool is_tallied(GLOBAL const Survey *tally, StoredKey key) {
    for (u32 i = 0; i < tally->distinct; i++)
        if (tally->key[i] == key)
            return true;
    return false;
}

/* Adds keys to the tally, unless they take too many values. */
INLINE bool compare_keys(GLOBAL Survey *tally, GLOBAL const StoredKey *keys, size_t count,
                         u32 most) {
    for (size_t i = 0, counted = 0, next = 0; counted < count; i++) {
        if (i == most)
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

INLINE Vector copies_in_vector(StoredKey key) {
    u64 pattern = key * (~0UL / (StoredKey)~0UL);
    return (LANE_NUMBERS & 1) != 0 ? (Vector)(pattern >> 32) : (Vector)(u32)pattern;
}

/* Whether GLANCED_KEYS keys are all the same as the copies. */
INLINE bool has_only(Vector copies, GLOBAL const StoredKey *keys) {
    Vector difference = 0;
    UNROLL_FULLY
    for (int i = GLANCED_KEYS * KEY_BYTES / sizeof(Vector) - 1; i >= 0; i--)
        difference |= load_unaligned((GLOBAL const Vector *)keys + i) ^ copies;
    return bits_of(difference != 0) == 0;
}

/* Reads backwards, because the end of an array that was just written is still in the cache. */
FUNCTION bool is_constant(GLOBAL const StoredKey *keys, u64 count) {
    const Vector copies = copies_in_vector(keys[0]);
    u64 end = count - (size_t)(keys + count) % LINE_BYTES / KEY_BYTES;
    if (!has_only(copies, keys + count - GLANCED_KEYS))
        return false;
    for (; end >= GLANCED_KEYS; end -= GLANCED_KEYS) {
        if (count - end > CACHED_BYTES / KEY_BYTES)
            prefetch_bytes(keys + end - GLANCED_KEYS - SCANNED_AHEAD / KEY_BYTES,
                           GLANCED_KEYS * KEY_BYTES);
        if (!has_only(copies, keys + end - GLANCED_KEYS))
            return false;
    }
    return has_only(copies, keys);
}

/* A chunk stays in L1 while it is compared with each value, and no sum of bytes overflows. All but
 * the first start at a cache line. */
FUNCTION bool tally_by_comparing(GLOBAL Survey *tally, GLOBAL const StoredKey *keys, u64 count,
                                 u32 most) {
    u64 chunk = GLANCED_KEYS + (0 - (size_t)keys) % LINE_BYTES / KEY_BYTES;
    tally->distinct = 0;
    for (u64 at = 0; at < count; at += chunk, chunk = MIN(4096, 16384 / KEY_BYTES)) {
        if (!compare_keys(tally, keys + at, MIN(count - at, chunk), most))
            return false;
        if (at == 0)
            most = MIN(most, tally->distinct + MAX_LATE_VALUES);
    }
    return true;
}

/* ---- Hashing ---- */

typedef struct Counter {
    Key key;
    Count copies; /* 0 if the counter is free */
} Counter;

/* Counts a key that is not where its hash points. Returns false if it would take too long. */
FUNCTION bool count_stray(GLOBAL Survey *tally, GLOBAL Counter *table, u32 slot, Key key,
                          u32 most) {
    for (u32 end = slot + MAX_PROBES; slot < end; slot++) {
        GLOBAL Counter *counter = &table[slot % HASH_SLOTS];
        if (counter->copies == 0) {
            if (tally->distinct == most)
                return false;
            counter->key = key;
            tally->key[tally->distinct++] = slot % HASH_SLOTS;
        }
        if (counter->key == key) {
            counter->copies++;
            return true;
        }
    }
    return false;
}

INLINE u32 hash_of(Key key, u32 multiplier) {
    u32 folded = KEY_BYTES == 8 ? (u32)key + (u32)((u64)key >> 32) * multiplier : (u32)key;
    return (folded ^ folded >> 16) * multiplier >> (32 - HASH_BITS);
}

/* Until the end, the tally's keys are the numbers of their counters. */
FUNCTION bool tally_by_hashing(const Worker *worker, GLOBAL Survey *tally,
                               GLOBAL const StoredKey *keys, u64 count) {
    GLOBAL Counter *table = OWN(Counter, worker, counters);
    GLOBAL u32 *slots = OWN(u32, worker, words);
    u32 most = (u32)MIN(count / COPIES_A_VALUE, (u64)MAX_TALLIED);
    u32 multiplier = worker->job.seed | 1;
    tally->distinct = 0;
    for (u32 slot = 0; slot < HASH_SLOTS; slot++)
        table[slot] = (Counter){0, 0};
    for (u64 at = 0; at < count; at += CHUNK_ITEMS) {
        size_t chunk = MIN(count - at, (u64)CHUNK_ITEMS);
        VECTOR_LOOP
        for (size_t i = 0; i < chunk; i++)
            slots[i] = hash_of(keys[at + i], multiplier);
        SCALAR_LOOP
        for (size_t i = 0; i < chunk; i++) {
            GLOBAL Counter *counter = &table[slots[i]];
            if (!RARELY(counter->key != keys[at + i] || counter->copies == 0))
                counter->copies++;
            else if (!count_stray(tally, table, slots[i], keys[at + i], most))
                return false;
        }
    }
    for (u32 i = 0; i < tally->distinct; i++) {
        Counter counter = table[tally->key[i]];
        tally->key[i] = counter.key;
        tally->copies[i] = counter.copies;
    }
    return true;
}

/* ---- Taking a tally ---- */

/* Whether one of the first keys is among the last. Longer stripes can afford more tries. */
INLINE bool has_repeats(GLOBAL const StoredKey *keys, u64 count) {
    u32 tries = (u32)MIN(count / 4096 + 1, 32UL);
    GLOBAL const StoredKey *last = keys + count - GLANCED_KEYS;
    for (u32 first = 0; first < tries; first++) {
        Key nearest = ~(Key)0;
        VECTOR_LOOP
        for (size_t i = 0; i < GLANCED_KEYS; i++)
            nearest = MIN(nearest, (Key)(last[i] ^ keys[first]));
        if (nearest == 0)
            return true;
    }
    return false;
}

/* Puts the tally in order, by counting the codes below each. Returns false if two of its keys tie,
 * as -0 and +0 do unless they are bare. */
INLINE bool order_tally(const Worker *worker, GLOBAL Survey *tally) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    GLOBAL u64 *copies = OWN(u64, worker, words);
    size_t count = tally->distinct;
    for (size_t i = 0; i < count; i++) {
        codes[i] = order_code(worker->job.order, (Key)tally->key[i]);
        copies[i] = tally->copies[i];
    }
    size_t sum_of_ranks = 0;
    for (size_t i = 0; i < count; i++) {
        Code code = codes[i], rank = 0;
        VECTOR_LOOP
        for (size_t other = 0; other < count; other++)
            rank += codes[other] < code;
        tally->key[rank] = code;
        tally->copies[rank] = copies[i];
        sum_of_ranks += rank;
    }
    return sum_of_ranks == count * (count - 1) / 2;
}

/* Tries the quickest way first. Each gives up within a few hundred keys, as a rule. */
INLINE bool count_keys(const Worker *worker, GLOBAL Survey *tally, GLOBAL const StoredKey *keys,
                       u64 count, bool may_hash) {
    const CpuParams *job = &worker->job;
    u32 compared = is_bare(worker) ? MAX_COMPARED : MAX_CLASSES;
    if (job->only_glances)
        compared = MAX(compared / 4, 2U);
    if (is_bare(worker)) {
        if (tally_by_comparing(tally, keys, count, MIN(compared, (u32)COMPARED_LABELS)) ||
            tally_labels(worker, tally, keys, count))
            return true;
    }
    may_hash &= KEY_BYTES > 2 && is_bare(worker) && !job->only_glances && count >= job->hashed_from;
    return tally_by_comparing(tally, keys, count, compared) ||
           (may_hash && tally_by_hashing(worker, tally, keys, count));
}

/* Leaves the codes of at least GLANCED_KEYS keys in order with their copies, or else none. */
INLINE void take_tally(const Worker *worker, GLOBAL Survey *tally, GLOBAL const StoredKey *keys,
                       u64 count, bool may_hash) {
    if (is_constant(keys, count)) {
        tally->distinct = 1;
        tally->key[0] = order_code(worker->job.order, keys[0]);
        tally->copies[0] = count;
        return;
    }
    bool is_counted = has_repeats(keys, count) && count_keys(worker, tally, keys, count, may_hash);
    if (!is_counted || !order_tally(worker, tally))
        tally->distinct = 0;
}

/* ---- Writing ---- */

/* Writes the part of a run of equal keys that lies in the stripe. Short runs are common, so it
 * writes whole vectors where later runs will cover the excess. */
INLINE void write_run(GLOBAL StoredKey *keys, Stripe stripe, u64 begin, u64 end, StoredKey key) {
    const u64 step = sizeof(Vector) / KEY_BYTES;
    u64 at = MAX(begin, stripe.from);
    Vector copies = copies_in_vector(key);
    while (at + step <= stripe.to) {
        store_unaligned(keys + at, copies);
        if ((at += step) >= end)
            return;
    }
    NO_UNROLL
    for (; at < MIN(end, stripe.to); at++)
        keys[at] = key;
}

/* Merges the tallies of all `count` stripes. */
FUNCTION void write_tallied(const Worker *worker, const Range *range, Stripe stripe,
                            GLOBAL const Survey *tallies, u32 count) {
    GLOBAL u32 *next = OWN(u32, worker, words);
    for (u32 t = 0; t < count; t++)
        next[t] = 0;
    for (u64 begin = 0, end = 0; begin < stripe.to; begin = end) {
        u64 code = ~0UL;
        for (u32 t = 0; t < count; t++)
            if (next[t] < tallies[t].distinct)
                code = MIN(code, tallies[t].key[next[t]]);
        for (u32 t = 0; t < count; t++)
            if (next[t] < tallies[t].distinct && tallies[t].key[next[t]] == code)
                end += tallies[t].copies[next[t]++];
        if (end > stripe.from)
            write_run(worker->keys_out + range->begin, stripe, begin, end,
                      (StoredKey)key_of_code(worker->job.order, (Code)code));
    }
}

#endif
