/* What the parts of the CPU solver share. */
#ifndef UNISORT_CORE_CPU_H
#define UNISORT_CORE_CPU_H

#include "backend_opencl/cpu/layout.h"
#include "core/planner.h"

static inline uint64_t us_cpu_longest_range(const Job *job) {
    return job->row_length ? job->row_length : job->count;
}

/* Indices travel in 4 bytes whenever they fit, and are widened as they are written. */
static inline uint64_t us_cpu_item_bytes(const Job *job) {
    bool fits = job->payload == PAYLOAD_INDICES && us_cpu_longest_range(job) - 1 <= UINT32_MAX;
    return job->key_bytes + (fits ? 4 : job->value_bytes);
}

static inline uint64_t us_cpu_code_bytes(const Job *job) {
    return us_max(job->key_bytes, sizeof(u32));
}

/* Whether the networks sort the keys themselves, and need no positions. */
static inline bool us_cpu_keys_are_words(const Job *job) {
    return job->bare && job->key_bytes <= 4;
}

/* Whether ranges too long for a leaf go into histograms, and are never dealt. */
static inline bool us_cpu_counts_keys(const Job *job) {
    return job->bare && job->key_bytes <= 2 && job->algorithm != UNISORT_QUICKSORT;
}

static inline bool us_cpu_deals(const Job *job, const CpuParams *params) {
    return !us_cpu_counts_keys(job) && !params->in_slices && job->algorithm != UNISORT_QUICKSORT;
}

static inline bool us_cpu_deals_alone(const Job *job, const CpuParams *params) {
    return us_cpu_deals(job, params) && us_cpu_longest_range(job) > params->leaf_items;
}

static inline uint64_t us_cpu_most_piles(const CpuParams *params, uint64_t count) {
    return us_clamp(count / params->pile_items, MIN_PILES, params->all_piles);
}

/* Reserves `count` entries and returns their offset. The excess lets the kernels move the workspace
 * up to a cache line, and copy whole vectors. */
static inline uint64_t us_cpu_region(Schedule *schedule, uint64_t count, uint64_t size) {
    return us_reserve(schedule, count * size + 2 * LINE_BYTES).offset;
}

/* All the parameters but those that us_cpu_reserve() fills in. */
CpuParams us_cpu_params(const Job *job, const Capabilities *caps);

/* A launch of a WORKER_KERNEL, by all workers. */
Step us_cpu_step(const Job *job, const Capabilities *caps, const CpuParams *params,
                 const char *program, const char *entry);

/* Plans the radix sort, but for its first and last launch, which are those of `program`. */
void us_cpu_plan(Schedule *schedule, const Job *job, const Capabilities *caps, const char *program);

/* Fills in the sizes of the pool and all regions, given the other parameters. */
void us_cpu_reserve(Schedule *schedule, const Job *job, const Capabilities *caps,
                    CpuParams *params);

/* The part of that which concerns blocks. */
void us_cpu_reserve_pool(Schedule *schedule, const Job *job, const Capabilities *caps,
                         CpuParams *params);

#endif
