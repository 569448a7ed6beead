/* Launching the GPU's top-k kernels. */
#ifndef UNISORT_CORE_TOP_K_GPU_H
#define UNISORT_CORE_TOP_K_GPU_H

#include "core/gpu.h"
#include "core/top_k/top_k.h"
#include "kernels/top_k/params.h"

typedef struct GpuTopK {
    Schedule *schedule;
    const Job *job;
    const Capabilities *caps;
    TopKParams params;
} GpuTopK;

typedef struct TopKLaunch {
    const char *name;
    uint64_t groups;
    uint32_t threads;
    uint32_t local_bytes;
    ItemPlaces between;
    ItemPlaces out;
    const char *entry; /* if it is not the program's name */
} TopKLaunch;

/* Whether the kernels fit the device, and the caller leaves the choice of method to the library. */
bool us_gpu_selects(const Job *job, const Capabilities *caps);

/* For segments, it adds the check of their offsets. */
GpuTopK us_gpu_top_k(Schedule *schedule, const Job *job, const Capabilities *caps);

/* A launch, still without its places, whose work-items stride over so many items of each range. */
TopKLaunch us_gpu_top_k_sweep(const GpuTopK *top_k, const char *name, uint64_t items);

void us_gpu_top_k_launch(const GpuTopK *top_k, const TopKLaunch *launch);
void us_gpu_top_k_take(GpuTopK *top_k, SortedRanges sorted);

#endif
