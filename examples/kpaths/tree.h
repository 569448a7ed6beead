/* The tree of shortest paths to the target. Numbering it in preorder tells in two comparisons
 * whether one node's way to the target passes another. */
#ifndef UNISORT_KPATHS_TREE_H
#define UNISORT_KPATHS_TREE_H

#include "graph.h"

typedef struct Tree {
    TreeNode *nodes;
    u32 *next_arcs; /* NONE at the target, and where no path leads to it */
} Tree;

/* From what the search from the target has left. False if memory has run out. */
bool tree_build(const Graph *graph, const Visit *visits, Tree *tree);

void tree_free(Tree *tree);

#endif
