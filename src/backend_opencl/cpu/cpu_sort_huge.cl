/* The sort on a CPU, for a pool of 2^32 items or more. */
#define HUGE_POOL
#include "backend_opencl/cpu/cpu_sort.cl"
