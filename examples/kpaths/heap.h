/* For the kernels: the arithmetic of costs, and a binary heap of nodes for one work-item. */
#ifndef UNISORT_KPATHS_HEAP_H
#define UNISORT_KPATHS_HEAP_H

#include "layout.h"

INLINE Cost plus(Cost a, Cost b) {
    Cost sum = {a.high + b.high + (a.low + b.low < a.low), a.low + b.low};
    return sum;
}

INLINE Cost minus(Cost a, Cost b) {
    Cost difference = {a.high - b.high - (a.low < b.low), a.low - b.low};
    return difference;
}

INLINE bool less(Cost a, Cost b) {
    return a.high < b.high + (a.low < b.low); /* no cost has a `high` of all ones */
}

/* Places count from 1, and each node's visit knows its place. */
typedef struct Heap {
    GLOBAL u32 *nodes;
    GLOBAL Visit *visits;
    u32 count;
} Heap;

INLINE Cost cost_at(const Heap *heap, u32 place) {
    return heap->visits[heap->nodes[place - 1]].cost;
}

INLINE void put_at(const Heap *heap, u32 place, u32 node) {
    heap->nodes[place - 1] = node;
    heap->visits[node].is_open = place;
}

/* Puts a node that is new, or has become cheaper, at `place` or above it. */
INLINE void heap_raise(const Heap *heap, u32 place, u32 node) {
    for (; place > 1 && less(heap->visits[node].cost, cost_at(heap, place / 2)); place /= 2)
        put_at(heap, place, heap->nodes[place / 2 - 1]);
    put_at(heap, place, node);
}

INLINE u32 heap_take(Heap *heap) {
    u32 cheapest = heap->nodes[0], last = heap->nodes[--heap->count], gap = 1;
    for (u32 child = 2; child <= heap->count; gap = child, child *= 2) {
        child += child < heap->count && less(cost_at(heap, child + 1), cost_at(heap, child));
        put_at(heap, gap, heap->nodes[child - 1]);
    }
    heap_raise(heap, gap, last);
    heap->visits[cheapest].is_open = 0;
    return cheapest;
}

#endif
