/* Which device "auto" gives a host array. The estimates need no device. */
#include "core/choice.h"
#include "core/job.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static Estimate estimate_of(unisort_problem problem, uint32_t threads) {
    problem.size = sizeof problem;
    problem.key_type = UNISORT_F32;
    Job job;
    assert_int_equal(us_job_make(&problem, &job), UNISORT_OK);
    return us_estimate(&job, threads, problem.count <= 1 << 22);
}

static unisort_device_kind with_both_running(unisort_problem problem, uint32_t threads) {
    Estimate estimate = estimate_of(problem, threads);
    estimate.start_ns[UNISORT_DEVICE_GPU] = estimate.start_ns[UNISORT_DEVICE_CPU] = 0;
    return us_faster_kind(&(History){0}, estimate);
}

static void a_large_sort_pays_for_its_transfers(void **state) {
    (void)state;
    unisort_problem problem = {.count = 1 << 26};
    assert_int_equal(with_both_running(problem, 2), UNISORT_DEVICE_GPU);
    assert_int_equal(with_both_running(problem, 16), UNISORT_DEVICE_GPU);
}

static void light_work_does_not(void **state) {
    (void)state;
    unisort_problem short_rows = {.count = 1 << 20, .row_length = 32};
    unisort_problem top_k = {.operation = UNISORT_TOP_K, .count = 1 << 20, .k = 10};
    assert_int_equal(with_both_running((unisort_problem){.count = 1000}, 16), UNISORT_DEVICE_CPU);
    assert_int_equal(with_both_running(short_rows, 16), UNISORT_DEVICE_CPU);
    assert_int_equal(with_both_running(top_k, 16), UNISORT_DEVICE_CPU);
}

static void only_a_large_array_starts_the_gpu_at_once(void **state) {
    (void)state;
    History fresh = {0};
    Estimate small = estimate_of((unisort_problem){.count = 1 << 20}, 4);
    Estimate large = estimate_of((unisort_problem){.count = 1 << 26}, 4);
    assert_int_equal(us_faster_kind(&fresh, small), UNISORT_DEVICE_CPU);
    assert_int_equal(us_faster_kind(&fresh, large), UNISORT_DEVICE_GPU);
}

static void repeated_calls_earn_the_start(void **state) {
    (void)state;
    History history = {0};
    Estimate estimate = {.call_ns = {[UNISORT_DEVICE_GPU] = 5, [UNISORT_DEVICE_CPU] = 15},
                         .start_ns[UNISORT_DEVICE_GPU] = 200};
    int calls = 0;
    for (; calls < 1000 && us_faster_kind(&history, estimate) == UNISORT_DEVICE_CPU; calls++)
        us_record_call(&history, estimate, UNISORT_DEVICE_CPU);
    assert_int_equal(calls, 19);
}

static void a_running_gpu_takes_small_arrays(void **state) {
    (void)state;
    Estimate small = estimate_of((unisort_problem){.count = 1000}, 16);
    small.start_ns[UNISORT_DEVICE_GPU] = 0;
    assert_int_equal(us_faster_kind(&(History){0}, small), UNISORT_DEVICE_GPU);
}

static unisort_device_kind within(unisort_problem problem, uint32_t threads, uint64_t gpu_room,
                                  uint64_t cpu_room) {
    problem.size = sizeof problem;
    problem.key_type = UNISORT_U64;
    Job job;
    assert_int_equal(us_job_make(&problem, &job), UNISORT_OK);
    Estimate estimate = us_estimate(&job, threads, false);
    estimate = us_estimate_within(estimate, &job, UNISORT_DEVICE_GPU, gpu_room);
    estimate = us_estimate_within(estimate, &job, UNISORT_DEVICE_CPU, cpu_room);
    return us_faster_kind(&(History){0}, estimate);
}

static void passes_in_chunks_are_counted(void **state) {
    (void)state;
    const uint64_t small = UINT64_C(4) << 30;
    const uint64_t ample = UINT64_MAX;
    unisort_problem sort = {.count = UINT64_C(1) << 31};
    assert_int_equal(within(sort, 16, small, ample), UNISORT_DEVICE_GPU);
    assert_int_equal(within(sort, 16, small / 1024, ample), UNISORT_DEVICE_CPU);
    assert_int_equal(within(sort, 96, ample, ample), UNISORT_DEVICE_GPU);
    assert_int_equal(within(sort, 96, small, ample), UNISORT_DEVICE_CPU);
    assert_int_equal(within(sort, 96, small, small), UNISORT_DEVICE_GPU);
    unisort_problem top_k = {.operation = UNISORT_TOP_K, .count = sort.count, .k = 10};
    assert_int_equal(within(top_k, 16, small, small), UNISORT_DEVICE_CPU);
}

static void a_named_device_is_kept(void **state) {
    (void)state;
    size_t count = 0;
    if (unisort_device_count(&count) != UNISORT_OK)
        skip();
    for (size_t i = 0; i < count; i++) {
        unisort_device_info listed = {.size = sizeof listed}, chosen = listed;
        assert_int_equal(unisort_device_get(i, &listed), UNISORT_OK);
        for (uint64_t items = 1; items < UINT64_C(1) << 40; items <<= 8) {
            unisort_problem problem = {
                .size = sizeof problem, .key_type = UNISORT_F32, .count = items};
            assert_int_equal(unisort_host_device(&problem, listed.id, &chosen), UNISORT_OK);
            assert_string_equal(chosen.id, listed.id);
            assert_int_equal(unisort_host_device(&problem, "auto", &chosen), UNISORT_OK);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_sort_pays_for_its_transfers),
        cmocka_unit_test(light_work_does_not),
        cmocka_unit_test(only_a_large_array_starts_the_gpu_at_once),
        cmocka_unit_test(repeated_calls_earn_the_start),
        cmocka_unit_test(a_running_gpu_takes_small_arrays),
        cmocka_unit_test(passes_in_chunks_are_counted),
        cmocka_unit_test(a_named_device_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
