#include "graph.h"

#include <inttypes.h>

#include "arrays.h"

enum { FIRST_ARC_ROOM = 1024 };

bool parse_count(const char *text, u32 limit, u32 *count) {
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    *count = (u32)value;
    return *text >= '0' && *text <= '9' && *end == '\0' && value <= limit;
}

static bool grow(Graph *graph, Failure *failure) {
    if (graph->arc_room == MAX_ARCS)
        return FAIL(failure, "has more than %d arcs", MAX_ARCS);
    graph->arc_room = graph->arc_room ? 2 * graph->arc_room : FIRST_ARC_ROOM;
    return (RESIZE(graph->tails, graph->arc_room) && RESIZE(graph->heads, graph->arc_room) &&
            RESIZE(graph->lines, graph->arc_room) && RESIZE(graph->decimals, graph->arc_room)) ||
           NO_MEMORY(failure);
}

static bool append(Graph *graph, u32 tail, u32 head, Decimal cost, u64 line, Failure *failure) {
    if (graph->arc_count == graph->arc_room && !grow(graph, failure))
        return false;
    u32 arc = graph->arc_count++;
    graph->tails[arc] = tail;
    graph->heads[arc] = head;
    graph->decimals[arc] = cost;
    graph->lines[arc] = line;
    return true;
}

bool graph_add_arc(Graph *graph, const char *const fields[COLUMNS], u64 line, Failure *failure) {
    static const char *const roles[COLUMNS] = {"first node", "second node", "cost"};
    for (int column = 0; column < COLUMNS; column++) {
        if (*fields[column] == '\0')
            return FAIL(failure, "line %" PRIu64 ": the %s is missing", line, roles[column]);
    }
    Decimal cost;
    if (!decimal_parse(fields[COST], &cost))
        return FAIL(failure, "line %" PRIu64 ": the cost '%s' is not a finite number", line,
                    fields[COST]);
    if (cost.is_negative)
        return FAIL(failure, "line %" PRIu64 ": the cost %s is negative; costs must be 0 or more",
                    line, fields[COST]);

    u32 from = names_add(&graph->nodes, fields[FROM]), to = names_add(&graph->nodes, fields[TO]);
    if (from == NONE || to == NONE)
        return NO_MEMORY(failure);
    if (from == to) /* no loopless path takes it */
        return true;
    return append(graph, from, to, cost, line, failure) &&
           (!graph->is_undirected || append(graph, to, from, cost, line, failure));
}

bool graph_finish(Graph *graph, Failure *failure) {
    if (!RESIZE(graph->costs, graph->arc_count))
        return NO_MEMORY(failure);
    graph->scale = costs_scale(graph->decimals, graph->arc_count, NO_CEILING, graph->costs);
    return true;
}

bool graph_node(Graph *graph, const char *name, u32 *node, Failure *failure) {
    u32 number;
    if (parse_count(name, graph->declared_nodes, &number) && number > 0) {
        *node = names_add(&graph->nodes, name + strspn(name, "0"));
        return *node != NONE || NO_MEMORY(failure);
    }
    *node = names_find(&graph->nodes, name);
    return *node != NONE || FAIL(failure, "unknown node '%s'", name);
}

void graph_free(Graph *graph) {
    names_free(&graph->nodes);
    free(graph->tails);
    free(graph->heads);
    free(graph->lines);
    free(graph->decimals);
    free(graph->costs);
}
