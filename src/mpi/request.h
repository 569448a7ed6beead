/* The arguments of a sort, checked on each rank and against those of the others. */
#ifndef UNISORT_MPI_REQUEST_H
#define UNISORT_MPI_REQUEST_H

#include "core/planner.h"
#include "mpi/team.h"

enum { KEYS, VALUES, COLUMNS };

/* Keys and their values, which are NULL in a sort of keys alone. */
typedef struct Items {
    char *column[COLUMNS];
} Items;

typedef struct Request {
    unisort_problem problem;
    unisort_arrays arrays;
    Job job;
    uint32_t item_bytes[COLUMNS];
    Items in;
    Items out;
    uint64_t room;
    bool is_in_place; /* in either column */
    uint64_t total;   /* of all ranks */
    unisort_mpi_share share;
} Request;

/* Collective, and fails on all ranks or none. */
unisort_status us_request_make(const Team *team, const unisort_problem *problem,
                               const unisort_arrays *arrays, uint64_t room,
                               const unisort_mpi_report *report, Request *request);

#endif
