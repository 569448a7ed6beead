/* Takes neighbouring short ranges through the networks together. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_BATCHES_H
#define UNISORT_BACKEND_OPENCL_CPU_BATCHES_H

#include "backend_opencl/cpu/leaf.h"
#include "backend_opencl/cpu/shape.h"

/* A batch this long spreads its set-up thinly, and still keeps its arrays in L1. */
enum { USUAL_BATCH_WORDS = 2048, MIXED_BATCH_WORDS = 4096, ITEMS_AHEAD = 4096 };

/* Takes as many of `most` rows as fit, if they are short. */
INLINE void batch_rows(u64 most, Batch *batch) {
    u32 length = (u32)MIN(batch->all.count, USUAL_BATCH_WORDS + 1UL);
    u32 count = MIN(USUAL_BATCH_WORDS / length, (u32)MAX_BATCH_RANGES);
    if (length <= MAX_COLUMN_WORDS)
        count = MAX(count / LANES, 1U) * LANES;
    batch->count = length > USUAL_BATCH_WORDS / 2 ? 0 : (u32)MIN((u64)count, most);
    VECTOR_LOOP
    for (u32 r = 0; r <= batch->count; r++)
        batch->starts[r] = r * length;
    batch->all.row_inverse = (1 << 24) / length + 1;
}

/* Takes as many of `most` segments as fit. */
INLINE void batch_segments(const Worker *worker, GLOBAL const u64 *offsets, u64 most,
                           Batch *batch) {
    u64 room = MIN(worker->job.shared_above, (u64)MIXED_BATCH_WORDS);
    u32 count = 0, limit = (u32)MIN(most, (u64)MAX_BATCH_RANGES);
    batch->starts[0] = 0;
    for (; count < limit && offsets[count + 1] - offsets[0] <= room; count++)
        batch->starts[count + 1] = (u32)(offsets[count + 1] - offsets[0]);
    batch->count = count;
}

/* Makes errands of the input from `*fetched` up to `end`. */
INLINE void expect_input(Worker *worker, u64 *fetched, u64 end) {
    end = MIN(end, worker->job.count);
    if (*fetched < end)
        expect(worker, *fetched, end - *fetched, FROM_INPUT);
    *fetched = MAX(*fetched, end);
}

FUNCTION void sort_ranges(Worker *worker, u64 first, u64 end) {
    for (u64 fetched = 0; first < end;) {
        Batch batch;
        Range range = batch.all = input_range(worker, first);
        if (worker->job.row_length)
            batch_rows(end - first, &batch);
        else
            batch_segments(worker, worker->offsets + first, end - first, &batch);
        batch.all.count = batch.starts[batch.count];
        first += MAX(batch.count, 1U);
        batch.has_margin = (end - first) * worker->job.row_length >= LANES;

        /* A batch is read a vector from each row at a time, which no processor foresees. */
        u64 next = range.begin + (batch.count ? batch.all.count : range.count);
        fetched = MAX(fetched, range.begin);
        if (batch.count) {
            expect_input(worker, &fetched, next);
            run_all_errands(&worker->errands);
        }
        fetched = MAX(fetched, next);
        u64 next_length = first < end ? input_range(worker, first).count : 0;
        if (next - range.begin <= worker->job.leaf_items)
            expect_input(worker, &fetched, next + MAX(MIN(next_length, (u64)worker->job.leaf_items), (u64)ITEMS_AHEAD));

        if (batch.all.count > 0)
            sort_batch(worker, &batch);
        else if (range.count <= worker->job.shared_above)
            sort_alone(worker, range);
    }
}

#endif
