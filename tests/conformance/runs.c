/* What only unique, run lengths and count distinct have: runs of every length, in every place. */
#include "conformance/suite.h"

enum { ALL_EXTRAS = UNISORT_WITH_COUNTS | UNISORT_WITH_INVERSE };

static Case example(unisort_operation operation, unisort_type type, const uint64_t *keys,
                    size_t count) {
    return (Case){.problem = {.size = sizeof(unisort_problem),
                              .operation = operation,
                              .key_type = type,
                              .count = count,
                              .extras = operation == UNISORT_COUNT_DISTINCT ? 0 : ALL_EXTRAS},
                  .pattern = keys,
                  .pattern_length = count};
}

static void check_with_any_extras(void **state, Case what) {
    Suite *suite = begin_test(state);
    for (what.problem.extras = 0; what.problem.extras <= ALL_EXTRAS; what.problem.extras++) {
        check(suite, &what);
        if (what.problem.extras != UNISORT_WITH_INVERSE)
            check_round_each_change(suite, what);
    }
    end_test(suite);
}

/* ---- Examples, with their answers written out ---- */

static void unique_gives_keys_counts_and_inverse(void **state) {
    const Case what = example(UNISORT_UNIQUE, UNISORT_I32, (uint64_t[]){7, 5, 7, 7}, 4);
    assert_answer(&what, SLOT_KEYS_OUT, (uint64_t[]){5, 7}, 2);
    assert_answer(&what, SLOT_COUNTS, (uint64_t[]){1, 3}, 2);
    assert_answer(&what, SLOT_INDICES, (uint64_t[]){1, 0, 1, 1}, 4);
    assert_answer(&what, SLOT_RUN_COUNT, (uint64_t[]){2}, 1);
    check_with_any_extras(state, what);
}

static void run_lengths_do_not_sort(void **state) {
    const Case what = example(UNISORT_RUN_LENGTHS, UNISORT_U32, (uint64_t[]){7, 7, 5, 7}, 4);
    assert_answer(&what, SLOT_KEYS_OUT, (uint64_t[]){7, 5, 7}, 3);
    assert_answer(&what, SLOT_COUNTS, (uint64_t[]){2, 1, 1}, 3);
    assert_answer(&what, SLOT_INDICES, (uint64_t[]){0, 0, 1, 2}, 4);
    check_with_any_extras(state, what);
}

static const uint64_t zeros_and_nans[] = {F32_SIGN | F32_NAN, F32_NAN + 1, 0,
                                          F32_SIGN,           F32_ONE,     F32_NAN};

static void unique_has_one_zero_and_one_nan(void **state) {
    const Case what = example(UNISORT_UNIQUE, UNISORT_F32, zeros_and_nans, 6);
    assert_answer(&what, SLOT_KEYS_OUT, (uint64_t[]){F32_SIGN, F32_ONE, F32_NAN}, 3);
    assert_answer(&what, SLOT_COUNTS, (uint64_t[]){2, 1, 3}, 3);
    check_with_any_extras(state, what);
}

static void run_lengths_keep_the_first_zero_and_nan(void **state) {
    const Case what = example(UNISORT_RUN_LENGTHS, UNISORT_F32, zeros_and_nans, 6);
    assert_answer(&what, SLOT_KEYS_OUT, (uint64_t[]){F32_SIGN | F32_NAN, 0, F32_ONE, F32_NAN}, 4);
    check_with_any_extras(state, what);
}

static void no_run_crosses_into_the_next_range(void **state) {
    Suite *suite = begin_test(state);
    Case what = example(UNISORT_COUNT_DISTINCT, UNISORT_U32, (uint64_t[]){2, 1, 2, 2, 2, 2}, 6);
    what.problem.row_length = 3;
    assert_answer(&what, SLOT_COUNTS, (uint64_t[]){2, 1}, 2);
    check(suite, &what);
    what.problem.row_length = 0;
    what.problem.segment_count = 3;
    what.offsets = (uint64_t[]){1, 3, 3, 5};
    assert_answer(&what, SLOT_COUNTS, (uint64_t[]){2, 0, 1}, 3);
    check(suite, &what);
    end_test(suite);
}

/* ---- Sweeps ---- */

/* Neighbours differ, but a key comes back every `period` runs. */
static void check_runs(Suite *suite, const List *lengths, uint64_t period) {
    List keys = {0};
    for (size_t run = 0; run < lengths->count; run++)
        for (uint64_t i = 0; i < lengths->at[run]; i++)
            list_add(&keys, run % period);
    Case what = draw_case(suite);
    what.pattern = keys.at;
    what.pattern_length = what.problem.count = keys.count;
    what.extremes_one_in = 0;
    for (unisort_operation op = UNISORT_UNIQUE; op <= UNISORT_COUNT_DISTINCT; op++) {
        what.problem.operation = op;
        check(suite, &what);
    }
    free(keys.at);
}

/* Runs then start on a tile's first and last key, and span whole tiles. */
static void lengths_round_powers_of_two(void **state) {
    Suite *suite = begin_test(state);
    const uint64_t usual = suite->effort->usual_items;
    for (uint64_t power = 1; power <= usual; power *= suite->effort->sweeps ? 2 : 32) {
        List lengths = {0};
        while (lengths.count * power < 3 * usual) {
            const uint64_t turn = lengths.count % 6;
            list_add(&lengths, power + (turn == 2 || turn == 5) - (turn == 3 && power > 1));
        }
        check_runs(suite, &lengths, roll_one_in(&suite->dice, 2) ? UINT64_MAX : 251);
        free(lengths.at);
    }
    end_test(suite);
}

static void long_and_short_mixed(void **state) {
    Suite *suite = begin_sweep(state);
    const uint64_t usual = suite->effort->usual_items;
    for (size_t turn = 0; turn < 2 * suite->width_count; turn++) {
        List lengths = {0};
        for (uint64_t total = 0; total < 4 * usual; total += lengths.at[lengths.count - 1])
            list_add(&lengths,
                     roll_length(&suite->dice, roll_one_in(&suite->dice, 200) ? 4 * usual : 4));
        check_runs(suite, &lengths, 1 + roll_length(&suite->dice, usual));
        free(lengths.at);
    }
    end_test(suite);
}

/* Keys from a span of every size, lying anywhere, since narrow spans can be counted in a table. */
static void keys_of_every_span(void **state) {
    Suite *suite = begin_sweep(state);
    const uint64_t count = 4 * suite->effort->usual_items;
    uint64_t *keys = allocate(count, sizeof *keys);
    for (unsigned turn = 0; turn < 3 * 24; turn++) {
        const uint64_t span = (1ULL << turn / 3) + turn % 3;
        const uint64_t least =
            roll_one_in(&suite->dice, 2) ? roll_bits(&suite->dice) : 0 - turn % 2 * (span / 2);
        for (uint64_t i = 0; i < count; i++)
            keys[i] = least + (i < 2 ? i * (span - 1) : roll_below(&suite->dice, span));
        Case what = draw_case(suite);
        what.problem.operation = UNISORT_UNIQUE;
        what.pattern = keys;
        what.pattern_length = what.problem.count = count - roll_below(&suite->dice, count / 2);
        what.extremes_one_in = roll_one_in(&suite->dice, 4) ? count / 2 : 0;
        check(suite, &what);
    }
    free(keys);
    end_test(suite);
}

static void large_cases(void **state) {
    static const Distribution distributions[] = {DIST_RANDOM, DIST_ZIPF, DIST_NARROW,
                                                 DIST_REPEATED};
    Suite *suite = begin_sweep(state);
    for (size_t i = 0; suite->effort->large_items && i < LENGTH_OF(distributions); i++) {
        Case what = draw_case(suite);
        what.distribution = distributions[i];
        check_shape(suite, what, SHAPE_ARRAY, suite->effort->large_items + i);
    }
    end_test(suite);
}

static const Test tests[] = {
    {cmocka_unit_test(unique_gives_keys_counts_and_inverse), FOR_RUNS},
    {cmocka_unit_test(run_lengths_do_not_sort), FOR_RUNS},
    {cmocka_unit_test(unique_has_one_zero_and_one_nan), FOR_RUNS},
    {cmocka_unit_test(run_lengths_keep_the_first_zero_and_nan), FOR_RUNS},
    {cmocka_unit_test(no_run_crosses_into_the_next_range), FOR_RUNS},
    {cmocka_unit_test(lengths_round_powers_of_two), FOR_RUNS},
    {cmocka_unit_test(long_and_short_mixed), FOR_RUNS},
    {cmocka_unit_test(keys_of_every_span), FOR_RUNS},
    {cmocka_unit_test(large_cases), FOR_RUNS},
};

const Tests run_tests = {tests, LENGTH_OF(tests)};
