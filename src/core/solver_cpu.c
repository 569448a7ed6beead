/* Every job on a CPU. backend_opencl/cpu/cpu_sort.cl describes the launches, cpu_params.c sizes
 * them, and cpu_workspace.c and cpu_pool.c lay out their memory. */
#include <string.h>

#include "core/cpu.h"
#include "core/solvers.h"

/* One thread looks over this much for a shortcut as quickly as several would. */
enum { MAX_TRIED_BYTES = 8 << 20 };

_Static_assert(sizeof(CpuParams) <= MAX_PARAM_BYTES, "the parameters must fit a step");

Step us_cpu_step(const Job *job, const Capabilities *caps, const CpuParams *params,
                 const char *program, const char *entry) {
    return (Step){
        .kernel = {.program = program,
                   .entry = entry,
                   .key_bytes = (uint8_t)job->key_bytes,
                   .value_bytes = (uint8_t)(us_cpu_item_bytes(job) - job->key_bytes),
                   .vector_bytes = (uint8_t)caps->vector_bytes},
        .groups = params->workers,
        .group_size = 1,
        .seeded = true,
        .place_count = 6,
        .places = {job->keys_in,
                   job->keys_out,
                   job->values_in,
                   job->values_out,
                   job->offsets,
                   {SLOT_WORKSPACE, 0}},
    };
}

static void launch(Schedule *schedule, Step step, const CpuParams *params, const char *program,
                   const char *entry, uint32_t groups) {
    step.kernel.program = program;
    step.kernel.entry = entry;
    step.groups = groups;
    us_add_launch(schedule, &step, params, sizeof *params);
}

/* `step` names the radix sort's program. */
static void launch_phase(Schedule *schedule, Step step, CpuParams params, Phase phase) {
    static const char *const purposes[] = {
        [TRY_SHORTCUTS] = "try shortcuts",
        [TAKE_SLICE] = "take slices",
        [SORT_SLICE] = "sort the slices",
        [SURVEY_SHARED] = "survey",
        [SPLIT_SHARED] = "split",

        [BOOK_BERTHS] = "find room for the blocks",
        [FOLLOW_CHAINS] = "move the blocks",
        [FOLLOW_CYCLES] = "move the last blocks",
        [SORT_SHARED] = "sort the parts",
        [SORT_REST] = "sort the rest",
    };
    step.phase =
        phase == TAKE_SLICE && !params.writes_keys ? "take and sort slices" : purposes[phase];
    params.phase = phase;
    params.only_glances = phase == TRY_SHORTCUTS && !params.in_slices;
    launch(schedule, step, &params, step.kernel.program, "run_phase",
           phase == TRY_SHORTCUTS ? 1 : params.workers);
}

static bool tries_alone_first(const Job *job, const CpuParams *params) {
    return params->workers > 1 && job->row_length == job->count &&
           job->algorithm != UNISORT_QUICKSORT &&
           job->count * us_cpu_item_bytes(job) <= MAX_TRIED_BYTES;
}

static void add_launches(Schedule *schedule, const Job *job, const Capabilities *caps,
                         CpuParams params, const char *program) {
    const char *radix = "cpu_sort";
    if (params.is_huge)
        radix = program = "cpu_sort_huge";
    Step step = us_cpu_step(job, caps, &params, radix, NULL);

    if (tries_alone_first(job, &params)) {
        launch_phase(schedule, step, params, TRY_SHORTCUTS);
        params.may_be_finished = true;
    }
    if (params.in_slices) {
        launch_phase(schedule, step, params, TAKE_SLICE);
        if (params.writes_keys)
            launch_phase(schedule, step, params, SORT_SLICE);
        return;
    }

    /* Rows get a single round only where it finishes them, but slabs may leave a long part. */
    bool has_rest =
        params.rounds != 1 || !job->row_length || (params.slabs && job->count > params.leaf_items);
    if (!job->row_length || (!params.rounds && params.pieces > params.workers))
        launch(schedule, step, &params, program, "list_ranges", 1);
    for (params.round = 0; params.round < params.rounds; params.round++) {
        launch_phase(schedule, step, params, SURVEY_SHARED);
        launch_phase(schedule, step, params, SPLIT_SHARED);
        for (Phase phase = BOOK_BERTHS; params.berths && phase <= FOLLOW_CYCLES; phase++)
            launch_phase(schedule, step, params, phase);
        if (us_cpu_deals(job, &params))
            launch_phase(schedule, step, params, SORT_SHARED);
    }
    bool is_compiled = params.rounds && strcmp(program, radix) == 0;
    if (has_rest && is_compiled)
        launch_phase(schedule, step, params, SORT_REST);
    else if (has_rest)
        launch(schedule, step, &params, program, "sort_rest", params.workers);
}

static void explain(Schedule *schedule, const Job *job, const CpuParams *params) {
    const char *split = us_cpu_counts_keys(job) ? "counting sort" : "sampled radix partition";
    if (params->in_slices)
        us_explain(schedule, "a slice of the order for each thread");
    else if (params->slabs && !params->prefers_deal)
        us_explain(schedule, "slabs cut into buckets by all threads");
    else if (params->slabs)
        us_explain(schedule, "%s or slabs, shared by all threads", split);
    else if (params->rounds)
        us_explain(schedule, "%s shared by all threads", split);
    else if (us_cpu_longest_range(job) > params->leaf_items)
        us_explain(schedule, "%s within each thread", split);
    if (params->berths)
        us_explain(schedule, "blocks kept in the output");
    if (params->stack_items)
        us_explain(schedule, "vector partitions");
    us_explain(schedule, "vector sorting networks on %u thread%s", params->workers,
               params->workers == 1 ? "" : "s");
}

static bool applies(const Job *job, const Capabilities *caps) {
    (void)job;
    return caps->is_cpu;
}

void us_cpu_plan(Schedule *schedule, const Job *job, const Capabilities *caps,
                 const char *program) {
    CpuParams params = us_cpu_params(job, caps);
    us_cpu_reserve(schedule, job, caps, &params);
    add_launches(schedule, job, caps, params, program);
    explain(schedule, job, &params);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    us_cpu_plan(schedule, job, caps, "cpu_sort");
}

const Solver us_solver_cpu = {applies, plan};
