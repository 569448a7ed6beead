#include "core/planner.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/solvers.h"

static const Solver *const radix_solvers[] = {
    &us_solver_gpu_digits,
    &us_solver_gpu_pieces,
    &us_solver_gpu_rows,
    &us_solver_gpu_segments,
    &us_solver_gpu_gather,
    &us_solver_cpu,
    NULL,
};

static const Solver *const *family_of(const Job *job, const Capabilities *caps) {
    if (job->task != TASK_SORT)
        return job->task == TASK_TOP_K ? us_top_k_solvers : us_run_solvers;
    switch (job->algorithm) {
    case UNISORT_AUTO:
        return us_odd_even_is_fastest(job, caps->is_cpu) ? us_odd_even_solvers : radix_solvers;
    case UNISORT_QUICKSORT:
        return us_quicksort_solvers;
    case UNISORT_ODD_EVEN:
        return us_odd_even_solvers;
    default:
        return radix_solvers;
    }
}

/* No items make no runs, and leave all of top-k's places over. */
static void plan_for_no_items(Schedule *schedule, const Job *job) {
    uint64_t ranges = us_range_count(job);
    if (job->run_count.slot != SLOT_NONE)
        us_add_fill(schedule, job->run_count, 0, sizeof(uint64_t));
    if (job->task == TASK_COUNT_DISTINCT)
        us_add_fill(schedule, job->counts, 0, ranges * job->count_bytes);
    if (job->task == TASK_TOP_K) {
        us_add_fill(schedule, job->keys_out, 0, ranges * job->k * job->key_bytes);
        us_add_fill(schedule, job->values_out, UINT8_MAX, ranges * job->k * job->value_bytes);
    }
}

/* Regions start on a boundary that suits any vector load and cache line. */
enum { REGION_ALIGNMENT = 256 };

void us_solve(Schedule *schedule, const Job *job, const Capabilities *caps) {
    if (job->count == 0) {
        plan_for_no_items(schedule, job);
        return;
    }
    for (const Solver *const *solver = family_of(job, caps); *solver; solver++) {
        if ((*solver)->applies(job, caps)) {
            (*solver)->plan(schedule, job, caps);
            return;
        }
    }
    schedule->unsolved = true;
}

static unisort_status check_schedule(const Schedule *schedule, const Capabilities *caps) {
    if (schedule->out_of_memory)
        return US_NO_HOST_MEMORY();
    if (schedule->unsolved)
        return US_FAIL(UNISORT_ERROR_UNSUPPORTED,
                       "no method fits this problem on a %s with groups of %u and %u bytes of "
                       "local memory; try another device",
                       caps->is_cpu ? "CPU" : "GPU", caps->max_group_size, caps->local_bytes);
    return UNISORT_OK;
}

unisort_status us_schedule_make(const Job *job, const Capabilities *caps, Schedule *schedule) {
    *schedule = (Schedule){0};
    us_solve(schedule, job, caps);
    unisort_status status = check_schedule(schedule, caps);
    if (status != UNISORT_OK)
        us_schedule_free(schedule);
    return status;
}

void us_schedule_free(Schedule *schedule) {
    free(schedule->steps);
    *schedule = (Schedule){0};
}

void us_explain(Schedule *schedule, const char *format, ...) {
    char phrase[MAX_METHOD_CHARS];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase, sizeof phrase, format, arguments);
    va_end(arguments);

    size_t used = strlen(schedule->method), length = strlen(phrase);
    if (used >= length && strcmp(schedule->method + used - length, phrase) == 0)
        return;
    (void)snprintf(schedule->method + used, sizeof schedule->method - used, "%s%s",
                   used ? "; " : "", phrase);
}

Place us_reserve(Schedule *schedule, uint64_t bytes) {
    Place region = {SLOT_WORKSPACE, us_round_up(schedule->workspace_top, REGION_ALIGNMENT)};
    schedule->workspace_top = region.offset + bytes;
    schedule->workspace_bytes = us_max(schedule->workspace_bytes, schedule->workspace_top);
    return region;
}

static void add_step(Schedule *schedule, const Step *step) {
    if (schedule->out_of_memory)
        return;
    size_t count = schedule->step_count;
    bool is_full = (count & (count - 1)) == 0; /* the array doubles at each power of two */
    if (is_full) {
        Step *steps = realloc(schedule->steps, us_max(2 * count, 1) * sizeof *steps);
        if (!steps) {
            schedule->out_of_memory = true;
            return;
        }
        schedule->steps = steps;
    }
    schedule->steps[schedule->step_count++] = *step;
}

void us_add_launch(Schedule *schedule, const Step *launch, const void *params, size_t param_bytes) {
    if (param_bytes > MAX_PARAM_BYTES) {
        schedule->unsolved = true;
        return;
    }
    Step step = *launch;
    step.kind = STEP_LAUNCH;
    step.param_bytes = (uint32_t)param_bytes;
    memcpy(step.params, params, param_bytes);
    if (step.groups > 0)
        add_step(schedule, &step);
}

void us_add_fill(Schedule *schedule, Place to, uint8_t byte, uint64_t bytes) {
    Step step = {
        .kind = STEP_FILL, .fill_byte = byte, .place_count = 1, .places = {to}, .bytes = bytes};
    if (bytes > 0)
        add_step(schedule, &step);
}

void us_add_copy(Schedule *schedule, Place to, Place from, uint64_t bytes) {
    Step step = {.kind = STEP_COPY, .place_count = 2, .places = {to, from}, .bytes = bytes};
    if (bytes > 0)
        add_step(schedule, &step);
}
