/* Rows and segments, as a numbered list of ranges. One array is one row. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SHAPE_H
#define UNISORT_BACKEND_OPENCL_CPU_SHAPE_H

#include "backend_opencl/cpu/solo.h"

INLINE u64 start_of(const Worker *worker, u64 number) {
    return worker->job.row_length ? number * worker->job.row_length : worker->offsets[number];
}

INLINE Range input_range(const Worker *worker, u64 number) {
    u64 begin = start_of(worker, number);
    return (Range){.begin = begin,
                   .count = start_of(worker, number + 1) - begin,
                   .origin = worker->job.row_length ? begin : 0,
                   .source = FROM_INPUT};
}

/* The number of ranges that start before `position`. */
INLINE u64 ranges_before(const Worker *worker, u64 position) {
    u64 low = 0, high = worker->job.range_count;
    while (low < high) {
        u64 middle = low + (high - low) / 2;
        if (start_of(worker, middle) < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Takes ranges from `first` on for as long as they fit. The words of a batch of segments are
 * mostly padding if their lengths differ much, so it stops at one square. */
INLINE void fill_batch(const Worker *worker, u64 first, u64 end, Batch *batch) {
    u64 room = worker->job.row_length ? BATCH_WORDS : MAX_SQUARE_WORDS;
    batch->all = input_range(worker, first);
    u32 count = 0, slot_words = LANES, start = 0;
    for (; first + count < end; count++) {
        u64 length = start_of(worker, first + count + 1) - batch->all.begin - start;
        u32 wider = length > slot_words ? slot_for((u32)MIN(length, room + 1)) : slot_words;
        if ((count + 1) * wider > room)
            break;
        batch->starts[count] = start;
        start += (u32)length;
        slot_words = wider;
    }
    batch->starts[count] = start;
    batch->all.count = start;
    batch->count = count;
    if (worker->job.row_length && count > 1)
        batch->all.rows_an_item = (1 << 20) / (u32)worker->job.row_length + 1;
    batch->slot_words = slot_words;
}

/* Sorts those of ranges [first, end) that the workers did not share. */
FUNCTION void sort_ranges(Worker *worker, u64 first, u64 end) {
    while (first < end) {
        Batch batch;
        fill_batch(worker, first, end, &batch);
        Range range = input_range(worker, first);
        first += MAX(batch.count, 1U);
        Range next = batch.count ? batch.all : range;
        next.begin += next.count;
        if (next.count <= worker->job.leaf_items && next.begin + next.count <= worker->job.count)
            expect(worker, next);
        if (batch.all.count > 0)
            sort_batch(worker, &batch);
        else if (range.count <= worker->job.shared_above)
            sort_alone(worker, range);
    }
}

#endif
