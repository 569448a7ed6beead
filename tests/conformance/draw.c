/* Random cases, and the means to fix a part of one. */
#include "conformance/suite.h"

/* Enough short rows or segments to fill several groups and a part of another. */
enum { MAX_SHORT_RANGES = 600 };

Widths widths_of(const unisort_problem *problem) {
    const uint32_t key_bytes = (uint32_t)unisort_type_size(problem->key_type);
    const bool all_bits = !problem->begin_bit && problem->end_bit % (8 * key_bytes) == 0;
    const bool finds_runs = problem->operation >= UNISORT_UNIQUE;
    if (problem->operation == UNISORT_SORT ||
        (finds_runs && !(problem->extras & UNISORT_WITH_INVERSE)))
        return (Widths){key_bytes, all_bits ? 0 : 4};
    return (Widths){key_bytes, problem->value_size == 8 ? 8 : 4};
}

void set_operation(Suite *suite, Case *what, unisort_operation operation, uint32_t value_size) {
    static const uint32_t index_sizes[] = {0, 8, 4, 4};
    const bool indexes = operation != UNISORT_SORT && operation != UNISORT_SORT_PAIRS;
    what->problem.operation = operation;
    what->problem.value_size = operation == UNISORT_SORT_PAIRS ? value_size : 0;
    what->problem.index_size = indexes ? index_sizes[roll_below(&suite->dice, 4)] : 0;
}

void set_bit_range(Case *what, uint32_t begin_bit, uint32_t end_bit) {
    what->problem.begin_bit = begin_bit;
    what->problem.end_bit = end_bit;
}

static unisort_type draw_type(Dice *dice, uint32_t key_bytes) {
    unisort_type type = UNISORT_U8;
    do
        type = (unisort_type)(UNISORT_U8 + roll_below(dice, UNISORT_F64));
    while (unisort_type_size(type) != key_bytes);
    return type;
}

void draw_data(Suite *suite, Case *what) {
    Dice *dice = &suite->dice;
    what->seed = roll_below(dice, 1000000);
    what->distribution = roll_one_in(dice, 3) ? DIST_RANDOM : roll_below(dice, DIST_COUNT);
    what->extremes_one_in = roll_one_in(dice, 3) ? roll_length(dice, 1000) : 0;
    what->keys_in_place = roll_one_in(dice, 2);
    what->values_in_place = roll_one_in(dice, 2);
    what->misaligned = roll_one_in(dice, 2);
}

Case draw_case_of(Suite *suite, Widths widths) {
    Dice *dice = &suite->dice;
    Case what = {.problem.size = sizeof(unisort_problem)};
    what.problem.key_type = draw_type(dice, widths.key_bytes);
    what.problem.direction = roll_one_in(dice, 2) ? UNISORT_ASCENDING : UNISORT_DESCENDING;
    draw_task(suite, &what, widths);
    draw_data(suite, &what);
    return what;
}

Case draw_case(Suite *suite) {
    return draw_case_of(suite, suite->widths[roll_below(&suite->dice, suite->width_count)]);
}

uint32_t nth_value_size(const Suite *suite, unisort_type key_type, uint64_t nth) {
    const uint64_t turn = __builtin_ctzll(unisort_type_size(key_type)) + suite->seed;
    return (uint32_t)(1 + turn % 4 + 4 * nth);
}

Case draw_any_case(Suite *suite) {
    Dice *dice = &suite->dice;
    Case what = draw_case(suite);
    const uint32_t bits = (uint32_t)dist_width(what.problem.key_type);
    if (what.problem.value_size && roll_one_in(dice, 2))
        what.problem.value_size = nth_value_size(suite, what.problem.key_type, roll_below(dice, 4));
    if (!dist_is_float(what.problem.key_type) && roll_one_in(dice, 5)) {
        const uint32_t end_bit = 1 + (uint32_t)roll_below(dice, bits);
        set_bit_range(&what, (uint32_t)roll_below(dice, end_bit), end_bit);
    }
    return what;
}

/* ---- Shapes ---- */

static uint64_t draw_gap(Dice *dice) {
    return roll_one_in(dice, 2) ? 0 : roll_length(dice, 100);
}

void set_segments(Suite *suite, Case *what, List *lengths) {
    uint64_t end = draw_gap(&suite->dice);
    suite->offsets.count = 0;
    list_add(&suite->offsets, end);
    for (size_t left = lengths->count; left > 0; left--) {
        uint64_t *chosen = &lengths->at[roll_below(&suite->dice, left)];
        end += *chosen;
        *chosen = lengths->at[left - 1];
        list_add(&suite->offsets, end);
    }
    what->offsets = suite->offsets.at;
    what->problem.row_length = 0;
    what->problem.segment_count = lengths->count;
    what->problem.count = end + draw_gap(&suite->dice);
    free(lengths->at);
    *lengths = (List){0};
}

static void set_ragged(Suite *suite, Case *what, uint64_t longest, uint64_t ranges) {
    List lengths = {0};
    list_add(&lengths, longest);
    while (lengths.count < ranges)
        list_add(&lengths, roll_length(&suite->dice, longest + 1) - 1);
    set_segments(suite, what, &lengths);
}

static void set_ranges(Suite *suite, Case *what, Shape shape, uint64_t length, uint64_t items) {
    uint64_t room = items / length;
    if (room > MAX_SHORT_RANGES && !roll_one_in(&suite->dice, 8))
        room = MAX_SHORT_RANGES;
    const uint64_t ranges = 2 + roll_below(&suite->dice, room + 1);
    what->problem.segment_count = 0;
    what->problem.row_length = shape == SHAPE_ROWS ? length : 0;
    what->problem.count = shape == SHAPE_ROWS ? ranges * length : length;
    if (shape == SHAPE_SEGMENTS)
        set_ragged(suite, what, length, ranges);
}

void set_shape(Suite *suite, Case *what, Shape shape, uint64_t length) {
    set_ranges(suite, what, shape, length, suite->effort->usual_items / 2);
}

void draw_shape(Suite *suite, Case *what, uint64_t items) {
    const Shape shape = roll_below(&suite->dice, SHAPE_COUNT);
    const uint64_t longest = shape == SHAPE_ARRAY ? items : items / 2;
    /* Half the draws are long, as long ranges take the most kernels. */
    const uint64_t length = roll_one_in(&suite->dice, 2) ? roll_length(&suite->dice, longest)
                                                         : 1 + roll_below(&suite->dice, longest);
    set_ranges(suite, what, shape, length, items / 2);
}
