/* The sort on a CPU, for so many items that it borrows its output; see berths.h. Its cursors point
 * into two arrays, and so need 64 bits even below 2^32 items. */
#define HUGE_COUNTS
#define IS_HUGE 1
#include "backend_opencl/cpu/cpu_sort.cl"
