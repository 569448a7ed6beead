/* The sort across ranks, with the seam that tests need. */
#ifndef UNISORT_MPI_SORT_H
#define UNISORT_MPI_SORT_H

#include "unisort/mpi.h"

/* unisort_mpi_sort(), in messages of at most `message_bytes`, which is the same on all ranks. */
unisort_status us_mpi_sort(const unisort_problem *problem, const unisort_arrays *arrays,
                           uint64_t room, const char *device, MPI_Comm comm,
                           unisort_mpi_report *report, uint64_t message_bytes);

#endif
