/* The records that the host and the kernels exchange. */
#ifndef UNISORT_KPATHS_LAYOUT_H
#define UNISORT_KPATHS_LAYOUT_H

#include <unisort/scalars.h>

#define NONE 0xffffffffu /* no node, no arc */

/* A 128-bit integer: a fixed-point cost above a 32-bit count of arcs. Its sums are exact in any
 * order, and the count makes every cycle cost something, so all devices find the same paths. */
typedef struct Cost {
    u64 high, low;
} Cost;

/* What a search knows of a node. It holds only if `stamp` is that search's, which saves clearing
 * the whole array for a search that sees a few nodes. */
typedef struct Visit {
    Cost cost;
    u32 arc; /* by which the node is reached */
    u32 stamp;
    u32 is_open;    /* the node waits in the open list; if that is a heap, its place from 1 */
    u32 last_offer; /* of this round, counted from 1 */
} Visit;

/* A way to reach a node, found in this round. The offers for one node form a chain. */
typedef struct Offer {
    Cost cost;
    u32 arc, node;
    u32 previous; /* counted from 1; 0 ends the chain */
} Offer;

/* A node's subtree in the tree of shortest paths to the target, as a range of preorder numbers. It
 * is empty if no path leads from the node to the target. */
typedef struct Span {
    u32 first, end;
} Span;

typedef struct TreeNode {
    Cost to_target;
    Span span;
} TreeNode;

/* A path falls into stretches that follow the tree, which are counted along the path. The subtrees
 * of their top nodes cut the preorder numbers into zones, in each of which the same ones overlap.
 */
typedef struct Zone {
    u32 first;
    u32 earliest, innermost; /* of those stretches, or NONE */
    u32 bottom;              /* the number of the node at which the innermost starts */
} Zone;

/* A node at which a search leaves a path. The path up to there is the root. */
typedef struct Spur {
    Cost root_cost;
    u32 node, position;
    u32 stretch;                  /* the one that holds the node */
    u32 first_banned, end_banned; /* an ascending list of the arcs that it may not leave by */
} Spur;

typedef struct Outcome {
    Cost cost;    /* of the whole path */
    u32 last_arc; /* of the detour, after which the path follows the tree; or NONE */
    u32 gave_up;  /* the allowance ran out, and `cost` is only a lower bound */
} Outcome;

/* All that a group keeps in local memory. */
enum { OPEN_COUNTER, OFFER_COUNTER, WORK_COUNTER, COUNTERS };

typedef struct GraphParams {
    u32 node_count, arc_count;
} GraphParams;

typedef struct SearchParams {
    Cost limit;    /* costlier paths are of no interest */
    u64 allowance; /* a search gives up after the round in which it has seen this many arcs */
    GraphParams graph;
    u32 target;
    u32 spur_count; /* 0 asks for the tree */
    u32 zone_count;
    u32 first_stamp;
} SearchParams;

typedef struct TraceParams {
    u32 spur, target;
} TraceParams;

#endif
