/* Unique, run lengths and distinct counts: a sort where one is needed, then the two passes of
 * kernels/runs/marks.h. For unique the device may choose to tally the keys and skip the sort. */
#include "core/gpu.h"
#include "core/runs/runs.h"
#include "core/solvers.h"

/* Marks are counted in 32 bits within a strip. */
static const uint64_t MAX_STRIP_ITEMS = UINT64_C(1) << 31;

_Static_assert(sizeof(RunParams) <= MAX_PARAM_BYTES, "a step must hold the parameters");

void us_runs_launch(const RunPlan *plan, Step step, Place keys) {
    const Job *job = plan->job;
    const Place places[] = {keys,           job->keys_out, job->counts,        job->values_out,
                            job->run_count, job->offsets,  {SLOT_WORKSPACE, 0}};
    for (; step.place_count < sizeof places / sizeof *places; step.place_count++)
        step.places[step.place_count] = places[step.place_count];
    us_add_launch(plan->schedule, &step, &plan->params, sizeof plan->params);
}

static uint64_t all_bits(const Job *job) {
    return UINT64_MAX >> (64 - 8 * job->key_bytes);
}

/* A table cannot tell which key of a run came first, as a bit range would need. */
static uint32_t table_slots(const RunPlan *plan, const RunDevice *device) {
    const Job *job = plan->job;
    if (job->task != TASK_UNIQUE || job->algorithm != UNISORT_AUTO ||
        job->order.mask != all_bits(job) || job->count > US_MAX_NARROW_SPAN)
        return 0;
    uint32_t slots = device->max_span(plan);
    if (job->key_bytes > 2)
        return slots;
    /* The sorts of such narrow keys cannot be skipped on the device, so it is all or none. */
    return slots > all_bits(job) ? (uint32_t)all_bits(job) + 1 : 0;
}

/* In the order of a sort of keys alone even if indices come along, so that the same key stands for
 * a run whatever the extras. */
static Job sort_of(const Job *job) {
    Job sort = *job;
    sort.task = TASK_SORT;
    sort.counts = sort.run_count = (Place){SLOT_NONE, 0};
    sort.count_bytes = 0;
    sort.order.ceiling = all_bits(job);
    sort.order.ties_zeros = 0;
    sort.bare = job->payload == PAYLOAD_NONE && job->order.mask == all_bits(job);
    if (job->payload != PAYLOAD_NONE)
        sort.value_bytes = job->count > US_MAX_NARROW_SPAN ? 8 : 4;
    return sort;
}

/* Returns the place of the sorted keys. */
static Place add_sort(RunPlan *plan) {
    Schedule *schedule = plan->schedule;
    Job sort = sort_of(plan->job);
    sort.keys_out = us_reserve(schedule, sort.count * sort.key_bytes);
    if (sort.payload != PAYLOAD_NONE)
        sort.values_out = us_reserve(schedule, sort.count * sort.value_bytes);
    if (plan->params.tally.max_span != 0)
        sort.needless_at = plan->params.tally.choice_at + offsetof(Choice, span);
    plan->params.sources_at = sort.values_out.offset;
    plan->params.source_bytes = sort.value_bytes;

    uint64_t top = schedule->workspace_top;
    us_solve(schedule, &sort, plan->caps);
    schedule->workspace_top = top;
    return sort.keys_out;
}

/* Returns the keys in which to find runs, if they are not tallied. */
static Place bring_ties_together(RunPlan *plan, const RunDevice *device) {
    const Job *job = plan->job;
    uint32_t slots = plan->params.tally.max_span = table_slots(plan, device);
    if (slots != 0) {
        plan->params.tally.choice_at = us_reserve(plan->schedule, sizeof(Choice)).offset;
        device->add_tally(plan);
    }
    if (slots > all_bits(job))
        us_explain(plan->schedule, "keys tallied in a table");
    else if (slots != 0)
        us_explain(plan->schedule, "keys within a span of %u tallied in a table, or else", slots);
    bool sorts = job->task != TASK_RUN_LENGTHS && slots <= all_bits(job);
    return sorts ? add_sort(plan) : job->keys_in;
}

static bool applies(const Job *job, const Capabilities *caps) {
    Job keys_alone = *job;
    keys_alone.payload = PAYLOAD_NONE;
    return caps->is_cpu || us_gpu_carries(&keys_alone, caps);
}

static void plan_runs(Schedule *schedule, const Job *job, const Capabilities *caps) {
    const RunDevice *device = caps->is_cpu ? &us_runs_on_cpu : &us_runs_on_gpu;
    RunPlan plan = {schedule, job, caps,
                    .params = {.count = job->count,
                               .row_length = job->row_length,
                               .range_count = us_range_count(job),
                               .order = job->order,
                               .count_bytes = job->count_bytes,
                               .index_bytes = job->value_bytes}};
    RunParams *params = &plan.params;
    device->cut_strips(&plan);
    params->strips = (uint32_t)us_max(params->strips, us_div_up(job->count, MAX_STRIP_ITEMS));
    params->strips_at = us_reserve(schedule, params->strips * sizeof(Strip)).offset;

    Place keys = bring_ties_together(&plan, device);
    uint64_t words = us_round_up(job->count, params->strip_step) / WORD_MARKS;
    params->words_at = us_reserve(schedule, words * sizeof(MarkWord)).offset;
    us_runs_launch(&plan, device->over_strips(&plan, "mark_runs"), keys);
    us_explain(schedule, "runs marked");

    if (job->task == TASK_COUNT_DISTINCT) {
        if (job->segment_count != 0)
            device->check_offsets(&plan);
        us_runs_launch(&plan, device->count_distinct(&plan), keys);
        return;
    }
    us_runs_launch(&plan, device->over_strips(&plan, "write_runs"), keys);
    if (params->index_bytes != 0)
        device->add_inverse(&plan);
}

static const Solver solver = {applies, plan_runs};

const Solver *const us_run_solvers[] = {&solver, NULL};
