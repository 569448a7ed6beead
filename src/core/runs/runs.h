/* Unique, run lengths and distinct counts have one plan for all devices (solver.c), whose launches
 * each kind of device sizes for itself. */
#ifndef UNISORT_CORE_RUNS_RUNS_H
#define UNISORT_CORE_RUNS_RUNS_H

#include "core/planner.h"
#include "kernels/runs/params.h"

typedef struct RunPlan {
    Schedule *schedule;
    const Job *job;
    const Capabilities *caps;
    RunParams params;
} RunPlan;

typedef struct RunDevice {
    /* Sets params.strips and params.strip_step. */
    void (*cut_strips)(RunPlan *plan);
    /* The most slots that a table may have; 0 where tallying would not pay. */
    uint32_t (*max_span)(const RunPlan *plan);
    /* Reserves the rest of params.tally, and adds the steps that choose and fill the table. */
    void (*add_tally)(RunPlan *plan);
    /* Sets params.broken_at, and adds the steps that write there. */
    void (*check_offsets)(RunPlan *plan);
    /* Adds the steps that follow write_runs. */
    void (*add_inverse)(RunPlan *plan);
    /* Launches still without their places. */
    Step (*over_strips)(const RunPlan *plan, const char *entry);
    Step (*count_distinct)(const RunPlan *plan);
} RunDevice;

extern const RunDevice us_runs_on_gpu, us_runs_on_cpu;

/* Gives `step` its places, with `keys` as the keys to read, and adds it. */
void us_runs_launch(const RunPlan *plan, Step step, Place keys);

#endif
