/* The device memory that host calls really take: under a limit, and on a device that has little.
 * The conformance suite checks more kinds of problems in chunks, and faults.c their failures. */
#include <pthread.h>
#include <stdatomic.h>

#include "core/seams.h"
#include "support/faulty.h"
#include "support/fixture.h"
#include "support/profiles.h"

enum { KIB = 1024, ITEMS = 40000, LIMIT = 256 * KIB, THREADS = 4 };

/* A GPU, real or invented, whose memory is on the ledger. */
static unisort_context *open_watched(const char *device) {
    unisort_context *context = NULL;
    const Backend *real = NULL;
    size_t index = 0;
    assert_ok(us_device_find(device, &real, &index));
    assert_ok(us_context_open(faulty_backend(real, 0, false), index, &context));
    if (us_context_capabilities(context).is_cpu)
        assert_true(apply_profile(find_profile("small-gpu"), context));
    return context;
}

static void close_watched(unisort_context *context) {
    unisort_context_destroy(context);
    assert_int_equal(faulty_ledger().memories, 0);
}

static Case limited(Case what, uint64_t limit) {
    what.problem.memory_limit = limit;
    return what;
}

/* Checks the outputs, or after a failure the inputs. */
static unisort_status run_reporting(unisort_context *context, Case what, unisort_progress *progress,
                                    void *progress_context) {
    Trial trial = trial_make(&what, 0);
    unisort_arrays arrays = trial_arrays(&trial);
    arrays.progress = progress;
    arrays.progress_context = progress_context;
    const unisort_status status = us_context_run_host(context, &what.problem, &arrays);
    assert_true(status == UNISORT_OK ? trial_is_right(&trial) : trial_is_as_it_was(&trial));
    trial_free(&trial);
    return status;
}

static unisort_status run(unisort_context *context, Case what) {
    return run_reporting(context, what, NULL, NULL);
}

/* ---- The limit ---- */

static void limits_are_read_as_users_write_them(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint64_t bytes;
    } good[] = {{"1", 1}, {"010", 10}, {"3K", 3072}, {"512m", 1 << 29}, {"5G", 5ULL << 30}};
    static const char *const bad[] = {"",   "0",    "0G",  "-1",   "+1",  " 1", "1 ",
                                      "4T", "1.5G", "4GB", "0x10", "4 G", "G"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < LENGTH_OF(good); i++) {
        assert_ok(unisort_parse_memory_limit(good[i].text, &bytes));
        assert_int_equal(bytes, good[i].bytes);
    }
    for (size_t i = 0; i < LENGTH_OF(bad); i++)
        assert_error(unisort_parse_memory_limit(bad[i], &bytes), UNISORT_ERROR_INVALID, "512M");
    assert_error(unisort_parse_memory_limit("17179869184G", &bytes), UNISORT_ERROR_INVALID, "2^64");
    assert_error(unisort_parse_memory_limit("18446744073709551616", &bytes), UNISORT_ERROR_INVALID,
                 "2^64");
    assert_error(unisort_parse_memory_limit(NULL, &bytes), UNISORT_ERROR_INVALID, "NULL");
}

static void the_variable_is_the_default(void **state) {
    unisort_context *context = open_watched(*state);
    const Case what = pairs_case(ITEMS, 1);
    setenv("UNISORT_MEMORY_LIMIT", "256K", 1);
    assert_ok(run(context, what));
    assert_in_range(faulty_ledger().peak_bytes, LIMIT / 2, LIMIT);
    setenv("UNISORT_MEMORY_LIMIT", "lots", 1);
    assert_error(run(context, what), UNISORT_ERROR_INVALID, "UNISORT_MEMORY_LIMIT: 'lots'");
    assert_ok(run(context, limited(what, LIMIT)));
    setenv("UNISORT_MEMORY_LIMIT", "", 1);
    assert_ok(run(context, what));
    assert_true(faulty_ledger().peak_bytes > LIMIT);
    close_watched(context);
}

static void a_limit_too_small_names_one_that_works(void **state) {
    unisort_context *context = open_watched(*state);
    const Case what = pairs_case(ITEMS / 10, 2);
    const uint64_t least = least_limit(context, &what);
    assert_error(run(context, limited(what, least - KIB)), UNISORT_ERROR_OUT_OF_MEMORY,
                 "too small");
    assert_int_equal(faulty_ledger().peak_bytes, 0);
    assert_ok(run(context, limited(what, least)));
    assert_in_range(faulty_ledger().peak_bytes, least - KIB, least);
    close_watched(context);
}

static void unique_and_its_kin_must_fit(void **state) {
    unisort_context *context = open_watched(*state);
    const OtherTask tasks[] = {UNIQUE_TASK, RUN_LENGTHS_TASK, COUNT_DISTINCT_TASK};
    for (size_t i = 0; i < LENGTH_OF(tasks); i++)
        assert_error(run(context, limited(other_case(tasks[i], ITEMS, 3), LIMIT)),
                     UNISORT_ERROR_OUT_OF_MEMORY, "cannot work in chunks");
    assert_int_equal(faulty_ledger().peak_bytes, 0);
    assert_ok(run(context, limited(other_case(RUN_LENGTHS_TASK, 1000, 3), LIMIT)));
    close_watched(context);
}

typedef struct Crowd {
    unisort_context *contexts[2]; /* of one device */
    atomic_uint members;
    atomic_uint successes;
} Crowd;

/* Calls that fit whole, but not all at once, among calls in chunks. */
static void *call_in_crowd(void *argument) {
    Crowd *crowd = argument;
    const unsigned member = crowd->members++;
    for (unsigned turn = member; turn < member + THREADS; turn++) {
        const Case what = limited(pairs_case(ITEMS >> turn % THREADS, turn), LIMIT);
        crowd->successes += context_call_passes(&what, crowd->contexts[member % 2]);
    }
    return NULL;
}

static void concurrent_calls_and_idle_kits_share_the_limit(void **state) {
    Crowd crowd = {.contexts = {open_watched(*state), open_watched(*state)}};
    assert_ok(run(crowd.contexts[0], pairs_case(ITEMS, 4)));
    assert_true(faulty_ledger().bytes > LIMIT);
    assert_ok(run(crowd.contexts[1], limited(pairs_case(10, 4), LIMIT)));
    assert_true(faulty_ledger().bytes <= LIMIT);

    faulty_forget_peak();
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_in_crowd, &crowd), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(crowd.successes, THREADS * THREADS);
    assert_in_range(faulty_ledger().peak_bytes, LIMIT / 2, LIMIT);
    unisort_context_destroy(crowd.contexts[0]);
    close_watched(crowd.contexts[1]);
}

/* ---- No limit, but a small device ---- */

/* Idle kits keep a sixteenth of the device's memory, which here is enough for one call. */
static void contexts_of_a_device_share_what_is_kept(void **state) {
    unisort_context *contexts[] = {open_watched(*state), open_watched(*state)};
    assert_ok(run(contexts[0], pairs_case(ITEMS, 4)));
    const uint64_t kept = faulty_ledger().bytes;
    assert_true(kept > 0);
    contexts[0]->device->info.memory_bytes = contexts[1]->device->info.memory_bytes = 24 * kept;
    assert_ok(run(contexts[1], pairs_case(ITEMS, 4)));
    assert_int_equal(faulty_ledger().bytes, kept);

    contexts[0]->device->info.memory_bytes = 8 * kept;
    assert_ok(run(contexts[0], pairs_case(ITEMS, 4)));
    assert_int_equal(faulty_ledger().bytes, 0);
    unisort_context_destroy(contexts[0]);
    close_watched(contexts[1]);
}

static void calls_find_what_is_free(void **state) {
    unisort_context *context = open_watched(*state);
    Case what = pairs_case(ITEMS, 5);
    what.keys_in_place = true;
    faulty_shrink(LIMIT, UINT64_MAX);
    assert_ok(run(context, what));
    faulty_shrink(KIB, UINT64_MAX);
    assert_error(run(context, what), UNISORT_ERROR_OUT_OF_MEMORY, "too little free memory");
    close_watched(context);
}

static void arrays_may_exceed_the_largest_buffer(void **state) {
    unisort_context *context = open_watched(*state);
    Case what = pairs_case(ITEMS, 6);
    what.values_in_place = true;
    faulty_shrink(UINT64_MAX, 2ULL * ITEMS);
    assert_ok(run(context, what));

    /* A CPU cannot even borrow them. */
    us_context_set_capabilities(context, &context->device->caps);
    what.problem.count = 50ULL * ITEMS;
    what.problem.row_length = 100;
    faulty_shrink(UINT64_MAX, 3 * what.problem.count);
    assert_ok(run(context, what));
    close_watched(context);
}

/* ---- Progress ---- */

typedef struct Watcher {
    pthread_t thread;
    double stops_from;
    double done;
    unsigned reports;
} Watcher;

static int watch(void *context, double done) {
    Watcher *watcher = context;
    assert_true(pthread_equal(watcher->thread, pthread_self()));
    assert_true(watcher->done <= done && done <= 1);
    watcher->done = done;
    watcher->reports++;
    return done >= watcher->stops_from;
}

static void progress_rises_and_can_stop_a_call(void **state) {
    unisort_context *context = open_watched(*state);
    Case what = limited(pairs_case(ITEMS, 7), LIMIT);
    what.keys_in_place = what.values_in_place = true;
    Watcher watcher = {pthread_self(), .stops_from = 0.2};
    assert_error(run_reporting(context, what, watch, &watcher), UNISORT_ERROR_STOPPED, "stopped");
    assert_true(watcher.done < 1);

    /* By then the input is being replaced. */
    watcher = (Watcher){pthread_self(), .stops_from = 0.7};
    assert_ok(run_reporting(context, what, watch, &watcher));
    assert_true(watcher.done == 1 && watcher.reports > 2);
    close_watched(context);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limits_are_read_as_users_write_them),
        cmocka_unit_test(the_variable_is_the_default),
        cmocka_unit_test(a_limit_too_small_names_one_that_works),
        cmocka_unit_test(unique_and_its_kin_must_fit),
        cmocka_unit_test(concurrent_calls_and_idle_kits_share_the_limit),
        cmocka_unit_test(contexts_of_a_device_share_what_is_kept),
        cmocka_unit_test(calls_find_what_is_free),
        cmocka_unit_test(arrays_may_exceed_the_largest_buffer),
        cmocka_unit_test(progress_rises_and_can_stop_a_call),
    };
    return run_on_devices(argc > 1 ? argv[1] : NULL, tests, LENGTH_OF(tests));
}
