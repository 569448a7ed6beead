/* A schedule whose kernels are loaded on a device. */
#ifndef UNISORT_CORE_PLAN_H
#define UNISORT_CORE_PLAN_H

#include "core/context.h"
#include "core/operands.h"

struct unisort_plan {
    unisort_context *context;
    unisort_problem problem;
    Operands operands;
    Schedule schedule;
    Kernel **kernels; /* one for each step; NULL for fills and copies */
    char *description;
};

/* Queues the steps on buffers known to be valid. In place, input and output are equal buffers. */
unisort_status us_plan_submit(const unisort_plan *plan, const unisort_buffer buffers[SLOT_COUNT],
                              unisort_stream stream);

/* The text of unisort_plan_describe(), for the caller to free; NULL if memory runs out. */
char *us_describe(const unisort_plan *plan);

#endif
