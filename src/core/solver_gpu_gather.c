/* Pairs whose values the GPU kernels do not carry: an argsort, then one move of each value. */
#include "core/gpu.h"
#include "core/solvers.h"

/* The argsort, with the narrowest indices that do. */
static Job argsort_of(const Job *job, const Capabilities *caps) {
    Job argsort = *job;
    argsort.payload = PAYLOAD_INDICES;
    argsort.values_in = (Place){SLOT_NONE, 0};
    argsort.value_bytes = 4;
    if (!us_gpu_carries(&argsort, caps))
        argsort.value_bytes = 8;
    return argsort;
}

static bool applies(const Job *job, const Capabilities *caps) {
    Job argsort = argsort_of(job, caps);
    return job->payload == PAYLOAD_VALUES && us_gpu_carries(&argsort, caps);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    Job argsort = argsort_of(job, caps);
    argsort.values_out = us_reserve(schedule, job->count * argsort.value_bytes);
    uint64_t top = schedule->workspace_top;
    us_solve(schedule, &argsort, caps);
    schedule->workspace_top = top;
    us_explain(schedule, "values gathered by index");

    /* From a copy, since the output may be the input. */
    Place copy = us_reserve(schedule, job->count * job->value_bytes);
    us_add_copy(schedule, copy, job->values_in, job->count * job->value_bytes);

    uint32_t piece_bytes = (uint32_t)us_min(job->value_bytes & -job->value_bytes, 8);
    GatherParams params = {job->count, job->row_length, job->value_bytes / piece_bytes};
    KernelId kernel = {"gather_values", "gather_values", .key_bytes = (uint8_t)piece_bytes,
                       .value_bytes = (uint8_t)argsort.value_bytes,
                       .position_bytes = (uint8_t)argsort.value_bytes};
    Step step = us_gpu_sweep(caps, kernel, job->count * params.pieces);
    step.place_count = 3;
    step.places[0] = argsort.values_out;
    step.places[1] = copy;
    step.places[2] = job->values_out;
    us_add_launch(schedule, &step, &params, sizeof params);
}

const Solver us_solver_gpu_gather = {applies, plan};
