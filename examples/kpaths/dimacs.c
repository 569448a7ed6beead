/* The format of the 9th DIMACS challenge: "c" comments, "p sp NODES ARCS", "a FROM TO COST". */
#include <inttypes.h>
#include <string.h>

#include "graph.h"

typedef struct Dimacs {
    Graph *graph;
    bool has_problem;
    u32 declared_arcs;
    u64 arcs_read;
} Dimacs;

static bool read_problem(Dimacs *dimacs, const Row *row, Failure *failure) {
    if (dimacs->has_problem)
        return FAIL(failure, "line %" PRIu64 ": a second problem line", row->line);
    dimacs->has_problem = true;
    if (row->count != 4 || strcmp(row->fields[1], "sp") != 0 ||
        !parse_count(row->fields[2], UINT32_MAX, &dimacs->graph->declared_nodes) ||
        !parse_count(row->fields[3], MAX_ARCS >> dimacs->graph->is_undirected,
                     &dimacs->declared_arcs))
        return FAIL(failure, "line %" PRIu64 ": expected 'p sp NODES ARCS', with at most %d arcs",
                    row->line, MAX_ARCS >> dimacs->graph->is_undirected);
    return true;
}

static bool read_arc(Dimacs *dimacs, const Row *row, Failure *failure) {
    if (!dimacs->has_problem)
        return FAIL(failure, "line %" PRIu64 ": an arc before 'p sp NODES ARCS'", row->line);
    if (row->count != 1 + COLUMNS || strchr(row->fields[1 + COST], ','))
        return FAIL(failure, "line %" PRIu64 ": expected 'a FROM TO COST'", row->line);
    const char *fields[COLUMNS] = {[COST] = row->fields[1 + COST]};
    for (int end = FROM; end <= TO; end++) {
        const char *name = row->fields[1 + end];
        u32 node;
        if (!parse_count(name, dimacs->graph->declared_nodes, &node) || node == 0)
            return FAIL(failure, "line %" PRIu64 ": unknown node '%s'; the nodes are 1 to %u",
                        row->line, name, dimacs->graph->declared_nodes);
        fields[end] = name + strspn(name, "0");
    }
    dimacs->arcs_read++;
    return graph_add_arc(dimacs->graph, fields, row->line, failure);
}

static bool read_line(void *state, const Row *row, Failure *failure) {
    const char *kind = row->fields[0];
    if (strcmp(kind, "a") == 0)
        return read_arc(state, row, failure);
    if (strcmp(kind, "p") == 0)
        return read_problem(state, row, failure);
    return *kind == 'c' ||
           FAIL(failure, "line %" PRIu64 ": a line of a .gr file starts with c, p or a, not '%s'",
                row->line, kind);
}

bool dimacs_read(const char *path, Graph *graph, Failure *failure) {
    Dimacs dimacs = {.graph = graph};
    const TableReader reader = {.handle = read_line, .state = &dimacs, .only_blanks = true};
    if (!table_read(path, &reader, failure))
        return false;
    if (!dimacs.has_problem)
        return FAIL(failure, "has no line 'p sp NODES ARCS'");
    if (dimacs.arcs_read != dimacs.declared_arcs)
        return FAIL(failure, "announces %u arcs but holds %" PRIu64, dimacs.declared_arcs,
                    dimacs.arcs_read);
    return graph_finish(graph, failure);
}
