/* A few workers share one array that fits their caches. Each reads all of it, and keeps the keys of
 * its own slice of the order. That costs less than dealing, and no worker reads another's writes.
 */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SLICES_H
#define UNISORT_BACKEND_OPENCL_CPU_SLICES_H

#include "backend_opencl/cpu/cleave.h"
#include "backend_opencl/cpu/piles.h"

/* Slices then vary by 3% of the array, and ranking the sample takes a microsecond or two. */
enum { SLICE_SAMPLES = 256, HEAVY_SAMPLES = 8 };

/* The codes from `low` to below `high`, or if it is the last, all from `low` up. */
typedef struct Slice {
    Code low;
    Code high;
    bool is_last;
} Slice;

/* Copies of a heavy key cost a third as much to sort as other keys, so the sample keeps only that
 * share of them. Returns its size. */
INLINE u32 thin_sample(GLOBAL const Code *drawn, Code *sample) {
    u32 kept = 0;
    for (u32 i = 0; i < SLICE_SAMPLES; i++) {
        Code copies = 0;
        VECTOR_LOOP
        for (u32 other = 0; other < SLICE_SAMPLES; other++)
            copies += drawn[other] == drawn[i];
        sample[kept] = drawn[i];
        kept += copies < HEAVY_SAMPLES || i % 3 == 0;
    }
    return kept;
}

/* All workers draw the same sample, so their slices meet. */
INLINE Slice choose_slice(const Worker *worker, const Range *range) {
    Code sample[SLICE_SAMPLES], ranks[SLICE_SAMPLES];
    GLOBAL Code *drawn = OWN(Code, worker, codes);
    draw_sample(worker, *range, SLICE_SAMPLES, drawn);
    u32 count = thin_sample(drawn, sample);
    rank_sample(sample, count, ranks);
    Stripe own = stripe_of(count, worker->id, worker->job.workers);
    return (Slice){own.from ? sample[nearest_rank(ranks, count, (u32)own.from)] : 0,
                   sample[nearest_rank(ranks, count, (u32)own.to)], own.to == count};
}

/* Stacks the entries of the worker's slice, and returns their place in the output. */
FUNCTION Range gather_slice(const Worker *worker, const Range *range) {
    Slice slice = choose_slice(worker, range);
    Tagged chunk = {OWN(Code, worker, codes), OWN(u32, worker, words)};
    Tagged bottom = stack_at(worker, 0, 0);
    bool has_tags = !is_bare(worker);
    size_t before = 0, kept = 0;
    stage_for_tags(worker, range);
    for (u32 at = 0; at < range->count; at += CHUNK_ITEMS) {
        u32 count = MIN((u32)range->count - at, (u32)CHUNK_ITEMS);
        make_entries(worker, range, at, count, &chunk);
        for (u32 i = 0; i < count; i += LANES) {
            Handful handful = take_handful(skip(chunk, i), has_tags);
            u32 present = count - i < LANES ? (1 << (count - i)) - 1 : ALL_LANES;
            u32 below = present & entries_below(&handful, slice.low);
            u32 within = slice.is_last ? present : present & entries_below(&handful, slice.high);
            before += popcount(below);
            kept += keep_entries(skip(bottom, kept), &handful, within ^ below, has_tags);
        }
    }
    return (Range){range->begin + before, kept, range->origin, FROM_INPUT};
}

#endif
