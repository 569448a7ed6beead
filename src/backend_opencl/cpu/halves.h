/* Two workers share one short array of bare 32-bit keys. Each sorts a half; then one takes the
 * lower words of both halves and the other the higher. That costs less than dealing, whatever the
 * keys. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_HALVES_H
#define UNISORT_BACKEND_OPENCL_CPU_HALVES_H

#include "backend_opencl/cpu/leaf.h"

INLINE bool sorts_in_halves(const Worker *worker) {
    return KEY_BYTES == 4 && MAY_BE_BARE && worker->job.in_halves;
}

/* Leaves the stripe's codes in this worker's words, in order and followed by padding. */
INLINE void sort_half(Worker *worker, const Range *range, Stripe stripe, bool is_in_order) {
    GLOBAL u32 *words = OWN(u32, worker, words);
    u32 count = (u32)(stripe.to - stripe.from);
    encode(worker, range, stripe.from, count, (GLOBAL Code *)words);
    if (!is_in_order)
        sort_words(words, count, slot_for(count), &worker->errands);
    words[count] = PADDING;
}

/* The higher of each word and its mirror image in the other half fall and then rise, as a merge
 * needs. So do the lower ones once they are inverted, and they then come out backwards. */
INLINE void merge_own_half(Worker *worker, const Range *range) {
    GLOBAL const u32 *first = SHARED(u32, worker, words);
    GLOBAL const u32 *second = first + worker->job.at.desk_bytes / sizeof(u32);
    GLOBAL u32 *words = OWN(u32, worker, stage);
    size_t middle = (range->count + 1) / 2;
    u32 invert = worker->id == 0 ? ~0U : 0;
    VECTOR_LOOP
    for (size_t i = 0; i < middle; i++)
        words[i] = max(first[i] ^ invert, second[middle - 1 - i] ^ invert);
    expect(worker, range->begin + worker->id * middle, middle, FROM_OUTPUT);
    merge_words(words, (u32)middle, &worker->errands);

    GLOBAL StoredKey *keys = worker->keys_out + range->begin;
    KeyOrder order = worker->job.order;
    if (invert) {
        VECTOR_LOOP
        for (size_t i = 0; i < middle; i++)
            keys[i] = (StoredKey)key_of_code(order, ~words[middle - 1 - i]);
    } else {
        VECTOR_LOOP
        for (size_t i = 0; i < range->count - middle; i++)
            keys[middle + i] = (StoredKey)key_of_code(order, words[i]);
    }
}

#endif
