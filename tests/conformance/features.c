/* Each thing that a problem can ask for, and the data that is hardest to sort. */
#include "conformance/suite.h"

static Case draw_case_of_type(Suite *suite, unisort_type type, unisort_operation operation) {
    Case what = draw_case(suite);
    const uint32_t value_size = what.problem.value_size == 8 ? 8 : 4;
    what.problem.key_type = type;
    set_operation(suite, &what, operation, value_size);
    return what;
}

static void every_type_operation_and_direction(void **state) {
    Suite *suite = begin_sweep(state);
    const Operations operations = operations_of(suite->family);
    for (unisort_type type = UNISORT_U8; type <= UNISORT_F64; type++) {
        for (unisort_operation op = operations.first; op <= operations.last; op++) {
            for (unsigned turn = 0; turn < 2 * SHAPE_COUNT; turn++) {
                Case what = draw_case_of_type(suite, type, op);
                what.problem.direction = turn % 2 ? UNISORT_DESCENDING : UNISORT_ASCENDING;
                what.distribution = DIST_ANY_BITS;
                what.extremes_one_in = 4;
                check_shape(suite, what, turn / 2,
                            10 + roll_length(&suite->dice, suite->effort->usual_items / 2));
            }
        }
    }
    end_test(suite);
}

static void every_value_size(void **state) {
    Suite *suite = begin_sweep(state);
    for (unisort_type type = UNISORT_U8; type <= UNISORT_F64; type++) {
        for (unsigned turn = 0; turn < 16; turn++) {
            Case what = draw_case_of_type(suite, type, UNISORT_SORT_PAIRS);
            what.problem.value_size = nth_value_size(suite, type, turn / 4);
            what.keys_in_place = turn & 1;
            what.values_in_place = turn & 2;
            check_any_shape(suite, what);
        }
    }
    end_test(suite);
}

static void bit_ranges(void **state) {
    Suite *suite = begin_sweep(state);
    for (unisort_type type = UNISORT_U8; type <= UNISORT_I64; type++) {
        const uint32_t bits = (uint32_t)dist_width(type);
        const uint32_t ranges[][2] = {{0, 1},    {bits - 1, bits}, {bits / 2, 0}, {0, bits - 1},
                                      {1, bits}, {3, bits - 2},    {0, bits / 2}, {0, bits}};
        for (size_t i = 0; i < 2 * LENGTH_OF(ranges); i++) {
            Case what = draw_case_of_type(
                suite, type, i % 2 ? draw_operation(suite) : operations_of(suite->family).first);
            what.distribution = DIST_ANY_BITS;
            set_bit_range(&what, ranges[i / 2][0], ranges[i / 2][1]);
            check_any_shape(suite, what);
        }
    }
    end_test(suite);
}

static void every_distribution(void **state) {
    Suite *suite = begin_sweep(state);
    for (Distribution distribution = 0; distribution < DIST_COUNT; distribution++) {
        for (size_t w = 0; w < suite->width_count; w++) {
            Case what = draw_case_of(suite, suite->widths[w]);
            what.distribution = distribution;
            what.extremes_one_in = 0;
            check_any_shape(suite, what);
        }
        Case what = draw_case(suite);
        what.distribution = distribution;
        what.extremes_one_in = 0;
        set_shape(suite, &what, SHAPE_ARRAY, 8 * suite->effort->usual_items);
        check(suite, &what);
    }
    end_test(suite);
}

/* Keys equal to whatever a kernel might pad with. */
static void nothing_but_extremes(void **state) {
    Suite *suite = begin_sweep(state);
    for (size_t w = 0; w < suite->width_count; w++) {
        const uint64_t sign = 1ULL << (8 * suite->widths[w].key_bytes - 1);
        const uint64_t constants[] = {0, sign - 1, sign, UINT64_MAX};
        for (size_t i = 0; i < 2 * LENGTH_OF(constants); i++) {
            Case what = draw_case_of(suite, suite->widths[w]);
            what.pattern = &constants[i / 2];
            what.pattern_length = 1;
            what.extremes_one_in = i % 2 ? roll_length(&suite->dice, 8) : 0;
            check_any_shape(suite, what);
        }
    }
    end_test(suite);
}

/* Zeros and one key for each bit: halving the span of the keys peels off one at a time. */
static uint64_t lone_bit(Dice *dice, uint64_t i) {
    (void)dice;
    return i % 31 == 0 && i / 31 < 64 ? 1ULL << i / 31 : 0;
}

static uint64_t few_neighbours_at_the_top(Dice *dice, uint64_t i) {
    (void)i;
    return (1ULL << 63) + roll_below(dice, 3);
}

static uint64_t few_high_multiples(Dice *dice, uint64_t i) {
    return roll_below(dice, 5) << 40 | (i % 1000 == 0);
}

static void keys_that_differ_in_few_bits(void **state) {
    static uint64_t (*const formulas[])(Dice *, uint64_t) = {lone_bit, few_neighbours_at_the_top,
                                                             few_high_multiples};
    Suite *suite = begin_test(state);
    const uint64_t count = suite->effort->usual_items * (suite->effort->sweeps ? 6 : 1);
    uint64_t *keys = allocate(count, sizeof *keys);
    for (size_t f = 0; f < LENGTH_OF(formulas); f++) {
        for (uint64_t i = 0; i < count; i++)
            keys[i] = formulas[f](&suite->dice, i);
        for (size_t w = 0; w < suite->width_count; w++) {
            Case what = draw_case_of(suite, suite->widths[w]);
            what.pattern = keys;
            what.pattern_length = count;
            what.extremes_one_in = 0;
            if (f == 0 || suite->widths[w].key_bytes == 8)
                check_shape(suite, what, SHAPE_ARRAY, count);
        }
    }
    free(keys);
    end_test(suite);
}

/* Top-k and runs do their sorting with the algorithm that is asked for. */
static void with_each_algorithm(void **state) {
    Suite *suite = begin_sweep(state);
    if (suite->profile != profiles) /* it would only compile kernels that other tests run */
        skip();
    for (unsigned turn = 0; turn < 4 * SHAPE_COUNT; turn++) {
        Case what = draw_case_of(suite, suite->widths[0]);
        what.problem.algorithm = turn % 2 ? UNISORT_QUICKSORT : UNISORT_ODD_EVEN;
        const uint64_t longest = turn % 2 ? suite->effort->usual_items : UNISORT_ODD_EVEN_LIMIT;
        check_shape(suite, what, turn / 4, 1 + roll_below(&suite->dice, longest));
    }
    end_test(suite);
}

/* ---- Odd shapes ---- */

static void check_offsets(Suite *suite, uint64_t count, const uint64_t *offsets,
                          uint64_t segments) {
    Case what = draw_case(suite);
    what.distribution = DIST_RANDOM;
    what.problem.count = count;
    what.problem.segment_count = segments;
    what.offsets = offsets;
    check(suite, &what);
}

static void no_items(void **state) {
    Suite *suite = begin_test(state);
    for (size_t turn = 0; turn < 4 * suite->width_count; turn++) {
        Case what = draw_case_of(suite, suite->widths[turn / 4]);
        what.on_host = turn & 1;
        what.problem.row_length = turn & 2 ? 7 : 0;
        check(suite, &what);
    }
    check_offsets(suite, 0, (uint64_t[]){0, 0, 0}, 2);
    end_test(suite);
}

static void items_outside_all_segments(void **state) {
    Suite *suite = begin_test(state);
    const uint64_t n = suite->effort->usual_items;
    for (size_t turn = 0; turn < suite->width_count; turn++) {
        check_offsets(suite, n, (uint64_t[]){n / 2, n / 2 + 40}, 1);
        check_offsets(suite, n, (uint64_t[]){n / 4, n / 4, n / 2, n / 2}, 3);
        check_offsets(suite, 100, (uint64_t[]){0, 0}, 1);
        check_offsets(suite, 100, (uint64_t[]){100, 100, 100}, 2);
    }
    end_test(suite);
}

static void far_more_segments_than_items(void **state) {
    Suite *suite = begin_test(state);
    List lengths = {0};
    while (lengths.count < suite->effort->usual_items)
        list_add(&lengths, roll_one_in(&suite->dice, 50) ? roll_length(&suite->dice, 9) : 0);
    Case what = draw_case(suite);
    set_segments(suite, &what, &lengths);
    check(suite, &what);
    end_test(suite);
}

static void bad_offsets_do_no_harm(void **state) {
    Suite *suite = begin_test(state);
    const uint64_t n = suite->effort->usual_items;
    const uint64_t bad[][4] = {
        {0, n / 2, n / 4, n},  {0, 5, 10, n + 1},     {n, n / 2, n / 4, 0},         {0, n, 0, n},
        {0, 5, UINT64_MAX, n}, {UINT64_MAX, 0, 5, n}, {0, 5, 10, (1ULL << 32) + 20}};
    for (size_t i = 0; i < LENGTH_OF(bad); i++)
        check_offsets(suite, n, bad[i], 3);

    /* The only fault is in the last of many, far from the group that sees the first. */
    List offsets = {0};
    for (uint64_t offset = 0; offset < n; offset += 3)
        list_add(&offsets, offset);
    list_add(&offsets, n / 2);
    check_offsets(suite, n, offsets.at, offsets.count - 1);
    free(offsets.at);
    end_test(suite);
}

/* ---- Anything ---- */

static void check_random_cases(void **state, bool on_host) {
    Suite *suite = begin_sweep(state);
    Dice *dice = &suite->dice;
    for (unsigned i = 0; i < suite->effort->random_cases; i++) {
        Case what = draw_any_case(suite);
        what.on_host = on_host;
        draw_shape(suite, &what, suite->effort->usual_items * (roll_one_in(dice, 16) ? 8 : 1));
        check(suite, &what);
    }
    end_test(suite);
}

static void random_cases_on_the_device(void **state) {
    check_random_cases(state, false);
}

static void random_cases_on_the_host(void **state) {
    check_random_cases(state, true);
}

static const Test tests[] = {
    {cmocka_unit_test(every_type_operation_and_direction), FOR_ALL},
    {cmocka_unit_test(every_value_size), FOR_SORTS},
    {cmocka_unit_test(bit_ranges), FOR_ALL},
    {cmocka_unit_test(every_distribution), FOR_ALL},
    {cmocka_unit_test(nothing_but_extremes), FOR_ALL},
    {cmocka_unit_test(keys_that_differ_in_few_bits), FOR_ALL},
    {cmocka_unit_test(with_each_algorithm), FOR_TOP_K | FOR_RUNS},
    {cmocka_unit_test(no_items), FOR_ALL},
    {cmocka_unit_test(items_outside_all_segments), FOR_ALL},
    {cmocka_unit_test(far_more_segments_than_items), FOR_ALL},
    {cmocka_unit_test(bad_offsets_do_no_harm), FOR_ALL},
    {cmocka_unit_test(random_cases_on_the_device), FOR_ALL},
    {cmocka_unit_test(random_cases_on_the_host), FOR_ALL},
};

const Tests feature_tests = {tests, LENGTH_OF(tests)};
