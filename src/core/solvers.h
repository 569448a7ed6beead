/* The solvers, one to a file. The table in planner.c says which is tried first. */
#ifndef UNISORT_CORE_SOLVERS_H
#define UNISORT_CORE_SOLVERS_H

#include "core/planner.h"

/* For GPUs. */

/* For CPUs. */

#endif
