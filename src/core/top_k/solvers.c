#include "core/solvers.h"

const Solver *const us_top_k_solvers[] = {NULL};
