/* The searches count in one unit, which must suit the costliest arc. Where that rounds the other
 * costs, this keeps it from showing in the paths. */
#ifndef UNISORT_KPATHS_ROUNDING_H
#define UNISORT_KPATHS_ROUNDING_H

#include "yen.h"

/* As yen_solve(), but it may give the graph a finer scale. */
bool solve_precisely(Searcher *searcher, Graph *graph, Question question, Paths *paths);

/* The sum of the costs that the file gave the path's arcs. */
void format_path_cost(const Graph *graph, const Path *path, char text[COST_CHARS]);

#endif
