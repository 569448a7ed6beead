/* What goes wrong on one rank is reported on all, and costs no rank its inputs. */
#include <stdio.h>

#include "suite.h"

static int last_rank(void) {
    return size_of(MPI_COMM_WORLD) - 1;
}

static bool is_last(void) {
    return rank_in(MPI_COMM_WORLD) == last_rank();
}

static Spread make_pairs(void) {
    Recipe recipe = pairs_recipe(1000);
    return spread_make(&recipe, MPI_COMM_WORLD);
}

static void assert_last_rank_failed(Spread *spread, unisort_status found, unisort_status wanted,
                                    const char *words) {
    char start[32];
    snprintf(start, sizeof start, "rank %d: ", last_rank());
    const char *message = unisort_mpi_last_error();
    if (found != wanted || strstr(message, start) != message || !strstr(message, words))
        fail_msg("wanted status %d and \"%s\", not %d and \"%s\"", wanted, words, found, message);
    assert_inputs_intact(spread);
    spread_free(spread);
}

/* Makes a change to `spread` on the last rank alone. */
#define assert_refused(change, status, words)                                                      \
    do {                                                                                           \
        Spread spread = make_pairs();                                                              \
        if (is_last())                                                                             \
            (void)(change);                                                                        \
        assert_last_rank_failed(&spread, spread_sort(&spread), status, words);                     \
    } while (0)

#define assert_invalid(change, words) assert_refused(change, UNISORT_ERROR_INVALID, words)

static void bad_arguments(void **state) {
    (void)state;
    uint64_t indices[1000];
    assert_invalid(spread.problem.size = 0, "unisort_problem.size");
    assert_invalid(spread.problem.key_type = 0, "not a unisort_type");
    assert_invalid(spread.problem.operation = UNISORT_ARGSORT, "values are the positions");
    assert_invalid(spread.problem.row_length = 1, "one array");
    assert_invalid(spread.problem.end_bit = 33, "bit range");
    assert_invalid(spread.arrays.keys_in = NULL, "keys_in is NULL");
    assert_invalid(spread.arrays.values_out = NULL, "values_out is NULL");
    assert_invalid(spread.arrays.indices = indices, "indices is set");
    assert_invalid(spread.arrays.keys_out = spread.columns[0].in + 4, "overlaps");
    assert_invalid(spread.room--, "but this rank gets");
    assert_invalid(spread.room = UINT64_MAX, "above the limit");
    assert_invalid(spread.report.size = 0, "unisort_mpi_report.size");
    assert_invalid(spread.device = "gpu", "not a device name");
    assert_refused(spread.device = "opencl:99", UNISORT_ERROR_NO_DEVICE, "no device opencl:99");
}

static void drop_values(Spread *spread) {
    spread->problem.operation = UNISORT_SORT;
    spread->arrays.values_in = spread->arrays.values_out = NULL;
}

static void ranks_that_disagree(void **state) {
    (void)state;
    if (last_rank() == 0)
        skip();
    assert_invalid(drop_values(&spread), "operation is 0, but 3 on rank 0");
    assert_invalid(spread.problem.key_type = UNISORT_I32, "key_type");
    assert_invalid(spread.problem.direction = UNISORT_DESCENDING, "direction");
    assert_invalid(spread.problem.value_size = 2, "value_size is 2, but 4 on rank 0");
    assert_invalid(spread.problem.begin_bit = 1, "begin_bit");
    assert_invalid(spread.problem.end_bit = 31, "end_bit is 31, but 32 on rank 0");
}

static void ranks_that_differ_only_in_the_means(void **state) {
    (void)state;
    Spread spread = make_pairs();
    if (is_last()) {
        spread.problem.end_bit = 32;
        spread.problem.algorithm = UNISORT_RADIX;
        spread.device = "cpu";
    }
    assert_ok(spread_sort(&spread));
    assert_sorted(&spread);
    spread_free(&spread);
}

static void a_device_that_fails_in_the_sort_or_the_merge(void **state) {
    (void)state;
    spies.sort_failure = UNISORT_ERROR_DEVICE;
    assert_refused(spies.sorts_left = 1, UNISORT_ERROR_DEVICE, "broken");
    if (last_rank() > 0)
        assert_refused(spies.sorts_left = 2, UNISORT_ERROR_DEVICE, "broken");
}

static int stop(void *context, double done) {
    (void)context, (void)done;
    return 1;
}

static void a_rank_that_works_in_chunks_and_may_be_stopped(void **state) {
    (void)state;
    Recipe recipe = pairs_recipe(1000000);
    Spread spread = spread_make(&recipe, MPI_COMM_WORLD);
    spread.problem.memory_limit = is_last() ? 1 << 20 : 0;
    assert_ok(spread_sort(&spread));
    assert_sorted(&spread);
    spread_free(&spread);

    spread = spread_make(&recipe, MPI_COMM_WORLD);
    spread.problem.memory_limit = is_last() ? 1 << 20 : 0;
    spread.arrays.progress = stop;
    assert_last_rank_failed(&spread, spread_sort(&spread), UNISORT_ERROR_STOPPED, "");
}

static void every_allocation_that_fails(void **state) {
    (void)state;
    for (int allocation = 1;; allocation++) {
        Spread spread = make_pairs();
        spies.allocations_left = is_last() ? allocation : 0;
        unisort_status status = spread_sort(&spread);
        spies.allocations_left = 0;
        if (status == UNISORT_OK) {
            assert_true(allocation > 4);
            assert_sorted(&spread);
            spread_free(&spread);
            return;
        }
        assert_last_rank_failed(&spread, status, UNISORT_ERROR_OUT_OF_MEMORY, "the host");
    }
}

static void assert_communicator_refused(MPI_Comm comm, const char *words) {
    assert_int_equal(unisort_mpi_sort(NULL, NULL, 0, NULL, comm, NULL), UNISORT_ERROR_INVALID);
    assert_non_null(strstr(unisort_mpi_last_error(), words));
}

static void communicators_that_cannot_sort(void **state) {
    (void)state;
    assert_communicator_refused(MPI_COMM_NULL, "MPI_COMM_NULL");
    assert_communicator_refused(MPI_COMM_WORLD, "rank 0: the unisort_problem is NULL");
    if (last_rank() == 0)
        return;
    MPI_Comm side, both;
    MPI_Comm_split(MPI_COMM_WORLD, is_last(), 0, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, is_last() ? 0 : last_rank(), 0, &both);
    assert_communicator_refused(both, "MPI_Intercomm_merge");
    MPI_Comm_free(&both);
    MPI_Comm_free(&side);
}

int run_failures(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments),
        cmocka_unit_test(ranks_that_disagree),
        cmocka_unit_test(ranks_that_differ_only_in_the_means),
        cmocka_unit_test(a_device_that_fails_in_the_sort_or_the_merge),
        cmocka_unit_test(a_rank_that_works_in_chunks_and_may_be_stopped),
        cmocka_unit_test(every_allocation_that_fails),
        cmocka_unit_test(communicators_that_cannot_sort),
    };
    return cmocka_run_group_tests_name("failures", tests, NULL, NULL);
}
