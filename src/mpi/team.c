#include "mpi/team.h"

#include <stdio.h>

static unisort_status check_mpi(int code) {
    if (code == MPI_SUCCESS)
        return UNISORT_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    return US_INVALID("MPI cannot use the communicator: %s", text);
}

unisort_status us_team_open(MPI_Comm comm, Team *team) {
    int has_started, has_ended, is_inter;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended)
        return US_INVALID("MPI is not running; sort between MPI_Init and MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return US_INVALID("the communicator is MPI_COMM_NULL");
    US_TRY(check_mpi(MPI_Comm_test_inter(comm, &is_inter)));
    if (is_inter)
        return US_INVALID("the communicator joins two groups; merge them with MPI_Intercomm_merge");

    US_TRY(check_mpi(MPI_Comm_dup(comm, &team->comm)));
    MPI_Comm_set_errhandler(team->comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(team->comm, &team->rank);
    MPI_Comm_size(team->comm, &team->size);
    return UNISORT_OK;
}

void us_team_close(Team *team) {
    MPI_Comm_free(&team->comm);
}

unisort_status us_team_agree(const Team *team, unisort_status mine) {
    int culprit = mine == UNISORT_OK ? team->size : team->rank;
    MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, team->comm);
    if (culprit == team->size)
        return mine;

    int status = (int)mine;
    char cause[MAX_MESSAGE_CHARS] = "";
    snprintf(cause, sizeof cause, "%s", unisort_mpi_last_error());
    MPI_Bcast(&status, 1, MPI_INT, culprit, team->comm);
    MPI_Bcast(cause, sizeof cause, MPI_CHAR, culprit, team->comm);
    return US_FAIL((unisort_status)status, "rank %d: %s", culprit, cause);
}
