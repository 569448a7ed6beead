/* Odd-even sort of rows on a CPU. Without the radix sort, it compiles far sooner. */
#include "backend_opencl/cpu/odd_even/phases.h"

/* Never called: every row fits a batch. */
FUNCTION void sort_alone(Worker *worker, Range range) {}
