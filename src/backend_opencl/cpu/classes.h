/* An argsort of keys that take a handful of values. The tallies say where the indices of each value
 * go, and vector instructions pick them out of each chunk. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_CLASSES_H
#define UNISORT_BACKEND_OPENCL_CPU_CLASSES_H

#include "backend_opencl/cpu/compress.h"
#include "backend_opencl/cpu/tally.h"

/* The items in all `count` stripes that go before the first of stripe `own` with this code. */
INLINE u64 items_before(GLOBAL const Survey *tallies, u32 count, u32 own, u64 code) {
    u64 before = 0;
    for (u32 t = 0; t < count; t++)
        for (u32 i = 0; i < tallies[t].distinct; i++)
            if (tallies[t].key[i] < code || (tallies[t].key[i] == code && t < own))
                before += tallies[t].copies[i];
    return before;
}

/* Gives each code its number in the tally, and a vector beyond them no number. */
INLINE void classify(GLOBAL const Survey *tally, GLOBAL const Code *codes, size_t count,
                     GLOBAL u32 *classes) {
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        classes[i] = 0;
    for (u32 number = 1; number < tally->distinct; number++) {
        Code code = (Code)tally->key[number];
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            classes[i] = codes[i] == code ? number : classes[i];
    }
    store_unaligned(classes + count, ~0U);
}

/* Writes the indices of the items in stripe `own`, wherever they belong. */
FUNCTION void write_classes(const Worker *worker, const Range *range, Stripe stripe,
                            GLOBAL const Survey *tallies, u32 count, u32 own) {
    GLOBAL const Survey *tally = &tallies[own];
    GLOBAL Code *codes = OWN(Code, worker, codes);
    GLOBAL u32 *classes = OWN(u32, worker, words), *picked = OWN(u32, worker, slots);
    u64 next[MAX_CLASSES];
    for (u32 number = 0; number < tally->distinct; number++)
        next[number] = range->begin + items_before(tallies, count, own, tally->key[number]);

    for (u64 at = stripe.from; at < stripe.to; at += 2 * CHUNK_ITEMS) {
        u32 chunk = (u32)MIN(stripe.to - at, 2UL * CHUNK_ITEMS);
        encode(worker, range, at, chunk, codes);
        classify(tally, codes, chunk, classes);
        for (u32 number = 0; number < tally->distinct; number++) {
            size_t kept = 0;
            for (u32 i = 0; i < chunk; i += LANES)
                kept += keep_lanes(picked + kept, LANE_NUMBERS + i,
                                   bits_of(load_unaligned(classes + i) == number));
            store_indices(worker, next[number], range->begin - range->origin + at, picked, kept);
            next[number] += kept;
        }
    }
}

#endif
