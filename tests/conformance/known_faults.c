/* Faults that users of other sort libraries have met. Each small example has its answer written
 * out, which also checks the reference, and is then repeated round every change of method. */
#include "conformance/suite.h"
#include "support/reference.h"

enum { MAX_EXAMPLE_KEYS = 8 };

typedef struct Example {
    unisort_problem problem;
    uint64_t keys[MAX_EXAMPLE_KEYS];
    uint32_t order[MAX_EXAMPLE_KEYS]; /* the input positions, as the output must list them */
} Example;

static void check_example(void **state, const Example *example) {
    Suite *suite = begin_test(state);
    Case what = {.problem = example->problem,
                 .pattern = example->keys,
                 .pattern_length = example->problem.count};
    what.problem.size = sizeof what.problem;
    what.problem.algorithm = algorithm_of(suite->family);

    Trial trial = trial_make(&what, 0);
    uint32_t *order = reference_order(&what.problem, trial_items(&trial, SLOT_KEYS_IN), NULL);
    assert_memory_equal(order, example->order, what.problem.count * sizeof *order);
    free(order);
    trial_free(&trial);

    check(suite, &what);
    check_round_each_change(suite, what);
    end_test(suite);
}

static void negative_nan_goes_last(void **state) {
    check_example(state, &(Example){{.key_type = UNISORT_F32, .count = 4},
                                    {F32_ONE, F32_SIGN | F32_NAN, F32_INFINITY, F32_SIGN | F32_ONE},
                                    {3, 0, 2, 1}});
}

static void bare_keys_that_tie_have_a_fixed_order(void **state) {
    check_example(state, &(Example){{.key_type = UNISORT_F32, .count = 6},
                                    {F32_SIGN | F32_NAN, 0, F32_NAN + 1, F32_SIGN | (F32_NAN + 1),
                                     F32_NAN, F32_SIGN},
                                    {5, 1, 4, 2, 3, 0}});
}

static void signed_zeros_tie(void **state) {
    check_example(state, &(Example){{.operation = UNISORT_ARGSORT_WITH_KEYS,
                                     .key_type = UNISORT_F32,
                                     .count = 4,
                                     .index_size = 4},
                                    {0, F32_SIGN, 0, F32_SIGN | F32_ONE},
                                    {3, 0, 1, 2}});
}

static void descending_is_not_a_reversal(void **state) {
    check_example(state, &(Example){{.operation = UNISORT_ARGSORT,
                                     .key_type = UNISORT_I32,
                                     .direction = UNISORT_DESCENDING,
                                     .count = 4},
                                    {2, 7, 2, 7},
                                    {1, 3, 0, 2}});
}

static void descending_puts_nans_first_in_input_order(void **state) {
    check_example(state, &(Example){{.operation = UNISORT_ARGSORT,
                                     .key_type = UNISORT_F32,
                                     .direction = UNISORT_DESCENDING,
                                     .count = 4,
                                     .index_size = 4},
                                    {F32_NAN, F32_INFINITY, F32_SIGN | F32_NAN, F32_NAN + 1},
                                    {0, 2, 3, 1}});
}

static void half_floats_are_in_order(void **state) {
    /* 1.5, -2, 0.25, -0.5 */
    check_example(state, &(Example){{.key_type = UNISORT_F16, .count = 4},
                                    {0x3e00, 0xc000, 0x3400, 0xb800},
                                    {1, 3, 2, 0}});
}

static void padding_never_displaces_a_key(void **state) {
    const uint64_t lowest = F32_SIGN | F32_INFINITY;
    const uint64_t nine = 0x41100000;
    check_example(state, &(Example){{.operation = UNISORT_ARGSORT,
                                     .key_type = UNISORT_F32,
                                     .direction = UNISORT_DESCENDING,
                                     .count = 4,
                                     .index_size = 4},
                                    {lowest, nine, lowest, lowest},
                                    {1, 0, 2, 3}});
}

static void bit_range_ends_at_the_top(void **state) {
    check_example(state,
                  &(Example){{.key_type = UNISORT_U64, .count = 4, .begin_bit = 32, .end_bit = 64},
                             {(1ULL << 63) + 1, 7, 1ULL << 63, 3},
                             {1, 3, 0, 2}});
}

static void no_value_is_lost(void **state) {
    Suite *suite = begin_sweep(state);
    const Case what = {.problem = {.size = sizeof(unisort_problem),
                                   .operation = UNISORT_SORT_PAIRS,
                                   .key_type = UNISORT_U32,
                                   .algorithm = algorithm_of(suite->family),
                                   .count = 10007,
                                   .value_size = 4},
                       .pattern = (uint64_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12},
                       .pattern_length = 13};
    check(suite, &what);
    check_round_each_change(suite, what);
    end_test(suite);
}

static void in_place_works_at_any_size(void **state) {
    Suite *suite = begin_sweep(state);
    Case what = {.problem = {.size = sizeof(unisort_problem),
                             .key_type = UNISORT_U32,
                             .algorithm = algorithm_of(suite->family)},
                 .distribution = DIST_REVERSED,
                 .keys_in_place = true};
    for (unsigned turn = 0; turn < 4; turn++) {
        what.problem.count = turn < 2 ? 100 : us_min(2000000, 2 * suite->effort->max_length);
        what.on_host = turn % 2;
        check(suite, &what);
    }
    end_test(suite);
}

static const Test tests[] = {
    {cmocka_unit_test(negative_nan_goes_last), FOR_SORTS},
    {cmocka_unit_test(bare_keys_that_tie_have_a_fixed_order), FOR_SORTS},
    {cmocka_unit_test(signed_zeros_tie), FOR_SORTS},
    {cmocka_unit_test(descending_is_not_a_reversal), FOR_SORTS},
    {cmocka_unit_test(descending_puts_nans_first_in_input_order), FOR_SORTS},
    {cmocka_unit_test(half_floats_are_in_order), FOR_SORTS},
    {cmocka_unit_test(padding_never_displaces_a_key), FOR_SORTS},
    {cmocka_unit_test(bit_range_ends_at_the_top), FOR_SORTS},
    {cmocka_unit_test(no_value_is_lost), FOR_SORTS},
    {cmocka_unit_test(in_place_works_at_any_size), FOR_RADIX | FOR_QUICKSORT},
};

const Tests known_fault_tests = {tests, LENGTH_OF(tests)};
