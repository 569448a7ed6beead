/* The solvers, one to a file. A job goes to the first of its family that applies. */
#ifndef UNISORT_CORE_SOLVERS_H
#define UNISORT_CORE_SOLVERS_H

#include "core/planner.h"

/* The families that have a folder each. The lists end in NULL. */
extern const Solver *const us_top_k_solvers[];
extern const Solver *const us_run_solvers[];
extern const Solver *const us_quicksort_solvers[];
extern const Solver *const us_odd_even_solvers[];

/* The radix sort, on GPUs. */
extern const Solver us_solver_gpu_pieces;
extern const Solver us_solver_gpu_digits;
extern const Solver us_solver_gpu_rows;
extern const Solver us_solver_gpu_segments;
extern const Solver us_solver_gpu_gather;

/* The radix sort, on CPUs. */
extern const Solver us_solver_cpu;

/* The other algorithms. */
extern const Solver us_solver_gpu_quicksort;
extern const Solver us_solver_cpu_quicksort;
extern const Solver us_solver_gpu_odd_even;
extern const Solver us_solver_cpu_odd_even;

/* Whether UNISORT_AUTO takes the odd-even sort for this job. Otherwise it takes the radix sort. */
bool us_odd_even_is_fastest(const Job *job, bool on_cpu);

#endif
