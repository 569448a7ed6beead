#include "rounding.h"

#include <limits.h>
#include <sys/param.h>

#include "arrays.h"

typedef struct Ranked {
    long double cost;
    u32 place;
    Path path;
} Ranked;

static Total path_total(const Graph *graph, const Path *path) {
    return total_of(graph->decimals, path->arcs, arcs_in(path->cost));
}

void format_path_cost(const Graph *graph, const Path *path, char text[COST_CHARS]) {
    total_format(path_total(graph, path), text);
}

/* An arc that costs more than all these paths is on none of the best, whatever its cost. */
static void refine_scale(Graph *graph, const Paths *paths) {
    int ceiling = INT_MIN;
    for (u32 i = 0; i < paths->count; i++)
        ceiling = MAX(ceiling, total_ceiling(path_total(graph, &paths->items[i])));
    graph->scale = costs_scale(graph->decimals, graph->arc_count, ceiling, graph->costs);
}

static int compare_ranked(const void *first, const void *second) {
    const Ranked *a = first, *b = second;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (arcs_in(a->path.cost) != arcs_in(b->path.cost))
        return arcs_in(a->path.cost) < arcs_in(b->path.cost) ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

/* A unit that suits the last path may not tell far cheaper ones apart. */
static bool sort_by_totals(const Graph *graph, Paths *paths) {
    Ranked *ranked = NULL;
    if (!RESIZE(ranked, paths->count))
        return false;
    for (u32 i = 0; i < paths->count; i++) {
        char cost[COST_CHARS];
        format_path_cost(graph, &paths->items[i], cost);
        ranked[i] = (Ranked){strtold(cost, NULL), i, paths->items[i]};
    }
    qsort(ranked, paths->count, sizeof *ranked, compare_ranked);
    for (u32 i = 0; i < paths->count; i++)
        paths->items[i] = ranked[i].path;
    free(ranked);
    return true;
}

bool solve_precisely(Searcher *searcher, Graph *graph, Question question, Paths *paths) {
    while (yen_solve(searcher, graph, question, paths)) {
        if (paths->count == 0 || !cost_is_coarse(paths->items[paths->count - 1].cost, graph->scale))
            return !graph->scale.is_rounded || sort_by_totals(graph, paths) ||
                   NO_MEMORY(searcher->device->failure);
        refine_scale(graph, paths);
        paths_free(paths);
    }
    return false;
}
