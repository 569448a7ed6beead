/* One array, or equal rows, on a GPU. */
#include "core/gpu.h"
#include "core/solvers.h"

static bool applies(const Job *job, const Capabilities *caps) {
    return job->segment_count == 0 && us_gpu_carries(job, caps);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    GpuSort sort = us_gpu_sort(schedule, job, caps);
    uint64_t rows = job->count / job->row_length;
    RangeSet set = {{.row_length = job->row_length, .row_count = rows}, rows, job->row_length};
    if (job->row_length > us_gpu_row_limit(&sort)) {
        us_gpu_sort_in_levels(&sort, &set);
        return;
    }
    us_explain(schedule, job->row_length <= NETWORK_LIMIT ? "sorting networks in registers"
                                                          : "bins on chip, one group a row");
    us_gpu_sort_on_chip(&sort, &set);
}

const Solver us_solver_gpu_rows = {applies, plan};
