/* Odd-even transposition sort on a CPU. Segments above its limit get the radix sort's launches. */
#include "core/cpu.h"
#include "core/solvers.h"

static bool applies(const Job *job, const Capabilities *caps) {
    return caps->is_cpu && job->row_length <= UNISORT_ODD_EVEN_LIMIT;
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    us_explain(schedule, "odd-even transposition on vectors");
    us_cpu_plan(schedule, job, caps, "cpu_odd_even");
}

const Solver us_solver_cpu_odd_even = {applies, plan};
