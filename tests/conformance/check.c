/* Runs one case on the device under test. */
#include <inttypes.h>
#include <time.h>

#include "conformance/suite.h"
#include "core/seams.h"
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

static bool is_wanted(const Suite *suite, Widths widths) {
    for (size_t w = 0; w < suite->width_count; w++)
        if (memcmp(&suite->widths[w], &widths, sizeof widths) == 0)
            return true;
    return false;
}

static bool passes_on_host(const Suite *suite, const Case *what) {
    if (suite->profile == profiles)
        return host_call_passes(what, suite->device);
    Trial trial = trial_make(what, 0);
    const unisort_arrays arrays = trial_arrays(&trial);
    const bool passed = succeeded(us_context_run_host(suite->context, &what->problem, &arrays)) &&
                        trial_is_right(&trial);
    trial_free(&trial);
    return passed;
}

/* Line by line, as cmocka cuts long messages short. */
static void print_plan(const unisort_plan *plan) {
    for (const char *line = unisort_plan_describe(plan); *line;) {
        const size_t length = strcspn(line, "\n");
        print_error("  | %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

void check(Suite *suite, const Case *what) {
    const Widths widths = widths_of(&what->problem);
    if (!is_wanted(suite, widths))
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
