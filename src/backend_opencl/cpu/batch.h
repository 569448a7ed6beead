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

/* ---- Mixed lengths: each range is padded to a slot, and slots of one size share squares ---- */

/* A square of slots that have `slot_words` each, or the slot of one longer range. */
typedef struct Shelf {
    u16 start;
    u16 slot_words;
} Shelf;

/* A move takes up to a vector of words to a slot and back. It holds their place in the slots above
 * that in the batch, and ends where the next begins. One loop over all moves has no branch to
 * mispredict, as a loop for each range would. */
typedef struct Shelving {
    u32 moves[MAX_BATCH_RANGES + MAX_BATCH_WORDS / LANES + LANES];
    Shelf shelves[MAX_BATCH_RANGES];
    size_t move_count;
    size_t shelf_count;
} Shelving;

INLINE void plan_shelves(const Batch *batch, Width width, Shelving *plan) {
    u32 next_slot[LANE_BITS + 1] = {0}, used = 0;
    size_t moves = 0, shelves = 0;
    for (size_t r = 0; r < batch->count; r++) {
        u32 start = batch->starts[r] << width, count = (batch->starts[r + 1] << width) - start;
        u32 vectors = (count + LANES - 1) / LANES, slot = used;
        if (RARELY(count > SQUARE_WORDS)) {
            plan->shelves[shelves++] = (Shelf){(u16)used, (u16)(vectors * LANES)};
            used += room_for(count);
            VECTOR_LOOP
            for (u32 i = 0; i < vectors; i++)
                plan->moves[moves + i] = (slot << 16 | start) + i * LANES * 0x10001;
        } else {
            u32 bits = vector_bits(count, width);
            bool needs_shelf = next_slot[bits] % SQUARE_WORDS == 0;
            slot = needs_shelf ? used : next_slot[bits];
            next_slot[bits] = slot + (LANES << bits);
            plan->shelves[shelves] = (Shelf){(u16)used, (u16)(LANES << bits)};
            shelves += needs_shelf;
            used += needs_shelf * SQUARE_WORDS;
            ((Unaligned *)(plan->moves + moves))->vector =
                (slot << 16 | start) + LANE_NUMBERS * LANES * 0x10001;
        }
        moves += vectors;
    }
    plan->moves[moves] = (u32)batch->all.count << width;
    plan->move_count = moves;
    plan->shelf_count = shelves;
}

FUNCTION void sort_on_shelves(Worker *worker, const Batch *batch, GLOBAL u32 *words, Width width) {
    GLOBAL u32 *slots = OWN(u32, worker, slots);
    Shelving plan;
    plan_shelves(batch, width, &plan);
    for (size_t i = 0; i < plan.shelf_count; i++) {
        UNROLL_FULLY
        for (size_t at = 0; at < SQUARE_WORDS; at += LANES)
            store_unaligned(slots + plan.shelves[i].start + at, PADDING);
    }
    for (size_t i = 0; i < plan.move_count; i++) {
        u32 move = plan.moves[i], count = (u16)(plan.moves[i + 1] - move);
        Vector loaded = load_unaligned(words + (u16)move);
        store_unaligned(slots + (move >> 16), LANE_NUMBERS < count ? loaded : (Vector)PADDING);
    }
    for (const Shelf *shelf = plan.shelves; shelf < plan.shelves + plan.shelf_count; shelf++) {
        if (shelf->slot_words > SQUARE_WORDS)
            sort_words(slots + shelf->start, shelf->slot_words, width, &worker->errands);
        else
            sort_tile(slots + shelf->start, 0, vector_bits(shelf->slot_words, width), width,
                      &worker->errands);
    }
    for (size_t i = 0; i < plan.move_count; i++)
        store_unaligned(words + (u16)plan.moves[i], load_unaligned(slots + (plan.moves[i] >> 16)));
}

/* Sorts the words of each range. */
FUNCTION void sort_each_range(Worker *worker, const Batch *batch, GLOBAL u32 *words, Width width) {
    u32 length = batch->starts[1], total = (u32)batch->all.count;
    KeyOrder as_they_are = {0};
    if (goes_side_by_side(worker, batch))
        sort_rows(words, words, total, length, &as_they_are, width, &worker->errands);
    else if (batch->count == 1)
        sort_words(words, total << width, width, &worker->errands);
    else
        sort_on_shelves(worker, batch, words, width);
}

#endif
