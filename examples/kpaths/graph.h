/* A graph as the list of its arcs, and the readers of its files. */
#ifndef UNISORT_KPATHS_GRAPH_H
#define UNISORT_KPATHS_GRAPH_H

#include "costs.h"
#include "names.h"
#include "table.h"

enum { FROM, TO, COST, COLUMNS };

/* Twice as many nodes, and the arcs of two paths, can be counted in 32 bits. */
enum { MAX_ARCS = 1 << 29 };

typedef struct Graph {
    bool is_undirected; /* set before reading: each line gives two arcs */
    Names nodes;
    u32 declared_nodes; /* DIMACS: nodes 1 to this exist, also those that no arc names */

    u32 arc_count, arc_room;
    u32 *tails, *heads;
    u64 *lines; /* of the file; they tell parallel arcs apart */
    Decimal *decimals;
    Cost *costs; /* the decimals in the units of `scale` */
    Scale scale;
} Graph;

bool dimacs_read(const char *path, Graph *graph, Failure *failure);

/* `columns` are names or numbers from 1, or all NULL for a table of just three. */
bool edge_list_read(const char *path, char *const columns[COLUMNS], Graph *graph, Failure *failure);

/* For the readers. */
bool graph_add_arc(Graph *graph, const char *const fields[COLUMNS], u64 line, Failure *failure);
bool graph_finish(Graph *graph, Failure *failure);

/* Finds the node that a user names. */
bool graph_node(Graph *graph, const char *name, u32 *node, Failure *failure);

/* The value of a text of digits alone, up to `limit`. */
bool parse_count(const char *text, u32 limit, u32 *count);

void graph_free(Graph *graph);

#endif
