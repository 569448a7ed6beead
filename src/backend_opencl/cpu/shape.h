/* The ranges of a worker's job. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SHAPE_H
#define UNISORT_BACKEND_OPENCL_CPU_SHAPE_H

#include "backend_opencl/cpu/offsets.h"
#include "backend_opencl/cpu/worker.h"

INLINE Shape shape_of(const Worker *worker) {
    const CpuParams *job = &worker->job;
    return (Shape){job->count, job->row_length, job->range_count, worker->offsets};
}

INLINE u64 start_of(const Worker *worker, u64 number) {
    return range_start(shape_of(worker), number);
}

INLINE Range input_range(const Worker *worker, u64 number) {
    u64 begin = start_of(worker, number);
    return (Range){.begin = begin,
                   .count = start_of(worker, number + 1) - begin,
                   .origin = worker->job.row_length ? begin : 0,
                   .source = FROM_INPUT};
}

INLINE u64 ranges_before(const Worker *worker, u64 position) {
    return ranges_starting_before(shape_of(worker), position);
}

/* ---- What each algorithm supplies. The radix sort's are in solo.h and batches.h. ---- */

/* Sorts a range of any length. */
FUNCTION void sort_alone(Worker *worker, Range range);

/* Sorts those of ranges [first, end) that the workers did not share. */
FUNCTION void sort_ranges(Worker *worker, u64 first, u64 end);

#endif
