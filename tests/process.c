/* What belongs to the whole process: its environment, its signal handlers and its children.
 * Drivers start only once, so each test runs in a new process, and this one never starts them. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/fixture.h"

/* A child that takes longer, even to compile its kernels, counts as hung. */
enum { HANG_SECONDS = 240 };

static int exit_status_of(void (*body)(void)) {
    (void)fflush(NULL);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        /* A failed assertion must end the child, and not jump on to the next test. */
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        alarm(HANG_SECONDS);
        body();
        (void)fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFSIGNALED(status))
        fail_msg("the child ended with: %s", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

typedef struct Scenario {
    void (*body)(void);
} Scenario;

static void run_in_new_process(void **state) {
    const int status = exit_status_of(((Scenario *)*state)->body);
    if (status == EXIT_SKIPPED)
        skip();
    assert_int_equal(status, EXIT_SUCCESS);
}

static size_t count_devices_or_skip(void) {
    size_t count = 0;
    const unisort_status status = unisort_device_count(&count);
    if (status == UNISORT_ERROR_NO_DEVICE)
        _exit(EXIT_SKIPPED);
    assert_ok(status);
    return count;
}

static unisort_device_info listed_device(size_t index) {
    unisort_device_info info = {.size = sizeof info};
    assert_ok(unisort_device_get(index, &info));
    return info;
}

static void assert_one_call_sorts(void) {
    float keys[] = {3, -1, 2};
    uint64_t indices[3];
    assert_ok(unisort_argsort(keys, indices, 3, UNISORT_F32));
    assert_memory_equal(indices, ((uint64_t[]){1, 2, 0}), sizeof indices);
    assert_ok(unisort_sort(keys, 3, UNISORT_F32));
    assert_memory_equal(keys, ((float[]){-1, 2, 3}), sizeof keys);
}

/* ---- Naming devices ---- */

static void assert_name_opens(const char *name, const char *id) {
    unisort_context *context = NULL;
    unisort_device_info info = {.size = sizeof info};
    const unisort_status status = unisort_context_create(name, &context);
    if (!id) {
        assert_error(status, UNISORT_ERROR_NO_DEVICE, "");
        return;
    }
    assert_ok(status);
    assert_ok(unisort_context_device(context, &info));
    assert_string_equal(info.id, id);
    unisort_context_destroy(context);
}

/* The name opens the best listed device that answers to it, and never another. */
static void assert_family_opens_its_best(const char *family) {
    for (size_t i = 0; i < count_devices_or_skip(); i++) {
        const unisort_device_info info = listed_device(i);
        if (strstr(info.id, family) ||
            (strcmp(family, "cpu") == 0 && info.kind == UNISORT_DEVICE_CPU)) {
            assert_name_opens(family, info.id);
            return;
        }
    }
    assert_name_opens(family, NULL);
}

static void names_open_the_device_they_name(void) {
    unsetenv("UNISORT_DEVICE");
    const size_t count = count_devices_or_skip();
    for (size_t i = 0; i < count; i++) {
        const unisort_device_info info = listed_device(i);
        assert_true(info.name[0] && info.compute_units > 0 && info.memory_bytes > 0);
        assert_name_opens(info.id, info.id);
    }
    const unisort_device_info best = listed_device(0);
    assert_name_opens(NULL, best.id);
    assert_name_opens("auto", best.id);
    assert_family_opens_its_best("cuda");
    assert_family_opens_its_best("opencl");
    assert_family_opens_its_best("cpu");
    assert_name_opens("cuda:999", NULL);
    assert_name_opens("opencl:999", NULL);
    unisort_device_info info = {.size = sizeof info};
    assert_int_not_equal(unisort_device_get(count, &info), UNISORT_OK);
}

static void malformed_names_are_refused(void) {
    const char *const names[] = {"gpu",       "opencl:",   "opencl:-1", "opencl:0x",
                                 "opencl: 0", "opencl:+0", "openclx",   "cpu:0"};
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        unisort_context *context = NULL;
        assert_error(unisort_context_create(names[i], &context), UNISORT_ERROR_INVALID, names[i]);
        assert_null(context);
    }
}

static void the_variable_sets_the_default_device(void) {
    const unisort_device_info worst = listed_device(count_devices_or_skip() - 1);
    const unisort_device_info best = listed_device(0);
    setenv("UNISORT_DEVICE", worst.id, 1);
    assert_name_opens(NULL, worst.id);
    assert_one_call_sorts();

    float keys[] = {2, 1};
    setenv("UNISORT_DEVICE", "opencl:999", 1);
    assert_error(unisort_sort(keys, 2, UNISORT_F32), UNISORT_ERROR_NO_DEVICE, "opencl:999");
    assert_name_opens("auto", best.id);
}

/* ---- Missing drivers ---- */

static void with_no_device_the_message_names_a_package(void) {
    char empty_folder[] = P_tmpdir "/unisort-vendors-XXXXXX";
    assert_non_null(mkdtemp(empty_folder));
    setenv("OCL_ICD_VENDORS", empty_folder, 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    unsetenv("OCL_ICD_FILENAMES");
    unsetenv("UNISORT_DEVICE");

    size_t count = 0;
    const unisort_status status = unisort_device_count(&count);
    rmdir(empty_folder);
    assert_error(status, UNISORT_ERROR_NO_DEVICE, "pocl-opencl-icd");
    float keys[] = {2, 1};
    assert_error(unisort_sort(keys, 2, UNISORT_F32), UNISORT_ERROR_NO_DEVICE, "pocl-opencl-icd");
    assert_true(keys[0] == 2 && keys[1] == 1);
}

static void without_cuda_the_default_is_opencl(void) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    unsetenv("UNISORT_DEVICE");
    count_devices_or_skip();
    const unisort_device_info best = listed_device(0);
    assert_non_null(strstr(best.id, "opencl"));
    assert_name_opens("cuda", NULL);
    assert_one_call_sorts();
}

/* ---- Children ---- */

static struct {
    unisort_context *context;
    unisort_plan *plan;
    Trial trial;
} inherited;

static void every_use_of_a_driver_is_refused(void) {
    const unisort_buffers buffers = trial_buffers(&inherited.trial);
    const unisort_problem *problem = &inherited.trial.what.problem;
    unisort_context *context = NULL;
    unisort_plan *plan = NULL;
    unisort_buffer buffer = {0};
    float keys[] = {2, 1};
    const unisort_status statuses[] = {
        unisort_sort(keys, 2, UNISORT_F32),
        unisort_context_create(NULL, &context),
        unisort_plan_create(inherited.context, problem, &plan),
        unisort_plan_run(inherited.plan, &buffers, NULL),
        unisort_buffer_alloc(inherited.context, sizeof keys, &buffer),
        unisort_buffer_write(inherited.context, buffers.keys_in, keys, sizeof keys, NULL),
        unisort_buffer_read(inherited.context, keys, buffers.keys_in, sizeof keys, NULL),
        unisort_wait(inherited.context, NULL)};
    for (size_t i = 0; i < LENGTH_OF(statuses); i++)
        assert_error(statuses[i], UNISORT_ERROR_FORKED, "fork");

    /* A child's exit handlers may well do this. */
    trial_free_buffers(&inherited.trial, inherited.context);
    unisort_plan_destroy(inherited.plan);
    unisort_context_destroy(inherited.context);
}

static void a_forked_child_gets_an_error_and_the_parent_goes_on(void) {
    count_devices_or_skip();
    const Case what = pairs_case(100, 1);
    inherited.context = open_or_skip(NULL);
    inherited.plan = make_plan(inherited.context, &what);
    inherited.trial = trial_make(&what, unisort_plan_workspace_bytes(inherited.plan));
    assert_ok(trial_upload(&inherited.trial, inherited.context, NULL));
    assert_one_call_sorts();
    assert_int_equal(exit_status_of(every_use_of_a_driver_is_refused), EXIT_SUCCESS);
    assert_true(trial_passes(&inherited.trial, inherited.context, inherited.plan, NULL));
}

static void sorting_is_refused(void) {
    assert_error(unisort_sort((float[]){2, 1}, 2, UNISORT_F32), UNISORT_ERROR_FORKED, "fork");
}

static void listing_devices_counts_as_starting_them(void) {
    count_devices_or_skip();
    assert_int_equal(exit_status_of(sorting_is_refused), EXIT_SUCCESS);
}

/* ---- Signals ---- */

static volatile sig_atomic_t caught_signal;

static void note_signal(int number) {
    caught_signal = number;
}

static void the_applications_signal_handlers_still_fire(void) {
    const int signals[] = {SIGUSR1, SIGUSR2, SIGINT,  SIGTERM, SIGHUP, SIGPIPE,
                           SIGQUIT, SIGFPE,  SIGSEGV, SIGBUS,  SIGILL};
    for (size_t i = 0; i < LENGTH_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    /* PoCL's compiler has handlers of its own, so it must run. */
    setenv("POCL_KERNEL_CACHE", "0", 1);
    for (size_t device = 0; device < count_devices_or_skip(); device++) {
        const Case what = pairs_case(100, 1);
        const unisort_device_info info = listed_device(device);
        assert_true(host_call_passes(&what, info.id));
    }
    for (size_t i = 0; i < LENGTH_OF(signals); i++) {
        struct sigaction installed;
        sigaction(signals[i], NULL, &installed);
        if (installed.sa_handler != note_signal)
            fail_msg("the handler of \"%s\" was replaced", strsignal(signals[i]));
        assert_false(raise(signals[i]));
        assert_int_equal(caught_signal, signals[i]);
    }
}

#define SCENARIO(body)                                                                             \
    {                                                                                              \
#body, run_in_new_process, NULL, NULL, &(Scenario) {                                       \
            body                                                                                   \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENARIO(names_open_the_device_they_name),
        SCENARIO(malformed_names_are_refused),
        SCENARIO(the_variable_sets_the_default_device),
        SCENARIO(with_no_device_the_message_names_a_package),
        SCENARIO(without_cuda_the_default_is_opencl),
        SCENARIO(a_forked_child_gets_an_error_and_the_parent_goes_on),
        SCENARIO(listing_devices_counts_as_starting_them),
        SCENARIO(the_applications_signal_handlers_still_fire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
