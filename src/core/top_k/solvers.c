#include "core/top_k/top_k.h"

const Solver *const us_top_k_solvers[] = {
    &us_solver_gpu_extract,
    &us_solver_gpu_keep,
    &us_solver_gpu_select,
    &us_solver_gpu_blocks,
    &us_solver_cpu_top_k,
    &us_solver_sort_and_take,
    NULL,
};
