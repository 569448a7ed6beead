#include "core/solvers.h"

const Solver *const us_odd_even_solvers[] = {NULL};
