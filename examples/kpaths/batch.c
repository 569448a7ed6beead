#include "batch.h"

#include <sys/param.h>

#include "arrays.h"

typedef struct Stretch {
    Span top;
    Zone zone;                   /* where it is the innermost */
    const struct Stretch *outer; /* the next whose top's subtree holds its own */
} Stretch;

static int compare_tops(const void *first, const void *second) {
    const Stretch *a = first, *b = second;
    return (a->top.first > b->top.first) - (a->top.first < b->top.first);
}

static void add_zone(Batch *batch, u32 first, const Stretch *innermost) {
    Zone *zone = &batch->zones[batch->zone_count++];
    *zone = innermost ? innermost->zone : (Zone){.earliest = NONE, .innermost = NONE};
    zone->first = first;
}

/* Ends the subtrees that end by `number`, and returns the innermost that goes on. */
static const Stretch *leave_stretches(Batch *batch, const Stretch *inner, u32 number) {
    for (; inner && inner->top.end <= number; inner = inner->outer)
        add_zone(batch, inner->top.end, inner->outer);
    return inner;
}

static void cut_zones(Batch *batch, Stretch *stretches, u32 count) {
    qsort(stretches, count, sizeof *stretches, compare_tops);
    batch->zone_count = 0;
    add_zone(batch, 0, NULL);
    const Stretch *inner = NULL;
    for (Stretch *stretch = stretches; stretch < stretches + count; inner = stretch++) {
        stretch->outer = leave_stretches(batch, inner, stretch->top.first);
        if (stretch->outer)
            stretch->zone.earliest = MIN(stretch->zone.earliest, stretch->outer->zone.earliest);
        add_zone(batch, stretch->top.first, stretch);
    }
    leave_stretches(batch, inner, NONE);
}

static void add_spur(Batch *batch, const Path *path, Spur spur) {
    bool inherits = spur.position == path->deviation;
    u32 count = inherits ? path->banned_count : 1;
    memcpy(batch->banned + batch->banned_count,
           inherits ? path->banned : &path->arcs[spur.position], count * sizeof(u32));
    spur.first_banned = batch->banned_count;
    spur.end_banned = batch->banned_count += count;
    batch->spurs[batch->spur_count++] = spur;
}

bool batch_describe(Batch *batch, const Graph *graph, const Tree *tree, const Path *path,
                    const u32 *positions, u32 spur_count) {
    u32 end = positions[spur_count - 1] + 1, stretch = NONE;
    if (!RESIZE(batch->spurs, spur_count) || !RESIZE(batch->stretches, end) ||
        !RESIZE(batch->zones, 2 * end + 1) ||
        !RESIZE(batch->banned, path->banned_count + spur_count))
        return false;
    batch->spur_count = batch->banned_count = 0;
    Wide root_cost = 0;
    bool follows_tree = false;
    for (u32 position = 0; position < end; position++) {
        u32 arc = path->arcs[position], node = graph->tails[arc];
        Span span = tree->nodes[node].span;
        if (!follows_tree) {
            stretch++;
            batch->stretches[stretch].zone = (Zone){0, stretch, stretch, span.first};
        }
        batch->stretches[stretch].top = span;
        if (position == positions[batch->spur_count])
            add_spur(batch, path, (Spur){cost_of(root_cost), node, position, .stretch = stretch});
        root_cost += wide_of(graph->costs[arc]);
        follows_tree = arc == tree->next_arcs[node];
    }
    cut_zones(batch, batch->stretches, stretch + 1);
    return true;
}

void batch_free(Batch *batch) {
    free(batch->spurs);
    free(batch->zones);
    free(batch->banned);
    free(batch->stretches);
}
