/* Host calls under a memory limit, which go through the device in chunks. */
#include "core/beyond/chunks.h"
#include "conformance/suite.h"
#include "support/fixture.h"

/* Under the least limit, a range of this length takes two merges. */
enum { DEEP_ITEMS = 10 * MIN_CHUNK_ITEMS };

/* Half the cases get the least limit that works, and so the most chunks. */
static void check_under_a_limit(Suite *suite, Case what) {
    what.on_host = true;
    what.problem = fit_to_shape(suite, what.problem);
    if (!has_wanted_widths(suite, &what.problem))
        return;
    const uint64_t least = least_limit(suite->context, &what);
    const bool is_tight = roll_one_in(&suite->dice, 2);
    what.problem.memory_limit = least + (is_tight ? 0 : roll_length(&suite->dice, 4 * least));
    check(suite, &what);
}

static void random_cases_in_chunks(void **state) {
    Suite *suite = begin_sweep(state);
    for (unsigned i = 0; i < suite->effort->random_cases / 3; i++) {
        Case what = draw_any_case(suite);
        draw_shape(suite, &what, 2ULL * DEEP_ITEMS);
        check_under_a_limit(suite, what);
    }
    end_test(suite);
}

/* Ties and extremes lie across every cut. */
static void every_type_and_distribution_in_chunks(void **state) {
    Suite *suite = begin_sweep(state);
    for (unsigned turn = 0; turn < 2 * us_max(DIST_COUNT, UNISORT_F64); turn++) {
        Case what = draw_case(suite);
        what.problem.key_type = UNISORT_U8 + turn / 2 % UNISORT_F64;
        what.problem.direction = turn % 2 ? UNISORT_DESCENDING : UNISORT_ASCENDING;
        what.distribution = turn % DIST_COUNT;
        what.extremes_one_in = turn % 3;
        set_shape(suite, &what, SHAPE_ARRAY, DEEP_ITEMS / 2 + turn);
        check_under_a_limit(suite, what);
    }
    end_test(suite);
}

static void lengths_round_whole_chunks(void **state) {
    Suite *suite = begin_sweep(state);
    static const uint64_t chunks[] = {1, 2, 8, 9};
    for (size_t turn = 0; turn < 3 * LENGTH_OF(chunks); turn++) {
        Case what = draw_case(suite);
        what.problem.row_length = chunks[turn / 3] * MIN_CHUNK_ITEMS - 1 + turn % 3;
        what.problem.count = 2 * what.problem.row_length;
        check_under_a_limit(suite, what);
    }
    end_test(suite);
}

/* Ranges of no, one and two merges in one call, among empty ones and long gaps. Top-k keeps less
 * than a chunk, more than one, and more than some long segments have. */
static void segments_of_every_depth_in_chunks(void **state) {
    Suite *suite = begin_sweep(state);
    static const uint64_t offsets[] = {2500, 2500, 2507, 5600, 5600, 5900, 6924, 16000, 16001};
    static const uint64_t ks[] = {1, 300, MIN_CHUNK_ITEMS, 1500, 4000};
    for (size_t turn = 0; turn < LENGTH_OF(ks); turn++) {
        Case what = draw_case(suite);
        what.problem.count = 18000;
        what.problem.segment_count = LENGTH_OF(offsets) - 1;
        what.problem.k = suite->family == FAMILY_TOP_K ? ks[turn] : 0;
        what.offsets = offsets;
        check_under_a_limit(suite, what);
    }
    end_test(suite);
}

static void many_empty_segments_in_chunks(void **state) {
    Suite *suite = begin_sweep(state);
    List lengths = {0};
    while (lengths.count < DEEP_ITEMS / 4)
        list_add(&lengths, roll_one_in(&suite->dice, 200) ? roll_length(&suite->dice, 900) : 0);
    Case what = draw_case(suite);
    set_segments(suite, &what, &lengths);
    check_under_a_limit(suite, what);
    end_test(suite);
}

static const Test tests[] = {
    {cmocka_unit_test(random_cases_in_chunks), FOR_SORTS | FOR_TOP_K},
    {cmocka_unit_test(every_type_and_distribution_in_chunks), FOR_RADIX | FOR_TOP_K},
    {cmocka_unit_test(lengths_round_whole_chunks), FOR_RADIX | FOR_TOP_K},
    {cmocka_unit_test(segments_of_every_depth_in_chunks), FOR_SORTS | FOR_TOP_K},
    {cmocka_unit_test(many_empty_segments_in_chunks), FOR_RADIX | FOR_TOP_K},
};

const Tests chunk_tests = {tests, LENGTH_OF(tests)};
