/* The solvers, one to a file. The table in planner.c says which is tried first. */
#ifndef UNISORT_CORE_SOLVERS_H
#define UNISORT_CORE_SOLVERS_H

#include "core/planner.h"

/* For GPUs. */
extern const Solver us_solver_gpu_digits;
extern const Solver us_solver_gpu_rows;
extern const Solver us_solver_gpu_segments;
extern const Solver us_solver_gpu_gather;

/* For CPUs. */
extern const Solver us_solver_cpu;

#endif
