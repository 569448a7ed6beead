#include "tree.h"

#include "arrays.h"

/* Lists the nodes so that each comes after its children, which `waiting` counts. A node's span is
 * left as its place within its parent's. */
static u32 measure_subtrees(u32 node_count, const u32 *parents, u32 *waiting, TreeNode *nodes,
                            u32 *upwards) {
    u32 count = 0;
    for (u32 leaf = 0; leaf < node_count; leaf++) {
        for (u32 node = leaf; parents[node] != NONE && waiting[node] == 0; node = parents[node]) {
            Span *span = &nodes[node].span, *above = &nodes[parents[node]].span;
            *span = (Span){above->end, above->end + span->end};
            above->end = span->end;
            waiting[node] = NONE;
            waiting[parents[node]]--;
            upwards[count++] = node;
        }
    }
    return count;
}

bool tree_build(const Graph *graph, const Visit *visits, Tree *tree) {
    size_t node_count = graph->nodes.count;
    u32 *scratch = calloc(node_count, sizeof(u32[3]));
    if (!scratch || !RESIZE(tree->nodes, node_count) || !RESIZE(tree->next_arcs, node_count)) {
        free(scratch);
        return false;
    }
    u32 *parents = scratch, *waiting = parents + node_count, *upwards = waiting + node_count;
    for (u32 node = 0; node < node_count; node++) {
        bool is_reached = visits[node].stamp != 0;
        u32 arc = tree->next_arcs[node] = is_reached ? visits[node].arc : NONE;
        tree->nodes[node] = (TreeNode){visits[node].cost, {0, is_reached}};
        parents[node] = arc == NONE ? NONE : graph->heads[arc];
        if (arc != NONE)
            waiting[parents[node]]++;
    }
    for (u32 i = measure_subtrees(node_count, parents, waiting, tree->nodes, upwards); i-- > 0;) {
        Span *span = &tree->nodes[upwards[i]].span;
        u32 base = tree->nodes[parents[upwards[i]]].span.first;
        *span = (Span){base + span->first, base + span->end};
    }
    free(scratch);
    return true;
}

void tree_free(Tree *tree) {
    free(tree->nodes);
    free(tree->next_arcs);
}
