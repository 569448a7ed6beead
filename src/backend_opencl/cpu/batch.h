/* Ranges that go through the network together. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_BATCH_H
#define UNISORT_BACKEND_OPENCL_CPU_BATCH_H

#include "backend_opencl/cpu/network.h"
#include "backend_opencl/cpu/worker.h"

/* Ranges shorter than a square need no tile, and this many words keep all their arrays in L1. */
enum { SHORT_BATCH_WORDS = 1024 };

/* Neighbouring ranges that share one trip through the network, each in a slot of its own. */
typedef struct Batch {
    Range all;
    u32 count;
    u32 slot_words;
    u32 starts[SHORT_BATCH_WORDS / LANES + 1]; /* from all.begin; the last is all.count */
} Batch;

INLINE u32 slot_for(u32 count) {
    return 1U << bit_width(MAX(count, (u32)LANES) - 1);
}

INLINE void make_batch_of_one(Batch *batch, Range range) {
    batch->all = range;
    batch->count = 1;
    batch->slot_words = slot_for((u32)range.count);
    batch->starts[0] = 0;
    batch->starts[1] = (u32)range.count;
}

/* Sorts the words of each range. */
FUNCTION void sort_slots(Worker *worker, const Batch *batch, GLOBAL u32 *words) {
    u32 slot_words = batch->slot_words;
    if (batch->count == 1 || batch->count * slot_words == batch->all.count) {
        sort_words(words, (u32)batch->all.count, slot_words, &worker->errands);
        return;
    }
    GLOBAL u32 *slots = OWN(u32, worker, slots);
    for (u32 r = 0; r < batch->count; r++) {
        u32 start = batch->starts[r], count = batch->starts[r + 1] - start;
        NO_UNROLL
        for (u32 i = 0; i < slot_words; i += LANES) {
            Vector loaded = load_unaligned(words + start + i);
            store_unaligned(slots + r * slot_words + i,
                            LANE_NUMBERS + i < count ? loaded : (Vector)PADDING);
        }
    }
    sort_words(slots, batch->count * slot_words, slot_words, &worker->errands);
    for (u32 r = 0; r < batch->count; r++)
        copy_vectors(words + batch->starts[r], slots + r * slot_words, slot_words * sizeof(u32));
}

#endif
