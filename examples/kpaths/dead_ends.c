#include "dead_ends.h"

#include "arrays.h"

enum { UNSEEN, REACHED, ON_ROOT, ON_ROOT_WITH_WAY };

static bool chain_arcs(DeadEnds *ends) {
    const Graph *graph = ends->graph;
    ends->marks = calloc(graph->nodes.count, sizeof *ends->marks);
    ends->is_banned = calloc(graph->arc_count, sizeof *ends->is_banned);
    if (!ends->marks || !ends->is_banned || !RESIZE(ends->last_into, graph->nodes.count) ||
        !RESIZE(ends->previous_into, graph->arc_count) || !RESIZE(ends->queue, graph->nodes.count))
        return false;
    memset(ends->last_into, 0xff, graph->nodes.count * sizeof(u32));
    for (u32 arc = 0; arc < graph->arc_count; arc++) {
        ends->previous_into[arc] = ends->last_into[graph->heads[arc]];
        ends->last_into[graph->heads[arc]] = arc;
    }
    return true;
}

static void reach(DeadEnds *ends, u32 node) {
    ends->marks[node] = REACHED;
    ends->queue[ends->queued++] = node;
}

/* Reaches all that leads to the queued nodes past the root. False if the allowance ends first. */
static bool flood(DeadEnds *ends, u64 *allowance) {
    while (ends->flooded < ends->queued) {
        u32 head = ends->queue[ends->flooded++];
        for (u32 arc = ends->last_into[head]; arc != NONE; arc = ends->previous_into[arc]) {
            if ((*allowance)-- == 0)
                return false;
            u32 tail = ends->graph->tails[arc];
            if (ends->marks[tail] == UNSEEN)
                reach(ends, tail);
            else if (ends->marks[tail] == ON_ROOT && !ends->is_banned[arc])
                ends->marks[tail] = ON_ROOT_WITH_WAY;
        }
    }
    return true;
}

static void mark_path(DeadEnds *ends, const u32 *arcs, u32 length, const Batch *batch, bool is_on) {
    for (u32 position = 0; position < length; position++)
        ends->marks[ends->graph->tails[arcs[position]]] = is_on ? ON_ROOT : UNSEEN;
    for (u32 i = 0; i < batch->banned_count; i++)
        ends->is_banned[batch->banned[i]] = is_on;
}

/* The root starts as the whole path and gives up one node after another, so the flood only grows.
 */
bool dead_ends_drop(DeadEnds *ends, const u32 *arcs, u32 length, u64 allowance, Batch *batch) {
    if (!ends->queue && !chain_arcs(ends))
        return false;
    mark_path(ends, arcs, length, batch, true);
    ends->queued = ends->flooded = 0;
    reach(ends, ends->graph->heads[arcs[length - 1]]);

    Spur *spurs = batch->spurs;
    u32 unjudged = batch->spur_count, first_kept = unjudged;
    for (u32 position = length - 1; unjudged > 0 && flood(ends, &allowance); position--) {
        u32 node = ends->graph->tails[arcs[position]];
        if (spurs[unjudged - 1].position == position) {
            unjudged--;
            if (ends->marks[node] == ON_ROOT_WITH_WAY)
                spurs[--first_kept] = spurs[unjudged];
        }
        reach(ends, node);
    }
    memmove(spurs + unjudged, spurs + first_kept, (batch->spur_count - first_kept) * sizeof(Spur));
    batch->spur_count -= first_kept - unjudged;

    mark_path(ends, arcs, length, batch, false);
    for (u32 i = 0; i < ends->queued; i++)
        ends->marks[ends->queue[i]] = UNSEEN;
    return true;
}

void dead_ends_free(DeadEnds *ends) {
    free(ends->last_into);
    free(ends->previous_into);
    free(ends->marks);
    free(ends->is_banned);
    free(ends->queue);
}
