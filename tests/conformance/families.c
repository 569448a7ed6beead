/* What sets each family's cases apart. */
#include "conformance/suite.h"

const char *const family_names[FAMILY_COUNT] = {"sort", "top_k", "runs", "quicksort", "odd_even"};

static bool has_widths(Family family, Widths widths) {
    if (family == FAMILY_TOP_K)
        return widths.value_bytes == 4;
    return family != FAMILY_RUNS || widths.value_bytes != 8;
}

void enter_family(Suite *suite, Family family) {
    size_t kept = 0;
    for (size_t w = 0; w < suite->width_count; w++)
        if (has_widths(family, suite->widths[w]))
            suite->widths[kept++] = suite->widths[w];
    suite->width_count = kept;
    suite->family = family;
}

unisort_algorithm algorithm_of(Family family) {
    if (family == FAMILY_QUICKSORT)
        return UNISORT_QUICKSORT;
    return family == FAMILY_ODD_EVEN ? UNISORT_ODD_EVEN : UNISORT_AUTO;
}

Operations operations_of(Family family) {
    if (family == FAMILY_TOP_K)
        return (Operations){UNISORT_TOP_K, UNISORT_TOP_K};
    if (family == FAMILY_RUNS)
        return (Operations){UNISORT_UNIQUE, UNISORT_COUNT_DISTINCT};
    return (Operations){UNISORT_SORT, UNISORT_SORT_PAIRS};
}

unisort_operation draw_operation(Suite *suite) {
    const Operations operations = operations_of(suite->family);
    return operations.first + roll_below(&suite->dice, operations.last - operations.first + 1);
}

static unisort_operation draw_sort(Dice *dice, Widths widths) {
    if (widths.value_bytes == 4)
        return UNISORT_ARGSORT + roll_below(dice, 3);
    return widths.value_bytes ? UNISORT_SORT_PAIRS : UNISORT_SORT;
}

void draw_task(Suite *suite, Case *what, Widths widths) {
    Dice *dice = &suite->dice;
    unisort_problem *problem = &what->problem;
    problem->algorithm = algorithm_of(suite->family);
    if (problem->algorithm == UNISORT_AUTO && roll_one_in(dice, 4))
        problem->algorithm = UNISORT_RADIX;

    if (suite->family == FAMILY_TOP_K) {
        problem->k = roll_length(dice, roll_one_in(dice, 2) ? 64 : suite->effort->usual_items / 4);
        set_operation(suite, what, UNISORT_TOP_K, 0);
    } else if (suite->family == FAMILY_RUNS) {
        problem->extras = (widths.value_bytes ? UNISORT_WITH_INVERSE : 0) |
                          (roll_one_in(dice, 2) ? UNISORT_WITH_COUNTS : 0);
        set_operation(suite, what, roll_one_in(dice, 3) ? UNISORT_RUN_LENGTHS : UNISORT_UNIQUE, 0);
    } else {
        set_operation(suite, what, draw_sort(dice, widths), widths.value_bytes);
    }
}

static void fit_k(const Suite *suite, unisort_problem *problem) {
    if (problem->count == 0 && !problem->row_length && !problem->segment_count)
        problem->row_length = problem->k; /* an empty array has no k items; no rows all have */
    uint64_t most = problem->row_length ? problem->row_length : problem->count;
    /* Segments allow any k, but its places are checked one by one. */
    if (problem->segment_count)
        most = 1 + (problem->count + 8 * suite->effort->usual_items) / problem->segment_count;
    problem->k = us_min(problem->k, most);
}

static void fit_odd_even(unisort_problem *problem) {
    const uint64_t length = problem->row_length ? problem->row_length : problem->count;
    if (problem->segment_count || length <= UNISORT_ODD_EVEN_LIMIT)
        return;
    problem->row_length = 1 + (length - 1) % UNISORT_ODD_EVEN_LIMIT;
    problem->count = us_round_up(length / 4, problem->row_length);
}

unisort_problem fit_to_shape(const Suite *suite, unisort_problem problem) {
    if (problem.operation == UNISORT_TOP_K)
        fit_k(suite, &problem);
    if (problem.operation >= UNISORT_UNIQUE && (problem.row_length || problem.segment_count))
        problem.operation = UNISORT_COUNT_DISTINCT;
    if (problem.operation == UNISORT_COUNT_DISTINCT)
        problem.extras = 0;
    if (problem.algorithm == UNISORT_ODD_EVEN)
        fit_odd_even(&problem);
    return problem;
}
