/* What the quicksort's solvers share. */
#ifndef UNISORT_CORE_QUICKSORT_QUICKSORT_H
#define UNISORT_CORE_QUICKSORT_QUICKSORT_H

#include "core/planner.h"

/* Each level of partitioning at least halves the span of a range's codes. */
static inline uint32_t us_quicksort_key_levels(const Job *job) {
    return 64 - (uint32_t)__builtin_clzll(job->order.mask);
}

#endif
