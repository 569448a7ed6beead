/* Sorts one array that is spread over the ranks of an MPI communicator: libunisort-mpi.
 *
 * Joined in rank order, the outputs hold the bytes that unisort_run_host() gives for the inputs
 * joined in rank order. Each rank ends with an equal share, to within one item, whatever the keys
 * are and wherever they start. */
#ifndef UNISORT_MPI_H
#define UNISORT_MPI_H

#include <mpi.h>

#include "unisort.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A stretch of the whole array. */
typedef struct unisort_mpi_share {
    uint64_t first;
    uint64_t count;
} unisort_mpi_share;

/* What `rank` gets of `total` items: total / ranks, and one more if rank < total % ranks. Nothing
 * unless 0 <= rank < ranks. */
unisort_mpi_share unisort_mpi_share_of(uint64_t total, int rank, int ranks);

/* What a sort did on this rank. */
typedef struct unisort_mpi_report {
    size_t size;             /* set to sizeof(unisort_mpi_report) before the call */
    unisort_mpi_share share; /* what its outputs hold */
    char device[16];         /* "cuda:1" */
    /* Each includes the wait for slower ranks. */
    double setup_seconds;
    double sort_seconds;
    double split_seconds;
    double exchange_seconds;
    double merge_seconds;
} unisort_mpi_report;

/* Every rank of `comm` calls this at once, from a thread that may call MPI.
 *
 * `problem` is a UNISORT_SORT or UNISORT_SORT_PAIRS of one array, and its `count` is this rank's.
 * The ranks agree on the operation, key type, direction, value size and bit range.
 *
 * `arrays` are host arrays. Each output has room for `room` items, at least the rank's share, and
 * what lies past the share may be overwritten. An output may be its input.
 *
 * `device` is named as for unisort_run_host(). "auto" deals the GPUs of a host out to its ranks, or
 * takes the CPU if it has none; "cuda" and "opencl" deal out those of one backend. `report` may be
 * NULL.
 *
 * If any rank fails, all return its status and keep their inputs. If MPI itself fails during the
 * call, it ends the job, since the other ranks could not be told. */
unisort_status unisort_mpi_sort(const unisort_problem *problem, const unisort_arrays *arrays,
                                uint64_t room, const char *device, MPI_Comm comm,
                                unisort_mpi_report *report);

/* One line on the calling thread's latest failure in unisort_mpi_sort(): the lowest rank that
 * failed, and the cause. */
const char *unisort_mpi_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
