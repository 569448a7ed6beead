/* The launches that find runs on a CPU, where each worker has one strip. */
#include "core/cpu.h"
#include "core/runs/runs.h"

enum {
    /* Waking one more thread costs about as much as a pass over this many items. */
    ITEMS_A_WORKER = 65536,
    /* With fewer keys, the launches of a tally cost more than it can save. */
    MIN_TALLIED = 4096,
    /* Every worker's table is cleared and added up, which this many keys a slot make up for. */
    KEYS_A_SLOT = 2,
    /* Larger tables miss the cache so often that sorting is as fast. */
    MAX_SPAN = 1 << 22
};

/* Tests reach every path with few items. */
static uint64_t scaled(const RunPlan *plan, uint64_t items) {
    return plan->caps->leaf_limit != 0 ? plan->caps->leaf_limit : items;
}

static Step step_of(const RunPlan *plan, const char *program, const char *entry, uint32_t workers) {
    return (Step){.kernel = {.program = program,
                             .entry = entry,
                             .key_bytes = (uint8_t)plan->job->key_bytes,
                             .vector_bytes = (uint8_t)plan->caps->vector_bytes},
                  .groups = workers,
                  .group_size = 1};
}

static void cut_strips(RunPlan *plan) {
    plan->params.strip_step = WORD_MARKS;
    plan->params.strips = (uint32_t)us_clamp(plan->job->count / scaled(plan, ITEMS_A_WORKER), 1,
                                             plan->caps->compute_units);
}

static Step over_strips(const RunPlan *plan, const char *entry) {
    return step_of(plan, "cpu_runs", entry, plan->params.strips);
}

static void add_inverse(RunPlan *plan) {
    us_runs_launch(plan, over_strips(plan, "write_inverse"), plan->job->keys_in);
}

static void check_offsets(RunPlan *plan) {
    plan->params.broken_at = us_reserve(plan->schedule, sizeof(u32)).offset;
    us_runs_launch(plan, step_of(plan, "cpu_runs", "check_offsets", 1), plan->job->keys_in);
}

static Step count_distinct(const RunPlan *plan) {
    return over_strips(plan, "count_distinct");
}

/* Whole lines, so that no two workers' tables share one. */
static uint32_t max_span(const RunPlan *plan) {
    if (plan->job->count < scaled(plan, MIN_TALLIED))
        return 0;
    uint64_t slots = us_min(plan->job->count / plan->params.strips / KEYS_A_SLOT, MAX_SPAN);
    return (uint32_t)us_round_up(slots, LINE_BYTES);
}

static Step tally_step(const RunPlan *plan, const char *entry, uint32_t workers) {
    return step_of(plan, "cpu_tally_keys", entry, workers);
}

static void add_tally(RunPlan *plan) {
    Schedule *schedule = plan->schedule;
    TallyParams *tally = &plan->params.tally;
    uint32_t workers = tally->surveys = tally->tables = plan->params.strips;
    uint64_t slots = (uint64_t)workers * tally->max_span;
    tally->table_at = us_reserve(schedule, slots * sizeof(u32)).offset;

    uint64_t top = schedule->workspace_top;
    tally->spreads_at = us_reserve(schedule, workers * sizeof(Spread)).offset;
    tally->low_bits_at = us_reserve(schedule, slots).offset;
    us_runs_launch(plan, tally_step(plan, "survey_keys", workers), plan->job->keys_in);
    us_runs_launch(plan, tally_step(plan, "choose_method", 1), plan->job->keys_in);
    us_runs_launch(plan, tally_step(plan, "tally_strips", workers), plan->job->keys_in);
    schedule->workspace_top = top;
}

const RunDevice us_runs_on_cpu = {cut_strips,  max_span,    add_tally,     check_offsets,
                                  add_inverse, over_strips, count_distinct};
