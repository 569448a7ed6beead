/* Tells which spurs of a path have no way to the target. Each of those would search all that it
 * can reach; from the target's side, one flood answers for them all. */
#ifndef UNISORT_KPATHS_DEAD_ENDS_H
#define UNISORT_KPATHS_DEAD_ENDS_H

#include "batch.h"

/* Starts out as all zero but for `graph`. */
typedef struct DeadEnds {
    const Graph *graph;
    u32 *last_into, *previous_into; /* the arcs into each node, as chains */
    u8 *marks;                      /* of the nodes */
    bool *is_banned;                /* of the arcs */
    u32 *queue;
    u32 queued, flooded;
} DeadEnds;

/* Drops such spurs from the batch of the path `arcs`, from the last one back, until it has looked
 * at `allowance` arcs. False if memory has run out. */
bool dead_ends_drop(DeadEnds *ends, const u32 *arcs, u32 length, u64 allowance, Batch *batch);

void dead_ends_free(DeadEnds *ends);

#endif
