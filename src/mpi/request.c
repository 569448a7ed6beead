#include "mpi/request.h"

#include <inttypes.h>

#include "core/descriptor.h"
#include "core/job.h"
#include "core/operands.h"

/* As for counts: no size in bytes can overflow. */
static const uint64_t MAX_ROOM = UINT64_C(1) << 48;

/* A larger size is one that was never set. */
enum { MAX_REPORT_BYTES = 4096 };

unisort_mpi_share unisort_mpi_share_of(uint64_t total, int rank, int ranks) {
    if (rank < 0 || rank >= ranks)
        return (unisort_mpi_share){0};
    uint64_t least = total / (uint64_t)ranks;
    uint64_t larger = total % (uint64_t)ranks; /* so many shares have one more */
    return (unisort_mpi_share){.first = (uint64_t)rank * least + us_min((uint64_t)rank, larger),
                               .count = least + ((uint64_t)rank < larger)};
}

/* ---- On one rank ---- */

static unisort_status take_problem(const unisort_problem *given, Request *request) {
    unisort_problem *problem = &request->problem;
    US_TRY(us_import_problem(given, problem));
    if (problem->operation != UNISORT_SORT && problem->operation != UNISORT_SORT_PAIRS)
        return US_INVALID("the operation must be UNISORT_SORT or UNISORT_SORT_PAIRS; for an "
                          "argsort, sort pairs whose values are the positions");
    if (problem->row_length || problem->segment_count)
        return US_INVALID("the ranks sort one array; leave row_length and segment_count 0");
    US_TRY(us_job_make(problem, &request->job));
    request->item_bytes[KEYS] = request->job.key_bytes;
    request->item_bytes[VALUES] = request->job.value_bytes;
    return UNISORT_OK;
}

static Location location_of(const void *array) {
    return (Location){.address = (uintptr_t)array, .room = UINTPTR_MAX - (uintptr_t)array};
}

/* The rules of unisort_run_host(), for outputs of another length than the inputs. */
static unisort_status check_columns(const Request *request) {
    static const Slot inputs[COLUMNS] = {SLOT_KEYS_IN, SLOT_VALUES_IN};
    static const Slot outputs[COLUMNS] = {SLOT_KEYS_OUT, SLOT_VALUES_OUT};
    if (request->room > MAX_ROOM)
        return US_INVALID("room %" PRIu64 " is above the limit of 2^48", request->room);
    Operands operands = us_operands(&request->job, 0);
    Location locations[SLOT_COUNT] = {0};
    for (int column = 0; column < COLUMNS; column++) {
        operands.at[outputs[column]].bytes = request->room * request->item_bytes[column];
        US_TRY(us_check_presence(&operands, inputs[column], request->in.column[column]));
        US_TRY(us_check_presence(&operands, outputs[column], request->out.column[column]));
        locations[inputs[column]] = location_of(request->in.column[column]);
        locations[outputs[column]] = location_of(request->out.column[column]);
    }
    return us_check_locations(&operands, locations);
}

static unisort_status take_arrays(const unisort_arrays *given, Request *request) {
    unisort_arrays *arrays = &request->arrays;
    US_TRY(us_import_arrays(given, arrays));
    request->in = (Items){{(char *)arrays->keys_in, (char *)arrays->values_in}};
    request->out = (Items){{arrays->keys_out, arrays->values_out}};
    request->is_in_place = arrays->keys_in == arrays->keys_out ||
                           (arrays->values_in && arrays->values_in == arrays->values_out);
    return check_columns(request);
}

static unisort_status take_arguments(const unisort_problem *problem, const unisort_arrays *arrays,
                                     const unisort_mpi_report *report, Request *request) {
    US_TRY(take_problem(problem, request));
    US_TRY(take_arrays(arrays, request));
    if (report && (report->size < sizeof *report || report->size > MAX_REPORT_BYTES))
        return US_INVALID("unisort_mpi_report.size is %zu; set it to sizeof(unisort_mpi_report)",
                          report->size);
    return UNISORT_OK;
}

/* ---- Between the ranks ---- */

static unisort_status compare_with_first_rank(const Team *team, const Request *request) {
    const unisort_problem *problem = &request->problem;
    const struct {
        const char *name;
        uint32_t value;
    } terms[] = {
        {"operation", problem->operation},
        {"key_type", problem->key_type},
        {"direction", problem->direction},
        {"value_size", request->item_bytes[VALUES]},
        {"begin_bit", problem->begin_bit},
        {"end_bit", problem->end_bit ? problem->end_bit : 8 * request->item_bytes[KEYS]},
    };
    enum { TERMS = sizeof terms / sizeof *terms };
    uint32_t first[TERMS];
    for (size_t i = 0; i < TERMS; i++)
        first[i] = terms[i].value;
    MPI_Bcast(first, TERMS, MPI_UINT32_T, 0, team->comm);
    for (size_t i = 0; i < TERMS; i++) {
        if (terms[i].value != first[i])
            return US_INVALID("%s is %u, but %u on rank 0; the ranks must agree on it",
                              terms[i].name, terms[i].value, first[i]);
    }
    return UNISORT_OK;
}

static unisort_status find_share(const Team *team, Request *request) {
    MPI_Allreduce(&request->problem.count, &request->total, 1, MPI_UINT64_T, MPI_SUM, team->comm);
    request->share = unisort_mpi_share_of(request->total, team->rank, team->size);
    if (request->room < request->share.count)
        return US_INVALID("room is %" PRIu64 ", but this rank gets %" PRIu64 " of the %" PRIu64
                          " items; unisort_mpi_share_of() tells how many",
                          request->room, request->share.count, request->total);
    return UNISORT_OK;
}

unisort_status us_request_make(const Team *team, const unisort_problem *problem,
                               const unisort_arrays *arrays, uint64_t room,
                               const unisort_mpi_report *report, Request *request) {
    *request = (Request){.room = room};
    US_TRY(us_team_agree(team, take_arguments(problem, arrays, report, request)));
    US_TRY(us_team_agree(team, compare_with_first_rank(team, request)));
    return us_team_agree(team, find_share(team, request));
}
