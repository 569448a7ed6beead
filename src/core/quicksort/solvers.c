#include "core/solvers.h"

const Solver *const us_quicksort_solvers[] = {&us_solver_gpu_quicksort, &us_solver_gpu_gather,
                                              &us_solver_cpu_quicksort, NULL};
