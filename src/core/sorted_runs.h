/* Cutting sorted runs in host memory exactly where their stable merge would be cut, without merging
 * them. It takes one binary search for each run, target and compared bit. */
#ifndef UNISORT_CORE_SORTED_RUNS_H
#define UNISORT_CORE_SORTED_RUNS_H

#include "core/host_code.h"

typedef struct SortedRun {
    const void *keys;
    uint64_t count;
} SortedRun;

/* Processes in a row that each hold some of the runs, and all cut at the same targets at once. */
typedef struct Peers {
    /* Each replaces every number with its sum over all the processes, or over the earlier ones. */
    void (*add_all)(void *group, uint64_t *numbers, size_t count);
    void (*add_earlier)(void *group, uint64_t *numbers, size_t count);
    void *group;
} Peers;

enum { CUT_SCRATCH_WORDS = 3 }; /* for each target */

/* Sets cuts[t * run_count + r] to the number of items of run r among the first targets[t] items of
 * the merge. Ties go to earlier processes and runs first. `peers` is NULL if all runs are here. */
void us_cut_runs(const Coder *coder, const SortedRun *runs, size_t run_count,
                 const uint64_t *targets, size_t target_count, const Peers *peers, uint64_t *cuts,
                 uint64_t *scratch);

#endif
