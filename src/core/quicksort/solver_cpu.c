/* Quicksort on a CPU; backend_opencl/cpu/quicksort/cpu_quicksort.cl describes the launches. */
#include "backend_opencl/cpu/quicksort/layout.h"
#include "core/cpu.h"
#include "core/quicksort/quicksort.h"
#include "core/solvers.h"

enum {
    /* Up to here, a partition costs more than it saves the networks. */
    LEAF = 16384,
    /* A round wakes every thread twice, work or not, so short ranges get fewer. */
    LEAVES_A_ROUND = 16,
    MIN_ROUNDS = 2 /* the first may only find the bounds */
};

static bool applies(const Job *job, const Capabilities *caps) {
    (void)job;
    return caps->is_cpu;
}

static void reserve(Schedule *schedule, const Job *job, const Capabilities *caps,
                    CpuParams *params) {
    us_cpu_reserve(schedule, job, caps, params);
    /* The kernels move the workspace up to a cache line. */
    uint64_t spare = SPARE_VALUES_AT(job->count, job->key_bytes) + job->count * job->value_bytes;
    if (us_cpu_longest_range(job) > params->leaf_items || params->rounds)
        params->at.pool = us_reserve(schedule, spare + LINE_BYTES).offset;
    uint64_t leftovers = (uint64_t)params->rounds * MAX_SHARED * SIDES;
    params->at.leftovers = us_reserve(schedule, leftovers * sizeof(Range) + LINE_BYTES).offset;
    params->at.surveys =
        us_reserve(schedule,
                   sizeof(Agenda) + sizeof(Census) * MAX_SHARED * params->workers + LINE_BYTES)
            .offset;
}

static void launch(Schedule *schedule, Step step, const CpuParams *params, const char *entry,
                   uint32_t groups) {
    step.kernel.entry = entry;
    step.groups = groups;
    us_add_launch(schedule, &step, params, sizeof *params);
}

static void plan(Schedule *schedule, const Job *whole, const Capabilities *caps) {
    /* Items take turns between a spare copy and the output, which must then have their keys. */
    Job job = *whole;
    CpuParams params = us_cpu_params(&job, caps);
    params.leaf_items = (uint32_t)us_min(params.leaf_items, LEAF);
    bool partitions = us_cpu_longest_range(&job) > params.leaf_items || params.rounds;
    if (partitions && !params.writes_keys)
        job.keys_out = us_reserve(schedule, job.count * job.key_bytes);
    params.writes_keys = job.keys_out.slot != SLOT_NONE;
    params.streams &= !partitions;
    if (params.rounds)
        params.rounds =
            (uint32_t)us_min(MIN_ROUNDS + job.count / params.leaf_items / LEAVES_A_ROUND,
                             us_quicksort_key_levels(&job) + 1);
    reserve(schedule, &job, caps, &params);

    Step step = us_cpu_step(&job, caps, &params, "cpu_quicksort", NULL);
    if (params.rounds || !job.row_length || params.pieces > params.workers)
        launch(schedule, step, &params, "list_ranges", 1);
    for (params.round = 0; params.round < params.rounds; params.round++) {
        launch(schedule, step, &params, "count_shared", params.workers);
        launch(schedule, step, &params, "move_shared", params.workers);
    }
    launch(schedule, step, &params, "sort_rest", params.workers);

    if (partitions)
        us_explain(schedule, "quicksort at midpoints %s",
                   params.rounds ? "shared by all threads" : "within each thread");
    us_explain(schedule, "vector sorting networks on %u thread%s", params.workers,
               params.workers == 1 ? "" : "s");
}

const Solver us_solver_cpu_quicksort = {applies, plan};
