/* A few workers share one array that fits their caches. Each reads all of it, and keeps the keys of
 * its own slice of the order. No worker then reads another's writes, which between distant cores
 * takes as long as the sort. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SLICES_H
#define UNISORT_BACKEND_OPENCL_CPU_SLICES_H

#include "backend_opencl/cpu/cleave.h"
#include "backend_opencl/cpu/piles.h"

/* Slices then vary by 3% of the array, and ranking the sample takes a microsecond. */
enum { SLICE_SAMPLES = 256 };

/* Stacks the entries of the worker's slice, and returns their place in the output. All workers draw
 * the same sample, so their slices meet. */
FUNCTION Range gather_slice(Worker *worker, const Range *range) {
    Tagged chunk = {OWN(Code, worker, codes), OWN(u32, worker, words)};
    Tagged bottom = stack_at(worker, 0, 0), spare = stack_at(worker, 1, 0);
    Code sample[SLICE_SAMPLES], ranks[SLICE_SAMPLES];
    draw_sample(worker, *range, SLICE_SAMPLES, chunk.codes);
    for (u32 i = 0; i < SLICE_SAMPLES; i++)
        sample[i] = chunk.codes[i];
    rank_codes(sample, SLICE_SAMPLES, ranks);
    u32 lead = (u32)(worker->job.head_start * SLICE_SAMPLES / range->count);
    Stripe own = stripe_of(SLICE_SAMPLES - lead, worker->id, worker->job.workers);
    Code low = sample[nearest_rank(ranks, SLICE_SAMPLES, lead + (u32)own.from)];
    Code high = sample[nearest_rank(ranks, SLICE_SAMPLES, lead + (u32)own.to)];
    bool is_first = worker->id == 0, is_last = worker->id + 1 == worker->job.workers;

    size_t before = 0, kept = 0;
    stage_for_tags(worker, range);
    for (u32 at = 0; at < range->count; at += 2 * CHUNK_ITEMS) {
        size_t count = MIN((u32)range->count - at, 2U * CHUNK_ITEMS), below = 0;
        Tagged top = skip(bottom, kept);
        make_entries(worker, range, at, count, &chunk);
        if (!is_first)
            below = partition(worker, &chunk, count, low, &spare, is_last ? &top : &chunk, 0);
        before += below;
        kept += is_last ? count - below
                        : partition(worker, &chunk, count - below, high, &top, &spare, 0);
    }
    return (Range){range->begin + before, kept, range->origin, FROM_INPUT};
}

#endif
