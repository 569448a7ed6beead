/* The parts that the GPU solvers share: kernel variants, group sizes, and the steps for ranges. */
#ifndef UNISORT_CORE_GPU_H
#define UNISORT_CORE_GPU_H

#include "core/planner.h"
#include "kernels/params.h"
#include "kernels/tuning.h"

/* A job as the sorting kernels see it. */
typedef struct GpuSort {
    Schedule *schedule;
    const Job *job;
    const Capabilities *caps;
    uint32_t carried_bytes; /* the kernels' VALUE_BYTES */
    uint32_t position_bytes;
    SortParams params; /* the fields that are the same in every launch */
} GpuSort;

/* Ranges of one length class. For segments the numbers are upper bounds. */
typedef struct RangeSet {
    Ranges ranges;
    uint64_t count;
    uint64_t longest;
} RangeSet;

typedef struct ItemPlaces {
    Place keys;
    Place values;
} ItemPlaces;

typedef struct Tiling {
    uint32_t threads;
    uint32_t max_buckets;
} Tiling;

/* One launch of a sorting kernel. */
typedef struct SortLaunch {
    KernelId kernel;
    uint64_t groups;
    uint32_t threads;
    uint32_t local_bytes;
    ItemPlaces in;
    ItemPlaces out;
} SortLaunch;

/* Whether the device is a GPU that the kernels fit, and they can carry the job's payload. */
bool us_gpu_carries(const Job *job, const Capabilities *caps);

GpuSort us_gpu_sort(Schedule *schedule, const Job *job, const Capabilities *caps);
KernelId us_gpu_kernel(const GpuSort *sort, const char *program, const char *entry);
void us_gpu_launch(const GpuSort *sort, const SortLaunch *launch, const SortParams *params);

uint32_t us_gpu_largest_group(const Capabilities *caps);

/* The largest group, up to `threads`, whose on-chip sort fits `local_bytes`. */
uint32_t us_gpu_sort_threads(const GpuSort *sort, uint32_t carried_bytes, bool holds_values,
                             uint32_t threads, uint32_t local_bytes);

uint32_t us_gpu_sample_threads(const GpuSort *sort);

/* The longest range that one group can sort. */
uint32_t us_gpu_chip_limit(const GpuSort *sort);

/* The local memory of each of `groups` that share a compute unit. */
uint32_t us_gpu_shared_bytes(const Capabilities *caps, uint32_t groups);

/* The most buckets, a power of two, that leave a tile with runs of a useful length. */
Tiling us_gpu_tiling(const GpuSort *sort);
Tiling us_gpu_tiling_up_to(const GpuSort *sort, uint32_t most_threads);
uint32_t us_gpu_tile_length(const GpuSort *sort, uint32_t threads);

uint32_t us_gpu_tile_bytes(const GpuSort *sort, uint32_t threads, uint32_t buckets);

/* How many groups ahead a group of `items` prefetches. */
uint32_t us_gpu_lookahead(const GpuSort *sort, uint32_t items);

/* Workspace for one copy of the items, as the kernels carry them. */
ItemPlaces us_gpu_reserve_items(const GpuSort *sort);

/* Steps for ranges up to the chip's limit, and for longer ones. */
void us_gpu_sort_on_chip(const GpuSort *sort, const RangeSet *set);
void us_gpu_sort_in_levels(const GpuSort *sort, const RangeSet *set);

/* A launch of a kernel that strides over `items` with no local memory. It still needs its places.
 */
Step us_gpu_sweep(const Capabilities *caps, KernelId kernel, uint64_t items);

static inline uint64_t us_power_of_two_from(uint64_t least) {
    uint64_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

#endif
