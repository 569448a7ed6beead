/* Odd-even transposition sort on a GPU. Segments above its limit get the radix sort's methods. */
#include "core/gpu.h"
#include "core/solvers.h"
#include "kernels/odd_even/params.h"

/* The fewest that hold the longest row, since small groups wait least at their barriers. Every GPU
 * that the kernels fit has room for them. */
enum { THREADS = UNISORT_ODD_EVEN_LIMIT / HELD };

static void sort_by_phases(const GpuSort *sort, const RangeSet *set) {
    const Job *job = sort->job;
    SortParams params = sort->params;
    params.ranges = set->ranges;
    params.capacity = (uint32_t)us_max(set->longest, job->segment_count != 0 ? HELD : 1);

    SortLaunch launch = {.kernel = us_gpu_kernel(sort, "odd_even"),
                         .threads = THREADS,
                         .in = {job->keys_in, job->values_in},
                         .out = {job->keys_out, job->values_out}};
    launch.kernel.position_bytes = sizeof(u32); /* the ranges are short in any array */
    launch.local_bytes = odd_even_layout(THREADS, job->key_bytes, sort->carried_bytes).bytes;
    launch.groups = us_div_up(set->count, THREADS * HELD / params.capacity);
    if (job->segment_count != 0)
        launch.groups = us_gpu_striding_groups(sort->caps, launch.groups);
    us_gpu_launch(sort, &launch, &params);
}

static void sort_listed(const GpuSort *sort, const RangeSet *set) {
    if (set->longest <= UNISORT_ODD_EVEN_LIMIT)
        sort_by_phases(sort, set);
    else
        us_gpu_sort_on_chip(sort, set);
}

static bool applies(const Job *job, const Capabilities *caps) {
    return job->row_length <= UNISORT_ODD_EVEN_LIMIT &&
           (us_solver_gpu_rows.applies(job, caps) || us_solver_gpu_segments.applies(job, caps));
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    us_explain(schedule, "odd-even transposition in registers");
    if (job->segment_count != 0) {
        us_gpu_sort_segments(schedule, job, caps, sort_listed, us_gpu_sort_in_levels);
        return;
    }
    GpuSort sort = us_gpu_sort(schedule, job, caps);
    Ranges rows = {.row_length = job->row_length, .row_count = us_range_count(job)};
    sort_by_phases(&sort, &(RangeSet){rows, rows.row_count, rows.row_length});
}

const Solver us_solver_gpu_odd_even = {applies, plan};
