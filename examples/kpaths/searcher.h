/* The device's share of Yen's algorithm: the adjacency, the searches and the ranking. */
#ifndef UNISORT_KPATHS_SEARCHER_H
#define UNISORT_KPATHS_SEARCHER_H

#include "device.h"
#include "host_search.h"

#define NO_LIMIT ((Cost){(u64)1 << 63, 0})

/* Starts out as all zero but for `device`, and may serve one question after another. */
typedef struct Searcher {
    Device *device;
    const Graph *graph;
    const Tree *host_tree;
    u32 target;
    u64 launches_left; /* until `host` takes its share */
    HostSearch host;
    u32 groups; /* that the last three slabs have room for */
    u32 next_stamp;
    Slab tails, heads, costs;
    Slab starts, order, tree;
    Slab batch, outcomes;
    unisort_buffer zones, banned; /* within `batch`, after the spurs */
    Slab keys, ranks, detour;
    Slab visits, lists, offers;
} Searcher;

/* Takes the graph to the device, and finds the tree of shortest paths to `target`. */
bool searcher_start(Searcher *searcher, const Graph *graph, u32 target, Tree *tree);

/* Ends a question. The graph and the tree must last until then. */
void searcher_stop(Searcher *searcher);

/* Finds the best path from each spur that costs at most `limit`, or gives up on that spur after
 * about `allowance` arcs. */
bool searcher_run(Searcher *searcher, const Batch *batch, Cost limit, u64 allowance,
                  Outcome *outcomes);

/* For a batch of one spur whose best path has that `cost`: the arcs of its detour, backwards. */
bool searcher_trace(Searcher *searcher, const Batch *batch, Cost cost, u32 *arcs);

/* The stable order of `count` keys. */
bool searcher_argsort(Searcher *searcher, const u64 *keys, u32 count, u32 *order);

#endif
