/* The ranks of one call, and how they stay in step when some of them fail. */
#ifndef UNISORT_MPI_TEAM_H
#define UNISORT_MPI_TEAM_H

#include "core/error.h"
#include "unisort/mpi.h"

typedef struct Team {
    MPI_Comm comm; /* apart from the caller's messages; its errors are fatal, so none is checked */
    int rank;
    int size;
} Team;

/* Collective. It fails only where no message can be sent. */
unisort_status us_team_open(MPI_Comm comm, Team *team);
void us_team_close(Team *team);

/* Collective. Gives every rank the status and message of the lowest that failed. Each step that can
 * fail ends in this, before any rank waits for another. */
unisort_status us_team_agree(const Team *team, unisort_status mine);

/* The status of a call of libunisort, whose message becomes this library's. */
static inline unisort_status us_from_core(unisort_status status) {
    return status == UNISORT_OK ? status : US_FAIL(status, "%s", unisort_last_error());
}

#endif
