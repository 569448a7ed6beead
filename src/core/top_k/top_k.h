/* What the top-k solvers share. */
#ifndef UNISORT_CORE_TOP_K_TOP_K_H
#define UNISORT_CORE_TOP_K_TOP_K_H

#include "core/solvers.h"

extern const Solver us_solver_gpu_extract;
extern const Solver us_solver_gpu_keep;
extern const Solver us_solver_gpu_select;
extern const Solver us_solver_gpu_blocks;
extern const Solver us_solver_cpu_top_k;
extern const Solver us_solver_sort_and_take;

/* Keys with their indices, sorted within each range. */
typedef struct SortedRanges {
    Place keys;
    Place indices;
    uint64_t pitch; /* items from one range to the next; 0 if they lie where the offsets say */
} SortedRanges;

/* Each writes the job's outputs from the first k items of every range. */
void us_gpu_take_first(Schedule *schedule, const Job *job, const Capabilities *caps,
                       SortedRanges sorted);
void us_cpu_take_first(Schedule *schedule, const Job *job, const Capabilities *caps,
                       SortedRanges sorted);

#endif
