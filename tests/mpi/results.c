/* What a sort gives, against the reference sort of the whole array. */
#include <inttypes.h>

#include "suite.h"

static void check(const Recipe *recipe, MPI_Comm comm, uint64_t message_bytes) {
    Spread spread = spread_make(recipe, comm);
    spread.message_bytes = message_bytes;
    if (spread_sort(&spread) != UNISORT_OK)
        fail_msg("seed %" PRIu64 ": %s", recipe->seed, unisort_mpi_last_error());
    assert_sorted(&spread);
    spread_free(&spread);
}

static Recipe roll_recipe(uint64_t seed) {
    static const uint32_t value_sizes[] = {4, 8, 1, 3, 16};
    Dice dice = {seed};
    Recipe recipe = {.seed = seed, .problem.size = sizeof recipe.problem};
    unisort_problem *problem = &recipe.problem;
    problem->key_type = (unisort_type)(UNISORT_U8 + seed % UNISORT_F64);
    problem->direction = (unisort_direction)roll_below(&dice, 2);
    problem->count = roll_length(&dice, 20000);
    if (roll_one_in(&dice, 2)) {
        problem->operation = UNISORT_SORT_PAIRS;
        /* Every rank would compile the kernels of each further pair of widths. */
        static const size_t sizes_by_key_bytes[] = {[1] = 1, [2] = 1, [4] = 5, [8] = 2};
        size_t sizes = sizes_by_key_bytes[unisort_type_size(problem->key_type)];
        problem->value_size = value_sizes[roll_below(&dice, sizes)];
    }
    if (!dist_is_float(problem->key_type) && roll_one_in(&dice, 3)) {
        problem->end_bit = 1 + (uint32_t)roll_below(&dice, dist_width(problem->key_type));
        problem->begin_bit = (uint32_t)roll_below(&dice, problem->end_bit);
    }
    recipe.distribution = (Distribution)roll_below(&dice, DIST_PAPER_UNIFORM);
    recipe.layout = (Layout)roll_below(&dice, LAYOUTS);
    recipe.in_place[0] = roll_one_in(&dice, 2);
    recipe.in_place[1] = roll_one_in(&dice, 2);
    recipe.extra_room = roll_one_in(&dice, 2) ? 0 : roll_length(&dice, 20000);
    return recipe;
}

/* The ranks form two groups of changing sizes, in reverse order, which sort at the same time. */
static void random_cases_on_any_communicator(void **state) {
    (void)state;
    int rank = rank_in(MPI_COMM_WORLD);
    for (int first_group = 0; first_group <= size_of(MPI_COMM_WORLD) / 2; first_group++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, rank < first_group, -rank, &comm);
        for (uint64_t i = 0; i < 72; i++) {
            Recipe recipe =
                roll_recipe(1000 * (uint64_t)(2 * first_group + (rank < first_group)) + i);
            check(&recipe, comm, INT32_MAX);
        }
        MPI_Comm_free(&comm);
    }
}

static void equal_keys_and_empty_ranks_end_in_equal_shares(void **state) {
    (void)state;
    static const uint64_t counts[] = {0, 1, 3, 10001};
    for (size_t i = 0; i < LENGTH_OF(counts) * LAYOUTS; i++) {
        Recipe recipe = pairs_recipe(counts[i / LAYOUTS]);
        recipe.distribution = DIST_CONSTANT;
        recipe.layout = (Layout)(i % LAYOUTS);
        check(&recipe, MPI_COMM_WORLD, INT32_MAX);
    }
}

static void an_empty_rank_needs_no_arrays(void **state) {
    (void)state;
    const uint8_t key = 7;
    uint8_t sorted = 0;
    uint64_t count = rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1;
    uint64_t room = rank_in(MPI_COMM_WORLD) == 0;
    unisort_problem problem = {.size = sizeof problem, .key_type = UNISORT_U8, .count = count};
    unisort_arrays arrays = {
        .size = sizeof arrays, .keys_in = count ? &key : NULL, .keys_out = room ? &sorted : NULL};
    assert_ok(unisort_mpi_sort(&problem, &arrays, room, NULL, MPI_COMM_WORLD, NULL));
    assert_int_equal(sorted, room ? key : 0);
}

/* The limit is no whole number of items, and the pieces need different numbers of messages. */
static void long_pieces_go_as_several_messages(void **state) {
    (void)state;
    enum { LIMIT = 1001 };
    int longest = 0;
    for (uint64_t seed = 0; seed < 2 * LAYOUTS; seed++) {
        Recipe recipe = pairs_recipe(30000);
        recipe.seed = seed;
        recipe.layout = (Layout)(seed % LAYOUTS);
        recipe.distribution = seed < LAYOUTS ? DIST_RANDOM : DIST_REVERSED;
        spies.longest_message = longest;
        check(&recipe, MPI_COMM_WORLD, LIMIT);
        longest = spies.longest_message;
    }
    assert_int_equal(longest, size_of(MPI_COMM_WORLD) > 1 ? LIMIT : 0);
}

static void the_callers_messages_are_left_alone(void **state) {
    (void)state;
    int word = 0;
    MPI_Request request;
    MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    Recipe recipe = pairs_recipe(1000);
    check(&recipe, MPI_COMM_WORLD, INT32_MAX);
    MPI_Send(&(int){42}, 1, MPI_INT, rank_in(MPI_COMM_WORLD), 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    assert_int_equal(word, 42);
}

static void shares_of_what_is_no_rank_are_empty(void **state) {
    (void)state;
    assert_int_equal(unisort_mpi_share_of(10, 3, 3).count, 0);
    assert_int_equal(unisort_mpi_share_of(10, -1, 3).count, 0);
    assert_int_equal(unisort_mpi_share_of(10, 0, 0).count, 0);
    assert_int_equal(unisort_mpi_share_of(UINT64_MAX, 1, 2).first, UINT64_C(1) << 63);
}

int run_results(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_cases_on_any_communicator),
        cmocka_unit_test(equal_keys_and_empty_ranks_end_in_equal_shares),
        cmocka_unit_test(an_empty_rank_needs_no_arrays),
        cmocka_unit_test(long_pieces_go_as_several_messages),
        cmocka_unit_test(the_callers_messages_are_left_alone),
        cmocka_unit_test(shares_of_what_is_no_rank_are_empty),
    };
    return cmocka_run_group_tests_name("results", tests, NULL, NULL);
}

/* The keys count down from the first rank to the last, so each sends all it has to one other. */
static void ranks_swap_all_their_keys(void **state) {
    uint64_t count = *(const uint64_t *)*state;
    uint64_t first = count * (uint64_t)rank_in(MPI_COMM_WORLD);
    uint64_t total = count * (uint64_t)size_of(MPI_COMM_WORLD);
    uint64_t *keys = allocate(count, sizeof *keys);
    for (uint64_t i = 0; i < count; i++)
        keys[i] = total - 1 - first - i;
    unisort_problem problem = {.size = sizeof problem, .key_type = UNISORT_U64, .count = count};
    unisort_arrays arrays = {.size = sizeof arrays, .keys_in = keys, .keys_out = keys};
    assert_ok(unisort_mpi_sort(&problem, &arrays, count, NULL, MPI_COMM_WORLD, NULL));
    uint64_t right = 0;
    while (right < count && keys[right] == first + right)
        right++;
    assert_int_equal(right, count);
    free(keys);
}

int run_long_messages(int bits) {
    uint64_t count = (UINT64_C(1) << bits) + 12345;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(ranks_swap_all_their_keys, &count)};
    return cmocka_run_group_tests_name("long messages", tests, NULL, NULL);
}
