#include "core/solvers.h"

const Solver *const us_run_solvers[] = {NULL};
