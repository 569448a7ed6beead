/* Runs one case on the device under test. */
#include <inttypes.h>
#include <time.h>

#include "conformance/suite.h"
#include "support/fixture.h"

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

Suite *begin_test(void **state) {
    Suite *suite = *state;
    suite->started = seconds_now();
    return suite;
}

Suite *begin_sweep(void **state) {
    Suite *suite = begin_test(state);
    if (!suite->effort->sweeps)
        skip();
    return suite;
}

void end_test(const Suite *suite) {
    if (!suite->cases_run)
        skip();
    print_message("             %u cases, %" PRIu64 " items, %.1f s\n", suite->cases_run,
                  suite->items_sorted, seconds_now() - suite->started);
}

bool has_wanted_widths(const Suite *suite, const unisort_problem *problem) {
    const Widths widths = widths_of(problem);
    for (size_t w = 0; w < suite->width_count; w++)
        if (memcmp(&suite->widths[w], &widths, sizeof widths) == 0)
            return true;
    return false;
}

static bool passes_on_host(const Suite *suite, const Case *what) {
    return suite->profile == profiles ? host_call_passes(what, suite->device)
                                      : context_call_passes(what, suite->context);
}

/* Line by line, as cmocka cuts long messages short. */
static void print_plan(const unisort_plan *plan) {
    for (const char *line = unisort_plan_describe(plan); *line;) {
        const size_t length = strcspn(line, "\n");
        print_error("  | %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static void check_as_it_is(Suite *suite, const Case *what) {
    const Widths widths = widths_of(&what->problem);
    if (!has_wanted_widths(suite, &what->problem))
        return;
    suite->cases_run++;
    suite->items_sorted += what->problem.count;
    if (suite->verbose)
        print_case(what);

    unisort_plan *plan = NULL;
    const bool passed = succeeded(unisort_plan_create(suite->context, &what->problem, &plan)) &&
                        (what->on_host ? passes_on_host(suite, what)
                                       : plan_passes(what, suite->context, plan, NULL));
    if (!passed) {
        print_error("case %u on %s as %s, widths %u:%u: ", suite->cases_run, suite->device,
                    suite->profile->name, widths.key_bytes, widths.value_bytes);
        print_case(what);
        if (plan)
            print_plan(plan);
    }
    unisort_plan_destroy(plan);
    assert_true(passed);
}

void check(Suite *suite, const Case *what) {
    Case fitted = *what;
    fitted.problem = fit_to_shape(suite, what->problem);
    check_as_it_is(suite, &fitted);
}

void check_shape(Suite *suite, Case what, Shape shape, uint64_t length) {
    set_shape(suite, &what, shape, length);
    check(suite, &what);
}

void check_any_shape(Suite *suite, Case what) {
    draw_shape(suite, &what, suite->effort->usual_items);
    check(suite, &what);
}

void check_round_each_change(Suite *suite, Case what) {
    List changes = method_changes(suite, &what.problem, SHAPE_ARRAY);
    for (size_t i = 0; suite->effort->sweeps && i < 2 * changes.count; i++) {
        what.problem.count = changes.at[i / 2] - i % 2;
        check(suite, &what);
    }
    free(changes.at);
}

void assert_answer(const Case *what, Slot slot, const uint64_t *items, size_t count) {
    Trial trial = trial_make(what, 0);
    const Array *array = &trial.arrays[slot];
    assert_int_equal(array->expected_bytes, count * array->item_bytes);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(load_item(array->expected, array->item_bytes, i), items[i]);
    trial_free(&trial);
}
