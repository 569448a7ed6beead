/* Top-k where k is too large a share for selecting to pay: an argsort, then its first items. */
#include "core/top_k/top_k.h"

static bool applies(const Job *job, const Capabilities *caps) {
    (void)job;
    (void)caps;
    return true;
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    Job argsort = *job;
    argsort.task = TASK_SORT;
    if (job->k == job->row_length) {
        us_solve(schedule, &argsort, caps);
        return;
    }
    argsort.keys_out = us_reserve(schedule, job->count * job->key_bytes);
    argsort.values_out = us_reserve(schedule, job->count * job->value_bytes);
    us_solve(schedule, &argsort, caps);
    us_explain(schedule, "the first k taken");
    SortedRanges sorted = {argsort.keys_out, argsort.values_out, job->row_length};
    (caps->is_cpu ? us_cpu_take_first : us_gpu_take_first)(schedule, job, caps, sorted);
}

const Solver us_solver_sort_and_take = {applies, plan};
