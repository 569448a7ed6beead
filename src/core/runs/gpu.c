/* The launches that find runs on a GPU. */
#include "core/gpu.h"
#include "core/runs/runs.h"
#include "kernels/runs/layout.h"

enum {
    STRIP_THREADS = 256,
    /* Twice as many groups as run at a time, since strips with many runs take longer. */
    STRIPS_A_UNIT = 8,
    /* As many groups as run at a time. More would only add to the keys that are read in vain. */
    SURVEYS_A_UNIT = 4,
    DEALERS_A_UNIT = 3,
    /* 128 KiB of bins, the most that the largest chips hold. */
    MAX_SLICE_BITS = 15,
    /* Below this many keys a compute unit, the launches of a tally cost more than it can save. */
    MIN_TALLIED_A_UNIT = 8192,
    /* A shorter inverse stays in the cache as it is written. */
    MIN_DEALT_A_UNIT = 24576,
    /* 4 MiB of 64-bit indices. Smaller windows only shorten the dealers' writes. */
    MIN_WINDOW_BITS = 19,
    LONG_IN_TESTS = 256
};

static Step step_of(const RunPlan *plan, const char *program, const char *entry, uint64_t groups,
                    uint32_t threads, uint32_t local_bytes) {
    return (Step){.kernel = {.program = program,
                             .entry = entry,
                             .key_bytes = (uint8_t)plan->job->key_bytes,
                             .position_bytes = 4,
                             .fixed_local_kib = us_gpu_fixed_local_kib(plan->caps, local_bytes),
                             .lane_ops = plan->caps->has_lane_ops},
                  .groups = (uint32_t)groups,
                  .group_size = threads,
                  .local_bytes = local_bytes};
}

/* No more groups than tiles. */
static uint32_t groups_for(const RunPlan *plan, uint32_t tile_items, uint32_t groups_a_unit) {
    return (uint32_t)us_min(us_div_up(plan->job->count, tile_items),
                            (uint64_t)plan->caps->compute_units * groups_a_unit);
}

/* Tests reach every path with few items. */
static bool is_long(const RunPlan *plan, uint64_t items_a_unit) {
    const Capabilities *caps = plan->caps;
    return plan->job->count >=
           (caps->bucket_limit != 0 ? LONG_IN_TESTS : caps->compute_units * items_a_unit);
}

/* For kernels/runs/dealing.h. It needs no splitters, which come last. */
static uint32_t dealer_bytes(const Capabilities *caps, uint32_t item_bytes, uint32_t piles) {
    return partition_layout(piles, item_bytes, 0, caps->has_lane_ops, piles).cells;
}

static uint32_t pile_count(const Capabilities *caps, uint32_t item_bytes) {
    uint32_t piles = MAX_SLICES;
    while (piles > caps->max_group_size ||
           dealer_bytes(caps, item_bytes, piles) > caps->local_bytes)
        piles /= 2;
    return piles;
}

/* ---- Marks ---- */

static uint32_t strip_threads(const RunPlan *plan) {
    return (uint32_t)us_min(STRIP_THREADS, us_gpu_largest_group(plan->caps));
}

static void cut_strips(RunPlan *plan) {
    plan->params.strip_step = strip_threads(plan) * WORD_MARKS;
    plan->params.strips = groups_for(plan, plan->params.strip_step, STRIPS_A_UNIT);
}

static Step find_runs_step(const RunPlan *plan, const char *entry, uint64_t groups,
                           uint32_t local_bytes) {
    Step step = step_of(plan, "find_runs", entry, groups, strip_threads(plan), local_bytes);
    step.kernel.position_bytes = 8;
    return step;
}

static Step over_strips(const RunPlan *plan, const char *entry) {
    return find_runs_step(plan, entry, plan->params.strips,
                          mark_layout(strip_threads(plan), plan->caps->has_lane_ops).bytes);
}

static void check_offsets(RunPlan *plan) {
    plan->params.broken_at = us_gpu_check_offsets(plan->schedule, plan->job, plan->caps, 0).offset;
}

static Step count_distinct(const RunPlan *plan) {
    uint64_t groups = us_div_up(plan->params.range_count, strip_threads(plan));
    return find_runs_step(plan, "count_distinct", us_gpu_striding_groups(plan->caps, groups), 0);
}

/* ---- Tallies ---- */

static uint32_t slice_bits(const RunPlan *plan) {
    uint32_t bits = plan->caps->bucket_limit != 0 ? BUCKET_BITS : MAX_SLICE_BITS;
    while (sizeof(u32) << bits > plan->caps->local_bytes || bits > 8 * plan->job->key_bytes)
        bits--;
    return bits;
}

/* The codes may start in mid-slice, and the slices' numbers must not wrap round to the first. */
static uint32_t max_span(const RunPlan *plan) {
    if (!is_long(plan, MIN_TALLIED_A_UNIT))
        return 0;
    return (uint32_t)us_min(plan->job->count, (pile_count(plan->caps, plan->job->key_bytes) - 1)
                                                  << slice_bits(plan));
}

static void add_tally(RunPlan *plan) {
    Schedule *schedule = plan->schedule;
    const Job *job = plan->job;
    TallyParams *tally = &plan->params.tally;
    uint32_t slices = tally->slices = pile_count(plan->caps, plan->job->key_bytes);
    tally->slice_bits = slice_bits(plan);
    tally->surveys = groups_for(plan, slices * HELD, SURVEYS_A_UNIT);
    tally->table_at = us_reserve(schedule, tally->max_span * sizeof(u32)).offset;

    uint64_t top = schedule->workspace_top;
    Place lengths = us_reserve(schedule, sizeof(Slices));
    tally->slices_at = lengths.offset;
    tally->spreads_at = us_reserve(schedule, tally->surveys * sizeof(Spread)).offset;
    if (tally->max_span > 1U << tally->slice_bits)
        tally->low_bits_at = us_reserve(schedule, job->count * sizeof(u16)).offset;
    us_add_fill(schedule, lengths, 0, offsetof(Slices, starts));

    uint32_t survey_bytes =
        widest_layout(slices, plan->caps->has_lane_ops).bytes + slices * sizeof(u32);
    uint32_t dealers = groups_for(plan, slices * TILE_HELD(job->key_bytes, 0), DEALERS_A_UNIT);
    uint32_t threads = us_gpu_largest_group(plan->caps);
    uint32_t counters = groups_for(plan, threads * HELD, MAX_GROUP_SIZE / threads);
    const Step steps[] = {
        step_of(plan, "tally_keys", "survey_keys", tally->surveys, slices, survey_bytes),
        step_of(plan, "tally_keys", "choose_method", 1, slices, survey_bytes),
        step_of(plan, "deal_slices", "deal_slices", dealers, slices,
                dealer_bytes(plan->caps, job->key_bytes, slices)),
        step_of(plan, "tally_keys", "tally_slices", counters, threads,
                sizeof(u32) << tally->slice_bits)};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        us_runs_launch(plan, steps[i], job->keys_in);
    schedule->workspace_top = top;
}

/* ---- The inverse ---- */

static void deal_inverse(RunPlan *plan) {
    RunParams *params = &plan->params;
    uint32_t windows = pile_count(plan->caps, sizeof(u64));
    params->window_bits = plan->caps->bucket_limit != 0 ? 1 : MIN_WINDOW_BITS;
    while (params->count > (uint64_t)windows << params->window_bits)
        params->window_bits++;
    Place cursors = us_reserve(plan->schedule, windows * sizeof(u32));
    params->cursors_at = cursors.offset;
    params->entries_at = us_reserve(plan->schedule, params->count * sizeof(u64)).offset;
    us_add_fill(plan->schedule, cursors, 0, windows * sizeof(u32));

    Step step = step_of(plan, "deal_inverse", "deal_inverse", params->strips, windows,
                        dealer_bytes(plan->caps, sizeof(u64), windows));
    step.kernel.key_bytes = sizeof(u64);
    us_runs_launch(plan, step, plan->job->keys_in);
    us_explain(plan->schedule, "the inverse dealt into windows");
}

static void add_inverse(RunPlan *plan) {
    if (plan->params.source_bytes == sizeof(u32) && is_long(plan, MIN_DEALT_A_UNIT))
        deal_inverse(plan);
    uint32_t threads = strip_threads(plan);
    uint64_t tiles = us_div_up(plan->job->count, threads * INVERSE_HELD);
    us_runs_launch(plan, step_of(plan, "write_inverse", "write_inverse", tiles, threads, 0),
                   plan->job->keys_in);
}

const RunDevice us_runs_on_gpu = {cut_strips,  max_span,    add_tally,     check_offsets,
                                  add_inverse, over_strips, count_distinct};
