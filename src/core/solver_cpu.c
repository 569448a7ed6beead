/* Every job on a CPU. backend_opencl/cpu/cpu_sort.cl describes the launches; this file sizes them,
 * and cpu_workspace.c lays out their memory. */
#include <string.h>

#include "core/cpu.h"
#include "core/solvers.h"

enum {
    /* Waking one more thread costs about as much as sorting this many items. */
    ITEMS_A_WORKER = 40000,
    /* Longer networks cost more than a partition, and leave a word too few bits for its key. */
    NETWORK_ITEMS = 16384,
    /* A network on keys that are their own words beats dealing up to this length. */
    BARE_LEAF = 32768,
    /* Vector partitions beat dealing while their two stacks stay near the core. */
    CLEAVED_BYTES = 1 << 20,
    /* Clearing a hash table, and giving it up, costs as much as sorting 5,000 keys. */
    MIN_HASHED_ITEMS = 32768,
    /* Counting is quick, and each worker has a histogram to clear and read. */
    COUNTED_ITEMS_A_WORKER = 160000,
    /* Each slice reads the whole array, so more would gain little. */
    MAX_SLICES = 8,
    /* Slabs beat dealing on arrays of up to this many leaves, or one if the keys have 64 bits: they
     * take twice as long to partition, and no longer to deal. */
    SLAB_LEAVES = 16,
    /* And up to this many if the keys are crowded. More would need too many buckets. */
    MAX_SLAB_LEAVES = 256,
    /* Slabs and buckets: with this many, workers finish together. */
    TASKS_A_WORKER = 6,
    MIN_TASK_ITEMS = 6144,
    /* Shorter runs cost more in mispredicted branches than in partitions. */
    MIN_RUN_ITEMS = 128,
    /* One thread looks over this much for a shortcut as quickly as several would. */
    MAX_TRIED_BYTES = 8 << 20,
    /* A histogram of 16-bit keys costs as much to clear and read as sorting this many. */
    HISTOGRAM_LEAF = 32768,
    /* Shorter piles lose more to set-up than their smaller networks save. One sixteenth under a
     * power of two, so that few piles of uniform keys pass it. */
    PILE_ITEMS = 1920,
    /* Piles then vary by a third, which costs the networks little. */
    SAMPLES_A_PILE = 8,
    /* Holds the piles of 2 * 10^8 items, so that they need only one round. */
    STAGE_BYTES = 2 << 20,
    /* One thread finishes what two rounds leave of this many stages sooner than a third would. */
    STAGES_IN_TWO_ROUNDS = 8,
    /* From here on, writing the output past the cache is faster than fetching it ahead. */
    MIN_STREAMED_ITEMS = 12000000,
    /* With fewer ranges than this for each worker, they would finish unevenly. */
    RANGES_A_WORKER = 8,
    /* Handing out pieces takes a launch before, which pieces this long make up for. */
    MIN_PIECE_ITEMS = 65536,
    MAX_PIECES_A_WORKER = 64
};

_Static_assert(sizeof(CpuParams) <= MAX_PARAM_BYTES, "the parameters must fit a step");

/* A limit that tests set, or else the usual value. */
static uint32_t limited(uint32_t usual, uint32_t limit, uint32_t least) {
    return limit ? (uint32_t)us_clamp(limit, least, usual) : usual;
}

/* Dealing is faster than partitioning fewer than eight codes at a time. Tests' small leaves are
 * cleaved anyway. */
static bool cleaves(const Job *job, const Capabilities *caps) {
    return (caps->vector_bytes >= 8 * us_cpu_code_bytes(job) || caps->leaf_limit) &&
           !us_cpu_counts_keys(job) && job->algorithm != UNISORT_QUICKSORT;
}

static uint32_t usual_leaf(const Job *job, const Capabilities *caps) {
    if (us_cpu_counts_keys(job))
        return job->key_bytes == 1 ? 2 * MAX_SQUARE_WORDS : HISTOGRAM_LEAF;
    if (!cleaves(job, caps))
        return us_cpu_keys_are_words(job) ? BARE_LEAF : NETWORK_ITEMS;
    uint64_t entry_bytes = us_cpu_code_bytes(job) + (job->bare ? 0 : sizeof(u32));
    return (uint32_t)(CLEAVED_BYTES / us_max(entry_bytes, us_cpu_item_bytes(job)));
}

static void size_leaves(CpuParams *params, const Job *job, const Capabilities *caps) {
    const uint32_t least = 2 * MAX_SQUARE_WORDS;
    params->leaf_items = limited(usual_leaf(job, caps), caps->leaf_limit, least);
    params->network_items = cleaves(job, caps) ? limited(NETWORK_ITEMS, caps->leaf_limit / 2, least)
                                               : params->leaf_items;
    params->sampled_levels = limited(SAMPLED_LEVELS, caps->sample_limit, 1);
    params->hashed_from = limited(MIN_HASHED_ITEMS, 4 * caps->leaf_limit, 1);
    params->part_items = params->network_items;
    /* One more partition costs less than the ties among so many more positions. */
    if (cleaves(job, caps) && !us_cpu_keys_are_words(job))
        params->part_items /= 2;
    params->part_items = params->part_items;
}

static void size_piles(CpuParams *params, const Job *job, const Capabilities *caps) {
    uint64_t stage = us_max(STAGE_BYTES / us_max(us_cpu_item_bytes(job), 8), params->leaf_items);
    params->stage_items = limited((uint32_t)stage, 4 * caps->leaf_limit, params->leaf_items);
    params->pile_items = (uint32_t)us_min(PILE_ITEMS, params->leaf_items / 4);
    params->streams = job->count >= limited(MIN_STREAMED_ITEMS, 4 * caps->leaf_limit, 1);
    bool has_long_piles = us_cpu_longest_range(job) / USUAL_PILES > params->network_items;
    params->all_piles = has_long_piles ? MAX_PILES : USUAL_PILES;
    params->max_piles = limited(params->all_piles, caps->bucket_limit, MIN_PILES);
    params->samples_a_pile = limited(SAMPLES_A_PILE, caps->sample_limit, 1);
}

/* Rounds that find nothing to do still wake every thread, so short ranges get fewer. */
static uint32_t rounds_for(const Job *job, const CpuParams *params) {
    uint64_t stages = us_div_up(us_cpu_longest_range(job), params->stage_items);
    if (stages == 1 || (params->slabs && !params->prefers_deal) || !us_cpu_deals(job, params))
        return 1;
    return stages <= STAGES_IN_TWO_ROUNDS ? 2 : MAX_ROUNDS;
}

/* Whether one array may be shared out by vector partitions, which on narrower vectors lose to a
 * deal. */
static bool shares_by_partitions(const Job *job, const Capabilities *caps, uint64_t workers) {
    return workers > 1 && job->row_length == job->count && cleaves(job, caps) &&
           (caps->vector_bytes == 64 || caps->leaf_limit);
}

/* A slab or a bucket, its stacks and the next one share the cache, so each is an eighth of a leaf
 * unless that makes the runs too short. */
static void size_slabs(CpuParams *params, const Job *job, const Capabilities *caps) {
    uint64_t leaf = params->leaf_items, share = job->count / params->workers / TASKS_A_WORKER;
    uint64_t task = us_min(us_max(share, MIN_TASK_ITEMS), leaf / 8);
    uint64_t bucket = us_clamp(job->count / task * MIN_RUN_ITEMS, task, leaf / 4);
    uint64_t buckets = us_min(us_div_up(job->count, bucket), leaf / SAMPLES_A_BUCKET);
    uint64_t slab = us_clamp(buckets * MIN_RUN_ITEMS, task, leaf / 2);
    params->slab_items = (uint32_t)us_round_up(slab, LINE_BYTES);
    params->slabs = (uint32_t)us_div_up(job->count, params->slab_items);
    params->tree_samples = (uint32_t)buckets * SAMPLES_A_BUCKET;
    params->max_buckets =
        (uint32_t)us_min(limited(MAX_BUCKETS, caps->bucket_limit, MIN_PILES), 2 * buckets);
    params->prefers_deal = job->count > (us_cpu_keys_are_words(job) ? SLAB_LEAVES : 1) * leaf;
}

static void share_out(CpuParams *params, const Job *job, const Capabilities *caps) {
    bool counted = us_cpu_counts_keys(job);
    uint64_t worth_a_worker = limited(counted ? COUNTED_ITEMS_A_WORKER : ITEMS_A_WORKER,
                                      caps->leaf_limit, 2 * MAX_SQUARE_WORDS);
    uint64_t workers = us_clamp(job->count / worth_a_worker, 1, caps->compute_units);
    bool is_partitioned = shares_by_partitions(job, caps, workers);
    params->in_slices = is_partitioned && !job->bare && job->count <= 2ULL * params->leaf_items;
    if (params->in_slices) {
        workers = us_min(workers, MAX_SLICES);
        params->leaf_items = (uint32_t)job->count; /* one slice may get them all */
    }
    params->workers = (uint32_t)workers;
    params->pieces = params->workers * (uint32_t)us_clamp(job->count / workers / MIN_PIECE_ITEMS, 1,
                                                          MAX_PIECES_A_WORKER);

    /* Each worker needs a histogram for each range that is counted, so few of those are shared. */
    uint64_t most_shared =
        counted ? RANGES_A_WORKER : us_min(workers * RANGES_A_WORKER, MAX_SHARED);
    uint64_t shortest = us_max(2 * worth_a_worker - 1, counted ? params->leaf_items : 0);
    params->shared_above =
        workers <= 1 ? job->count : us_max(us_div_up(job->count, most_shared), shortest);

    if (params->in_slices)
        return;
    if (is_partitioned && job->bare && job->count <= (uint64_t)MAX_SLAB_LEAVES * params->leaf_items)
        size_slabs(params, job, caps);
    if (us_cpu_longest_range(job) > params->shared_above)
        params->rounds = rounds_for(job, params);
}

CpuParams us_cpu_params(const Job *job, const Capabilities *caps) {
    CpuParams params = {
        .order = job->order,
        .count = job->count,
        .row_length = job->row_length,
        .range_count = us_range_count(job),
        .needless_at = job->needless_at,
        .bare = job->bare,
        .writes_keys = job->keys_out.slot != SLOT_NONE,
        .index_bytes = job->payload == PAYLOAD_INDICES ? job->value_bytes : 0,
    };
    size_leaves(&params, job, caps);
    size_piles(&params, job, caps);
    share_out(&params, job, caps);
    return params;
}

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
        [TRY_SHORTCUTS] = "try shortcuts", [TAKE_SLICE] = "take slices",
        [SORT_SLICE] = "sort the slices",  [SURVEY_SHARED] = "survey",
        [SPLIT_SHARED] = "split",          [SORT_SHARED] = "sort the parts",
        [SORT_REST] = "sort the rest",
    };
    step.phase = purposes[phase];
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
    if (us_cpu_has_huge_counts(job, &params))
        radix = program = "cpu_sort_huge";
    Step step = us_cpu_step(job, caps, &params, radix, NULL);

    if (tries_alone_first(job, &params)) {
        launch_phase(schedule, step, params, TRY_SHORTCUTS);
        params.may_be_finished = true;
    }
    if (params.in_slices) {
        launch_phase(schedule, step, params, TAKE_SLICE);
        launch_phase(schedule, step, params, SORT_SLICE);
        return;
    }

    /* Rows get a single round only where it finishes them, but a long bucket may be left over. */
    bool has_rest =
        params.rounds != 1 || !job->row_length || (params.slabs && job->count > params.leaf_items);
    bool needs_board = params.rounds || !job->row_length || params.pieces > params.workers;
    if (has_rest && needs_board)
        launch(schedule, step, &params, program, "list_ranges", 1);
    for (params.round = 0; params.round < params.rounds; params.round++) {
        launch_phase(schedule, step, params, SURVEY_SHARED);
        launch_phase(schedule, step, params, SPLIT_SHARED);
        if (us_cpu_deals(job, &params))
            launch_phase(schedule, step, params, SORT_SHARED);
    }
    if (has_rest && params.rounds &&
        strcmp(program, radix) == 0) /* which spares compiling another kernel */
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
    if (params->stack_items)
        us_explain(schedule, "vector partitions");
    us_explain(schedule, "vector sorting networks on %u thread%s", params->workers,
               params->workers == 1 ? "" : "s");
}

static bool applies(const Job *job, const Capabilities *caps) {
    (void)job;
    return caps->is_cpu;
}

/* An argsort without keys has nowhere to leave those of unfinished piles, and fetching them again
 * is slow. Indices that travel in half their size leave room in the one spare copy. */
static bool can_spare_keys(const Job *job, const CpuParams *params) {
    return !params->writes_keys && us_cpu_item_bytes(job) <= job->value_bytes &&
           us_cpu_longest_range(job) > params->leaf_items;
}

void us_cpu_plan(Schedule *schedule, const Job *job, const Capabilities *caps,
                 const char *program) {
    CpuParams params = us_cpu_params(job, caps);
    us_cpu_reserve(schedule, job, &params);
    Job placed = *job;
    if (can_spare_keys(job, &params))
        placed.keys_out = us_reserve(schedule, job->count * job->key_bytes);
    params.parks_keys = placed.keys_out.slot != SLOT_NONE;
    add_launches(schedule, &placed, caps, params, program);
    explain(schedule, job, &params);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    us_cpu_plan(schedule, job, caps, "cpu_sort");
}

const Solver us_solver_cpu = {applies, plan};
