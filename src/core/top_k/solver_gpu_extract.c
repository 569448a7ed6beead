/* The first few items of short rows on a GPU, extracted one by one. */
#include "core/top_k/gpu.h"

enum {
    MOST_EXTRACTED = 16,  /* beyond this, sorting the rows takes less time */
    EXTRACT_THREADS = 256 /* in smaller groups too few work-items of a team have a row */
};

static bool applies(const Job *job, const Capabilities *caps) {
    return us_gpu_selects(job, caps) && job->segment_count == 0 &&
           job->row_length <= EXTRACT_LIMIT && job->k <= MOST_EXTRACTED;
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    us_explain(schedule, "the best extracted one by one");
    GpuTopK top_k = us_gpu_top_k(schedule, job, caps);
    uint32_t threads = (uint32_t)us_min(EXTRACT_THREADS, us_gpu_largest_group(caps));
    while (extract_layout(threads, job->key_bytes).bytes > caps->local_bytes)
        threads -= LANES;
    uint64_t rows_a_group = threads / us_div_up(job->row_length, HELD);
    TopKLaunch launch = {"extract_rows", us_div_up(us_range_count(job), rows_a_group), threads,
                         extract_layout(threads, job->key_bytes).bytes,
                         .out = {job->keys_out, job->values_out}};
    us_gpu_top_k_launch(&top_k, &launch);
}

const Solver us_solver_gpu_extract = {applies, plan};
