/* Yen's algorithm for the k shortest loopless paths. */
#ifndef UNISORT_KPATHS_YEN_H
#define UNISORT_KPATHS_YEN_H

#include "searcher.h"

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
