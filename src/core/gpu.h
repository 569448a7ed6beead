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

/* What a group keeps on chip while it sorts. */
typedef enum Holding { HOLDS_INPUT, HOLDS_INPUT_BUT_KEYS, HOLDS_BUCKET, HOLDS_SAMPLE } Holding;

enum { KIB = 1024 };

/* ---- gpu_launch.c ---- */

/* Whether the device is a GPU that the kernels fit, and they can carry the job's payload. */
bool us_gpu_carries(const Job *job, const Capabilities *caps);

GpuSort us_gpu_sort(Schedule *schedule, const Job *job, const Capabilities *caps);

/* The job's variant of the program `name`, and its kernel of that name. */
KernelId us_gpu_kernel(const GpuSort *sort, const char *name);
void us_gpu_launch(const GpuSort *sort, const SortLaunch *launch, const SortParams *params);

/* KernelId.fixed_local_kib, for a launch with this much local memory. */
uint8_t us_gpu_fixed_local_kib(const Capabilities *caps, uint32_t local_bytes);

/* For a kernel whose groups stride over up to `jobs`. */
uint32_t us_gpu_striding_groups(const Capabilities *caps, uint64_t jobs);

/* A launch, still without its places, whose work-items stride over `items`. */
Step us_gpu_sweep(const Capabilities *caps, KernelId kernel, uint64_t items);

/* Workspace for one copy of the items, as the kernels carry them. */
ItemPlaces us_gpu_reserve_items(const GpuSort *sort);

/* ---- solver_gpu_segments.c ---- */

/* Returns a u32 in the workspace that is set if the job's offsets break their rules. After it come
 * `zero_bytes` for the caller, which the same fill clears. */
Place us_gpu_check_offsets(Schedule *schedule, const Job *job, const Capabilities *caps,
                           uint64_t zero_bytes);

typedef void RangeMethod(const GpuSort *sort, const RangeSet *set);

/* Lists the segments by length, and sorts each list by one of two methods. */
void us_gpu_sort_segments(Schedule *schedule, const Job *job, const Capabilities *caps,
                          RangeMethod *on_chip, RangeMethod *in_levels);

/* ---- gpu_sizes.c ---- */

uint32_t us_gpu_largest_group(const Capabilities *caps);

/* The local memory of each of `groups` that share a compute unit. */
uint32_t us_gpu_shared_bytes(const Capabilities *caps, uint32_t groups);

/* The local memory of an on-chip sort, and the largest group, up to `most`, that has room. */
uint32_t us_gpu_chip_bytes(const GpuSort *sort, Holding holding, uint32_t threads);
uint32_t us_gpu_chip_threads(const GpuSort *sort, Holding holding, uint32_t most,
                             uint32_t local_bytes);
uint32_t us_gpu_sample_threads(const GpuSort *sort);

/* The longest row or segment that one group can sort. */
uint32_t us_gpu_chip_limit(const GpuSort *sort);

/* The same for rows alone, whose keys can be read again where local memory is scarce. */
uint32_t us_gpu_row_limit(const GpuSort *sort);

/* The most buckets, a power of two, that leave a tile with runs of a useful length. */
Tiling us_gpu_tiling(const GpuSort *sort);
Tiling us_gpu_tiling_up_to(const GpuSort *sort, uint32_t most_threads);
uint32_t us_gpu_tile_length(const GpuSort *sort, uint32_t threads);
uint32_t us_gpu_tile_bytes(const GpuSort *sort, uint32_t threads, uint32_t buckets);

/* How many groups ahead a group of `items` prefetches. */
uint32_t us_gpu_lookahead(const GpuSort *sort, uint32_t items);

/* ---- gpu_on_chip.c and gpu_levels.c: ranges up to the chip's limit, and longer ones ---- */

void us_gpu_sort_on_chip(const GpuSort *sort, const RangeSet *set);
void us_gpu_sort_in_levels(const GpuSort *sort, const RangeSet *set);

#endif
