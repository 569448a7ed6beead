/* Top-k of long rows on a GPU, for a k too large for a group: two far smaller top-k, one of the
 * blocks' best keys and one of the keys in the blocks that it chose (see blocks.cl). */
#include <math.h>

#include "core/top_k/gpu.h"

enum {
    LEAST_RATIO = 16,        /* of a row to k; the two smaller problems then add up to half of it */
    ITEMS_A_UNIT = 32 * 1024 /* fewer are sorted in less time than the further launches take */
};

static bool applies(const Job *job, const Capabilities *caps) {
    return us_gpu_selects(job, caps) &&
           job->row_length > us_gpu_largest_group(caps) * (uint64_t)HELD &&
           job->k * LEAST_RATIO <= job->row_length &&
           job->count >= (uint64_t)caps->compute_units * ITEMS_A_UNIT;
}

/* Makes the two problems about equal. Whole multiples of HELD are read in the widest accesses. */
static uint64_t block_length(const Job *job) {
    uint64_t even = (uint64_t)sqrt((double)job->row_length / (double)job->k);
    return even < HELD ? even : even / HELD * HELD;
}

static void sweep(const GpuTopK *top_k, const char *entry, uint64_t items_a_row, Place blocks,
                  ItemPlaces out) {
    TopKLaunch launch = us_gpu_top_k_sweep(top_k, "blocks", items_a_row);
    launch.entry = entry;
    launch.between.values = blocks;
    launch.out = out;
    us_gpu_top_k_launch(top_k, &launch);
}

/* The same top-k of shorter rows, which it reserves. */
static Job of_shorter_rows(Schedule *schedule, const Job *job, uint64_t length) {
    Job shorter = *job;
    shorter.row_length = length;
    shorter.count = us_range_count(job) * length;
    shorter.keys_in = us_reserve(schedule, shorter.count * job->key_bytes);
    return shorter;
}

static void sort_indices(Schedule *schedule, const Job *job, const Capabilities *caps, Place at) {
    Job sort = {.count = us_range_count(job) * job->k,
                .row_length = job->k,
                .key_bytes = job->value_bytes,
                .bare = true,
                .order = {.ceiling = UINT64_MAX, .mask = UINT64_MAX},
                .keys_in = at,
                .keys_out = at};
    us_solve(schedule, &sort, caps);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    GpuTopK top_k = us_gpu_top_k(schedule, job, caps);
    uint64_t length = top_k.params.piece_length = block_length(job);
    us_explain(schedule, "the best k blocks of %u chosen", (unsigned)length);
    Place chosen = us_reserve(schedule, us_range_count(job) * job->k * job->value_bytes);
    uint64_t top = schedule->workspace_top;

    Job leaders = of_shorter_rows(schedule, job, us_div_up(job->row_length, length));
    leaders.values_out = chosen;
    sweep(&top_k, "find_block_leaders", leaders.row_length, chosen,
          (ItemPlaces){.keys = leaders.keys_in});
    us_solve(schedule, &leaders, caps);
    schedule->workspace_top = top;
    sort_indices(schedule, job, caps, chosen);
    schedule->workspace_top = top;

    Job members = of_shorter_rows(schedule, job, job->k * length);
    sweep(&top_k, "gather_blocks", members.row_length, chosen,
          (ItemPlaces){.keys = members.keys_in});
    us_solve(schedule, &members, caps);
    sweep(&top_k, "restore_indices", job->k, chosen, (ItemPlaces){.values = job->values_out});
}

const Solver us_solver_gpu_blocks = {applies, plan};
