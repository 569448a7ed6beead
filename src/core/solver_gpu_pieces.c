/* One array that would keep only a few of a GPU's compute units busy. Small groups sort a piece
 * each, and then every item finds its rank in all the pieces at once. */
#include "core/gpu.h"
#include "core/solvers.h"

enum {
    SHORTEST = 4096,    /* a lone group sorts fewer in less time than a second launch takes */
    ITEMS_A_UNIT = 640, /* beyond this, the searches take longer than partitioning does */
    MOST_PIECES = 8     /* more cost more searches than their shorter sorts save */
};

static uint64_t piece_length(const Job *job) {
    return us_round_up(us_div_up(job->count, MOST_PIECES), (uint64_t)HELD * LANES);
}

static bool applies(const Job *job, const Capabilities *caps) {
    if (job->row_length != job->count || !us_gpu_carries(job, caps))
        return false;
    GpuSort sort = us_gpu_sort(NULL, job, caps);
    return job->count > SHORTEST && job->count <= (uint64_t)caps->compute_units * ITEMS_A_UNIT &&
           piece_length(job) <= us_gpu_chip_limit(&sort);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    us_explain(schedule, "pieces sorted on chip, then merged by rank");
    GpuSort sort = us_gpu_sort(schedule, job, caps);
    ItemPlaces sorted = us_gpu_reserve_items(&sort);
    uint64_t length = piece_length(job), pieces = us_div_up(job->count, length);

    Job of_pieces = *job;
    of_pieces.keys_out = sorted.keys;
    of_pieces.values_out = sorted.values;
    GpuSort piece_sort = sort;
    piece_sort.job = &of_pieces;
    piece_sort.params.widens = false;
    piece_sort.params.stores_keys = true;
    RangeSet set = {
        {length, pieces, .last_short_by = pieces * length - job->count}, pieces, length};
    us_gpu_sort_on_chip(&piece_sort, &set);

    SortLaunch launch = {us_gpu_kernel(&sort, "merge_pieces"),
                         us_div_up(job->count, LANES),
                         (uint32_t)us_min(pieces * LANES, us_gpu_largest_group(caps)),
                         LANES * sizeof(u32),
                         sorted,
                         {job->keys_out, job->values_out}};
    launch.kernel.entry = "merge_by_rank";
    sort.params.ranges = set.ranges;
    us_gpu_launch(&sort, &launch, &sort.params);
}

const Solver us_solver_gpu_pieces = {applies, plan};
