/* Rows and segments, as a numbered list of ranges. One array is one row. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SHAPE_H
#define UNISORT_BACKEND_OPENCL_CPU_SHAPE_H

#include "backend_opencl/cpu/worker.h"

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

/* ---- What each algorithm supplies. The radix sort's are in solo.h and batches.h. ---- */

/* Sorts a range of any length. */
FUNCTION void sort_alone(Worker *worker, Range range);

/* Sorts those of ranges [first, end) that the workers did not share. */
FUNCTION void sort_ranges(Worker *worker, u64 first, u64 end);

#endif
