#include "core/solvers.h"

const Solver *const us_odd_even_solvers[] = {&us_solver_gpu_odd_even, &us_solver_gpu_gather,
                                             &us_solver_cpu_odd_even, NULL};

/* The radix sort's networks pad a row to a power of two, and to at least 16 items. The odd-even
 * sort pads nothing, and wins where most of a network would be padding. */
enum {
    SHORTEST_NETWORK = 16,
    SHORT_ROW = 10,
    JUST_PAST_A_NETWORK = 2, /* on a GPU */
    SHORT_WIDE_ROW = 6,      /* on a CPU, of 8-byte keys that are not bare */
    /* On a CPU, fewer items save less than it costs to have OpenCL launch a kernel. */
    FEWEST_ITEMS = 1 << 17
};

bool us_odd_even_is_fastest(const Job *job, bool on_cpu) {
    uint64_t length = job->row_length;
    if (job->segment_count != 0)
        return false;
    if (!on_cpu)
        return length <= SHORT_ROW ||
               (length > SHORTEST_NETWORK && length <= SHORTEST_NETWORK + JUST_PAST_A_NETWORK);
    return job->count >= FEWEST_ITEMS &&
           length <= (job->key_bytes == 8 && !job->bare ? SHORT_WIDE_ROW : SHORT_ROW);
}
