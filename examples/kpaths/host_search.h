/* Searches on the calling thread, for work that would take less time than a launch. */
#ifndef UNISORT_KPATHS_HOST_SEARCH_H
#define UNISORT_KPATHS_HOST_SEARCH_H

#include "batch.h"

/* Starts out as all zero. */
typedef struct HostSearch {
    const Graph *graph;
    const Tree *tree;
    u32 target, stamp;
    u32 *starts, *order; /* for the owner to fill, as the device has them */
    Visit *visits;
    u32 *lists;
} HostSearch;

/* False if memory has run out; free it even then. */
bool host_search_create(HostSearch *host, const Graph *graph, const Tree *tree, u32 target);
void host_search_free(HostSearch *host);

/* As searcher_run(), but it stops once a launch would have been quicker. Returns for how many of
 * the first spurs it has left an outcome. */
u32 host_search_run(HostSearch *host, const Batch *batch, Cost limit, u64 allowance,
                    Outcome *outcomes);

/* The arcs of the detour that the last search found from the node `spur`, backwards. */
void host_search_trace(const HostSearch *host, u32 spur, u32 *arcs);

#endif
