/* A request that breaks a rule of the header is refused with its cause, and changes nothing. */
#include "core/descriptor.h"
#include "core/seams.h"
#include "support/fixture.h"

/* ---- Problems ---- */

typedef struct BadProblem {
    const char *words; /* that the message must hold */
    unisort_problem problem;
} BadProblem;

#define TEN_U32 .key_type = UNISORT_U32, .count = 10

static const BadProblem bad_problems[] = {
    {"key_type", {.count = 10}},
    {"key_type", {.key_type = UNISORT_F64 + 1, .count = 10}},
    {"operation", {TEN_U32, .operation = 99}},
    {"direction", {TEN_U32, .direction = 2}},
    {"algorithm", {TEN_U32, .algorithm = 99}},
    {"row_length", {TEN_U32, .row_length = 3}},
    {"row_length", {TEN_U32, .row_length = 20}},
    {"segment_count", {TEN_U32, .row_length = 5, .segment_count = 2}},
    {"segment_count", {TEN_U32, .segment_count = UINT64_MAX}},
    {"count", {.key_type = UNISORT_U64, .count = UINT64_MAX / 4}},
    {"value_size", {TEN_U32, .operation = UNISORT_SORT_PAIRS}},
    {"value_size", {TEN_U32, .operation = UNISORT_SORT_PAIRS, .value_size = 17}},
    {"index_size", {TEN_U32, .operation = UNISORT_ARGSORT, .index_size = 2}},
    {"index_size",
     {.key_type = UNISORT_U8,
      .count = (1ULL << 32) - (1 << 16) + 1,
      .operation = UNISORT_ARGSORT,
      .index_size = 4}},
    {"bit", {TEN_U32, .end_bit = 33}},
    {"bit", {TEN_U32, .begin_bit = 32}},
    {"bit", {TEN_U32, .begin_bit = 8, .end_bit = 8}},
    {"bit", {TEN_U32, .begin_bit = 9, .end_bit = 8}},
    {"bit", {.key_type = UNISORT_F32, .count = 10, .end_bit = 16}},
    {"k is 0", {TEN_U32, .operation = UNISORT_TOP_K}},
    {"the array has only 10", {TEN_U32, .operation = UNISORT_TOP_K, .k = 11}},
    {"a row has only 5", {TEN_U32, .operation = UNISORT_TOP_K, .row_length = 5, .k = 6}},
    {"only 0", {.key_type = UNISORT_U32, .operation = UNISORT_TOP_K, .k = 1}},
    {"limit", {TEN_U32, .operation = UNISORT_TOP_K, .segment_count = 4, .k = 1ULL << 62}},
    {"one array", {TEN_U32, .operation = UNISORT_UNIQUE, .row_length = 5}},
    {"one array", {TEN_U32, .operation = UNISORT_RUN_LENGTHS, .segment_count = 1}},
    {"extras", {TEN_U32, .operation = UNISORT_UNIQUE, .extras = 4}},
    {"index_size", {TEN_U32, .operation = UNISORT_COUNT_DISTINCT, .index_size = 2}},
    {"index_size",
     {.key_type = UNISORT_U8,
      .count = 1ULL << 32,
      .operation = UNISORT_RUN_LENGTHS,
      .index_size = 4}},
    {"up to 1024",
     {.key_type = UNISORT_U32, .count = UNISORT_ODD_EVEN_LIMIT + 1, .algorithm = UNISORT_ODD_EVEN}},
};

static void bad_problems_are_refused(void **state) {
    (void)state;
    for (size_t i = 0; i < LENGTH_OF(bad_problems); i++) {
        unisort_problem problem = bad_problems[i].problem;
        problem.size = sizeof problem;
        Job job;
        assert_error(us_job_make(&problem, &job), UNISORT_ERROR_INVALID, bad_problems[i].words);
    }
}

static void short_indices_serve_short_rows_of_any_count(void **state) {
    (void)state;
    const unisort_problem problem = {.size = sizeof problem,
                                     .operation = UNISORT_ARGSORT,
                                     .key_type = UNISORT_U8,
                                     .count = 1ULL << 33,
                                     .row_length = 1 << 10,
                                     .index_size = 4};
    Job job;
    assert_ok(us_job_make(&problem, &job));
    assert_int_equal(job.value_bytes, 4);
}

static void descriptors_can_grow(void **state) {
    (void)state;
    struct {
        unisort_problem known;
        uint64_t unknown;
    } newer = {{TEN_U32}, 0};
    unisort_problem imported;
    assert_error(us_import_problem(&newer.known, &imported), UNISORT_ERROR_INVALID, "size");
    newer.known.size = sizeof newer;
    assert_ok(us_import_problem(&newer.known, &imported));
    newer.unknown = 1;
    assert_int_not_equal(us_import_problem(&newer.known, &imported), UNISORT_OK);
}

static void types_have_sizes_and_names(void **state) {
    (void)state;
    static const char *const names[] = {"u8",  "u16", "u32", "u64",  "i8",  "i16",
                                        "i32", "i64", "f16", "bf16", "f32", "f64"};
    for (unisort_type type = UNISORT_U8; type <= UNISORT_F64; type++) {
        assert_string_equal(unisort_type_name(type), names[type - UNISORT_U8]);
        assert_int_equal(8 * unisort_type_size(type), dist_width(type));
    }
    assert_null(unisort_type_name(0));
    assert_int_equal(unisort_type_size(UNISORT_F64 + 1), 0);
}

/* ---- Arrays and buffers ---- */

static Case segments_case(const uint64_t offsets[3]) {
    Case what = pairs_case(LONG_COUNT, 1);
    what.problem.segment_count = 2;
    what.offsets = offsets;
    return what;
}

static void null_arguments_are_refused(void **state) {
    const Case what = pairs_case(10, 1);
    const unisort_problem *problem = &what.problem;
    unisort_context *context = open_or_skip(*state);
    unisort_plan *plan = make_plan(context, &what);
    unisort_plan *no_plan = NULL;
    const unisort_status statuses[] = {
        unisort_sort(NULL, 10, UNISORT_F32),
        unisort_argsort((float[]){1}, NULL, 1, UNISORT_F32),
        unisort_run_host(NULL, &(unisort_arrays){.size = sizeof(unisort_arrays)}, *state),
        unisort_run_host(problem, NULL, *state),
        unisort_device_count(NULL),
        unisort_device_get(0, NULL),
        unisort_context_create(*state, NULL),
        unisort_context_device(context, NULL),
        unisort_buffer_alloc(NULL, 1, &(unisort_buffer){0}),
        unisort_buffer_alloc(context, 1, NULL),
        unisort_wait(NULL, NULL),
        unisort_plan_create(NULL, problem, &no_plan),
        unisort_plan_create(context, NULL, &no_plan),
        unisort_plan_create(context, problem, NULL),
        unisort_plan_run(NULL, &(unisort_buffers){.size = sizeof(unisort_buffers)}, NULL),
        unisort_plan_run(plan, NULL, NULL)};
    for (size_t i = 0; i < LENGTH_OF(statuses); i++)
        if (statuses[i] != UNISORT_ERROR_INVALID)
            fail_msg("call %zu gave status %d", i, statuses[i]);
    unisort_plan_destroy(no_plan);
    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
    unisort_context_destroy(NULL);
}

static void bad_host_arrays_are_refused(void **state) {
    const Case what = segments_case((uint64_t[]){0, 5, LONG_COUNT});
    Trial trial = trial_make(&what, 0);
    const unisort_arrays good = trial_arrays(&trial);
    char *keys = trial_items(&trial, SLOT_KEYS_IN);
    unisort_arrays bad;
#define assert_refused_after(change, words)                                                        \
    (bad = good, (change),                                                                         \
     assert_error(unisort_run_host(&what.problem, &bad, *state), UNISORT_ERROR_INVALID, words))
    assert_refused_after(bad.size = 0, "size");
    assert_refused_after(bad.keys_in = NULL, "keys_in");
    assert_refused_after(bad.keys_out = NULL, "keys_out");
    assert_refused_after(bad.values_in = NULL, "values_in");
    assert_refused_after(bad.values_out = NULL, "values_out");
    assert_refused_after(bad.offsets = NULL, "offsets");
    assert_refused_after(bad.keys_out = keys + 4, "overlap");
    assert_refused_after(bad.keys_out = keys - 1, "overlap");
    assert_refused_after(bad.values_out = keys, "overlap");
    assert_refused_after(bad.values_out = good.keys_out, "overlap");
    assert_refused_after(bad.offsets = ((uint64_t[]){0, 5, 4}), "offsets");
    assert_refused_after(bad.offsets = ((uint64_t[]){0, 5, LONG_COUNT + 1}), "offsets");
#undef assert_refused_after
    assert_true(trial_inputs_are_intact(&trial));
    trial_free(&trial);
}

static void bad_device_buffers_are_refused(void **state) {
    const Case what = segments_case((uint64_t[]){0, 5, LONG_COUNT});
    unisort_context *context = open_or_skip(*state);
    unisort_plan *plan = make_plan(context, &what);
    Trial trial = trial_make(&what, unisort_plan_workspace_bytes(plan));
    assert_ok(trial_upload(&trial, context, NULL));
    const unisort_buffers good = trial_buffers(&trial);
    const unisort_buffer next_key = {good.keys_in.memory, good.keys_in.offset + 4};
    unisort_buffers bad;
#define assert_refused_after(change, words)                                                        \
    (bad = good, (change),                                                                         \
     assert_error(unisort_plan_run(plan, &bad, NULL), UNISORT_ERROR_INVALID, words))
    assert_refused_after(bad.size = 0, "size");
    assert_refused_after(bad.keys_in.memory = NULL, "keys_in");
    assert_refused_after(bad.values_out.memory = NULL, "values_out");
    assert_refused_after(bad.offsets.memory = NULL, "offsets");
    assert_refused_after(bad.workspace.memory = NULL, "workspace");
    assert_refused_after(bad.workspace_bytes--, "workspace");
    assert_refused_after(bad.workspace.offset += 8, "align");
    assert_refused_after(bad.keys_in.offset += 2, "align");
    assert_refused_after(bad.values_out.offset += 1, "align");
    assert_refused_after(bad.offsets.offset += 4, "align");
    assert_refused_after(bad.keys_out = next_key, "overlap");
    assert_refused_after(bad.values_out = good.keys_in, "overlap");
    assert_refused_after(bad.keys_out = good.workspace, "overlap");
    assert_refused_after(bad.keys_in = good.workspace, "overlap");
    /* Only OpenCL is sure to know where an allocation ends. */
    if (strstr(*state, "opencl"))
        assert_refused_after(bad.keys_out.offset += 4096, "keys_out");
#undef assert_refused_after
    assert_ok(trial_download(&trial, context, NULL));
    assert_true(trial_inputs_are_intact(&trial));
    trial_free_buffers(&trial, context);
    trial_free(&trial);
    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
}

/* Passes the address of `onto` for `slot`, and the right ones for the other arrays. */
static void assert_move_is_refused(const char *device, OtherTask task, Slot slot, Slot onto) {
    const Case what = other_case(task, 1000, 1);
    Trial trial = trial_make(&what, 0);
    Trial moved = trial;
    moved.arrays[slot] = trial.arrays[onto];
    const unisort_arrays arrays = trial_arrays(&moved);
    const char *words = onto == SLOT_NONE          ? "is NULL"
                        : trial.arrays[slot].block ? "overlap"
                                                   : "does not use";
    assert_error(unisort_run_host(&what.problem, &arrays, device), UNISORT_ERROR_INVALID, words);
    assert_true(trial_inputs_are_intact(&trial));
    trial_free(&trial);
}

static void only_sorts_work_in_place(void **state) {
    assert_move_is_refused(*state, TOP_K_TASK, SLOT_KEYS_OUT, SLOT_KEYS_IN);
    assert_move_is_refused(*state, TOP_K_TASK, SLOT_INDICES, SLOT_KEYS_IN);
    assert_move_is_refused(*state, UNIQUE_TASK, SLOT_KEYS_OUT, SLOT_KEYS_IN);
    assert_move_is_refused(*state, UNIQUE_TASK, SLOT_COUNTS, SLOT_INDICES);
    assert_move_is_refused(*state, UNIQUE_TASK, SLOT_RUN_COUNT, SLOT_COUNTS);
    assert_move_is_refused(*state, RUN_LENGTHS_TASK, SLOT_KEYS_OUT, SLOT_KEYS_IN);
    assert_move_is_refused(*state, COUNT_DISTINCT_TASK, SLOT_COUNTS, SLOT_KEYS_IN);
}

static void each_operation_takes_just_its_own_arrays(void **state) {
    assert_move_is_refused(*state, TOP_K_TASK, SLOT_INDICES, SLOT_NONE);
    assert_move_is_refused(*state, TOP_K_TASK, SLOT_COUNTS, SLOT_INDICES);
    assert_move_is_refused(*state, UNIQUE_TASK, SLOT_RUN_COUNT, SLOT_NONE);
    assert_move_is_refused(*state, RUN_LENGTHS_TASK, SLOT_COUNTS, SLOT_NONE);
    assert_move_is_refused(*state, RUN_LENGTHS_TASK, SLOT_INDICES, SLOT_COUNTS);
    assert_move_is_refused(*state, COUNT_DISTINCT_TASK, SLOT_KEYS_OUT, SLOT_COUNTS);
}

/* A struct of the first release, with garbage where later fields would be. */
static void *cut_short(void *descriptor, size_t size, size_t first_size) {
    memset((char *)descriptor + first_size, 0xa5, size - first_size);
    memcpy(descriptor, &first_size, sizeof first_size);
    return descriptor;
}

static void programs_built_for_the_first_release_run(void **state) {
    enum { PROBLEM_BYTES = 64, ARRAYS_BYTES = 56, BUFFERS_BYTES = 128 };
    if (sizeof(void *) != 8)
        skip();
    const Case what = segments_case((uint64_t[]){0, 5, LONG_COUNT});
    unisort_problem problem = what.problem;
    cut_short(&problem, sizeof problem, PROBLEM_BYTES);

    Trial trial = trial_make(&what, 0);
    unisort_arrays arrays = trial_arrays(&trial);
    assert_ok(unisort_run_host(&problem, cut_short(&arrays, sizeof arrays, ARRAYS_BYTES), *state));
    assert_true(trial_is_right(&trial));
    trial_free(&trial);

    unisort_context *context = open_or_skip(*state);
    unisort_plan *plan = make_plan(context, &(Case){.problem = problem});
    trial = trial_make(&what, unisort_plan_workspace_bytes(plan));
    assert_ok(trial_upload(&trial, context, NULL));
    unisort_buffers buffers = trial_buffers(&trial);
    assert_ok(unisort_plan_run(plan, cut_short(&buffers, sizeof buffers, BUFFERS_BYTES), NULL));
    assert_ok(trial_download(&trial, context, NULL));
    assert_true(trial_is_right(&trial));
    trial_free_buffers(&trial, context);
    trial_free(&trial);
    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
}

static void keys_may_be_their_own_values(void **state) {
    const Case what = pairs_case(3, 0);
    const float keys[] = {3, 1, 2};
    float sorted[2][3];
    const unisort_arrays arrays = {.size = sizeof arrays,
                                   .keys_in = keys,
                                   .keys_out = sorted[0],
                                   .values_in = keys,
                                   .values_out = sorted[1]};
    assert_ok(unisort_run_host(&what.problem, &arrays, *state));
    assert_memory_equal(sorted, ((float[]){1, 2, 3, 1, 2, 3}), sizeof sorted);
}

static void an_impossible_allocation_is_an_error(void **state) {
    unisort_context *context = open_or_skip(*state);
    unisort_buffer buffer = {0};
    assert_error(unisort_buffer_alloc(context, 1ULL << 50, &buffer), UNISORT_ERROR_OUT_OF_MEMORY,
                 "");
    unisort_context_destroy(context);
}

int main(int argc, char **argv) {
    const struct CMUnitTest without_device[] = {
        cmocka_unit_test(bad_problems_are_refused),
        cmocka_unit_test(short_indices_serve_short_rows_of_any_count),
        cmocka_unit_test(descriptors_can_grow),
        cmocka_unit_test(types_have_sizes_and_names),
    };
    const struct CMUnitTest with_device[] = {
        cmocka_unit_test(null_arguments_are_refused),
        cmocka_unit_test(bad_host_arrays_are_refused),
        cmocka_unit_test(bad_device_buffers_are_refused),
        cmocka_unit_test(only_sorts_work_in_place),
        cmocka_unit_test(each_operation_takes_just_its_own_arrays),
        cmocka_unit_test(programs_built_for_the_first_release_run),
        cmocka_unit_test(keys_may_be_their_own_values),
        cmocka_unit_test(an_impossible_allocation_is_an_error),
    };
    if (cmocka_run_group_tests(without_device, NULL, NULL))
        return EXIT_FAILURE;
    return run_on_devices(argc > 1 ? argv[1] : NULL, with_device, LENGTH_OF(with_device));
}
