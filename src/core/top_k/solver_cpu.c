/* Top-k on a CPU, by selection. backend_opencl/cpu/top_k/cpu_top_k.cl describes the launches. */
#include "backend_opencl/cpu/top_k/params.h"
#include "core/cpu.h"
#include "core/top_k/top_k.h"

enum {
    /* Waking one more thread costs about as much as reading this many keys of a long range. */
    KEYS_A_PIECE = 1 << 18,
    /* Each range and each place of the output costs about as much as this many. */
    RANGE_COST = 256,
    PLACE_COST = 64,
    /* With fewer rows than this for each thread, whole rows would leave some idle. */
    ROWS_A_PIECE = 8,
    /* A piece's finalists are read again by a single thread, so they must be a small share. */
    KEYS_A_FINALIST = 4,
    /* With fewer keys for each place of the output, a sort is quicker. */
    KEYS_A_PLACE = 3,
    /* Insertion is quickest up to these lengths: for a k of up to 4, and for a larger one. */
    INSERTED_ROW_FOR_4 = 256,
    INSERTED_ROW = 112,
    /* A sort costs about this many times as much as a selection on the same threads. */
    SORT_COST = 4
};

/* Positions within a piece are 32 bits wide, and so are the numbers of all finalists. */
static const uint64_t MAX_PIECE_KEYS = UINT64_C(1) << 30;

static uint64_t threads_worth_waking(const Job *job, const Capabilities *caps) {
    uint64_t ranges = us_range_count(job);
    uint64_t cost = job->count + ranges * (RANGE_COST + PLACE_COST * job->k);
    uint64_t threads = cost / (caps->leaf_limit ? caps->leaf_limit : KEYS_A_PIECE);
    return us_max(us_min(threads, us_min(caps->compute_units, job->count)), 1);
}

static CpuTopKParams make_params(const Job *job, const Capabilities *caps) {
    return (CpuTopKParams){.index_bytes = job->value_bytes,
                           .order = job->order,
                           .k = job->k,
                           .count = job->count,
                           .row_length = job->row_length,
                           .range_count = us_range_count(job),
                           .pieces = (uint32_t)threads_worth_waking(job, caps)};
}

static CpuTopKParams cut_into_pieces(const Job *job, const Capabilities *caps) {
    CpuTopKParams params = make_params(job, caps);
    uint64_t rows = job->row_length ? params.range_count : 0;
    bool whole_rows = rows && job->row_length <= MAX_PIECE_KEYS &&
                      (rows % params.pieces == 0 || rows >= ROWS_A_PIECE * params.pieces);
    if (whole_rows)
        return params;
    uint64_t pieces = us_min(params.pieces, job->count / (KEYS_A_FINALIST * job->k));
    params.pieces = (uint32_t)us_max(pieces, us_div_up(job->count, MAX_PIECE_KEYS));
    params.cuts_ranges = true;
    return params;
}

/* In a stretch of up to this many keys: all of a short one, or else its blocks, or the keys of k
 * blocks. Neither of the last two is above k times the root of keys / k, rounded up. */
static uint64_t most_candidates(uint64_t keys, uint64_t k) {
    uint64_t root = MIN_BLOCKED_SHARE;
    while (root * root <= keys / k)
        root *= 2;
    return us_min(keys, us_max(MIN_BLOCKED_KEYS, k * root));
}

/* The excess also lets the kernels move the workspace up to a cache line. */
static uint64_t reserve_list(Schedule *schedule, uint64_t count, uint64_t item_bytes) {
    return us_reserve(schedule, (count + LIST_OVERRUN) * item_bytes + LINE_BYTES).offset;
}

static void reserve(Schedule *schedule, const Job *job, CpuTopKParams *params) {
    uint64_t stretch = us_cpu_longest_range(job);
    uint64_t finalists = 0;
    if (params->cuts_ranges) {
        stretch = us_min(stretch, us_div_up(job->count, params->pieces));
        finalists = params->pieces > 1 ? params->pieces * job->k : 0;
    }
    uint64_t candidates = us_max(most_candidates(stretch, job->k), finalists);
    uint64_t code_bytes = us_max(job->key_bytes, sizeof(u32));
    params->finalists = reserve_list(schedule, 2 * finalists, sizeof(u64));
    params->codes = reserve_list(schedule, candidates, code_bytes);
    params->spare = reserve_list(schedule, candidates, code_bytes);
    params->positions = reserve_list(schedule, candidates, sizeof(u32));
    params->blocks = reserve_list(schedule, us_min(candidates, stretch / 8), sizeof(u32));
    params->desk_bytes = reserve_list(schedule, 0, 0) - params->codes;
    reserve_list(schedule, 0, 0);
    us_reserve(schedule, (params->pieces - 1) * params->desk_bytes);
}

static void launch(Schedule *schedule, const Job *job, const Capabilities *caps, const char *entry,
                   const CpuTopKParams *params, SortedRanges in) {
    Step step = {
        .kernel = {.program = "cpu_top_k",
                   .entry = entry,
                   .key_bytes = (uint8_t)job->key_bytes,
                   .vector_bytes = (uint8_t)caps->vector_bytes},
        .groups = params->pieces,
        .group_size = 1,
        .seeded = true,
        .place_count = 6,
        .places = {in.keys,
                   in.indices,
                   job->keys_out,
                   job->values_out,
                   job->offsets,
                   {params->desk_bytes ? SLOT_WORKSPACE : SLOT_NONE, 0}},
    };
    us_add_launch(schedule, &step, params, sizeof *params);
}

void us_cpu_take_first(Schedule *schedule, const Job *job, const Capabilities *caps,
                       SortedRanges sorted) {
    CpuTopKParams params = make_params(job, caps);
    params.pieces = (uint32_t)us_min(params.pieces, params.range_count);
    params.pitch = sorted.pitch;
    launch(schedule, job, caps, "take_first", &params, sorted);
}

/* Sorts each range's k where they lie, with their indices as values. */
static void sort_selected(Schedule *schedule, const Job *job, const Capabilities *caps) {
    Job pairs = *job;
    pairs.task = TASK_SORT;
    pairs.payload = PAYLOAD_VALUES;
    pairs.count = us_range_count(job) * job->k;
    pairs.row_length = job->k;
    pairs.segment_count = 0;
    pairs.keys_in = job->keys_out;
    pairs.values_in = job->values_out;
    pairs.offsets = (Place){0};
    us_solve(schedule, &pairs, caps);
    if (job->segment_count)
        us_cpu_take_first(schedule, job, caps,
                          (SortedRanges){job->keys_out, job->values_out, job->k});
}

static bool inserts(const Job *job) {
    uint64_t longest = job->k <= 4 ? INSERTED_ROW_FOR_4 : INSERTED_ROW;
    return job->k <= MAX_INSERTED && job->row_length && job->row_length <= longest;
}

static bool applies(const Job *job, const Capabilities *caps) {
    if (!caps->is_cpu || job->algorithm > UNISORT_RADIX)
        return false;
    if (inserts(job))
        return true;
    /* A sort would spend its time on the long segments, whatever the mean length. */
    bool k_is_large = KEYS_A_PLACE * job->k * us_range_count(job) > job->count;
    if (k_is_large && (job->row_length || job->k > MAX_RANKED))
        return false;
    uint64_t pieces = cut_into_pieces(job, caps).pieces;
    return SORT_COST * pieces >= threads_worth_waking(job, caps) &&
           pieces * job->k <= MAX_PIECE_KEYS;
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    if (inserts(job)) {
        CpuTopKParams rows = make_params(job, caps);
        launch(schedule, job, caps, "select_rows", &rows, (SortedRanges){.keys = job->keys_in});
        us_explain(schedule, "insertion, with a row in each lane, in %u piece%s", rows.pieces,
                   rows.pieces == 1 ? "" : "s");
        return;
    }
    CpuTopKParams params = cut_into_pieces(job, caps);
    uint64_t workspace_top = schedule->workspace_top;
    reserve(schedule, job, &params);
    SortedRanges input = {.keys = job->keys_in};
    launch(schedule, job, caps, "select_pieces", &params, input);
    if (params.cuts_ranges && params.pieces > 1)
        launch(schedule, job, caps, "select_finals", &params, input);

    uint64_t longest = us_cpu_longest_range(job);
    bool by_blocks = longest / MIN_BLOCKED_SHARE >= job->k && longest >= MIN_BLOCKED_KEYS;
    us_explain(schedule, "selection by the least of each %s, in %u piece%s",
               by_blocks ? "block" : "column", params.pieces, params.pieces == 1 ? "" : "s");
    schedule->workspace_top = workspace_top;
    if (job->k > MAX_RANKED)
        sort_selected(schedule, job, caps);
}

const Solver us_solver_cpu_top_k = {applies, plan};
