/* Each rank sorts its items, the runs are cut where the shares begin, the pieces are exchanged, and
 * each rank merges those that it got. They lie in rank order, so a second stable sort merges them:
 * on a device that is quicker than comparing their heads on the host. */
#include "mpi/sort.h"

#include <inttypes.h>
#include <string.h>

#include "backend_opencl/pages.h"
#include "mpi/exchange.h"
#include "mpi/placement.h"

/* MPI counts in int, and Linux moves less than 2 GiB between processes in one call. */
enum { MESSAGE_BYTES = 1 << 30 };

typedef struct Sort {
    Team team;
    Request request;
    Placement placement;
    Routes routes;
    Items spare; /* stands in for outputs that are too short for the inputs, or are the inputs */
    Items received;
    unisort_mpi_report report;
    double lap_start;
} Sort;

static double lap(Sort *sort) {
    double start = sort->lap_start;
    sort->lap_start = MPI_Wtime();
    return sort->lap_start - start;
}

/* ---- Items ---- */

static unisort_status alloc_items(const Request *request, uint64_t count, Items *items) {
    for (int column = 0; column < COLUMNS; column++) {
        uint64_t bytes = count * request->item_bytes[column];
        items->column[column] = bytes ? us_alloc_pages(bytes) : NULL;
        if (bytes && !items->column[column])
            return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY,
                           "the host has no room for a copy of %" PRIu64 " items; use more hosts",
                           count);
    }
    return UNISORT_OK;
}

static void free_items(Items items) {
    free(items.column[KEYS]);
    free(items.column[VALUES]);
}

static void copy_share(const Request *request, Items to, Items from) {
    for (int column = 0; column < COLUMNS; column++) {
        if (to.column[column] && from.column[column] && to.column[column] != from.column[column])
            memcpy(to.column[column], from.column[column],
                   request->share.count * request->item_bytes[column]);
    }
}

/* `to` is never `from`, so a failed try leaves all that the next one needs. */
static unisort_status sort_here(Sort *sort, Items to, Items from, uint64_t count) {
    unisort_problem problem = sort->request.problem;
    problem.count = count;
    unisort_arrays arrays = sort->request.arrays;
    arrays.keys_in = from.column[KEYS];
    arrays.keys_out = to.column[KEYS];
    arrays.values_in = from.column[VALUES];
    arrays.values_out = to.column[VALUES];
    unisort_device_info *device = &sort->placement.device;
    unisort_status status = us_from_core(unisort_run_host(&problem, &arrays, device->id));

    /* Other ranks may hold all of a GPU's memory. */
    bool tries_cpu = status == UNISORT_ERROR_OUT_OF_MEMORY && sort->placement.is_auto &&
                     device->kind == UNISORT_DEVICE_GPU &&
                     unisort_host_device(&problem, "cpu", device) == UNISORT_OK;
    return tries_cpu ? us_from_core(unisort_run_host(&problem, &arrays, device->id)) : status;
}

/* ---- The phases ---- */

static bool needs_spare(const Request *request) {
    return request->is_in_place || request->problem.count > request->room;
}

static unisort_status prepare(Sort *sort, const char *device) {
    const Request *request = &sort->request;
    US_TRY(us_place(&sort->team, device, &sort->placement));
    if (needs_spare(request))
        US_TRY(alloc_items(request, us_max(request->problem.count, request->share.count),
                           &sort->spare));
    US_TRY(alloc_items(request, request->share.count, &sort->received));
    return us_routes_alloc(&sort->team, &sort->routes);
}

/* Inputs are replaced only once no rank can fail any more. */
static unisort_status merge(Sort *sort) {
    const Request *request = &sort->request;
    Items merged = sort->received;
    unisort_status status = UNISORT_OK;
    if (!us_pieces_are_in_order(&sort->team, request, &sort->routes, sort->received)) {
        merged = request->is_in_place ? sort->spare : request->out;
        status = sort_here(sort, merged, sort->received, request->share.count);
    }
    US_TRY(us_team_agree(&sort->team, status));
    copy_share(request, request->out, merged);
    return UNISORT_OK;
}

static unisort_status run_phases(Sort *sort, const char *device, uint64_t message_bytes) {
    const Team *team = &sort->team;
    const Request *request = &sort->request;
    US_TRY(us_team_agree(team, prepare(sort, device)));
    sort->report.setup_seconds = lap(sort);

    Items sorted = needs_spare(request) ? sort->spare : request->out;
    US_TRY(us_team_agree(team, sort_here(sort, sorted, request->in, request->problem.count)));
    sort->report.sort_seconds = lap(sort);
    if (team->size == 1) {
        copy_share(request, request->out, sorted);
        return UNISORT_OK;
    }

    us_routes_find(team, request, sorted, &sort->routes);
    sort->report.split_seconds = lap(sort);
    us_exchange(team, request, &sort->routes, sorted, sort->received, message_bytes);
    sort->report.exchange_seconds = lap(sort);
    US_TRY(merge(sort));
    sort->report.merge_seconds = lap(sort);
    return UNISORT_OK;
}

/* ---- The public function ---- */

static void give_report(Sort *sort, unisort_mpi_report *report) {
    sort->report.size = report->size;
    sort->report.share = sort->request.share;
    memcpy(sort->report.device, sort->placement.device.id, sizeof report->device);
    memset(report, 0, report->size); /* the fields that only a newer header knows */
    *report = sort->report;
}

unisort_status us_mpi_sort(const unisort_problem *problem, const unisort_arrays *arrays,
                           uint64_t room, const char *device, MPI_Comm comm,
                           unisort_mpi_report *report, uint64_t message_bytes) {
    Sort sort = {0};
    US_TRY(us_team_open(comm, &sort.team));
    lap(&sort);
    unisort_status status =
        us_request_make(&sort.team, problem, arrays, room, report, &sort.request);
    if (status == UNISORT_OK)
        status = run_phases(&sort, device, message_bytes);
    if (status == UNISORT_OK && report)
        give_report(&sort, report);
    free_items(sort.spare);
    free_items(sort.received);
    us_routes_free(&sort.routes);
    us_team_close(&sort.team);
    return status;
}

unisort_status unisort_mpi_sort(const unisort_problem *problem, const unisort_arrays *arrays,
                                uint64_t room, const char *device, MPI_Comm comm,
                                unisort_mpi_report *report) {
    return us_mpi_sort(problem, arrays, room, device, comm, report, MESSAGE_BYTES);
}
