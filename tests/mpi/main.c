/* Usage: launch.sh RANKS test_mpi [BITS]
 *
 * With BITS, the only test is one in which each rank sends just over 2^BITS keys of 8 bytes. */
#include <stdio.h>

#include "suite.h"

static bool is_refused_without_mpi(void) {
    return unisort_mpi_sort(NULL, NULL, 0, NULL, MPI_COMM_WORLD, NULL) == UNISORT_ERROR_INVALID &&
           strstr(unisort_mpi_last_error(), "MPI_Init");
}

int main(int argc, char **argv) {
    setenv("CMOCKA_TEST_ABORT", "1", true); /* or the other ranks would wait for this one */
    unsetenv("POCL_MAX_PTHREAD_COUNT");
    unsetenv("POCL_CPU_MAX_CU_COUNT");
    assert_true(is_refused_without_mpi());
    MPI_Init(&argc, &argv);
    if (rank_in(MPI_COMM_WORLD) > 0)
        assert_non_null(freopen("/dev/null", "w", stdout));

    int failures = argc > 1 ? run_long_messages(atoi(argv[1]))
                            : run_placement() + run_failures() + run_results();
    MPI_Finalize();
    assert_true(is_refused_without_mpi());
    return failures != 0;
}
