/* Ranges that go through the network together. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_BATCH_H
#define UNISORT_BACKEND_OPENCL_CPU_BATCH_H

#include "backend_opencl/cpu/network.h"
#include "backend_opencl/cpu/rows.h"
#include "backend_opencl/cpu/worker.h"

/* Neighbouring ranges, which share every pass but the network's. */
typedef struct Batch {
    Range all;
    u32 count;
    bool has_margin; /* a vector's worth of items after these is this worker's, and yet to sort */
    u32 starts[MAX_BATCH_RANGES + 1]; /* from all.begin; the last is all.count */
} Batch;

INLINE void make_batch_of_one(Batch *batch, Range range) {
    batch->all = range;
    batch->count = 1;
    batch->has_margin = false;
    batch->starts[0] = 0;
    batch->starts[1] = (u32)range.count;
}

INLINE bool goes_side_by_side(const Worker *worker, const Batch *batch) {
    return worker->job.row_length && batch->starts[1] <= MAX_COLUMN_WORDS &&
           batch->count >= LANES / 2;
}

/* ---- Ranges of mixed lengths. Each is padded to a slot, and slots of one size share squares. ----
 */

INLINE void fill_slot(GLOBAL u32 *slot, u32 slot_words, GLOBAL const u32 *words, u32 count) {
    u32 i = 0;
    NO_UNROLL
    do {
        Vector loaded = load_unaligned(words + i);
        store_unaligned(slot + i, LANE_NUMBERS + i < count ? loaded : (Vector)PADDING);
    } while ((i += LANES) < slot_words);
}

/* A square whose slots have 2^bits vectors. */
typedef struct Shelf {
    u16 start;
    u16 bits;
} Shelf;

INLINE void sort_in_slots(Worker *worker, const Batch *batch, GLOBAL u32 *words) {
    GLOBAL u32 *slots = OWN(u32, worker, slots);
    Shelf shelves[MAX_BATCH_RANGES];
    u32 slot_of[MAX_BATCH_RANGES], next_slot[LANE_BITS + 1] = {0}, shelf_count = 0, used = 0;
    for (u32 r = 0; r < batch->count; r++) {
        u32 start = batch->starts[r], count = batch->starts[r + 1] - start;
        if (RARELY(count > SQUARE_WORDS)) {
            copy_vectors(slots + used, words + start, count * sizeof(u32));
            sort_words(slots + used, count, &worker->errands);
            slot_of[r] = used;
            used += (count + SQUARE_WORDS - 1) / SQUARE_WORDS * SQUARE_WORDS;
            continue;
        }
        u32 bits = vector_bits(count);
        bool needs_shelf = next_slot[bits] % SQUARE_WORDS == 0;
        u32 slot = slot_of[r] = needs_shelf ? used : next_slot[bits];
        shelves[shelf_count] = (Shelf){(u16)used, (u16)bits};
        shelf_count += needs_shelf;
        used += needs_shelf * SQUARE_WORDS;
        next_slot[bits] = slot + (LANES << bits);
        fill_slot(slots + slot, LANES << bits, words + start, count);
    }
    for (u32 i = 0; i < shelf_count; i++)
        sort_tile(slots + shelves[i].start, 0, shelves[i].bits, &worker->errands);
    for (u32 r = 0; r < batch->count; r++) {
        u32 at = batch->starts[r], end = batch->starts[r + 1];
        GLOBAL const u32 *slot = slots + slot_of[r] - at;
        NO_UNROLL
        do
            store_unaligned(words + at, load_unaligned(slot + at));
        while ((at += LANES) < end);
    }
}

/* Sorts the words of each range. */
FUNCTION void sort_each_range(Worker *worker, const Batch *batch, GLOBAL u32 *words) {
    u32 length = batch->starts[1], total = (u32)batch->all.count;
    bool are_rows = worker->job.row_length;
    if (goes_side_by_side(worker, batch)) {
        KeyOrder as_they_are = {0};
        sort_rows(words, words, total, length, &as_they_are, &worker->errands);
    } else if (batch->count == 1 || (are_rows && room_for(length) == length)) {
        for (u32 at = 0; at < total; at += length)
            sort_words(words + at, length, &worker->errands);
    } else {
        sort_in_slots(worker, batch, words);
    }
}

#endif
