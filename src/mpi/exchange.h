/* From a sorted run on each rank to each rank's share, as one sorted piece from every run. */
#ifndef UNISORT_MPI_EXCHANGE_H
#define UNISORT_MPI_EXCHANGE_H

#include "mpi/request.h"

/* Who sends what to whom. The piece for or from rank r spans the items from at[r] to at[r + 1]. */
typedef struct Routes {
    uint64_t *send_at;
    uint64_t *receive_at;
    uint64_t *scratch;
    MPI_Request *messages;
} Routes;

/* The only part that can fail. Free the routes even then. */
unisort_status us_routes_alloc(const Team *team, Routes *routes);
void us_routes_free(Routes *routes);

/* Collective. Agrees the splitters, and cuts this rank's run at them. */
void us_routes_find(const Team *team, const Request *request, Items sorted, Routes *routes);

/* Collective. Longer pieces go as several messages of `message_bytes`, which is at most INT_MAX. */
void us_exchange(const Team *team, const Request *request, const Routes *routes, Items sorted,
                 Items received, uint64_t message_bytes);

/* Whether the pieces that this rank receives, laid end to end, are sorted already. */
bool us_pieces_are_in_order(const Team *team, const Request *request, const Routes *routes,
                            Items received);

#endif
