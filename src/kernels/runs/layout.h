/* The local memory of the GPU kernels that find runs, for the planner and the kernels alike. */
#ifndef UNISORT_KERNELS_RUNS_LAYOUT_H
#define UNISORT_KERNELS_RUNS_LAYOUT_H

#include "kernels/runs/params.h"
#include "kernels/tuning.h"

/* Entries of the inverse that a work-item writes. With more, the tiles that are under way would
 * not fit the cache. */
enum { INVERSE_HELD = 8 };

/* Byte offsets. The scratch of group.h comes first. */
typedef struct MarkLayout {
    u32 latest; /* u32 */
    u32 words;  /* a MarkWord for each work-item */
    u32 slots;  /* up to two bytes for each item of a tile */
    u32 bytes;
} MarkLayout;

/* With room for the scratch of any variant. */
SHARED_FUNCTION Layout widest_layout(u32 threads, bool lane_ops) {
    return common_layout(threads, 8, 8, lane_ops);
}

SHARED_FUNCTION MarkLayout mark_layout(u32 threads, bool lane_ops) {
    Layout common = widest_layout(threads, lane_ops);
    MarkLayout layout = {common.flags, take_local(&common, threads * sizeof(MarkWord)), 0, 0};
    layout.slots = take_local(&common, threads * WORD_MARKS * sizeof(u16));
    layout.bytes = common.bytes;
    return layout;
}

#endif
