#include "mpi/exchange.h"

#include <stdlib.h>
#include <string.h>

#include "core/sorted_runs.h"

unisort_status us_routes_alloc(const Team *team, Routes *routes) {
    size_t ranks = (size_t)team->size;
    *routes = (Routes){
        .send_at = calloc(ranks + 1, sizeof(uint64_t)),
        .receive_at = calloc(ranks + 1, sizeof(uint64_t)),
        .scratch = calloc((1 + CUT_SCRATCH_WORDS) * ranks, sizeof(uint64_t)),
        .messages = calloc(2 * ranks, sizeof(MPI_Request)),
    };
    bool has_all = routes->send_at && routes->receive_at && routes->scratch && routes->messages;
    return has_all ? UNISORT_OK : US_NO_HOST_MEMORY();
}

void us_routes_free(Routes *routes) {
    free(routes->send_at);
    free(routes->receive_at);
    free(routes->scratch);
    free(routes->messages);
}

/* ---- Splitting ---- */

static void add_all(void *group, uint64_t *numbers, size_t count) {
    const Team *team = group;
    MPI_Allreduce(MPI_IN_PLACE, numbers, (int)count, MPI_UINT64_T, MPI_SUM, team->comm);
}

static void add_earlier(void *group, uint64_t *numbers, size_t count) {
    const Team *team = group;
    MPI_Exscan(MPI_IN_PLACE, numbers, (int)count, MPI_UINT64_T, MPI_SUM, team->comm);
    if (team->rank == 0) /* MPI leaves its result undefined */
        memset(numbers, 0, count * sizeof *numbers);
}

void us_routes_find(const Team *team, const Request *request, Items sorted, Routes *routes) {
    size_t ranks = (size_t)team->size;
    uint64_t *firsts = routes->scratch;
    for (int rank = 0; rank < team->size; rank++)
        firsts[rank] = unisort_mpi_share_of(request->total, rank, team->size).first;
    const Coder coder = us_coder(&request->job);
    const SortedRun run = {sorted.column[KEYS], request->problem.count};
    const Peers peers = {add_all, add_earlier, (void *)team};
    us_cut_runs(&coder, &run, 1, firsts, ranks, &peers, routes->send_at, firsts + ranks);
    routes->send_at[ranks] = run.count;

    uint64_t *lengths = routes->scratch;
    for (size_t rank = 0; rank < ranks; rank++)
        lengths[rank] = routes->send_at[rank + 1] - routes->send_at[rank];
    MPI_Alltoall(lengths, 1, MPI_UINT64_T, routes->receive_at + 1, 1, MPI_UINT64_T, team->comm);
    for (size_t rank = 0; rank < ranks; rank++)
        routes->receive_at[rank + 1] += routes->receive_at[rank];
}

bool us_pieces_are_in_order(const Team *team, const Request *request, const Routes *routes,
                            Items received) {
    const Coder coder = us_coder(&request->job);
    const char *keys = received.column[KEYS];
    for (int rank = 1; rank < team->size; rank++) {
        uint64_t seam = routes->receive_at[rank];
        if (seam > 0 && seam < request->share.count &&
            us_code_at(&coder, keys, seam - 1) > us_code_at(&coder, keys, seam))
            return false;
    }
    return true;
}

/* ---- Sending ---- */

/* One column, cut into a piece for each rank. */
typedef struct Pieces {
    char *items;
    const uint64_t *at;
    uint32_t item_bytes;
} Pieces;

typedef struct Span {
    char *start;
    uint64_t bytes;
} Span;

/* Up to `limit` bytes of a rank's piece, after the first `done`. */
static Span part_of(Pieces pieces, int rank, uint64_t done, uint64_t limit) {
    uint64_t bytes = (pieces.at[rank + 1] - pieces.at[rank]) * pieces.item_bytes;
    if (done >= bytes)
        return (Span){0};
    return (Span){pieces.items + pieces.at[rank] * pieces.item_bytes + done,
                  us_min(bytes - done, limit)};
}

/* Starts the next message of every piece that has one, and gives their number. Each rank begins
 * with its own neighbours, so that they do not all turn to the same one. */
static int start_round(const Team *team, Pieces from, Pieces to, uint64_t done, uint64_t limit,
                       MPI_Request *messages) {
    int count = 0;
    for (int step = 1; step < team->size; step++) {
        int source = (team->rank + team->size - step) % team->size;
        Span in = part_of(to, source, done, limit);
        if (in.bytes)
            MPI_Irecv(in.start, (int)in.bytes, MPI_BYTE, source, 0, team->comm, &messages[count++]);
        int target = (team->rank + step) % team->size;
        Span out = part_of(from, target, done, limit);
        if (out.bytes)
            MPI_Isend(out.start, (int)out.bytes, MPI_BYTE, target, 0, team->comm,
                      &messages[count++]);
    }
    return count;
}

/* Both ends of a message start it in the same round, so no rank waits for a later one. */
static void exchange_column(const Team *team, Pieces from, Pieces to, uint64_t limit,
                            MPI_Request *messages) {
    int count = start_round(team, from, to, 0, limit, messages);
    Span own = part_of(from, team->rank, 0, UINT64_MAX);
    if (own.bytes)
        memcpy(to.items + to.at[team->rank] * to.item_bytes, own.start, own.bytes);
    for (uint64_t done = limit; count > 0; done += limit) {
        MPI_Waitall(count, messages, MPI_STATUSES_IGNORE);
        count = start_round(team, from, to, done, limit, messages);
    }
}

void us_exchange(const Team *team, const Request *request, const Routes *routes, Items sorted,
                 Items received, uint64_t message_bytes) {
    for (int column = 0; column < COLUMNS; column++) {
        Pieces from = {sorted.column[column], routes->send_at, request->item_bytes[column]};
        Pieces to = {received.column[column], routes->receive_at, request->item_bytes[column]};
        exchange_column(team, from, to, message_bytes, routes->messages);
    }
}
