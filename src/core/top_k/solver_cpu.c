/* Top-k on a CPU. */
#include "core/solvers.h"
