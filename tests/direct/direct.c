/* Host calls that run the kernels compiled into the library. The conformance suite tries the same
 * source through OpenCL; this tries every variant of the sort, and the threads that run them. */
#include <pthread.h>

#include "backend_direct/crew.h"
#include "backend_direct/direct.h"
#include "core/seams.h"
#include "support/fixture.h"

enum { CASES_A_PROFILE = 300, CALLERS = 4, CALLS_EACH = 10 };

static FoundDevice cpu_or_skip(void) {
    FoundDevice cpu;
    if (!us_device_try("cpu", &cpu) || us_direct_capabilities(cpu.info).vector_bytes == 0)
        skip();
    return cpu;
}

static bool is_direct(const FoundDevice *cpu, const Case *what) {
    Job job;
    assert_ok(us_job_make(&what->problem, &job));
    return us_backend_for_host_call(cpu, &job) == &us_backend_direct;
}

static void calls_on_common_widths_are_direct(void **state) {
    (void)state;
    const FoundDevice cpu = cpu_or_skip();
    Case what = pairs_case(1000, 1);
    assert_true(is_direct(&cpu, &what));
    what.problem.value_size = 3;
    assert_false(is_direct(&cpu, &what));
    assert_true(host_call_passes(&what, "cpu"));

    what = pairs_case(1 << 28, 1);
    static const unisort_device_info few = {.kind = UNISORT_DEVICE_CPU, .compute_units = 2},
                                     too_many = {.kind = UNISORT_DEVICE_CPU,
                                                 .compute_units = MAX_CREW_THREADS + 1};
    assert_true(is_direct(&(FoundDevice){.info = &few}, &what));
    assert_false(is_direct(&(FoundDevice){.info = &too_many}, &what));
}

static Case roll_case(Dice *dice, uint64_t most) {
    static const unisort_operation operations[] = {UNISORT_SORT, UNISORT_SORT, UNISORT_ARGSORT,
                                                   UNISORT_ARGSORT_WITH_KEYS, UNISORT_SORT_PAIRS};
    Case what = {.problem.size = sizeof what.problem, .on_host = true};
    unisort_problem *problem = &what.problem;
    problem->operation = operations[roll_below(dice, LENGTH_OF(operations))];
    problem->key_type = (unisort_type)(UNISORT_U8 + roll_below(dice, UNISORT_F64 - UNISORT_U8 + 1));
    problem->direction = roll_one_in(dice, 2) ? UNISORT_DESCENDING : UNISORT_ASCENDING;
    problem->count = roll_one_in(dice, 2) ? roll_length(dice, most) : 1 + roll_below(dice, most);
    if (roll_one_in(dice, 4)) {
        problem->row_length = roll_length(dice, problem->count);
        problem->count -= problem->count % problem->row_length;
    }
    if (problem->operation == UNISORT_SORT_PAIRS)
        problem->value_size =
            unisort_type_size(problem->key_type) >= 4 && roll_one_in(dice, 2) ? 8 : 4;
    else if (problem->operation != UNISORT_SORT)
        problem->index_size = roll_one_in(dice, 2) ? 8 : 4;
    what.distribution = (Distribution)roll_below(dice, DIST_COUNT);
    what.extremes_one_in = roll_one_in(dice, 4) ? roll_length(dice, 1000) : 0;
    what.keys_in_place = roll_one_in(dice, 2);
    what.values_in_place = roll_one_in(dice, 2);
    what.misaligned = roll_one_in(dice, 4);
    what.seed = roll_bits(dice);
    return what;
}

static unisort_context *open_as(Capabilities profile) {
    const FoundDevice cpu = cpu_or_skip();
    if (us_direct_capabilities(cpu.info).vector_bytes < profile.vector_bytes)
        skip();
    unisort_context *context;
    assert_ok(us_context_open(&us_backend_direct, cpu.index, &context));
    profile.is_cpu = true;
    profile.max_group_size = 1;
    us_context_set_capabilities(context, &profile);
    return context;
}

static bool passes(unisort_context *context, const Case *what) {
    Trial trial = trial_make(what, 0);
    const unisort_arrays arrays = trial_arrays(&trial);
    const bool passed =
        succeeded(us_context_run_host(context, &what->problem, &arrays)) && trial_is_right(&trial);
    trial_free(&trial);
    if (!passed)
        print_case(what);
    return passed;
}

static bool has_huge_variant(const unisort_problem *problem) {
    return unisort_type_size(problem->key_type) >= 4 && problem->value_size != 8;
}

static void run_profile(Capabilities profile, uint64_t most_items, int cases) {
    unisort_context *context = open_as(profile);
    Dice dice = {profile.vector_bytes + most_items};
    bool passed = true;
    for (int i = 0; i < cases && passed; i++) {
        const Case what = roll_case(&dice, most_items);
        if (!profile.spill_limit || has_huge_variant(&what.problem))
            passed = passes(context, &what);
    }
    unisort_context_destroy(context);
    assert_true(passed);
}

/* Small leaves and poor samples take few items down every path. The usual ones reach the real
 * thresholds. */
static void sorts_with(uint32_t vector_bytes) {
    run_profile((Capabilities){.vector_bytes = vector_bytes,
                               .compute_units = 5,
                               .head_start = 1000,
                               .leaf_limit = 4096},
                40000, CASES_A_PROFILE);
    run_profile((Capabilities){.vector_bytes = vector_bytes,
                               .compute_units = 2,
                               .leaf_limit = 4096,
                               .sample_limit = 1},
                20000, CASES_A_PROFILE);
    run_profile((Capabilities){.vector_bytes = vector_bytes, .compute_units = 3}, 600000,
                CASES_A_PROFILE / 5);
    for (uint32_t threads = 1; threads <= 3; threads += 2)
        run_profile((Capabilities){.vector_bytes = vector_bytes,
                                   .compute_units = threads,
                                   .leaf_limit = 4096,
                                   .bucket_limit = 4 * threads,
                                   .spill_limit = 8192},
                    200000, CASES_A_PROFILE / 3);
}

static void sorts_with_32_byte_vectors(void **state) {
    (void)state;
    sorts_with(32);
}

static void sorts_with_64_byte_vectors(void **state) {
    (void)state;
    sorts_with(64);
}

/* Each thread sees one half: the first constant, the second falling. Ties must keep their order. */
static void a_constant_stripe_is_not_reversed(void **state) {
    (void)state;
    enum { COUNT = 16384 };
    static uint64_t keys[COUNT];
    for (uint64_t i = 0; i < COUNT; i++)
        keys[i] = i < COUNT / 2 ? COUNT : COUNT - i;
    const Case what = {.problem = {.size = sizeof what.problem,
                                   .operation = UNISORT_ARGSORT,
                                   .key_type = UNISORT_U32,
                                   .count = COUNT},
                       .pattern = keys,
                       .pattern_length = COUNT};
    unisort_context *context =
        open_as((Capabilities){.vector_bytes = 32, .compute_units = 2, .leaf_limit = 1024});
    const bool passed = passes(context, &what);
    unisort_context_destroy(context);
    assert_true(passed);
}

/* ---- Keys at the edges of each method ---- */

enum { EDGE_COUNT = 20011 };

static const unisort_type unsigned_types[] = {UNISORT_U8, UNISORT_U16, UNISORT_U32, UNISORT_U64};

/* Sorts the keys on one thread and on three, with vectors of the widest kind. */
static void assert_sorts(unisort_type type, const uint64_t *keys) {
    const FoundDevice cpu = cpu_or_skip();
    const Case what = {
        .problem = {.size = sizeof what.problem, .key_type = type, .count = EDGE_COUNT},
        .on_host = true,
        .pattern = keys,
        .pattern_length = EDGE_COUNT};
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        unisort_context *context =
            open_as((Capabilities){.vector_bytes = us_direct_capabilities(cpu.info).vector_bytes,
                                   .compute_units = threads,
                                   .leaf_limit = threads == 1 ? 0 : 4096});
        const bool passed = passes(context, &what);
        unisort_context_destroy(context);
        assert_true(passed);
    }
}

/* Constant keys, and labels that wrap round zero, each with one key just outside them. */
static void one_stray_key_is_noticed_anywhere(void **state) {
    (void)state;
    static const uint64_t places[] = {
        0, 1, 239, 240, 256, 4079, 4080, EDGE_COUNT - 257, EDGE_COUNT - 1};
    static uint64_t keys[EDGE_COUNT];
    for (size_t type = 0; type < LENGTH_OF(unsigned_types); type++) {
        const uint64_t mask = dist_all_ones(unsigned_types[type]);
        for (uint64_t values = 1; values <= 32; values += 31) {
            for (size_t place = 0; place <= LENGTH_OF(places); place++) {
                for (uint64_t i = 0; i < EDGE_COUNT; i++)
                    keys[i] = (dist_mix(i) % values - 7) & mask;
                if (place < LENGTH_OF(places))
                    keys[places[place]] = (place % 2 ? values - 7 : 0 - UINT64_C(8)) & mask;
                assert_sorts(unsigned_types[type], keys);
            }
        }
    }
}

/* Even keys but for one falling cluster, of every size from one sweep of bins.h to too many. */
static void crowded_bins_are_settled(void **state) {
    (void)state;
    static uint64_t keys[EDGE_COUNT];
    for (uint64_t crowd = 6; crowd <= 40; crowd++) {
        for (uint64_t i = 0; i < EDGE_COUNT; i++)
            keys[i] = i < crowd ? (UINT64_C(1) << 62) + 1000 - i : dist_mix(i);
        assert_sorts(UNISORT_U64, keys);
    }
}

/* Falling keys, which need no reference sort. */
static bool long_call_passes(void) {
    enum { COUNT = 5 << 20 };
    uint32_t *keys = allocate(COUNT, sizeof *keys);
    for (uint32_t i = 0; i < COUNT; i++)
        keys[i] = COUNT - 1 - i;
    const unisort_problem problem = {
        .size = sizeof problem, .key_type = UNISORT_U32, .count = COUNT};
    const unisort_arrays arrays = {.size = sizeof arrays, .keys_in = keys, .keys_out = keys};
    bool passed = succeeded(unisort_run_host(&problem, &arrays, "cpu"));
    for (uint32_t i = 0; i < COUNT; i++)
        passed = passed && keys[i] == i;
    free(keys);
    return passed;
}

static void *call_repeatedly(void *failures) {
    for (uint64_t seed = 0; seed < CALLS_EACH; seed++) {
        const Case what = pairs_case(LONG_COUNT / 3 + seed, seed);
        *(int *)failures += !host_call_passes(&what, "cpu");
        if (seed == CALLS_EACH / 2)
            *(int *)failures += !long_call_passes();
    }
    return NULL;
}

/* One caller at a time has the helpers, and the others work alone or, if long, wait. */
static void callers_share_the_crew(void **state) {
    (void)state;
    cpu_or_skip();
    pthread_t callers[CALLERS];
    int failures[CALLERS] = {0};
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&callers[i], NULL, call_repeatedly, &failures[i]), 0);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL);
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(failures[i], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_on_common_widths_are_direct),
        cmocka_unit_test(sorts_with_32_byte_vectors),
        cmocka_unit_test(sorts_with_64_byte_vectors),
        cmocka_unit_test(a_constant_stripe_is_not_reversed),
        cmocka_unit_test(one_stray_key_is_noticed_anywhere),
        cmocka_unit_test(crowded_bins_are_settled),
        cmocka_unit_test(callers_share_the_crew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) ? EXIT_FAILURE : EXIT_SUCCESS;
}
