/* Counts keys that lie within 32 neighbouring values, as labels and categories do. Each key becomes
 * one bit of a word, and the bits are added up side by side: first in nibbles, and then in bytes.
 */
#ifndef UNISORT_BACKEND_OPENCL_CPU_LABELS_H
#define UNISORT_BACKEND_OPENCL_CPU_LABELS_H

#include "backend_opencl/cpu/vectors.h"
#include "backend_opencl/cpu/worker.h"

enum {
    LABELS = 32,
    /* So many keys overflow no nibble, and no byte. */
    NIBBLE_KEYS = 15 * LANES,
    BYTE_KEYS = 17 * NIBBLE_KEYS
};

/* Label l is counted in byte l / 8 of each lane of sums[l % 8]. Fails if a key is no label. */
INLINE bool add_labels(GLOBAL const StoredKey *keys, size_t count, StoredKey first,
                       GLOBAL Vector *bits, Vector *sums) {
    Key all_labels = 0;
    if (count < NIBBLE_KEYS)
        for (int i = 0; i < NIBBLE_KEYS / LANES; i++)
            bits[i] = 0;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++) {
        Key label = (StoredKey)(keys[i] - first);
        all_labels |= label;
        ((GLOBAL u32 *)bits)[i] = 1U << label % LABELS;
    }
    UNROLL_FULLY
    for (int bit = 0; bit < 4; bit++) {
        Vector nibbles = 0;
        UNROLL_FULLY
        for (int i = 0; i < NIBBLE_KEYS / LANES; i++)
            nibbles += bits[i] >> bit & 0x11111111;
        sums[bit] += nibbles & 0x0f0f0f0f;
        sums[bit + 4] += nibbles >> 4 & 0x0f0f0f0f;
    }
    return all_labels < LABELS;
}

/* The lowest of a few keys, if they lie close together. They may wrap round, as -1 and 0 do. */
INLINE StoredKey first_label(GLOBAL const StoredKey *keys) {
    Key lowest = LABELS;
    VECTOR_LOOP
    for (size_t i = 0; i < NIBBLE_KEYS; i++)
        lowest = MIN(lowest, (Key)(StoredKey)(keys[i] - keys[0] + LABELS));
    return (StoredKey)(keys[0] + lowest - LABELS);
}

/* Takes a tally of at least NIBBLE_KEYS keys, if they are labels. */
FUNCTION bool tally_labels(const Worker *worker, GLOBAL Survey *tally, GLOBAL const StoredKey *keys,
                           u64 count) {
    StoredKey first = first_label(keys);
    u64 copies[LABELS] = {0};
    for (u64 at = 0; at < count;) {
        Lanes sums[8] = {0};
        for (u64 end = MIN(at + BYTE_KEYS, count); at < end; at += NIBBLE_KEYS)
            if (!add_labels(keys + at, MIN(end - at, (u64)NIBBLE_KEYS), first,
                            OWN(Vector, worker, words), &sums->vector))
                return false;
        for (u32 label = 0; label < LABELS; label++) {
            u32 sum = 0;
            UNROLL_FULLY
            for (int lane = 0; lane < LANES; lane++)
                sum += sums[label % 8].lanes[lane] >> label / 8 * 8 & 0xff;
            copies[label] += sum;
        }
    }
    tally->distinct = 0;
    for (u32 label = 0; label < LABELS; label++) {
        tally->key[tally->distinct] = (StoredKey)(first + label);
        tally->copies[tally->distinct] = copies[label];
        tally->distinct += copies[label] > 0;
    }
    return true;
}

#endif
