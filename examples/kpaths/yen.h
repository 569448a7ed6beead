/* Yen's algorithm for the k shortest loopless paths. */
#ifndef UNISORT_KPATHS_YEN_H
#define UNISORT_KPATHS_YEN_H

#include "searcher.h"

typedef struct Path {
    Cost cost;
    u32 *arcs;     /* arcs_in(cost) of them */
    u32 deviation; /* where it leaves the path that it was made from */
    u32 *banned;   /* ascending: the arcs by which it and earlier paths with that root go on */
    u32 banned_count;
    u32 *unsearched; /* ascending: the positions of the spurs that may yet give a candidate */
    u32 unsearched_count;
    u64 allowance; /* that their last searches had */
} Path;

typedef struct Paths {
    Path *items;
    u32 count;
} Paths;

typedef struct Question {
    u32 source, target, k;
} Question;

/* Paths come by cost, then by their number of arcs. Free them even if this fails. */
bool yen_solve(Searcher *searcher, const Graph *graph, Question question, Paths *paths);

void paths_free(Paths *paths);

#endif
