/* Takes neighbouring short ranges through the networks together. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_BATCHES_H
#define UNISORT_BACKEND_OPENCL_CPU_BATCHES_H

#include "backend_opencl/cpu/leaf.h"
#include "backend_opencl/cpu/shape.h"
#include "backend_opencl/cpu/two_values.h"

enum {
    /* A batch of rows this long spreads its set-up thinly, and still keeps its arrays in L1. */
    ROW_BATCH_WORDS = 2048,
    /* Segments leave a shelf of each size partly empty, so their batches are longer. */
    SEGMENT_BATCH_WORDS = 4096,
    /* Longer rows are worth a look for shortcuts. */
    MAX_BATCHED_ROW = 1024,
    /* Input is fetched at least this far ahead. */
    ITEMS_AHEAD = 4096
};

/* Takes as many of `most` rows as go side by side, or else one, or none if they are long. */
INLINE void batch_rows(u64 most, Batch *batch) {
    u32 length = (u32)MIN(batch->all.count, MAX_BATCHED_ROW + 1UL);
    u32 groups = MAX(MIN(ROW_BATCH_WORDS / length, (u32)MAX_BATCH_RANGES) / LANES, 1U);
    batch->count = length <= MAX_COLUMN_WORDS ? (u32)MIN((u64)groups * LANES, most)
                                              : length <= MAX_BATCHED_ROW;
    VECTOR_LOOP
    for (u32 r = 0; r <= batch->count; r++)
        batch->starts[r] = r * length;
    batch->all.row_inverse = batch->count > 1 ? (1 << 24) / length + 1 : 0;
}

/* Takes as many of `most` segments as fit. */
INLINE void batch_segments(const Worker *worker, GLOBAL const u64 *offsets, u64 most,
                           Batch *batch) {
    u64 room = MIN(worker->job.shared_above, (u64)SEGMENT_BATCH_WORDS);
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

/* Sees that a batch has been asked for, since no processor foresees reads from many rows at once.
 */
INLINE void fetch_batch(Worker *worker, const Batch *batch, u64 *fetched) {
    *fetched = MAX(*fetched, batch->all.begin);
    expect_input(worker, fetched, batch->all.begin + batch->all.count);
    run_all_errands(&worker->errands);
}

/* Makes errands of what follows a batch: one as long, or as much of range `number` as fits a leaf.
 */
INLINE void expect_next(Worker *worker, const Batch *batch, u64 number, u64 end, u64 *fetched) {
    u64 begin = start_of(worker, number),
        length = number < end ? start_of(worker, number + 1) - begin : 0;
    u64 least = MAX(batch->all.count, (u64)ITEMS_AHEAD);
    *fetched = MAX(*fetched, begin);
    expect_input(worker, fetched, begin + MAX(MIN(length, (u64)worker->job.leaf_items), least));
}

FUNCTION void sort_ranges(Worker *worker, u64 first, u64 end) {
    for (u64 fetched = 0; first < end;) {
        Batch batch;
        Range range = batch.all = input_range(worker, first);
        if (sort_if_two_valued(worker, &range)) {
            first++;
            continue;
        }
        if (worker->job.row_length)
            batch_rows(end - first, &batch);
        else
            batch_segments(worker, worker->offsets + first, end - first, &batch);
        batch.all.count = batch.starts[batch.count];
        first += MAX(batch.count, 1U);
        batch.has_margin = (end - first) * worker->job.row_length >= LANES;

        if (batch.count > 1 && sort_if_constant(worker, &batch.all))
            continue;
        if (batch.count > 0) {
            fetch_batch(worker, &batch, &fetched);
            expect_output(worker, &batch.all, false);
        }
        /* Asked for last, it is fetched first: loads cannot be put off as stores can. */
        if (range.count <= worker->job.leaf_items)
            expect_next(worker, &batch, first, end, &fetched);
        if (batch.all.count > 0)
            sort_batch(worker, &batch);
        else if (range.count <= worker->job.shared_above)
            sort_alone(worker, range);
    }
}

#endif
