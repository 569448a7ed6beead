/* For the kernels: what the tree and the root tell a search from a spur. */
#ifndef UNISORT_KPATHS_GUIDE_H
#define UNISORT_KPATHS_GUIDE_H

#include "layout.h"

typedef struct Guide {
    GLOBAL const TreeNode *tree;
    GLOBAL const Zone *zones;
    GLOBAL const u32 *banned;
    u32 zone_count;
    Spur spur;
} Guide;

/* The last place in [first, end) whose word is at most `value`, or else `first`. The words ascend,
 * and lie `stride` apart. */
INLINE u32 last_up_to(GLOBAL const u32 *words, u64 stride, u32 first, u32 end, u32 value) {
    while (end - first > 1) {
        u32 middle = first + (end - first) / 2;
        if (words[middle * stride] <= value)
            first = middle;
        else
            end = middle;
    }
    return first;
}

INLINE bool is_banned(const Guide *guide, u32 arc) {
    u32 place = last_up_to(guide->banned, 1, guide->spur.first_banned, guide->spur.end_banned, arc);
    return guide->banned[place] == arc;
}

INLINE bool holds(Span span, u32 number) {
    return span.first <= number && number < span.end;
}

/* Where an arc to `node` takes the search: nowhere if the node is on the root, to the target if
 * the tree leads there past the root, or else to the node. */
INLINE u32 destination(const Guide *guide, u32 node, u32 target) {
    Span span = guide->tree[node].span;
    if (span.first == span.end)
        return NONE;
    Zone zone = guide->zones[last_up_to(&guide->zones->first, sizeof(Zone) / sizeof(u32), 0,
                                        guide->zone_count, span.first)];
    u32 stretch = guide->spur.stretch;
    bool passes_spur = holds(guide->tree[guide->spur.node].span, span.first);
    if (zone.innermost < stretch + passes_spur && holds(span, zone.bottom))
        return NONE;
    return passes_spur || zone.earliest < stretch ? node : target;
}

#endif
