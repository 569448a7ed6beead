/* Sorts on chip the short ranges that the GPU's quicksort has listed. */
#ifndef UNISORT_CORE_QUICKSORT_GPU_FINISH_H
#define UNISORT_CORE_QUICKSORT_GPU_FINISH_H

#include "core/gpu.h"
#include "kernels/quicksort/params.h"

/* The longest range that it takes. */
uint32_t us_quicksort_capacity(const GpuSort *sort);

/* In a stable sort, the values of `homes` are 32-bit positions. */
void us_quicksort_finish(const GpuSort *sort, const QuicksortParams *params,
                         const ItemPlaces homes[HOMES]);

#endif
