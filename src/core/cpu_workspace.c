/* The workspace of the CPU kernels: at most one copy of the items, and a few MiB for each worker.
 * backend_opencl/cpu/layout.h says what each region holds. */
#include "core/cpu.h"

/* Each part on a stack starts at a whole vector, and a network may overrun the last. */
enum { STACK_SLACK = MAX_LEVELS * LINE_BYTES / sizeof(u32) + NETWORK_OVERRUN };

static void reserve_shared(Schedule *schedule, CpuParams *params, const Job *job) {
    Regions *at = &params->at;
    uint64_t ranges = params->rounds ? job->count / params->shared_above : 0;
    at->board = us_cpu_region(schedule, 1, sizeof(Board));
    if (params->rounds) {
        at->leftovers = us_cpu_region(schedule, job->count / params->leaf_items, sizeof(Range));
        at->maps = us_cpu_region(schedule, params->shared_blocks ? ranges : 0, sizeof(PileMap));
        at->surveys = us_cpu_region(schedule, ranges * params->workers, sizeof(Survey));
        at->hands = us_cpu_region(schedule, params->workers, sizeof(Hand));
    }
    if (us_cpu_counts_keys(job) && us_cpu_longest_range(job) > params->leaf_items) {
        uint64_t count_bytes = params->is_huge ? 8 : 4;
        at->histograms = us_cpu_region(schedule, us_max(ranges, 1) * params->workers,
                                       count_bytes * HISTOGRAM_SLOTS_FOR(job->key_bytes));
    }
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

static void reserve_desks(Schedule *schedule, CpuParams *params, const Job *job,
                          const Capabilities *caps) {
    uint64_t longest = us_cpu_longest_range(job);
    uint64_t network = us_max(us_min(longest, params->network_items), MAX_BATCH_WORDS);
    uint64_t samples = us_cpu_most_piles(params, longest) * params->samples_a_pile;
    uint64_t codes = us_max(us_cpu_keys_are_words(job) ? MAX_TALLIED : network, samples);
    params->stack_items = stack_items(job, params);
    codes = us_max(codes, params->stack_items / STACKED_A_COLUMN);
    /* Parked ranges never overlap. They are long piles, and the tied runs of one network. */
    uint64_t parked = (us_cpu_deals_alone(job, params) ? longest / params->leaf_items : 0) +
                      (us_cpu_keys_are_words(job) ? 0 : network / MAX_INSERTION);

    uint64_t code_bytes = us_cpu_code_bytes(job);
    Regions *at = &params->at;
    at->stage =
        us_cpu_region(schedule, us_max(staged_items(job, params), network), us_cpu_item_bytes(job));
    at->chunks = us_cpu_region(schedule, 3 * CHUNK_ITEMS, us_cpu_item_bytes(job));
    at->codes = us_cpu_region(schedule, codes + MAX_SQUARE_WORDS, code_bytes);
    at->picked = us_cpu_region(
        schedule, us_cpu_keys_are_words(job) ? 0 : network + MAX_SQUARE_WORDS, code_bytes);
    at->words = us_cpu_region(
        schedule, us_max(us_max(network + NETWORK_OVERRUN, samples), params->workers), code_bytes);
    if (job->key_bytes == 4 && !job->bare && caps->vector_bytes == 64)
        at->pairs = us_cpu_region(schedule, network + NETWORK_OVERRUN, sizeof(u64));
    at->slots =
        us_cpu_region(schedule, us_max(MAX_SLOT_WORDS, network + NETWORK_OVERRUN), sizeof(u32));
    for (size_t i = 0; i < 2 && params->streams && params->index_bytes == 8; i++)
        at->trays[i] = us_cpu_region(schedule, network + NETWORK_OVERRUN, sizeof(u32));
    if (params->stack_items) {
        at->stacked_codes = us_cpu_region(schedule, 2ULL * params->stack_items, code_bytes);
        at->stacked_tags =
            us_cpu_region(schedule, job->bare ? 0 : 2 * params->stack_items, sizeof(u32));
    }
    at->parked = us_cpu_region(schedule, parked + 1, sizeof(Range));
    at->survey = us_cpu_region(schedule, 1, sizeof(Survey));
    if (job->bare && job->key_bytes > 2 && longest >= params->hashed_from) {
        bool is_wide = job->key_bytes == 8 || params->is_huge;
        at->counters = us_cpu_region(schedule, HASH_SLOTS, is_wide ? 16 : 8);
    }
    if (us_cpu_deals_alone(job, params)) {
        at->map = us_cpu_region(schedule, 1, sizeof(PileMap));
        at->hand = us_cpu_region(schedule, 1, sizeof(Hand));
    }
    at->desk_bytes = us_cpu_region(schedule, 0, 0) - at->stage;
    us_cpu_region(schedule, params->workers - 1, at->desk_bytes);
}

void us_cpu_reserve(Schedule *schedule, const Job *job, const Capabilities *caps,
                    CpuParams *params) {
    us_cpu_reserve_pool(schedule, job, caps, params);
    reserve_shared(schedule, params, job);
    reserve_desks(schedule, params, job, caps);
}
