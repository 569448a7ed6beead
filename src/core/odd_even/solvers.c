#include "core/solvers.h"

const Solver *const us_odd_even_solvers[] = {&us_solver_gpu_odd_even, &us_solver_gpu_gather,
                                             &us_solver_cpu_odd_even, NULL};

/* The radix sort's networks pad a row to a power of two, and to at least 16 items. The odd-even
 * sort pads nothing, and wins up to these lengths, where much of a network would be padding. */
enum {
    GPU_ROW = 10,
    SHORTEST_NETWORK = 16,
    GPU_ROW_PAST_A_NETWORK = 18,
    GPU_ROW_WITH_WIDE_VALUES = 32,
    CPU_BARE_ROW = 7,
    CPU_STABLE_ROW = 4,
    CPU_STABLE_ROW_OF_WIDE_KEYS = 3
};

static uint64_t longest_cpu_row(const Job *job) {
    if (job->bare)
        return CPU_BARE_ROW;
    return job->key_bytes == 8 ? CPU_STABLE_ROW_OF_WIDE_KEYS : CPU_STABLE_ROW;
}

bool us_odd_even_is_fastest(const Job *job, bool on_cpu) {
    uint64_t length = job->row_length;
    if (job->segment_count != 0)
        return false;
    if (on_cpu)
        return length <= longest_cpu_row(job);
    if (job->payload == PAYLOAD_VALUES && job->value_bytes == 8 && job->key_bytes < 8)
        return length <= GPU_ROW_WITH_WIDE_VALUES;
    return length <= GPU_ROW || (length > SHORTEST_NETWORK && length <= GPU_ROW_PAST_A_NETWORK);
}
