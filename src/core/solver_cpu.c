/* Every job on a CPU. backend_opencl/cpu/cpu_sort.cl describes the launches; this file sizes them
 * and lays out their workspace. */
#include "backend_opencl/cpu/layout.h"
#include "core/solvers.h"

enum {
    /* Waking one more thread costs about as much as sorting this many items. */
    ITEMS_A_WORKER = 16384,
    /* Up to here a network is cheaper than dealing first, if keys are their own words. */
    MAX_BARE_LEAF = 131072,
    /* Otherwise positions take bits from the words, and longer leaves have too many ties. */
    MAX_LEAF = 16384,
    /* Shorter piles lose more to padding and set-up than their smaller networks save. */
    PILE_ITEMS = 1024,
    /* The stage holds this many times the cache, so that long inputs still need only one round. */
    STAGE_CACHES = 2,
    /* With fewer pieces or ranges than this for each worker, they finish unevenly. */
    TASKS_A_WORKER = 8,
    /* Clearing the board takes a launch, which pieces this long make up for. */
    MIN_PIECE_ITEMS = 65536
};

_Static_assert(sizeof(CpuParams) <= MAX_PARAM_BYTES, "the parameters must fit a step");

static uint64_t clamp(uint64_t x, uint64_t low, uint64_t high) {
    return us_min(us_max(x, low), high);
}

/* A limit that tests set, or else the usual one. */
static uint32_t limited(uint32_t usual, uint32_t limit, uint32_t least) {
    return limit ? (uint32_t)clamp(limit, least, usual) : usual;
}

static uint64_t longest_range(const Job *job) {
    return job->row_length ? job->row_length : job->count;
}

/* Indices travel in 4 bytes whenever they fit, and are widened as they are written. */
static uint32_t carried_bytes(const Job *job) {
    bool fits = job->payload == PAYLOAD_INDICES && longest_range(job) - 1 <= UINT32_MAX;
    return fits ? 4 : job->value_bytes;
}

static uint64_t item_bytes(const Job *job) {
    return job->key_bytes + carried_bytes(job);
}

static bool keys_are_words(const Job *job) {
    return job->bare && job->key_bytes <= 4;
}

static uint64_t piles_for(const CpuParams *params, uint64_t count) {
    return clamp(count / params->pile_items, MIN_PILES, MAX_PILES);
}

/* A CPU's local memory is its cache, or a modest share of it. */
static void size_for_cache(CpuParams *params, const Job *job, const Capabilities *caps) {
    uint64_t cache_bytes = clamp(caps->local_bytes, 32 << 10, 1 << 20);
    uint64_t leaf = keys_are_words(job) ? us_min(cache_bytes / 8, MAX_BARE_LEAF)
                                        : us_min(cache_bytes / 32, MAX_LEAF);
    params->leaf_items = (uint32_t)leaf;
    params->pile_items = (uint32_t)us_min(PILE_ITEMS, leaf / 4) * 15 / 16;
    params->stage_items = STAGE_CACHES * cache_bytes / us_max(item_bytes(job), 8);
    params->max_piles = limited(MAX_PILES, caps->bucket_limit, MIN_PILES);
    params->samples_a_pile = limited(SAMPLES_A_PILE, caps->sample_limit, 1);
}

static void share_out(CpuParams *params, const Job *job, const Capabilities *caps) {
    uint64_t worth_a_worker = us_min(ITEMS_A_WORKER, params->leaf_items);
    uint64_t workers = clamp(job->count / worth_a_worker, 1, caps->compute_units);
    params->workers = (uint32_t)workers;
    params->pieces =
        (uint32_t)clamp(job->count / MIN_PIECE_ITEMS, workers, workers * TASKS_A_WORKER * 8);

    uint64_t most_shared = us_min(workers * TASKS_A_WORKER, MAX_SHARED);
    params->shared_above =
        workers == 1 ? job->count : us_max(us_div_up(job->count, most_shared), 2 * worth_a_worker);
    if (longest_range(job) > params->shared_above)
        params->rounds = longest_range(job) > params->stage_items ? MAX_ROUNDS : 1;
}

static void size_pool(CpuParams *params, const Job *job) {
    uint64_t block_items = BLOCK_ITEMS_FOR(item_bytes(job));
    uint64_t longest = longest_range(job);
    if (params->rounds)
        params->shared_blocks = piles_for(params, job->count) + SPARE_BLOCKS;
    if (longest > params->leaf_items) {
        /* A worker that deals row after row into the same blocks finds them in its cache. */
        bool has_own_rows = !params->rounds && longest * params->workers <= job->count;
        uint64_t held = has_own_rows ? longest : us_min(longest, params->stage_items);
        params->solo_blocks = piles_for(params, longest) + held / block_items + SPARE_BLOCKS;
        if (held < longest)
            params->spill_blocks = job->count / block_items;
    }
    if (params->rounds)
        params->spill_blocks = job->count / block_items;
}

static uint64_t pool_blocks(const CpuParams *params) {
    return params->spill_blocks + params->workers * (params->solo_blocks + params->shared_blocks);
}

static uint64_t pool_items(const CpuParams *params, const Job *job) {
    return pool_blocks(params) * BLOCK_ITEMS_FOR(item_bytes(job));
}

static uint64_t reserve(Schedule *schedule, uint64_t count, uint64_t size) {
    /* The kernels move the whole workspace up to a cache line. */
    return us_reserve(schedule, count * size + LINE_BYTES).offset;
}

static void reserve_shared(Schedule *schedule, CpuParams *params, const Job *job) {
    Regions *at = &params->at;
    at->board = reserve(schedule, 1, sizeof(Board));
    if (params->rounds) {
        uint64_t shared = job->count / params->shared_above;
        at->leftovers = reserve(schedule, job->count / params->stage_items, sizeof(Range));
        at->maps = reserve(schedule, shared, sizeof(PileMap));
        at->trends = reserve(schedule, shared * params->workers, sizeof(u32));
        at->hands = reserve(schedule, params->workers, sizeof(Hand));
    }

    at->owners = reserve(schedule, pool_blocks(params), sizeof(u16));
    at->lists = reserve(schedule, pool_blocks(params), sizeof(u32));
    at->pool = reserve(schedule, pool_items(params, job), item_bytes(job));
}

static void reserve_desks(Schedule *schedule, CpuParams *params, const Job *job) {
    uint64_t longest = longest_range(job);
    uint64_t leaf = us_max(us_min(longest, params->leaf_items), BATCH_WORDS);
    uint64_t staged = params->rounds ? us_max(us_min(longest, params->stage_items), leaf) : leaf;
    uint64_t samples = piles_for(params, longest) * params->samples_a_pile;
    uint64_t coded = us_max(keys_are_words(job) ? BATCH_WORDS : leaf, samples);
    /* Parked ranges never overlap. They are long piles, and the tied runs of one leaf. */
    uint64_t parked = longest / params->leaf_items + leaf / MAX_INSERTION;

    Regions *at = &params->at;
    at->stage = reserve(schedule, staged, item_bytes(job));
    at->sorted = reserve(schedule, coded, item_bytes(job));
    at->codes = reserve(schedule, coded, us_max(job->key_bytes, sizeof(u32)));
    at->words = reserve(schedule, leaf + 5 * MAX_SQUARE_WORDS, sizeof(u32));
    at->slots =
        reserve(schedule, us_max(BATCH_WORDS, leaf / 8) + 3 * MAX_SQUARE_WORDS, sizeof(u32));
    if (params->solo_blocks) {
        at->map = reserve(schedule, 1, sizeof(PileMap));
        at->hand = reserve(schedule, 1, sizeof(Hand));
    }
    at->parked = reserve(schedule, parked, sizeof(Range));
    at->desk_bytes = reserve(schedule, 0, 0) - at->stage;
    reserve(schedule, params->workers - 1, at->desk_bytes);
}

static void launch(Schedule *schedule, const Job *job, const Capabilities *caps,
                   const CpuParams *params, const char *entry, uint32_t groups) {
    Step step = {
        .kernel = {.program = pool_items(params, job) >> 32 ? "cpu_sort_huge" : "cpu_sort",
                   .entry = entry,
                   .key_bytes = (uint8_t)job->key_bytes,
                   .value_bytes = (uint8_t)carried_bytes(job),
                   .vector_bytes = (uint8_t)caps->vector_bytes},
        .groups = groups,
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
    us_add_launch(schedule, &step, params, sizeof *params);
}

static bool applies(const Job *job, const Capabilities *caps) {
    (void)job;
    return caps->is_cpu;
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    CpuParams params = {
        .order = job->order,
        .count = job->count,
        .row_length = job->row_length,
        .range_count = job->row_length ? job->count / job->row_length : job->segment_count,
        .bare = job->bare,
        .writes_keys = job->keys_out.slot != SLOT_NONE,
        .index_bytes = job->payload == PAYLOAD_INDICES ? job->value_bytes : 0,
    };
    size_for_cache(&params, job, caps);
    share_out(&params, job, caps);
    size_pool(&params, job);
    reserve_shared(schedule, &params, job);
    reserve_desks(schedule, &params, job);

    if (params.rounds || !job->row_length || params.pieces > params.workers)
        launch(schedule, job, caps, &params, "list_ranges", 1);
    for (params.round = 0; params.round < params.rounds; params.round++) {
        launch(schedule, job, caps, &params, "survey_shared", params.workers);
        launch(schedule, job, caps, &params, "deal_shared", params.workers);
        launch(schedule, job, caps, &params, "collect_shared", params.workers);
    }
    if (params.rounds != 1 || !job->row_length)
        launch(schedule, job, caps, &params, "sort_rest", params.workers);

    if (params.rounds)
        us_explain(schedule, "radix partition shared by all threads");
    else if (params.solo_blocks)
        us_explain(schedule, "radix partition within each thread");
    us_explain(schedule, "vector sorting networks on %u thread%s", params.workers,
               params.workers == 1 ? "" : "s");
}

const Solver us_solver_cpu = {applies, plan};
