/* Top-k of rows that fit on chip, in one launch: each is sorted, and only its first k are stored.
 */
#include "core/top_k/gpu.h"

/* While every row has a compute unit, sorting so many takes less time than selecting and then
 * launching again. */
enum { QUICK_LENGTH = 4096 };

static bool applies(const Job *job, const Capabilities *caps) {
    if (!us_gpu_selects(job, caps) || job->segment_count != 0)
        return false;
    GpuSort sort = us_gpu_sort(NULL, job, caps);
    if (job->row_length > us_gpu_chip_limit(&sort))
        return false;
    if (us_range_count(job) <= caps->compute_units && job->row_length <= QUICK_LENGTH)
        return true;
    return job->row_length > NETWORK_LIMIT && !us_solver_gpu_select.applies(job, caps);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    us_explain(schedule, "bins on chip, and the first k stored");
    GpuSort sort = us_gpu_sort(schedule, job, caps);
    sort.params.kept = (uint32_t)job->k;
    uint64_t rows = us_range_count(job);
    RangeSet set = {{.row_length = job->row_length, .row_count = rows}, rows, job->row_length};
    us_gpu_sort_on_chip(&sort, &set);
}

const Solver us_solver_gpu_keep = {applies, plan};
