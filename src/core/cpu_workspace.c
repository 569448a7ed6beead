/* The workspace of the CPU kernels: at most one copy of the items, and a few MiB for each worker.
 * backend_opencl/cpu/layout.h says what each region holds. */
#include "core/cpu.h"

/* Each part on a stack starts at a whole vector, and a network may overrun the last. */
enum { STACK_SLACK = MAX_LEVELS * LINE_BYTES / sizeof(u32) + NETWORK_OVERRUN };

static uint64_t block_items(const Job *job) {
    return BLOCK_ITEMS_FOR(us_cpu_item_bytes(job));
}

static uint64_t most_piles(const CpuParams *params, uint64_t count) {
    return us_clamp(count / params->pile_items, MIN_PILES, params->all_piles);
}

static uint64_t pool_blocks(const CpuParams *params) {
    return params->spill_blocks + params->workers * params->own_blocks;
}

bool us_cpu_has_huge_counts(const Job *job, const CpuParams *params) {
    return us_max(pool_blocks(params) * block_items(job), us_cpu_longest_range(job)) > UINT32_MAX;
}

static bool deals_alone(const Job *job, const CpuParams *params) {
    return us_cpu_deals(job, params) && us_cpu_longest_range(job) > params->leaf_items;
}

/* A deal needs a block to start each pile, and room for `held` items. */
static uint64_t blocks_to_deal(const Job *job, const CpuParams *params, uint64_t count,
                               uint64_t held) {
    return most_piles(params, count) + SPARE_BLOCKS + held / block_items(job);
}

/* What a worker's own blocks cannot hold goes to the spill area, which has room for all items. */
static void size_pool(CpuParams *params, const Job *job) {
    uint64_t longest = us_cpu_longest_range(job), stage = us_min(longest, params->stage_items);
    if (params->rounds && (!params->slabs || params->prefers_deal)) {
        params->own_blocks = params->shared_blocks = blocks_to_deal(job, params, job->count, 0);
        /* A staged pile is dealt again while the round's piles fill the spill area. */
        if (stage > params->leaf_items)
            params->own_blocks += blocks_to_deal(job, params, stage, stage);
    } else if (deals_alone(job, params)) {
        /* A worker that deals row after row into the same blocks finds them in its cache. */
        bool holds_all = !params->rounds && longest * params->workers <= job->count;
        params->own_blocks = blocks_to_deal(job, params, longest, holds_all ? longest : 0);
        if (holds_all)
            return;
    }
    params->spill_blocks = params->own_blocks ? job->count / block_items(job) : 0;
}

/* The excess lets the kernels move the workspace up to a cache line, and copy whole vectors. */
static uint64_t reserve(Schedule *schedule, uint64_t count, uint64_t size) {
    return us_reserve(schedule, count * size + 2 * LINE_BYTES).offset;
}

static void reserve_shared(Schedule *schedule, CpuParams *params, const Job *job) {
    Regions *at = &params->at;
    uint64_t ranges = params->rounds ? job->count / params->shared_above : 0;
    at->board = reserve(schedule, 1, sizeof(Board));
    if (params->rounds) {
        at->leftovers = reserve(schedule, job->count / params->leaf_items, sizeof(Range));
        at->maps = reserve(schedule, params->shared_blocks ? ranges : 0, sizeof(PileMap));
        at->surveys = reserve(schedule, ranges * params->workers, sizeof(Survey));
        at->hands = reserve(schedule, params->workers, sizeof(Hand));
    }
    if (us_cpu_counts_keys(job) && us_cpu_longest_range(job) > params->leaf_items) {
        uint64_t count_bytes = us_cpu_has_huge_counts(job, params) ? 8 : 4;
        at->histograms = reserve(schedule, us_max(ranges, 1) * params->workers,
                                 count_bytes * HISTOGRAM_SLOTS_FOR(job->key_bytes));
    }
    at->owners = reserve(schedule, pool_blocks(params), sizeof(u16));
    at->lists = reserve(schedule, pool_blocks(params), sizeof(u32));
}

/* Slabs are done with the pool before anything is dealt into it. */
static void reserve_pool(Schedule *schedule, CpuParams *params, const Job *job) {
    Regions *at = &params->at;
    uint64_t codes = (uint64_t)params->slabs * (params->slab_items + PARTITION_OVERRUN);
    uint64_t code_bytes = codes * us_cpu_code_bytes(job);
    uint64_t start_bytes = (params->max_buckets + 1ULL) * params->slabs * sizeof(u32);
    uint64_t block_bytes = pool_blocks(params) * block_items(job) * us_cpu_item_bytes(job);
    at->pool = reserve(schedule, us_max(block_bytes, code_bytes + start_bytes), 1);
    at->run_starts = at->pool + code_bytes;
    at->tree = reserve(schedule, params->slabs ? 1 : 0, sizeof(Tree));
}

/* Piles and leaves skip the stage if codes or indices are all that the output needs. */
static uint64_t staged_items(const Job *job, const CpuParams *params) {
    bool needs_items =
        !job->bare && (params->writes_keys || us_cpu_item_bytes(job) != job->key_bytes + 4);
    uint64_t longest = us_cpu_longest_range(job);
    if (params->shared_blocks && params->stage_items > params->leaf_items)
        return us_min(longest, params->stage_items);
    return needs_items || !params->stack_items ? us_min(longest, params->leaf_items) : 0;
}

/* The room on each stack. A plain argsort lends both to a range that it counts into columns (see
 * spread.h), which beats dealing up to a few leaves. */
static uint32_t stack_items(const Job *job, const CpuParams *params) {
    enum { SPREAD_LEAVES = 4 };
    uint64_t longest = us_cpu_longest_range(job), room = us_min(longest, params->leaf_items);
    if (room <= params->part_items && !params->slabs)
        return 0;
    if (!params->writes_keys && !params->rounds)
        room = us_max(room, us_min(longest, (uint64_t)SPREAD_LEAVES * params->leaf_items) / 2);
    return (uint32_t)us_round_up(room + STACK_SLACK, MAX_SQUARE_WORDS);
}

static void reserve_desks(Schedule *schedule, CpuParams *params, const Job *job) {
    uint64_t longest = us_cpu_longest_range(job);
    uint64_t network = us_max(us_min(longest, params->network_items), MAX_BATCH_WORDS);
    uint64_t samples = most_piles(params, longest) * params->samples_a_pile;
    uint64_t codes = us_max(us_cpu_keys_are_words(job) ? MAX_TALLIED : network, samples);
    params->stack_items = stack_items(job, params);
    codes = us_max(codes, params->stack_items / STACKED_A_COLUMN);
    /* Parked ranges never overlap. They are long piles, and the tied runs of one network. */
    uint64_t parked = (deals_alone(job, params) ? longest / params->leaf_items : 0) +
                      (us_cpu_keys_are_words(job) ? 0 : network / MAX_INSERTION);

    uint64_t code_bytes = us_cpu_code_bytes(job);
    Regions *at = &params->at;
    at->stage =
        reserve(schedule, us_max(staged_items(job, params), network), us_cpu_item_bytes(job));
    at->chunks = reserve(schedule, 3 * CHUNK_ITEMS, us_cpu_item_bytes(job));
    at->codes = reserve(schedule, codes + MAX_SQUARE_WORDS, code_bytes);
    at->picked =
        reserve(schedule, us_cpu_keys_are_words(job) ? 0 : network + MAX_SQUARE_WORDS, code_bytes);
    at->words = reserve(
        schedule, us_max(us_max(network + NETWORK_OVERRUN, samples), params->workers), code_bytes);
    if (job->key_bytes == 4 && !job->bare)
        at->pairs = reserve(schedule, network + NETWORK_OVERRUN, sizeof(u64));
    at->slots = reserve(schedule, us_max(MAX_SLOT_WORDS, network + NETWORK_OVERRUN), sizeof(u32));
    for (size_t i = 0; i < 2 && params->streams && params->index_bytes == 8; i++)
        at->trays[i] = reserve(schedule, network + NETWORK_OVERRUN, sizeof(u32));
    if (params->stack_items) {
        at->stacked_codes = reserve(schedule, 2ULL * params->stack_items, code_bytes);
        at->stacked_tags = reserve(schedule, job->bare ? 0 : 2 * params->stack_items, sizeof(u32));
    }
    at->parked = reserve(schedule, parked + 1, sizeof(Range));
    at->survey = reserve(schedule, 1, sizeof(Survey));
    if (job->bare && job->key_bytes > 2 && longest >= params->hashed_from) {
        bool is_wide = job->key_bytes == 8 || us_cpu_has_huge_counts(job, params);
        at->counters = reserve(schedule, HASH_SLOTS, is_wide ? 16 : 8);
    }
    if (deals_alone(job, params)) {
        at->map = reserve(schedule, 1, sizeof(PileMap));
        at->hand = reserve(schedule, 1, sizeof(Hand));
    }
    at->desk_bytes = reserve(schedule, 0, 0) - at->stage;
    reserve(schedule, params->workers - 1, at->desk_bytes);
}

void us_cpu_reserve(Schedule *schedule, const Job *job, CpuParams *params) {
    if (us_cpu_deals(job, params))
        size_pool(params, job);
    reserve_shared(schedule, params, job);
    reserve_pool(schedule, params, job);
    reserve_desks(schedule, params, job);
}
