#include "support/requests.h"

#include "core/planner.h"

enum { KIB = 1024 };

Capabilities roll_capabilities(Dice *dice) {
    static const uint32_t local_kib[] = {32, 48, 64, 99, 163, 227};
    Capabilities caps = {.is_cpu = roll_one_in(dice, 4),
                         .compute_units = (uint32_t)roll_length(dice, 300),
                         .max_group_size = 64U << roll_below(dice, 5),
                         .local_bytes = KIB * local_kib[roll_below(dice, LENGTH_OF(local_kib))]};
    if (caps.is_cpu)
        caps.vector_bytes = 16U << roll_below(dice, 3);
    else
        caps.has_lane_ops = roll_one_in(dice, 2);
    return caps;
}

static void roll_shape(Dice *dice, unisort_problem *problem, uint64_t most) {
    problem->count = roll_length(dice, most);
    if (roll_one_in(dice, 3)) {
        problem->row_length = roll_length(dice, problem->count);
        problem->count -= problem->count % problem->row_length;
    } else if (roll_one_in(dice, 2)) {
        problem->segment_count = roll_length(dice, us_min(2 * problem->count, INT32_MAX));
    }
}

/* Makes a sort another operation or algorithm, and gives it a shape that this allows. */
static void roll_task(Dice *dice, unisort_problem *problem) {
    if (roll_one_in(dice, 2))
        problem->operation = UNISORT_TOP_K + roll_below(dice, 4);
    if (problem->operation <= UNISORT_SORT_PAIRS || roll_one_in(dice, 4))
        problem->algorithm = roll_one_in(dice, 2) ? UNISORT_QUICKSORT : UNISORT_ODD_EVEN;
    const bool finds_runs =
        problem->operation == UNISORT_UNIQUE || problem->operation == UNISORT_RUN_LENGTHS;
    if (problem->algorithm == UNISORT_ODD_EVEN) {
        problem->segment_count = 0;
        problem->row_length = roll_length(dice, UNISORT_ODD_EVEN_LIMIT);
        problem->count =
            finds_runs ? problem->row_length : us_round_up(problem->count, problem->row_length);
    }
    if (finds_runs) {
        problem->row_length = problem->segment_count = 0;
        problem->extras = roll_below(dice, 4);
    }
    if (problem->operation == UNISORT_TOP_K)
        problem->k =
            roll_length(dice, problem->row_length ? problem->row_length
                                                  : 1 + (problem->count - 1) /
                                                            us_max(problem->segment_count / 4, 1));
}

unisort_problem roll_problem(Dice *dice, uint64_t most) {
    unisort_problem problem = {.size = sizeof problem,
                               .operation = roll_below(dice, UNISORT_SORT_PAIRS + 1),
                               .key_type = UNISORT_U8 + roll_below(dice, UNISORT_F64),
                               .direction = roll_below(dice, 2)};
    roll_shape(dice, &problem, most);
    if (!roll_one_in(dice, 3))
        roll_task(dice, &problem);
    if (problem.operation == UNISORT_SORT_PAIRS)
        problem.value_size = 1 + (uint32_t)roll_below(dice, 16);
    else if (problem.operation != UNISORT_SORT)
        problem.index_size = problem.count <= US_MAX_NARROW_SPAN && roll_one_in(dice, 2) ? 4 : 8;
    if (!dist_is_float(problem.key_type) && roll_one_in(dice, 4)) {
        problem.end_bit = 1 + (uint32_t)roll_below(dice, dist_width(problem.key_type));
        problem.begin_bit = (uint32_t)roll_below(dice, problem.end_bit);
    }
    return problem;
}
