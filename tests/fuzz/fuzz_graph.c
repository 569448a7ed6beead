/* unisort-kpaths' graphs: each file as DIMACS, and as an edge list with each kind of --columns. */
#include "kpaths/graph.h"

#include "harness.h"

static void check_arc(const Graph *graph, u32 arc) {
    const u32 tail = graph->tails[arc], head = graph->heads[arc];
    CHECK(tail < graph->nodes.count && head < graph->nodes.count && tail != head);
    CHECK(names_find(&graph->nodes, graph->nodes.texts[tail]) == tail);
    CHECK(arcs_in(graph->costs[arc]) == 1);
    char text[COST_CHARS];
    total_format(total_of(graph->decimals, &arc, 1), text);
    CHECK(*text >= '0' && *text <= '9');
}

/* Without columns, as DIMACS. */
static bool read_graph(Input input, char *const *columns) {
    Failure failure = {0};
    Graph graph = {.is_undirected = input.size % 2};
    const bool is_read = columns ? edge_list_read(input.path, columns, &graph, &failure)
                                 : dimacs_read(input.path, &graph, &failure);
    if (!is_read)
        refusal(&failure);
    for (u32 arc = 0; is_read && arc < graph.arc_count; arc++)
        check_arc(&graph, arc);
    graph_free(&graph);
    return is_read;
}

Verdict read_input(Input input) {
    read_graph(input, (char *[]){"a", "b", "km"});
    read_graph(input, (char *[]){"3", "4", "2"});
    return (Verdict){.is_read = read_graph(input, NULL) || read_graph(input, (char *[COLUMNS]){0})};
}
