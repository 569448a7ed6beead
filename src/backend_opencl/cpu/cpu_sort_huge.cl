/* The sort on a CPU, for 2^32 items or nearly so. */
#define HUGE_COUNTS
#include "backend_opencl/cpu/cpu_sort.cl"
