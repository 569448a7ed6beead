/* A validated call on host arrays. */
#ifndef UNISORT_CORE_CALL_H
#define UNISORT_CORE_CALL_H

#include "core/operands.h"

typedef struct Call {
    unisort_problem problem;
    Job job;
    Operands operands; /* without the workspace */
    void *arrays[SLOT_COUNT];
    uint64_t memory_limit; /* US_NO_LIMIT for none */
    unisort_progress *progress;
    void *progress_context;
    bool may_move_to_cpu;

    /* What the tries so far have found; the sizes are 0 until known. */
    uint64_t whole_bytes; /* the device memory that it takes all at once */
    uint64_t tried_bytes; /* what the latest try asked of the driver */
    bool may_have_lost_input;
} Call;

unisort_status us_call_make(const unisort_problem *problem, const unisort_arrays *given,
                            Call *call);

/* The caller's offsets may have any alignment. */
uint64_t us_call_offset(const Call *call, uint64_t index);

/* Whether any output is an input. */
bool us_call_is_in_place(const Call *call);

static inline bool us_can_be_chunked(const Job *job) {
    return job->task == TASK_SORT || job->task == TASK_TOP_K;
}

#endif
