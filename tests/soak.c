/* test_soak DEVICE SECONDS [narrow]: eight threads mix all operations, and check every result and
 * the process's memory.
 *
 * They go round a deck of problems, with new keys each time. The first time round is the warm-up,
 * in which the driver compiles and loads every kernel; the seconds count from its end. "narrow"
 * keeps to keys and values of 4 bytes, which need few kernels. */
#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "core/kit.h"
#include "core/planner.h"
#include "core/shared_contexts.h"
#include "support/fixture.h"
#include "support/requests.h"

enum {
    THREADS = 8,
    CARDS_PER_SECOND = 25, /* few enough that two cores go round the deck several times */
    MAX_CARDS = 3000,
    CARDS_PER_REPORT = 100,
    SHORT_ITEMS = 50000,
    LONG_ITEMS = 1 << 21,
    LONG_ONE_IN = 40,
    PERIODS = 10,
    /* Fragments of the heap make resident memory wander by a few MiB. */
    MAX_GROWTH_KIB = 16 << 10,
};

/* This sanitizer holds freed memory back, and looks for leaks itself. */
#ifdef __SANITIZE_ADDRESS__
static const bool measures_memory = false;
#else
static const bool measures_memory = true;
#endif

typedef struct Soak {
    const char *device;
    unisort_context *context;
    bool is_narrow;
    uint64_t cards;
    double deadline; /* 0 in the warm-up */
    atomic_uint_fast64_t turns, calls;
    atomic_bool has_failed;
} Soak;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* ---- One call ---- */

static unisort_problem draw_problem(const Soak *soak, Dice *card) {
    const bool is_long = roll_one_in(card, LONG_ONE_IN);
    for (;;) {
        unisort_problem problem = roll_problem(card, is_long ? LONG_ITEMS : SHORT_ITEMS);
        if (soak->is_narrow && problem.value_size)
            problem.value_size = 4;
        if ((!is_long || problem.count > LONG_ITEMS / 8) &&
            (!soak->is_narrow || unisort_type_size(problem.key_type) == 4))
            return problem;
    }
}

/* Mostly of the mean length or less, with a rare segment that takes much of what is left. */
static List draw_offsets(const unisort_problem *problem, Dice *card) {
    List offsets = {0};
    const uint64_t segments = problem->segment_count;
    for (uint64_t at = 0; segments > 0 && offsets.count <= segments;) {
        const uint64_t left = problem->count - at;
        const uint64_t most = roll_one_in(card, segments) ? left : 2 * left / segments + 1;
        at += roll_below(card, us_min(most, left) + 1);
        list_add(&offsets, at);
    }
    return offsets;
}

static void draw_keys(Case *what, uint64_t turn) {
    Dice dice = {~turn};
    what->seed = turn;
    what->distribution = roll_below(&dice, DIST_COUNT);
    what->extremes_one_in = roll_one_in(&dice, 3) ? roll_length(&dice, 1000) : 0;
    what->keys_in_place = roll_one_in(&dice, 2);
    what->values_in_place = roll_one_in(&dice, 2);
    what->misaligned = roll_one_in(&dice, 2);
}

/* From a few hundred chunks to none, where the problem is long. */
static uint64_t draw_limit(const Soak *soak, const Case *what, Dice *card) {
    return 2 * least_limit(soak->context, what) + what->problem.count * roll_length(card, 32);
}

static bool new_plan_passes(const Soak *soak, const Case *what) {
    unisort_plan *plan = NULL;
    const bool passed = succeeded(unisort_plan_create(soak->context, &what->problem, &plan)) &&
                        plan_passes(what, soak->context, plan, NULL);
    unisort_plan_destroy(plan);
    return passed;
}

static bool turn_passes(const Soak *soak, uint64_t turn) {
    Dice card = {turn % soak->cards};
    Case what = {.problem = draw_problem(soak, &card)};
    const List offsets = draw_offsets(&what.problem, &card);
    what.offsets = offsets.at;
    what.on_host = !roll_one_in(&card, 3);
    draw_keys(&what, turn);
    if (what.on_host && what.problem.operation <= UNISORT_TOP_K && roll_one_in(&card, 3))
        what.problem.memory_limit = draw_limit(soak, &what, &card);

    const bool passed =
        what.on_host ? host_call_passes(&what, soak->device) : new_plan_passes(soak, &what);
    if (!passed) {
        print_error("turn %" PRIu64 " failed, with memory_limit %" PRIu64 ":\n", turn,
                    what.problem.memory_limit);
        print_case(&what);
    }
    free(offsets.at);
    return passed;
}

/* ---- The threads ---- */

static void *take_turns(void *argument) {
    Soak *soak = argument;
    while (!soak->has_failed) {
        const uint64_t turn = soak->turns++;
        if (soak->deadline > 0 ? now() > soak->deadline : turn >= soak->cards)
            break;
        if (!turn_passes(soak, turn))
            soak->has_failed = true;
        const uint64_t calls = ++soak->calls;
        if (calls < soak->cards && calls % CARDS_PER_REPORT == 0)
            print_message("warm-up: %" PRIu64 " of %" PRIu64 " calls\n", calls, soak->cards);
    }
    return NULL;
}

/* Each period has new threads, so what a thread leaves behind counts too. */
static void run_period(Soak *soak) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, take_turns, soak), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_false(soak->has_failed);
}

/* ---- Memory ---- */

/* The library keeps scratch and pinned memory, each up to a bound; how much depends on which calls
 * came last. A call under a small limit frees the scratch, and the rest goes with the kits. */
static void empty_caches(const Soak *soak) {
    Case what = pairs_case(1, 0);
    what.problem.memory_limit = 2 * least_limit(soak->context, &what);
    assert_true(host_call_passes(&what, soak->device));

    FoundDevice device;
    unisort_context *of_host_calls = NULL;
    assert_ok(us_device_lookup(soak->device, &device));
    assert_ok(us_shared_context(&device, &of_host_calls));
    us_kits_drop(of_host_calls);
    us_kits_drop(soak->context);
    malloc_trim(0);
}

static uint64_t report_resident_kib(const Soak *soak, double seconds) {
    empty_caches(soak);
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(file);
    uint64_t pages = 0;
    assert_int_equal(fscanf(file, "%*u %" SCNu64, &pages), 1);
    fclose(file);
    const uint64_t resident = pages * (uint64_t)getpagesize() >> 10;
    const struct mallinfo2 heap = mallinfo2();
    print_message("%6.1f s: %" PRIu64 " calls right, %" PRIu64 " KiB resident, %zu KiB allocated\n",
                  seconds, (uint64_t)soak->calls, resident, (heap.uordblks + heap.hblkhd) >> 10);
    return resident;
}

static void results_stay_right_and_memory_level(void **state) {
    char **arguments = *state;
    const double seconds = strtod(arguments[1], NULL);
    Soak soak = {.device = arguments[0],
                 .context = open_or_skip(arguments[0]),
                 .is_narrow = arguments[2] != NULL,
                 .cards = us_min((uint64_t)(CARDS_PER_SECOND * seconds), MAX_CARDS)};
    run_period(&soak);
    const uint64_t warm_kib = report_resident_kib(&soak, 0);

    const double start = now();
    uint64_t last_kib = 0;
    for (int period = 0; period < PERIODS; period++) {
        soak.deadline = now() + seconds / PERIODS;
        run_period(&soak);
        last_kib = report_resident_kib(&soak, now() - start);
    }
    unisort_context_destroy(soak.context);
    if (measures_memory)
        assert_in_range(last_kib, 0, warm_kib + MAX_GROWTH_KIB);
}

int main(int argc, char **argv) {
    const bool is_narrow = argc == 4 && strcmp(argv[3], "narrow") == 0;
    if (argc != 3 + is_narrow || !(strtod(argv[2], NULL) >= 1)) {
        print_error("usage: test_soak DEVICE SECONDS [narrow]\n");
        return EXIT_FAILURE;
    }
    /* Left to choose, glibc keeps up to 64 MiB of freed memory for each thread. */
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(results_stay_right_and_memory_level, argv + 1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
