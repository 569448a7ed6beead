/* Top-k on a GPU where k is a small share of the range: groups select the best k in one read, and
 * only those are sorted. Ranges that are too few to fill the device are first cut into pieces. */
#include <math.h>

#include "core/top_k/gpu.h"

enum {
    LEAST_RATIO = 4,         /* of a range to k; below it, sorting everything takes no longer */
    STREAMING_THREADS = 256, /* four such groups keep a compute unit's loads in flight */
    TILES_A_RANGE = 8,       /* so many make the trims a small part of a group's work */
    SHORTEST_PIECE = 4096,   /* one list of a streaming group */
    PIECES_A_UNIT = 8, /* of segments, where a small group may have to read two pieces' worth */
    /* Sorting these costs less than a selecting group each. Segments count by their average. */
    SHORT_ROW = 512,
    SHORT_SEGMENT = 128,
    PIECE_ALIGNMENT = 32, /* keys; pieces then start on a cache line where their range does */
    /* No piece, and no range's picks, may reach the shortlist's 2^30 positions. */
    LONGEST_PIECE = 1 << 27
};

static uint32_t select_bytes(const Job *job, const Capabilities *caps, uint32_t threads) {
    return select_layout(threads, job->key_bytes, caps->has_lane_ops).bytes;
}

/* The smallest power of two whose list has room for `items`, or else the largest that runs. */
static uint32_t threads_for(const Job *job, const Capabilities *caps, uint64_t items) {
    uint32_t threads = LANES;
    while ((uint64_t)threads * HELD < items && 2 * threads <= us_gpu_largest_group(caps) &&
           select_bytes(job, caps, 2 * threads) <= caps->local_bytes)
        threads *= 2;
    return threads;
}

static uint64_t usual_length(const Job *job) {
    return job->count / us_range_count(job);
}

static bool applies(const Job *job, const Capabilities *caps) {
    bool is_short = usual_length(job) <= (job->segment_count ? SHORT_SEGMENT : SHORT_ROW);
    return us_gpu_selects(job, caps) && !is_short && job->k * LEAST_RATIO <= usual_length(job) &&
           2 * job->k <= (uint64_t)threads_for(job, caps, 2 * job->k) * HELD &&
           job->count / LONGEST_PIECE * job->k <= LONGEST_PIECE;
}

/* For `groups` that each select from about `length` keys. Few groups are as large as they can use,
 * and many as small as k allows, since small ones wait least at their barriers. */
static uint32_t group_threads(const Job *job, const Capabilities *caps, uint64_t groups,
                              uint64_t length) {
    uint64_t streaming = us_min(length / TILES_A_RANGE, STREAMING_THREADS * HELD);
    uint64_t units = us_max(caps->compute_units, 1);
    uint64_t sharing = groups <= units ? 1 : 2 * groups / units;
    uint64_t filling = us_min(length, MAX_GROUP_SIZE * HELD / sharing);
    return threads_for(job, caps, us_max(2 * job->k, us_max(streaming, filling)));
}

/* A piece for each compute unit, unless the one group that reads a range's picks would then have
 * more to do than those that make them. */
static uint64_t piece_length(const Job *job, const Capabilities *caps) {
    uint64_t longest = job->segment_count ? job->count : job->row_length;
    uint64_t length =
        us_max((uint64_t)sqrt((double)usual_length(job) * (double)job->k), SHORTEST_PIECE);
    if (job->segment_count != 0)
        length = us_max(length, job->count / caps->compute_units / PIECES_A_UNIT);
    else
        length = longest /
                 us_max(us_min(caps->compute_units / us_range_count(job), longest / length), 1);
    bool is_short = longest <= (uint64_t)threads_for(job, caps, UINT64_MAX) * HELD;
    length = is_short ? longest : length / PIECE_ALIGNMENT * PIECE_ALIGNMENT;
    return us_max(us_min(length, LONGEST_PIECE), 1);
}

static ItemPlaces reserve_picks(const GpuTopK *top_k, uint64_t ranges) {
    const Job *job = top_k->job;
    return (ItemPlaces){us_reserve(top_k->schedule, ranges * job->k * job->key_bytes),
                        us_reserve(top_k->schedule, ranges * job->k * job->value_bytes)};
}

static void add_selection(const GpuTopK *top_k, uint64_t groups, uint64_t length, ItemPlaces picks,
                          ItemPlaces out) {
    uint32_t threads = group_threads(top_k->job, top_k->caps, groups, length);
    uint32_t bytes = select_bytes(top_k->job, top_k->caps, threads);
    TopKLaunch launch = {"select_best", groups, threads, bytes, .between = picks, .out = out};
    us_gpu_top_k_launch(top_k, &launch);
}

static void select_best(GpuTopK *top_k, ItemPlaces out) {
    const Job *job = top_k->job;
    uint64_t top = top_k->schedule->workspace_top, ranges = us_range_count(job);
    uint64_t length = top_k->params.piece_length = piece_length(job, top_k->caps);
    uint64_t most_pieces = (job->segment_count ? job->count : job->row_length) / length;
    uint64_t pieces = job->segment_count ? most_pieces : most_pieces * ranges;
    uint64_t usual_pieces = usual_length(job) / length;
    ItemPlaces picks = {0};
    us_explain(top_k->schedule, most_pieces > 1 ? "the best k selected from pieces, then from those"
                                                : "the best k selected, one group a range");
    if (most_pieces > 1) {
        picks = reserve_picks(top_k, pieces);
        top_k->params.of_pieces = true;
        add_selection(top_k, pieces, length, (ItemPlaces){0}, picks);
        top_k->params.of_pieces = false;
    }
    uint64_t usual = usual_pieces > 1 ? usual_pieces * job->k : usual_length(job);
    add_selection(top_k, ranges, usual, picks, out);
    top_k->schedule->workspace_top = top;
}

static void sort_picks(const GpuTopK *top_k, ItemPlaces picks) {
    const Job *job = top_k->job;
    Job sort = *job;
    sort.task = TASK_SORT;
    sort.payload = PAYLOAD_VALUES;
    sort.count = us_range_count(job) * job->k;
    sort.row_length = job->k;
    sort.segment_count = 0;
    sort.offsets = (Place){SLOT_NONE, 0};
    sort.keys_in = sort.keys_out = picks.keys;
    sort.values_in = sort.values_out = picks.values;
    if (job->k > 1)
        us_solve(top_k->schedule, &sort, top_k->caps);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    GpuTopK top_k = us_gpu_top_k(schedule, job, caps);
    ItemPlaces out = {job->keys_out, job->values_out};
    select_best(&top_k, out);
    sort_picks(&top_k, out);
    if (job->segment_count != 0) /* in place, for the marks alone */
        us_gpu_top_k_take(&top_k, (SortedRanges){out.keys, out.values, job->k});
}

const Solver us_solver_gpu_select = {applies, plan};
