/* For tests of the library's behaviour, which need some sort to run but not every kind. */
#ifndef UNISORT_TESTS_FIXTURE_H
#define UNISORT_TESTS_FIXTURE_H

#include "support/trial.h"

/* Longer than any group or cache sorts alone, so the plan has several steps and a workspace. */
enum { LONG_COUNT = 300000 };

/* Key-value pairs of 4 bytes each. Tests that keep to these widths compile few kernels. */
Case pairs_case(uint64_t count, uint64_t seed);

typedef enum OtherTask {
    TOP_K_TASK,
    UNIQUE_TASK,
    TOP_K_OF_ROWS_TASK,
    RUN_LENGTHS_TASK,
    COUNT_DISTINCT_TASK,
    QUICKSORT_TASK,
    ODD_EVEN_TASK,
    OTHER_TASKS
} OtherTask;

/* Keys of 4 bytes, many of them equal. `count` is a multiple of 1,000. */
Case other_case(OtherTask task, uint64_t count, uint64_t seed);

/* Skips the test if there is no such device. */
unisort_context *open_or_skip(const char *device);
unisort_plan *make_plan(unisort_context *context, const Case *what);

/* Runs the case once, and frees all that it made. These three do not assert. */
bool plan_passes(const Case *what, unisort_context *context, const unisort_plan *plan,
                 unisort_stream stream);
bool host_call_passes(const Case *what, const char *device);
bool context_call_passes(const Case *what, unisort_context *context);

/* The memory limit that a host call asks for when it is given too little. */
uint64_t least_limit(unisort_context *context, const Case *what);

/* Runs the tests once for each device, or only for the id `only` unless that is NULL. Their state
 * is the device's id. Returns an exit status. */
int run_on_devices(const char *only, const struct CMUnitTest *tests, size_t count);

#endif
