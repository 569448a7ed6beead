#include "core/solvers.h"

const Solver *const us_quicksort_solvers[] = {NULL};
