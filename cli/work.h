/* A command's arrays, and the problem that it sets the library. */
#ifndef UNISORT_CLI_WORK_H
#define UNISORT_CLI_WORK_H

#include "npy.h"
#include "options.h"

typedef struct Work {
    NpyArray keys;
    NpyArray offsets; /* uint64 */
    bool has_no_segments;
    unisort_problem problem;
    NpyArray results[RESULT_COUNT];
    uint64_t run_count;
} Work;

/* Reads the input files, and makes room for the results. `work` starts zeroed. */
bool work_load(Work *work, const Options *options, Failure *failure);

unisort_arrays work_arrays(Work *work);

/* Gives the results their final shapes, once the library has written them. */
void work_finish(Work *work);

void work_free(Work *work);

static inline bool work_has(const Work *work, Result result) {
    return work->results[result].items != NULL;
}

#endif
