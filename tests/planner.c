/* The planner alone, for devices that need not exist and counts that no memory could hold. */
#include <inttypes.h>

#include "core/seams.h"
#include "support/profiles.h"
#include "support/requests.h"
#include "support/trial.h"

enum { KIB = 1024, RANDOM_PLANS = 20000 };

static const Capabilities sm_90 = {
    .has_lane_ops = true, .compute_units = 132, .max_group_size = 1024, .local_bytes = 227 * KIB};

/* ---- What every plan must obey ---- */

static void print_request(const unisort_problem *problem, const Capabilities *caps) {
    print_case(&(Case){.problem = *problem});
    print_error("  for a %s with %u units, groups of %u, %u local bytes, lane operations %d\n",
                caps->is_cpu ? "CPU" : "GPU", caps->compute_units, caps->max_group_size,
                caps->local_bytes, caps->has_lane_ops);
}

static Schedule make_schedule(const unisort_problem *problem, const Capabilities *caps) {
    Job job;
    Schedule schedule;
    assert_ok(us_job_make(problem, &job));
    const unisort_status status = us_schedule_make(&job, caps, &schedule);
    if (status != UNISORT_OK)
        print_request(problem, caps);
    assert_ok(status);
    return schedule;
}

static uint64_t slot_bytes(const unisort_problem *problem, const Schedule *schedule, Slot slot) {
    const unisort_operation op = problem->operation;
    const uint64_t rows = problem->row_length ? problem->count / problem->row_length : 1;
    const uint64_t ranges = problem->segment_count ? problem->segment_count : rows;
    const uint64_t items_out = op == UNISORT_TOP_K ? ranges * problem->k : problem->count;
    const bool finds_runs = op == UNISORT_UNIQUE || op == UNISORT_RUN_LENGTHS;
    const bool has_keys = op != UNISORT_ARGSORT && op != UNISORT_COUNT_DISTINCT;
    const bool has_indices = op <= UNISORT_TOP_K || problem->extras & UNISORT_WITH_INVERSE;
    const bool has_counts = op > UNISORT_UNIQUE || problem->extras & UNISORT_WITH_COUNTS;
    const uint64_t bytes[SLOT_COUNT] = {
        [SLOT_KEYS_IN] = problem->count * unisort_type_size(problem->key_type),
        [SLOT_KEYS_OUT] = has_keys * items_out * unisort_type_size(problem->key_type),
        [SLOT_VALUES_IN] = problem->count * problem->value_size,
        [SLOT_VALUES_OUT] = problem->count * problem->value_size,
        [SLOT_INDICES] = has_indices * items_out * problem->index_size,
        [SLOT_OFFSETS] = problem->segment_count ? 8 * (problem->segment_count + 1) : 0,
        [SLOT_COUNTS] = has_counts * (finds_runs ? problem->count : ranges) * problem->index_size,
        [SLOT_RUN_COUNT] = finds_runs ? 8 : 0,
        [SLOT_WORKSPACE] = schedule->workspace_bytes};
    return bytes[slot];
}

static const char *fault_in_places(const unisort_problem *problem, const Schedule *schedule,
                                   const Step *step) {
    if (step->place_count > MAX_STEP_PLACES)
        return "too many places";
    for (const Place *place = step->places; place < step->places + step->place_count; place++) {
        if (step->kind == STEP_LAUNCH && place->slot == SLOT_NONE)
            continue;
        const uint64_t room = slot_bytes(problem, schedule, place->slot);
        if (room == 0)
            return "a buffer that the run does not have";
        if (place->offset + (step->kind == STEP_LAUNCH ? 0 : step->bytes) > room)
            return "a place past the end of its buffer";
    }
    const Slot target = step->kind == STEP_LAUNCH ? SLOT_NONE : step->places[0].slot;
    if (target == SLOT_KEYS_IN || target == SLOT_VALUES_IN || target == SLOT_OFFSETS)
        return "a write to an input";
    return NULL;
}

static const char *fault_in_launch(const Capabilities *caps, const Step *step) {
    if (step->groups == 0 || step->groups > INT32_MAX)
        return "a number of groups that no driver takes";
    if (step->group_size == 0 || step->group_size > (caps->is_cpu ? 1 : caps->max_group_size))
        return "a group size that the device does not want";
    if (step->local_bytes > caps->local_bytes)
        return "too much local memory";
    if (step->kernel.lane_ops && (!caps->has_lane_ops || step->group_size % 32))
        return "lane operations without whole sets of lanes";
    if (step->kernel.vector_bytes > caps->vector_bytes)
        return "vectors wider than the device's";
    return NULL;
}

static void assert_plan_fits(const unisort_problem *problem, const Capabilities *caps) {
    Schedule schedule = make_schedule(problem, caps);
    for (size_t i = 0; i < schedule.step_count; i++) {
        const Step *step = &schedule.steps[i];
        const char *fault = fault_in_places(problem, &schedule, step);
        if (!fault && step->kind == STEP_LAUNCH)
            fault = fault_in_launch(caps, step);
        if (fault) {
            print_request(problem, caps);
            fail_msg("step %zu of \"%s\" has %s", i, schedule.method, fault);
        }
    }
    assert_true(schedule.step_count > 0 && schedule.method[0]);
    us_schedule_free(&schedule);
}

static void plans_fit_invented_devices(void **state) {
    (void)state;
    Dice dice = {1};
    for (unsigned i = 0; i < RANDOM_PLANS; i++) {
        const Capabilities caps = roll_capabilities(&dice);
        const unisort_problem problem = roll_problem(&dice, 1ULL << 31);
        assert_plan_fits(&problem, &caps);
    }
}

static void plans_fit_every_profile(void **state) {
    (void)state;
    Dice dice = {2};
    for (const Profile *profile = profiles; profile->name; profile++) {
        const Capabilities caps = profile_capabilities(profile, sm_90);
        for (unsigned i = 0; i < RANDOM_PLANS / 10; i++) {
            const unisort_problem problem =
                roll_problem(&dice, caps.bucket_limit ? 1 << 20 : 1 << 30);
            assert_plan_fits(&problem, &caps);
        }
    }
}

static void plans_fit_counts_past_32_bits(void **state) {
    (void)state;
    Dice dice = {3};
    for (unsigned planned = 0; planned < RANDOM_PLANS / 10;) {
        const Capabilities caps = roll_capabilities(&dice);
        const unisort_problem problem = roll_problem(&dice, 1ULL << 36);
        if (problem.count > INT32_MAX) {
            assert_plan_fits(&problem, &caps);
            planned++;
        }
    }
}

/* ---- Purity ---- */

static void assert_same_launch(const Step *a, const Step *b) {
    assert_string_equal(a->kernel.program, b->kernel.program);
    assert_string_equal(a->kernel.entry, b->kernel.entry);
    assert_int_equal(a->groups, b->groups);
    assert_int_equal(a->group_size, b->group_size);
    assert_int_equal(a->local_bytes, b->local_bytes);
    assert_int_equal(a->param_bytes, b->param_bytes);
    assert_memory_equal(a->params, b->params, a->param_bytes);
}

static void assert_same_schedule(const Schedule *a, const Schedule *b) {
    assert_string_equal(a->method, b->method);
    assert_int_equal(a->workspace_bytes, b->workspace_bytes);
    assert_int_equal(a->step_count, b->step_count);
    for (size_t i = 0; i < a->step_count; i++) {
        const Step *step = &a->steps[i];
        assert_int_equal(step->kind, b->steps[i].kind);
        assert_int_equal(step->bytes, b->steps[i].bytes);
        assert_int_equal(step->place_count, b->steps[i].place_count);
        for (size_t p = 0; p < step->place_count; p++) {
            assert_int_equal(step->places[p].slot, b->steps[i].places[p].slot);
            assert_int_equal(step->places[p].offset, b->steps[i].places[p].offset);
        }
        if (step->kind == STEP_LAUNCH)
            assert_same_launch(step, &b->steps[i]);
    }
}

static void a_plan_depends_only_on_problem_and_capabilities(void **state) {
    (void)state;
    Dice dice = {4};
    for (unsigned i = 0; i < RANDOM_PLANS / 10; i++) {
        const Capabilities caps[] = {roll_capabilities(&dice), roll_capabilities(&dice)};
        const unisort_problem problems[] = {roll_problem(&dice, 1 << 30),
                                            roll_problem(&dice, 1 << 30)};
        Schedule first = make_schedule(&problems[0], &caps[0]);
        Schedule between = make_schedule(&problems[1], &caps[1]);
        us_schedule_free(&between);
        Schedule again = make_schedule(&problems[0], &caps[0]);
        assert_same_schedule(&first, &again);
        us_schedule_free(&first);
        us_schedule_free(&again);
    }
}

/* ---- Memory ---- */

static const unisort_problem sorts[] = {{.operation = UNISORT_SORT},
                                        {.operation = UNISORT_ARGSORT_WITH_KEYS, .index_size = 4},
                                        {.operation = UNISORT_ARGSORT_WITH_KEYS, .index_size = 8},
                                        {.operation = UNISORT_SORT_PAIRS, .value_size = 4},
                                        {.operation = UNISORT_SORT_PAIRS, .value_size = 8}};

static uint64_t item_bytes_of(const unisort_problem *problem) {
    return unisort_type_size(problem->key_type) + problem->value_size + problem->index_size;
}

static void assert_lean(unisort_problem problem, const Capabilities *caps) {
    const uint64_t item_bytes = item_bytes_of(&problem);
    Schedule schedule = make_schedule(&problem, caps);
    const double copies = (double)schedule.workspace_bytes / (double)(problem.count * item_bytes);
    us_schedule_free(&schedule);
    /* The tables for segments of unknown length cost the same however narrow the items are. */
    const double table_share = problem.segment_count ? 0.35 / (double)item_bytes : 0;
    if (copies > 1.15 && copies > 1 + table_share) {
        print_request(&problem, caps);
        fail_msg("the workspace is %.3f times the keys and payload", copies);
    }
}

static void assert_lean_at_every_size(unisort_problem problem, const Capabilities *caps,
                                      bool in_segments) {
    for (problem.count = 1 << 24; problem.count <= 1 << 30; problem.count *= 4) {
        for (uint64_t length = problem.count; length > 1; length /= 4) {
            problem.row_length = in_segments ? 0 : length;
            problem.segment_count = in_segments ? problem.count / us_max(length, 256) : 0;
            assert_lean(problem, caps);
        }
    }
}

static void assert_lean_on_every_gpu(bool in_segments) {
    static const char *const chips[] = {"native", "sm_75", "sm_86", "small-gpu"};

    for (size_t chip = 0; chip < LENGTH_OF(chips); chip++) {
        const Capabilities caps = profile_capabilities(find_profile(chips[chip]), sm_90);
        for (size_t kind = 0; kind < LENGTH_OF(sorts); kind++) {
            unisort_problem problem = sorts[kind];
            problem.size = sizeof problem;
            for (problem.key_type = UNISORT_F64; problem.key_type; problem.key_type--)
                assert_lean_at_every_size(problem, &caps, in_segments);
        }
    }
}

static void large_gpu_rows_need_about_one_spare_copy(void **state) {
    (void)state;
    assert_lean_on_every_gpu(false);
}

static void large_gpu_segments_need_about_one_spare_copy(void **state) {
    (void)state;
    assert_lean_on_every_gpu(true);
}

/* Lists of blocks and of long piles take a share of the items besides. */
static void assert_lean_on_cpu(unisort_problem problem, const Capabilities *caps) {
    const uint64_t a_thread = 11 << 20;
    const uint64_t copy = problem.count * item_bytes_of(&problem);
    Schedule schedule = make_schedule(&problem, caps);
    const uint64_t bytes = schedule.workspace_bytes;
    us_schedule_free(&schedule);
    if (bytes > copy + copy / 64 + caps->compute_units * a_thread) {
        print_request(&problem, caps);
        fail_msg("the workspace has %" PRIu64 " bytes for %" PRIu64 " of items", bytes, copy);
    }
}

static void cpus_need_one_spare_copy_and_a_few_mib_a_thread(void **state) {
    (void)state;
    Dice dice = {0};
    for (int i = 0; i < RANDOM_PLANS; i++) {
        const Capabilities caps = {.is_cpu = true,
                                   .compute_units = (uint32_t)roll_length(&dice, 64),
                                   .max_group_size = 1,
                                   .vector_bytes = 16 << roll_below(&dice, 3)};
        unisort_problem problem = sorts[roll_below(&dice, LENGTH_OF(sorts))];
        problem.size = sizeof problem;
        problem.key_type = (unisort_type)(UNISORT_U8 + roll_below(&dice, UNISORT_F64));
        if (problem.index_size && roll_one_in(&dice, 2))
            problem.operation = UNISORT_ARGSORT;
        const uint64_t length = roll_length(&dice, 1 << 30);
        const uint64_t ranges = roll_one_in(&dice, 3) ? 1 : roll_length(&dice, (1 << 30) / length);
        problem.count = ranges * length;
        if (roll_one_in(&dice, 3))
            problem.segment_count = ranges;
        else
            problem.row_length = length;
        assert_lean_on_cpu(problem, &caps);
    }
}

/* Up to where the lists of blocks, or the items' excess over the output, fill what is kept. */
static void huge_cpu_sorts_borrow_enough_to_keep_their_workspace(void **state) {
    (void)state;
    static const struct {
        unisort_problem problem;
        uint64_t most_items;
    } kinds[] = {
        {{.key_type = UNISORT_F32}, 2000000000},
        {{.key_type = UNISORT_U64}, 1000000000},
        {{.operation = UNISORT_ARGSORT, .key_type = UNISORT_F32}, 1000000000},
        {{.operation = UNISORT_ARGSORT_WITH_KEYS, .key_type = UNISORT_I32}, 1000000000},
        {{.operation = UNISORT_ARGSORT, .key_type = UNISORT_F64}, 70000000},
        {{.operation = UNISORT_SORT_PAIRS, .key_type = UNISORT_U32, .value_size = 4}, 70000000},
    };
    Dice dice = {4};
    for (int i = 0; i < RANDOM_PLANS; i++) {
        const Capabilities caps = {.is_cpu = true,
                                   .compute_units = 1 + (uint32_t)roll_below(&dice, 4),
                                   .max_group_size = 1,
                                   .vector_bytes = 16 << roll_below(&dice, 3)};
        const size_t kind = roll_below(&dice, LENGTH_OF(kinds));
        unisort_problem problem = kinds[kind].problem;
        problem.size = sizeof problem;
        problem.count = 1 + (roll_below(&dice, kinds[kind].most_items) >> roll_below(&dice, 5));
        problem.segment_count = roll_one_in(&dice, 3) ? 1000 : 0;
        Schedule schedule = make_schedule(&problem, &caps);
        if (schedule.workspace_bytes > MAX_KEPT_BYTES)
            print_request(&problem, &caps);
        assert_in_range(schedule.workspace_bytes, 0, MAX_KEPT_BYTES);
        us_schedule_free(&schedule);
    }
}

static void very_many_long_rows_share_their_spare_copy(void **state) {
    (void)state;
    const unisort_problem problem = {
        .size = sizeof problem, .key_type = UNISORT_F32, .count = 1 << 30, .row_length = 1 << 20};
    Schedule schedule = make_schedule(&problem, &sm_90);
    assert_in_range(schedule.workspace_bytes, 0, problem.count * sizeof(float) / 4);
    us_schedule_free(&schedule);
}

static void top_k_of_a_long_array_needs_little_workspace(void **state) {
    (void)state;
    const unisort_problem problem = {.size = sizeof problem,
                                     .operation = UNISORT_TOP_K,
                                     .key_type = UNISORT_F32,
                                     .count = 1 << 28,
                                     .k = 1024};
    const Capabilities caps[] = {sm_90, {.is_cpu = true, .compute_units = 16, .vector_bytes = 32}};
    for (size_t i = 0; i < LENGTH_OF(caps); i++) {
        Schedule schedule = make_schedule(&problem, &caps[i]);
        assert_in_range(schedule.workspace_bytes, 0, problem.count * sizeof(float) / 8);
        us_schedule_free(&schedule);
    }
}

static void no_items_need_no_steps(void **state) {
    (void)state;
    const unisort_problem problem = {.size = sizeof problem, .key_type = UNISORT_F32};
    Schedule schedule = make_schedule(&problem, &sm_90);
    assert_int_equal(schedule.step_count, 0);
    assert_int_equal(schedule.workspace_bytes, 0);
    us_schedule_free(&schedule);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_fit_invented_devices),
        cmocka_unit_test(plans_fit_every_profile),
        cmocka_unit_test(plans_fit_counts_past_32_bits),
        cmocka_unit_test(a_plan_depends_only_on_problem_and_capabilities),
        cmocka_unit_test(large_gpu_rows_need_about_one_spare_copy),
        cmocka_unit_test(large_gpu_segments_need_about_one_spare_copy),
        cmocka_unit_test(cpus_need_one_spare_copy_and_a_few_mib_a_thread),
        cmocka_unit_test(huge_cpu_sorts_borrow_enough_to_keep_their_workspace),
        cmocka_unit_test(very_many_long_rows_share_their_spare_copy),
        cmocka_unit_test(top_k_of_a_long_array_needs_little_workspace),
        cmocka_unit_test(no_items_need_no_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
