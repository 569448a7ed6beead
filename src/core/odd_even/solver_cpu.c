/* Odd-even transposition sort on a CPU. Segments above its limit get the radix sort's launches. */
#include "core/cpu.h"
#include "core/solvers.h"

static bool applies(const Job *job, const Capabilities *caps) {
    return caps->is_cpu && job->row_length <= UNISORT_ODD_EVEN_LIMIT;
}

static void sort_rows(Schedule *schedule, const Job *job, const Capabilities *caps) {
    CpuParams params = us_cpu_params(job, caps);
    params.rounds = 0;
    params.shared_above = job->count;
    us_cpu_reserve(schedule, job, caps, &params);
    Step sort = us_cpu_step(job, caps, &params, "cpu_odd_even_rows", "sort_rest"), list = sort;
    list.kernel.entry = "list_ranges";
    list.groups = 1;
    if (params.pieces > params.workers)
        us_add_launch(schedule, &list, &params, sizeof params);
    us_add_launch(schedule, &sort, &params, sizeof params);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    us_explain(schedule, "odd-even transposition on vectors");
    if (job->segment_count != 0)
        us_cpu_plan(schedule, job, caps, "cpu_odd_even_segments");
    else
        sort_rows(schedule, job, caps);
}

const Solver us_solver_cpu_odd_even = {applies, plan};
