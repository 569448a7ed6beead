/* Odd-even sort of segments on a CPU. Those that are too long for it get the radix sort. */
#include "backend_opencl/cpu/odd_even/phases.h"
#include "backend_opencl/cpu/solo.h"
