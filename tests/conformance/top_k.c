/* What only top-k has: k itself, and the inputs that are hardest to select from. */
#include "conformance/suite.h"

static Case largest(unisort_type type, uint64_t k, const uint64_t *keys, size_t count) {
    return (Case){.problem = {.size = sizeof(unisort_problem),
                              .operation = UNISORT_TOP_K,
                              .key_type = type,
                              .direction = UNISORT_DESCENDING,
                              .count = count,
                              .k = k},
                  .pattern = keys,
                  .pattern_length = count};
}

/* ---- Faults of other libraries, with their answers written out ---- */

static void check_example(void **state, Case what, const uint64_t *indices) {
    Suite *suite = begin_test(state);
    assert_answer(&what, SLOT_INDICES, indices, what.problem.k);
    check(suite, &what);
    check_round_each_change(suite, what);
    end_test(suite);
}

static void padding_never_displaces_a_key(void **state) {
    const uint64_t lowest = F32_SIGN | F32_INFINITY;
    const uint64_t keys[] = {lowest, 0x41100000 /* 9 */, lowest, lowest};
    check_example(state, largest(UNISORT_F32, 3, keys, 4), (uint64_t[]){1, 0, 2});
}

static void ties_go_to_the_lower_index(void **state) {
    const uint64_t keys[] = {5, 5, 5, 5, 5, 5};
    check_example(state, largest(UNISORT_I32, 3, keys, 6), (uint64_t[]){0, 1, 2});
}

static void nans_are_largest_and_zeros_tie(void **state) {
    const uint64_t keys[] = {F32_SIGN, F32_SIGN | F32_NAN, 0, F32_INFINITY, F32_NAN + 1};
    check_example(state, largest(UNISORT_F32, 4, keys, 5), (uint64_t[]){1, 4, 3, 0});
}

static void k_has_no_cap(void **state) {
    enum { COUNT = 1000, K = 257, STRIDE = 387 /* shares no factor with COUNT */ };
    uint64_t keys[COUNT];
    uint64_t indices[COUNT];
    for (uint64_t i = 0; i < COUNT; i++) {
        keys[i] = i * STRIDE % COUNT;
        indices[COUNT - 1 - keys[i]] = i;
    }
    check_example(state, largest(UNISORT_U32, K, keys, COUNT), indices);
}

static void short_segments_leave_places_over(void **state) {
    Suite *suite = begin_test(state);
    Case what = largest(UNISORT_U32, 2, (uint64_t[]){9, 4, 3, 8, 5, 9}, 6);
    what.problem.segment_count = 3;
    what.offsets = (uint64_t[]){1, 2, 2, 5};
    assert_answer(&what, SLOT_KEYS_OUT, (uint64_t[]){4, 0, 0, 0, 8, 5}, 6);
    assert_answer(&what, SLOT_INDICES, (uint64_t[]){1, UINT64_MAX, UINT64_MAX, UINT64_MAX, 3, 4},
                  6);
    check(suite, &what);
    end_test(suite);
}

/* ---- k ---- */

static void check_k(Suite *suite, Case what, uint64_t k) {
    what.problem.k = k;
    draw_data(suite, &what);
    check(suite, &what);
}

static void round_each_change_in_k(void **state) {
    Suite *suite = begin_test(state);
    const uint64_t usual = suite->effort->usual_items;
    const uint64_t lengths[] = {usual / 64 + 3, usual / 4 + 5, 5 * usual + 37};
    for (size_t turn = 0; turn < SHAPE_COUNT * LENGTH_OF(lengths); turn++) {
        const uint64_t length = lengths[turn / SHAPE_COUNT];
        if (length > usual && !suite->effort->sweeps && turn % SHAPE_COUNT != SHAPE_ARRAY)
            continue;
        Case what = draw_case(suite);
        set_shape(suite, &what, turn % SHAPE_COUNT, length);
        List changes = method_changes_in_k(suite, &what.problem, length);
        for (size_t i = 0; i < changes.count; i++) {
            check_k(suite, what, changes.at[i] - 1);
            check_k(suite, what, changes.at[i]);
        }
        check_k(suite, what, 1);
        check_k(suite, what, length);
        free(changes.at);
    }
    end_test(suite);
}

static void every_small_k(void **state) {
    Suite *suite = begin_sweep(state);
    for (uint64_t k = 1; k <= 70; k++) {
        for (Shape shape = SHAPE_ARRAY; shape < SHAPE_COUNT; shape++) {
            Case what = draw_case(suite);
            what.problem.k = k;
            check_shape(suite, what, shape, k - 1 + roll_length(&suite->dice, 100 * k));
        }
    }
    end_test(suite);
}

static void small_k_of_short_rows(void **state) {
    Suite *suite = begin_test(state);
    for (uint64_t k = 1; k <= 17; k += suite->effort->sweeps ? 1 : 5) {
        for (unsigned turn = 0; turn < (suite->effort->sweeps ? 8 : 1); turn++) {
            Case what = draw_case(suite);
            what.problem.k = k;
            what.extremes_one_in = turn % 4;
            check_shape(suite, what, SHAPE_ROWS, k - 1 + roll_length(&suite->dice, 300));
        }
    }
    end_test(suite);
}

static void k_round_powers_of_two(void **state) {
    Suite *suite = begin_sweep(state);
    const uint64_t usual = suite->effort->usual_items;
    for (uint64_t power = 128; power <= usual / 2; power *= 2) {
        for (uint64_t k = power - 1; k <= power + 1; k++) {
            Case what = draw_case(suite);
            what.problem.k = k;
            check_shape(suite, what, roll_below(&suite->dice, SHAPE_COUNT),
                        k + roll_below(&suite->dice, us_min(100 * k, 8 * usual)));
        }
    }
    end_test(suite);
}

/* ---- Hard inputs ---- */

/* Keys in order beat every threshold so far, or crowd the best into one tile. Ties put masses of
 * keys on the threshold itself, and periodic keys mislead a sample. */
static void keys_that_defeat_a_threshold(void **state) {
    static const Distribution hard[] = {
        DIST_SORTED,     DIST_REVERSED, DIST_NEARLY_SORTED, DIST_CONSTANT, DIST_HALF_NAN,
        DIST_TWO_VALUED, DIST_REPEATED, DIST_CLUSTERS,      DIST_PERIODIC, DIST_LOW_ENTROPY};
    Suite *suite = begin_test(state);
    const uint64_t turns = suite->effort->sweeps ? 6 : 1;
    for (size_t i = 0; i < turns * LENGTH_OF(hard); i++) {
        Case what = draw_case(suite);
        what.distribution = hard[i / turns];
        what.extremes_one_in = 0;
        what.problem.direction = i % turns % 2 ? UNISORT_ASCENDING : UNISORT_DESCENDING;
        const Shape shape = i % turns / 2;
        const uint64_t longest = suite->effort->usual_items * (turns > 1 && !shape ? 12 : 3);
        check_shape(suite, what, shape, longest - roll_below(&suite->dice, longest / 2));
    }
    end_test(suite);
}

/* More than one group holds, and still a small share of the range. */
static void large_k_of_long_ranges(void **state) {
    static const Distribution distributions[] = {DIST_RANDOM, DIST_FEW_DISTINCT, DIST_CONSTANT,
                                                 DIST_SORTED};
    Suite *suite = begin_sweep(state);
    const uint64_t usual = suite->effort->usual_items;
    for (size_t i = 0; i < SHAPE_COUNT * LENGTH_OF(distributions); i++) {
        Case what = draw_case(suite);
        const uint64_t length = 6 * usual + roll_below(&suite->dice, 6 * usual);
        what.distribution = distributions[i / SHAPE_COUNT];
        what.problem.k = length / (16 + roll_below(&suite->dice, 32));
        check_shape(suite, what, i % SHAPE_COUNT, length);
    }
    end_test(suite);
}

/* The best keys lie a fixed stride apart, so that one lane or thread meets them all. */
static void best_keys_at_a_stride(void **state) {
    enum { MAX_STRIDE = 1024 };
    Suite *suite = begin_sweep(state);
    uint64_t pattern[MAX_STRIDE];
    for (size_t stride = 4; stride <= MAX_STRIDE; stride *= 2) {
        for (size_t i = 0; i < stride; i++)
            pattern[i] = 1 + roll_below(&suite->dice, 100);
        pattern[roll_below(&suite->dice, stride)] = 0;
        for (Shape shape = SHAPE_ARRAY; shape <= SHAPE_ROWS; shape++) {
            Case what = draw_case(suite);
            what.problem.direction = UNISORT_ASCENDING;
            what.pattern = pattern;
            what.pattern_length = stride;
            what.extremes_one_in = 0;
            check_shape(suite, what, shape, (shape ? 16 : 128) * stride);
        }
    }
    end_test(suite);
}

static void large_cases(void **state) {
    static const uint64_t shapes[][2] = {{0, 1024},      {0, 1},     {0, 100000}, {131072, 50},
                                         {131072, 2048}, {4096, 32}, {256, 8}};
    Suite *suite = begin_sweep(state);
    for (size_t i = 0; suite->effort->large_items && i < LENGTH_OF(shapes); i++) {
        Case what = draw_case(suite);
        what.problem.count = suite->effort->large_items / (shapes[i][0] ? 2 : 1);
        what.problem.row_length = shapes[i][0];
        what.problem.k = shapes[i][1];
        check(suite, &what);
    }
    end_test(suite);
}

static const Test tests[] = {
    {cmocka_unit_test(padding_never_displaces_a_key), FOR_TOP_K},
    {cmocka_unit_test(ties_go_to_the_lower_index), FOR_TOP_K},
    {cmocka_unit_test(nans_are_largest_and_zeros_tie), FOR_TOP_K},
    {cmocka_unit_test(k_has_no_cap), FOR_TOP_K},
    {cmocka_unit_test(short_segments_leave_places_over), FOR_TOP_K},
    {cmocka_unit_test(round_each_change_in_k), FOR_TOP_K},
    {cmocka_unit_test(every_small_k), FOR_TOP_K},
    {cmocka_unit_test(small_k_of_short_rows), FOR_TOP_K},
    {cmocka_unit_test(k_round_powers_of_two), FOR_TOP_K},
    {cmocka_unit_test(keys_that_defeat_a_threshold), FOR_TOP_K},
    {cmocka_unit_test(large_k_of_long_ranges), FOR_TOP_K},
    {cmocka_unit_test(best_keys_at_a_stride), FOR_TOP_K},
    {cmocka_unit_test(large_cases), FOR_TOP_K},
};

const Tests top_k_tests = {tests, LENGTH_OF(tests)};
