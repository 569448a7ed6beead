/* One array, or equal rows, on a GPU. */
#include <inttypes.h>

#include "core/gpu.h"
#include "core/solvers.h"

/* The pauses between batches then cost about 2%. */
enum { BATCH_ITEMS_A_UNIT = 1000000 };

static bool applies(const Job *job, const Capabilities *caps) {
    return job->segment_count == 0 && us_gpu_carries(job, caps);
}

/* The job's rows from `first` up to `end`. */
static Job batch_of(const Job *job, uint64_t first, uint64_t end) {
    Job batch = *job;
    uint64_t start = first * job->row_length;
    batch.count = (end - first) * job->row_length;
    batch.keys_in.offset += start * job->key_bytes;
    batch.keys_out.offset += start * job->key_bytes;
    batch.values_in.offset += start * job->value_bytes;
    batch.values_out.offset += start * job->value_bytes;
    return batch;
}

static RangeSet rows_of(const Job *job) {
    uint64_t rows = us_range_count(job);
    return (RangeSet){{.row_length = job->row_length, .row_count = rows}, rows, job->row_length};
}

/* Long rows need a spare copy, which batches can share. */
static void sort_in_batches(Schedule *schedule, const Job *job, const Capabilities *caps) {
    uint64_t rows = us_range_count(job), top = schedule->workspace_top;
    uint64_t least = caps->least_batch != 0 ? caps->least_batch
                                            : (uint64_t)caps->compute_units * BATCH_ITEMS_A_UNIT;
    uint64_t batches = us_clamp(job->count / least, 1, rows);
    if (batches > 1)
        us_explain(schedule, "%" PRIu64 " batches of rows", batches);
    for (uint64_t i = 0; i < batches; i++) {
        Job batch = batch_of(job, i * rows / batches, (i + 1) * rows / batches);
        GpuSort sort = us_gpu_sort(schedule, &batch, caps);
        RangeSet set = rows_of(&batch);
        schedule->workspace_top = top;
        us_gpu_sort_in_levels(&sort, &set);
    }
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    GpuSort sort = us_gpu_sort(schedule, job, caps);
    RangeSet set = rows_of(job);
    if (job->row_length > us_gpu_row_limit(&sort)) {
        sort_in_batches(schedule, job, caps);
        return;
    }
    us_explain(schedule, job->row_length <= NETWORK_LIMIT ? "sorting networks in registers"
                                                          : "bins on chip, one group a row");
    us_gpu_sort_on_chip(&sort, &set);
}

const Solver us_solver_gpu_rows = {applies, plan};
