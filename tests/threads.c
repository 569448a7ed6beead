/* Contexts, plans and the host calls, shared between threads. */
#include <pthread.h>
#include <stdatomic.h>

#include "support/fixture.h"

enum { THREADS = 8, ROUNDS = 3 };

typedef struct Team {
    const char *device;
    unisort_context *context;
    unisort_plan *plan;
    Case what; /* of the plan */
    bool (*work)(struct Team *team, unsigned member);
    pthread_barrier_t start;
    atomic_uint members;
    atomic_uint successes;
} Team;

static void *join_team(void *argument) {
    Team *team = argument;
    team->successes += team->work(team, team->members++);
    return NULL;
}

static void assert_team_succeeds(Team *team) {
    pthread_t threads[THREADS];
    assert_int_equal(pthread_barrier_init(&team->start, NULL, THREADS), 0);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, join_team, team), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&team->start);
    assert_int_equal(team->successes, THREADS);
}

/* The threads meet just before they queue, so that their launches interleave. */
static bool run_shared_plan(Team *team, unsigned member) {
    Case what = team->what;
    what.seed = member;
    Trial trial = trial_make(&what, unisort_plan_workspace_bytes(team->plan));
    bool passed = succeeded(trial_upload(&trial, team->context, NULL));
    const unisort_buffers buffers = trial_buffers(&trial);
    for (unsigned round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&team->start);
        passed = passed && succeeded(unisort_plan_run(team->plan, &buffers, NULL)) &&
                 succeeded(trial_download(&trial, team->context, NULL)) && trial_is_right(&trial);
    }
    trial_free_buffers(&trial, team->context);
    trial_free(&trial);
    return passed;
}

static void share_plan(const char *device, Case what) {
    Team team = {.context = open_or_skip(device), .what = what, .work = run_shared_plan};
    team.plan = make_plan(team.context, &what);
    assert_team_succeeds(&team);
    unisort_plan_destroy(team.plan);
    unisort_context_destroy(team.context);
}

static void eight_threads_share_one_plan(void **state) {
    share_plan(*state, pairs_case(LONG_COUNT, 0));
    for (OtherTask task = 0; task < OTHER_TASKS; task++)
        share_plan(*state, other_case(task, LONG_COUNT, 0));
}

static bool make_and_run_own_plan(Team *team, unsigned member) {
    const Case what = pairs_case(LONG_COUNT >> 2 * member, member);
    unisort_plan *plan = NULL;
    pthread_barrier_wait(&team->start);
    const bool passed = succeeded(unisort_plan_create(team->context, &what.problem, &plan)) &&
                        plan_passes(&what, team->context, plan, NULL);
    unisort_plan_destroy(plan);
    return passed;
}

static void eight_threads_plan_in_one_context(void **state) {
    Team team = {.context = open_or_skip(*state), .work = make_and_run_own_plan};
    assert_team_succeeds(&team);
    unisort_context_destroy(team.context);
}

static bool sort_host_arrays(Team *team, unsigned member) {
    bool passed = true;
    for (unsigned round = 0; round < ROUNDS; round++) {
        const Case what = pairs_case(LONG_COUNT >> (member + round) % 4, member);
        pthread_barrier_wait(&team->start);
        passed &= host_call_passes(&what, team->device);
    }
    return passed;
}

static void eight_threads_sort_host_arrays(void **state) {
    assert_team_succeeds(&(Team){.device = *state, .work = sort_host_arrays});
}

/* The scratch and the plans that one call leaves behind then serve other operations. */
static bool mix_host_calls(Team *team, unsigned member) {
    bool passed = true;
    for (unsigned round = 0; round < OTHER_TASKS; round++) {
        const Case what =
            other_case((member + round) % OTHER_TASKS, LONG_COUNT / (1 + member % 3), member);
        pthread_barrier_wait(&team->start);
        passed &= host_call_passes(&what, team->device);
    }
    return passed;
}

static void eight_threads_mix_operations(void **state) {
    assert_team_succeeds(&(Team){.device = *state, .work = mix_host_calls});
}

static bool keep_own_message(Team *team, unsigned member) {
    char name[] = "device-?";
    *strchr(name, '?') = (char)('a' + member);
    unisort_context *context = NULL;
    const unisort_status status = unisort_context_create(name, &context);
    pthread_barrier_wait(&team->start);
    return status != UNISORT_OK && strstr(unisort_last_error(), name);
}

static void each_thread_keeps_its_own_message(void **state) {
    (void)state;
    assert_team_succeeds(&(Team){.work = keep_own_message});
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_threads_share_one_plan),
        cmocka_unit_test(eight_threads_plan_in_one_context),
        cmocka_unit_test(eight_threads_sort_host_arrays),
        cmocka_unit_test(eight_threads_mix_operations),
        cmocka_unit_test(each_thread_keeps_its_own_message),
    };
    return run_on_devices(argc > 1 ? argv[1] : NULL, tests, LENGTH_OF(tests));
}
