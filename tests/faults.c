/* For every N, a failure of the Nth call to the backend or the allocator gives an error, leaks
 * nothing and leaves the inputs intact. A sanitizer build also sees leaks on the host. */
#include "core/kit.h"
#include "core/seams.h"
#include "support/faulty.h"
#include "support/fixture.h"

enum { ITEMS = 3000, SEGMENTS = 3, PIECE_BYTES = 8192 };

/* All that one attempt makes. What a failure leaves unmade, the next try makes. */
typedef struct Attempt {
    const Backend *backend;
    size_t device_index;
    Trial trial;
    unisort_context *context;
    unisort_plan *plan;
} Attempt;

typedef unisort_status Use(Attempt *attempt);

static unisort_status use_host_api(Attempt *attempt) {
    const unisort_arrays arrays = trial_arrays(&attempt->trial);
    us_context_set_piece_bytes(attempt->context, PIECE_BYTES);
    const unisort_status status =
        us_context_run_host(attempt->context, &attempt->trial.what.problem, &arrays);
    /* Nothing may touch the caller's arrays once the call has returned. */
    assert_int_equal(faulty_ledger().busy_streams, 0);
    return status;
}

static void make_it_a_gpu(unisort_context *context) {
    Capabilities caps = us_context_capabilities(context);
    if (caps.is_cpu)
        caps = (Capabilities){.compute_units = 2, .max_group_size = 256, .local_bytes = 32768};
    us_context_set_capabilities(context, &caps);
}

static unisort_status use_staged_host_api(Attempt *attempt) {
    make_it_a_gpu(attempt->context);
    return use_host_api(attempt);
}

static unisort_status use_device_api(Attempt *attempt) {
    unisort_status status = UNISORT_OK;
    if (!attempt->plan)
        status =
            unisort_plan_create(attempt->context, &attempt->trial.what.problem, &attempt->plan);
    if (status == UNISORT_OK)
        status = trial_upload(&attempt->trial, attempt->context, NULL);
    const unisort_buffers buffers = trial_buffers(&attempt->trial);
    if (status == UNISORT_OK)
        status = unisort_plan_run(attempt->plan, &buffers, NULL);
    if (status == UNISORT_OK)
        status = trial_download(&attempt->trial, attempt->context, NULL);
    return status;
}

static unisort_status try_use(Attempt *attempt, Use *use) {
    unisort_status status = UNISORT_OK;
    if (!attempt->context)
        status = us_context_open(attempt->backend, attempt->device_index, &attempt->context);
    return status == UNISORT_OK ? use(attempt) : status;
}

static void assert_nothing_is_left(Attempt *attempt) {
    trial_free_buffers(&attempt->trial, attempt->context);
    unisort_plan_destroy(attempt->plan);
    unisort_context_destroy(attempt->context);
    trial_free(&attempt->trial);
    const Ledger ledger = faulty_ledger();
    assert_int_equal(ledger.memories, 0);
    assert_int_equal(ledger.streams, 0);
    assert_int_equal(ledger.devices, 0);
}

/* False once N is past the last call. */
static bool survives_failure(Attempt attempt, Use *use) {
    faulty_arm(true);
    const unisort_status status = try_use(&attempt, use);
    faulty_arm(false);
    const unisort_status injected = faulty_ledger().injected;
    /* A host call that lacks memory tries again in chunks, and may then meet a later failure. */
    if (injected != UNISORT_ERROR_OUT_OF_MEMORY || use == use_device_api)
        assert_error(status, injected, "");
    assert_true(trial_inputs_are_intact(&attempt.trial));

    /* The failure must not spoil the context or the plan. */
    if (status != UNISORT_OK)
        assert_ok(try_use(&attempt, use));
    assert_true(trial_is_right(&attempt.trial));
    assert_nothing_is_left(&attempt);
    return injected != UNISORT_OK;
}

static void fail_each_call(const char *device, Case what, Use *use, bool stays_broken) {
    /* While this stays open, a driver need not set the device up again for each attempt. */
    unisort_context *context = open_or_skip(device);
    unisort_plan *plan = make_plan(context, &what);
    const uint64_t workspace_bytes = use == use_device_api ? unisort_plan_workspace_bytes(plan) : 0;
    const Backend *real = NULL;
    Attempt attempt = {0};
    assert_ok(us_device_find(device, &real, &attempt.device_index));
    unsigned call = 0;
    do {
        attempt.backend = faulty_backend(real, ++call, stays_broken);
        attempt.trial = trial_make(&what, workspace_bytes);
    } while (survives_failure(attempt, use));
    print_message("             %u calls\n", call - 1);
    assert_true(call > 5);
    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
}

static Case rows_case(void) {
    Case what = pairs_case(ITEMS, 3);
    what.problem.row_length = 100;
    return what;
}

static Case segments_case(void) {
    static const uint64_t offsets[SEGMENTS + 1] = {1, 10, 400, ITEMS};
    Case what = pairs_case(ITEMS, 1);
    what.problem.segment_count = SEGMENTS;
    what.offsets = offsets;
    return what;
}

static void each_call_of_a_plan_fails_once(void **state) {
    fail_each_call(*state, pairs_case(LONG_COUNT, 2), use_device_api, false);
}

static void each_call_of_a_host_sort_fails_once(void **state) {
    fail_each_call(*state, segments_case(), use_host_api, false);
}

static void each_call_of_a_staged_host_sort_fails_once(void **state) {
    fail_each_call(*state, rows_case(), use_staged_host_api, false);
}

static void all_calls_of_a_host_sort_fail_from_each_on(void **state) {
    fail_each_call(*state, rows_case(), use_staged_host_api, true);
}

static void each_call_of_top_k_and_unique_fails_once(void **state) {
    for (OtherTask task = TOP_K_TASK; task <= UNIQUE_TASK; task++) {
        Case what = other_case(task, ITEMS, 4);
        what.misaligned = what.on_host = true; /* so that a CPU copies the arrays too */
        fail_each_call(*state, what, use_host_api, false);
    }
}

/* ---- In chunks ---- */

/* A call either fails and leaves even an input in place as it was, or is right. Returns how many
 * were right although the device failed. */
static unsigned fail_each_call_in_chunks(const char *device, Case what, bool stays_broken) {
    const Backend *real = NULL;
    Attempt attempt = {0};
    assert_ok(us_device_find(device, &real, &attempt.device_index));
    assert_ok(us_context_open(faulty_backend(real, 0, stays_broken), attempt.device_index,
                              &attempt.context));
    make_it_a_gpu(attempt.context);
    /* A limit for one lane where the device stays broken, and otherwise for two. */
    what.problem.memory_limit = least_limit(attempt.context, &what) * (stays_broken ? 2 : 5) / 2;

    unsigned call = 0;
    unsigned rescues = 0;
    do {
        attempt.trial = trial_make(&what, 0);
        faulty_restart(++call);
        faulty_arm(true);
        const unisort_status status = use_host_api(&attempt);
        faulty_arm(false);
        assert_true(status == UNISORT_OK ? trial_is_right(&attempt.trial)
                                         : trial_is_as_it_was(&attempt.trial));
        assert_true(status == UNISORT_OK || faulty_ledger().injected != UNISORT_OK);
        rescues += status == UNISORT_OK && faulty_ledger().injected == UNISORT_ERROR_DEVICE;
        trial_free(&attempt.trial);
        us_kits_drop(attempt.context);
    } while (faulty_ledger().injected != UNISORT_OK);
    print_message("             %u calls, %u finished by the host\n", call - 1, rescues);
    attempt.trial = (Trial){0};
    assert_nothing_is_left(&attempt);
    return rescues;
}

/* Two long segments of many ties, a group of short ones, and gaps. */
static Case chunked_case(bool in_place) {
    static const uint64_t offsets[] = {5, 2600, 2610, 2700, 4400};
    Case what = pairs_case(4500, 5);
    what.problem.segment_count = LENGTH_OF(offsets) - 1;
    what.problem.direction = UNISORT_DESCENDING;
    what.offsets = offsets;
    what.extremes_one_in = 2;
    what.keys_in_place = what.values_in_place = in_place;
    return what;
}

static void each_call_of_a_sort_in_chunks_fails_once(void **state) {
    assert_int_equal(fail_each_call_in_chunks(*state, chunked_case(false), false), 0);
    assert_true(fail_each_call_in_chunks(*state, chunked_case(true), false) > 0);
}

static void the_device_dies_at_each_call_of_a_sort_in_place(void **state) {
    assert_true(fail_each_call_in_chunks(*state, chunked_case(true), true) > 0);
    Case what = chunked_case(true);
    what.problem.operation = UNISORT_ARGSORT_WITH_KEYS;
    what.problem.segment_count = what.problem.value_size = 0;
    what.problem.count = 8300; /* two merges */
    what.values_in_place = false;
    assert_true(fail_each_call_in_chunks(*state, what, true) > 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_of_a_plan_fails_once),
        cmocka_unit_test(each_call_of_a_host_sort_fails_once),
        cmocka_unit_test(each_call_of_a_staged_host_sort_fails_once),
        cmocka_unit_test(each_call_of_top_k_and_unique_fails_once),
        cmocka_unit_test(all_calls_of_a_host_sort_fail_from_each_on),
        cmocka_unit_test(each_call_of_a_sort_in_chunks_fails_once),
        cmocka_unit_test(the_device_dies_at_each_call_of_a_sort_in_place),
    };
    return run_on_devices(argc > 1 ? argv[1] : NULL, tests, LENGTH_OF(tests));
}
