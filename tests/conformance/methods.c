/* Every method that the planner can choose, and the lengths at which one hands over to the next. */
#include "conformance/suite.h"

/* Long cases take turns among the widths, to keep each length's cost near the usual. */
static bool has_turn(const Suite *suite, size_t width, uint64_t length) {
    const uint64_t period = 1 + length / (4 * suite->effort->usual_items);
    return (width + suite->seed + length) % us_min(period, suite->width_count) == 0;
}

/* ---- A few cases for each method ---- */

static void each_method_for(void **state, Shape shape) {
    Suite *suite = begin_test(state);
    for (size_t w = 0; w < suite->width_count; w++) {
        Case what = draw_case_of(suite, suite->widths[w]);
        List changes = method_changes(suite, &what.problem, shape);
        check_shape(suite, what, shape, 2 + roll_below(&suite->dice, 30));
        for (size_t i = 0; i < changes.count; i++) {
            draw_data(suite, &what);
            const uint64_t length = changes.at[i] + roll_below(&suite->dice, changes.at[i] / 4 + 1);
            if (has_turn(suite, w, changes.at[i]))
                check_shape(suite, what, shape, length);
        }
        free(changes.at);
    }
    end_test(suite);
}

static void each_method_for_arrays(void **state) {
    each_method_for(state, SHAPE_ARRAY);
}

static void each_method_for_rows(void **state) {
    each_method_for(state, SHAPE_ROWS);
}

static void each_method_for_segments(void **state) {
    each_method_for(state, SHAPE_SEGMENTS);
}

/* Heavy ties and tight clusters overfill bins and buckets, and so reach the fallbacks. */
static void each_method_on_crowded_keys(void **state) {
    static const Distribution crowded[] = {DIST_CLUSTERS, DIST_TWO_VALUED, DIST_HALF_NAN,
                                           DIST_LOW_ENTROPY, DIST_CONSTANT};
    Suite *suite = begin_test(state);
    size_t turn = 0;
    for (size_t w = 0; w < suite->width_count; w++) {
        Case what = draw_case_of(suite, suite->widths[w]);
        List changes = method_changes(suite, &what.problem, SHAPE_ARRAY);
        for (size_t i = 0; i < changes.count; i++) {
            what.distribution = crowded[turn++ % LENGTH_OF(crowded)];
            if (has_turn(suite, w, changes.at[i]))
                check_shape(suite, what, SHAPE_ARRAY, changes.at[i] + changes.at[i] / 3);
        }
        free(changes.at);
    }
    end_test(suite);
}

/* ---- Both sides of each change ---- */

static void round_each_change_for(void **state, Shape shape) {
    Suite *suite = begin_sweep(state);
    for (size_t w = 0; w < suite->width_count; w++) {
        Case what = draw_case_of(suite, suite->widths[w]);
        List changes = method_changes(suite, &what.problem, shape);
        for (size_t i = 0; i < changes.count; i++) {
            draw_data(suite, &what);
            if (has_turn(suite, w, changes.at[i])) {
                check_shape(suite, what, shape, changes.at[i] - 1);
                check_shape(suite, what, shape, changes.at[i]);
            }
        }
        free(changes.at);
    }
    end_test(suite);
}

static void arrays_round_each_change(void **state) {
    round_each_change_for(state, SHAPE_ARRAY);
}

static void rows_round_each_change(void **state) {
    round_each_change_for(state, SHAPE_ROWS);
}

static void round_powers_of_two_for(void **state, Shape shape) {
    Suite *suite = begin_sweep(state);
    for (size_t w = 0; w < suite->width_count; w++)
        for (uint64_t power = 2; power <= suite->effort->usual_items; power *= 2)
            for (uint64_t length = power - 1; length <= power + 1; length++)
                check_shape(suite, draw_case_of(suite, suite->widths[w]), shape, length);
    end_test(suite);
}

static void arrays_round_powers_of_two(void **state) {
    round_powers_of_two_for(state, SHAPE_ARRAY);
}

static void rows_round_powers_of_two(void **state) {
    round_powers_of_two_for(state, SHAPE_ROWS);
}

static void every_short_length(void **state) {
    Suite *suite = begin_sweep(state);
    for (uint64_t length = 1; length <= 140; length++)
        for (Shape shape = SHAPE_ARRAY; shape <= SHAPE_ROWS; shape++)
            check_shape(suite, draw_case(suite), shape, length);
    end_test(suite);
}

static void add_lengths_round(List *lengths, uint64_t middle) {
    for (uint64_t length = middle - 1; length <= middle + 1; length++)
        list_add(lengths, length);
}

/* Segments choose their method on the device, where rows of their length would change theirs. */
static void segments_round_each_change(void **state) {
    Suite *suite = begin_test(state);
    for (size_t w = 0; w < suite->width_count; w++) {
        Case what = draw_case_of(suite, suite->widths[w]);
        List changes = method_changes(suite, &what.problem, SHAPE_ROWS);
        List lengths = {0};
        for (size_t i = 0; i < changes.count && changes.at[i] <= suite->effort->usual_items; i++)
            add_lengths_round(&lengths, changes.at[i]);
        for (uint64_t power = 1; power <= suite->effort->usual_items / 2; power *= 2)
            add_lengths_round(&lengths, power);
        set_segments(suite, &what, &lengths);
        check(suite, &what);
        free(changes.at);
    }
    end_test(suite);
}

/* Work lists on the device are fullest when every segment is just long enough for its class. */
static void segments_all_just_past_a_change(void **state) {
    Suite *suite = begin_sweep(state);
    Case what = draw_case(suite);
    List changes = method_changes(suite, &what.problem, SHAPE_ROWS);
    for (size_t i = 0; i < changes.count && changes.at[i] <= suite->effort->usual_items; i++) {
        List lengths = {0};
        while (lengths.count * changes.at[i] < 4 * suite->effort->usual_items)
            list_add(&lengths, changes.at[i]);
        set_segments(suite, &what, &lengths);
        check(suite, &what);
    }
    free(changes.at);
    end_test(suite);
}

/* ---- What a CPU's kernels choose for themselves ---- */

/* Keys that never tie, that are equal, and that agree in their top bits only. */
static const Distribution tying[] = {DIST_RANDOM,   DIST_FEW_DISTINCT, DIST_ZIPF,    DIST_NARROW,
                                     DIST_CLUSTERS, DIST_LOW_ENTROPY,  DIST_HALF_NAN};

static void check_rows(Suite *suite, Case what, uint64_t length, uint64_t rows) {
    what.problem.row_length = length;
    what.problem.count = length * rows;
    check(suite, &what);
}

/* Rows go side by side from 4 or 8 of them, in groups of 8 or 16, and up to 128 or 512 items. */
static void cpu_rows_side_by_side(void **state) {
    static const uint64_t lengths[] = {1,   7,   16,  17,  33,  48,  65,
                                       128, 129, 250, 257, 512, 513, 1024};
    static const uint64_t rows[] = {3, 4, 7, 8, 16, 17, 32, 49};
    Suite *suite = begin_sweep(state);
    for (size_t w = 0; w < suite->width_count && suite->caps.is_cpu; w++) {
        for (size_t i = 0; i < 2 * LENGTH_OF(lengths); i++) {
            Case what = draw_case_of(suite, suite->widths[w]);
            what.distribution = tying[roll_below(&suite->dice, LENGTH_OF(tying))];
            const uint64_t many = 40 + suite->effort->usual_items / lengths[i / 2];
            check_rows(suite, what, lengths[i / 2],
                       i % 2 ? many : rows[roll_below(&suite->dice, LENGTH_OF(rows))]);
        }
    }
    end_test(suite);
}

/* An argsort without keys counts ranges into columns, from above one network up to two leaves. */
static void cpu_argsorts_by_columns(void **state) {
    Suite *suite = begin_sweep(state);
    const uint64_t leaf = suite->caps.leaf_limit;
    const uint64_t lengths[] = {leaf ? leaf / 4 + 1 : 8193, leaf ? 2 * leaf : 20011,
                                leaf ? 2 * leaf + 1 : 65537};
    for (uint32_t key_bytes = 4; key_bytes <= 8 && suite->caps.is_cpu; key_bytes += 4) {
        for (size_t i = 0; i < LENGTH_OF(lengths) * LENGTH_OF(tying); i++) {
            Case what = draw_case_of(suite, (Widths){key_bytes, 4});
            set_operation(suite, &what, UNISORT_ARGSORT, 0);
            set_bit_range(&what, 0, 0);
            what.distribution = tying[i % LENGTH_OF(tying)];
            /* So many that no two threads share one. */
            check_rows(suite, what, lengths[i / LENGTH_OF(tying)], leaf ? 40 : 2);
        }
    }
    end_test(suite);
}

/* A batch ends at 256 segments or 4,096 items, and gives each a slot for its size. */
static void cpu_segments_in_batches(void **state) {
    static const uint64_t longest[] = {1, 17, 70, 300, 1100, 4200};
    Suite *suite = begin_sweep(state);
    for (size_t w = 0; w < suite->width_count && suite->caps.is_cpu; w++) {
        for (size_t i = 0; i < LENGTH_OF(longest); i++) {
            Case what = draw_case_of(suite, suite->widths[w]);
            what.distribution = tying[roll_below(&suite->dice, LENGTH_OF(tying))];
            List lengths = {0};
            for (uint64_t total = 0; total < suite->effort->usual_items && lengths.count < 600;
                 total += lengths.at[lengths.count - 1])
                list_add(&lengths, roll_below(&suite->dice, longest[i] + 1));
            set_segments(suite, &what, &lengths);
            check(suite, &what);
        }
    }
    end_test(suite);
}

/* Lengths from twice the spill area up vary the share of blocks that the output takes. The longest
 * outgrow the blocks of a thread that deals alone. Skewed keys make piles that are dealt again. */
static void cpu_blocks_in_the_output(void **state) {
    static const Distribution dealt[] = {DIST_RANDOM,     DIST_NEARLY_SORTED, DIST_ZIPF,
                                         DIST_CLUSTERS,   DIST_HALF_NAN,      DIST_PAPER_STAGGERED,
                                         DIST_LOW_ENTROPY};
    Suite *suite = begin_test(state);
    const uint64_t longest = suite->effort->usual_items * (suite->effort->sweeps ? 24 : 4);
    for (size_t w = 0; w < suite->width_count && suite->caps.spill_limit; w++) {
        for (uint64_t items = 2ULL * suite->caps.spill_limit; items <= longest;
             items += items / 2) {
            for (Shape shape = 0; shape < (suite->effort->sweeps ? SHAPE_COUNT : 1); shape++) {
                Case what = draw_case_of(suite, suite->widths[w]);
                what.distribution = dealt[roll_below(&suite->dice, LENGTH_OF(dealt))];
                check_shape(suite, what, shape, shape == SHAPE_ARRAY ? items : items / 2);
            }
        }
    }
    end_test(suite);
}

/* ---- The largest cases ---- */

/* With small groups, a bucket then has more runs than its readers can hold at a time. */
static void one_array_of_many_tiles(void **state) {
    Suite *suite = begin_sweep(state);
    Case what = draw_case_of(suite, suite->widths[0]);
    what.distribution = DIST_RANDOM;
    what.problem.begin_bit = what.problem.end_bit = 0;
    check_shape(suite, what, SHAPE_ARRAY, suite->effort->max_length / 8 * 7);
    end_test(suite);
}

static void large_cases(void **state) {
    Suite *suite = begin_sweep(state);
    const uint64_t items = suite->effort->large_items;
    if (!items)
        skip();
    Case what = draw_case_of(suite, (Widths){4, 0});
    what.distribution = DIST_RANDOM;
    check_shape(suite, what, SHAPE_ARRAY, 2 * items + 1);

    what = draw_case_of(suite, (Widths){8, 8});
    what.distribution = DIST_CLUSTERS;
    check_shape(suite, what, SHAPE_ARRAY, items + 3);

    what = draw_case_of(suite, (Widths){4, 4});
    what.problem.key_type = UNISORT_F32;
    what.distribution = DIST_RANDOM;
    set_operation(suite, &what, UNISORT_ARGSORT_WITH_KEYS, 0);
    what.problem.index_size = 4;
    check_shape(suite, what, SHAPE_ARRAY, items);
    what.problem.count = items / 4;
    for (uint64_t length = 256; length < what.problem.count; length *= 16) {
        what.problem.row_length = length;
        check(suite, &what);
    }

    List lengths = {0};
    for (uint64_t total = 0; total < items; total += lengths.at[lengths.count - 1])
        list_add(&lengths, dist_segment_length(what.seed, lengths.count));
    set_segments(suite, &what, &lengths);
    check(suite, &what);
    end_test(suite);
}

static const Test tests[] = {
    {cmocka_unit_test(each_method_for_arrays), FOR_ALL},
    {cmocka_unit_test(each_method_for_rows), FOR_ALL},
    {cmocka_unit_test(each_method_for_segments), FOR_ALL},
    {cmocka_unit_test(each_method_on_crowded_keys), FOR_ALL},
    {cmocka_unit_test(arrays_round_each_change), FOR_ALL},
    {cmocka_unit_test(rows_round_each_change), FOR_ALL},
    {cmocka_unit_test(arrays_round_powers_of_two), FOR_ALL},
    {cmocka_unit_test(rows_round_powers_of_two), FOR_ALL},
    {cmocka_unit_test(every_short_length), FOR_ALL},
    {cmocka_unit_test(segments_round_each_change), FOR_ALL},
    {cmocka_unit_test(segments_all_just_past_a_change), FOR_ALL},
    {cmocka_unit_test(cpu_rows_side_by_side), FOR_RADIX},
    {cmocka_unit_test(cpu_argsorts_by_columns), FOR_RADIX},
    {cmocka_unit_test(cpu_segments_in_batches), FOR_RADIX},
    {cmocka_unit_test(cpu_blocks_in_the_output), FOR_RADIX},
    {cmocka_unit_test(one_array_of_many_tiles), FOR_ALL},
    {cmocka_unit_test(large_cases), FOR_RADIX | FOR_QUICKSORT},
};

const Tests method_tests = {tests, LENGTH_OF(tests)};
