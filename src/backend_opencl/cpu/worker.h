/* All that one worker knows: the job, the caller's arrays, and its desk in the workspace. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_WORKER_H
#define UNISORT_BACKEND_OPENCL_CPU_WORKER_H

#include "backend_opencl/cpu/errands.h"
#include "backend_opencl/cpu/item.h"

typedef struct Worker {
    CpuParams job;
    u32 id;
    u32 parked_count;
    u32 wide_turns; /* see wide.h */
    u32 berth_skew; /* see berths.h */
    GLOBAL const StoredKey *keys_in;
    GLOBAL StoredKey *keys_out;
    GLOBAL const char *values_in;
    GLOBAL char *values_out;
    GLOBAL const u64 *offsets;
    GLOBAL char *workspace;
    GLOBAL char *desk;
    Errands errands;
} Worker;

/* The regions that layout.h lists. */
#define SHARED(type, worker, name) ((GLOBAL type *)((worker)->workspace + (worker)->job.at.name))
#define OWN(type, worker, name) ((GLOBAL type *)((worker)->desk + (worker)->job.at.name))

/* Positions [from, to) within a range. */
typedef struct Stripe {
    u64 from;
    u64 to;
} Stripe;

/* One of `stripes` nearly equal parts of `count` items. */
INLINE Stripe stripe_of(u64 count, u32 stripe, u32 stripes) {
    return (Stripe){count * stripe / stripes, count * (stripe + 1) / stripes};
}

INLINE bool is_bare(const Worker *worker) {
    return MAY_BE_BARE && worker->job.bare;
}

INLINE bool makes_indices(const Worker *worker) {
    return MAY_BE_INDEX && worker->job.index_bytes;
}

INLINE bool writes_keys(const Worker *worker) {
    return !MAY_BE_INDEX || worker->job.writes_keys;
}

/* In the caller's arrays. */
INLINE size_t value_size(const Worker *worker) {
    return makes_indices(worker) ? worker->job.index_bytes : VALUE_BYTES;
}

INLINE bool sorts_in_place(const Worker *worker) {
    return !makes_indices(worker) && worker->keys_in == worker->keys_out &&
           (value_size(worker) == 0 || worker->values_in == worker->values_out);
}

/* Leaves a range for this worker to come back to. */
INLINE void park(Worker *worker, Range range) {
    OWN(Range, worker, parked)[worker->parked_count++] = range;
}

INLINE Range unpark(Worker *worker) {
    return OWN(Range, worker, parked)[--worker->parked_count];
}

#endif
