#include "support/fixture.h"

#include "core/seams.h"

Case pairs_case(uint64_t count, uint64_t seed) {
    return (Case){.problem = {.size = sizeof(unisort_problem),
                              .operation = UNISORT_SORT_PAIRS,
                              .key_type = UNISORT_F32,
                              .count = count,
                              .value_size = 4},
                  .seed = seed};
}

Case other_case(OtherTask task, uint64_t count, uint64_t seed) {
    const unisort_problem problems[OTHER_TASKS] = {
        [TOP_K_TASK] = {.operation = UNISORT_TOP_K, .k = 50},
        [UNIQUE_TASK] = {.operation = UNISORT_UNIQUE,
                         .extras = UNISORT_WITH_COUNTS | UNISORT_WITH_INVERSE},
        [TOP_K_OF_ROWS_TASK] = {.operation = UNISORT_TOP_K, .k = 300, .row_length = 1000},
        [RUN_LENGTHS_TASK] = {.operation = UNISORT_RUN_LENGTHS},
        [COUNT_DISTINCT_TASK] = {.operation = UNISORT_COUNT_DISTINCT, .row_length = 1000},
        [QUICKSORT_TASK] = {.operation = UNISORT_ARGSORT, .algorithm = UNISORT_QUICKSORT},
        [ODD_EVEN_TASK] = {
            .operation = UNISORT_ARGSORT, .algorithm = UNISORT_ODD_EVEN, .row_length = 100}};
    Case what = {.problem = problems[task], .distribution = DIST_ZIPF, .seed = seed};
    what.problem.size = sizeof what.problem;
    what.problem.key_type = UNISORT_F32;
    what.problem.count = count;
    what.problem.index_size = 4;
    return what;
}

unisort_context *open_or_skip(const char *device) {
    unisort_context *context = NULL;
    const unisort_status status = unisort_context_create(device, &context);
    if (status == UNISORT_ERROR_NO_DEVICE)
        skip();
    assert_ok(status);
    return context;
}

unisort_plan *make_plan(unisort_context *context, const Case *what) {
    unisort_plan *plan = NULL;
    assert_ok(unisort_plan_create(context, &what->problem, &plan));
    return plan;
}

bool plan_passes(const Case *what, unisort_context *context, const unisort_plan *plan,
                 unisort_stream stream) {
    Trial trial = trial_make(what, unisort_plan_workspace_bytes(plan));
    const bool passed = trial_passes(&trial, context, plan, stream);
    trial_free_buffers(&trial, context);
    trial_free(&trial);
    return passed;
}

bool host_call_passes(const Case *what, const char *device) {
    Trial trial = trial_make(what, 0);
    const unisort_arrays arrays = trial_arrays(&trial);
    const bool passed =
        succeeded(unisort_run_host(&what->problem, &arrays, device)) && trial_is_right(&trial);
    trial_free(&trial);
    return passed;
}

bool context_call_passes(const Case *what, unisort_context *context) {
    Trial trial = trial_make(what, 0);
    const unisort_arrays arrays = trial_arrays(&trial);
    const bool passed =
        succeeded(us_context_run_host(context, &what->problem, &arrays)) && trial_is_right(&trial);
    trial_free(&trial);
    return passed;
}

uint64_t least_limit(unisort_context *context, const Case *what) {
    Trial trial = trial_make(what, 0);
    const unisort_arrays arrays = trial_arrays(&trial);
    trial.what.problem.memory_limit = 1;
    const unisort_status status = us_context_run_host(context, &trial.what.problem, &arrays);
    trial_free(&trial);
    uint64_t limit = 1;
    if (status != UNISORT_OK) {
        assert_error(status, UNISORT_ERROR_OUT_OF_MEMORY, "raise it to at least");
        assert_ok(unisort_parse_memory_limit(strrchr(unisort_last_error(), ' ') + 1, &limit));
    }
    return limit;
}

int run_on_devices(const char *only, const struct CMUnitTest *tests, size_t count) {
    size_t devices = 0;
    if (!succeeded(unisort_device_count(&devices)))
        return EXIT_SKIPPED;
    struct CMUnitTest *copies = allocate(count, sizeof *copies);
    int failures = 0;
    bool ran = false;
    for (size_t device = 0; device < devices; device++) {
        unisort_device_info info = {.size = sizeof info};
        failures += !succeeded(unisort_device_get(device, &info));
        if (only && strcmp(only, info.id) != 0)
            continue;
        ran = true;
        for (size_t i = 0; i < count; i++) {
            copies[i] = tests[i];
            copies[i].initial_state = info.id;
        }
        print_message("#### %s\n", info.id);
        failures += _cmocka_run_group_tests(info.id, copies, count, NULL, NULL);
    }
    free(copies);
    if (failures)
        return EXIT_FAILURE;
    return ran ? EXIT_SUCCESS : EXIT_SKIPPED;
}
