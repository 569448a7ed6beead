/* What the planner tells the GPU's top-k kernels, and how they lay out local memory. */
#ifndef UNISORT_KERNELS_TOP_K_PARAMS_H
#define UNISORT_KERNELS_TOP_K_PARAMS_H

#include "kernels/key_order.h"
#include "kernels/tuning.h"

enum {
    EXTRACT_LIMIT =
        32 * HELD, /* the longest row for extract_rows, whose blocks are a word's bits */
    /* Work-items that look after bins, and the bins of each: three passes part 32-bit codes. */
    MOST_COUNTING = 256,
    BORDER_BINS_HELD = 8
};

typedef struct TopKParams {
    KeyOrder order;
    u64 k;
    u64 range_count;
    u64 row_length; /* 0 for segments */
    u64 broken_at;  /* segments: a u32 that is set if the offsets break their rules */
    /* A range of two pieces or more is selected from piece by piece. Its last takes the rest. */
    u64 piece_length;
    u64 pitch; /* take_first: from one sorted range to the next; 0 if the offsets say */
    u32 index_bytes;
    u32 of_pieces; /* select_best: a group takes a piece, not a range */
} TopKParams;

SHARED_FUNCTION Layout select_layout(u32 threads, u32 key_bytes, bool lane_ops) {
    Layout layout = common_layout(threads, key_bytes, 4, lane_ops);
    layout.words = take_local(&layout, padded(threads * HELD) * 4);
    layout.counters = take_local(&layout, (threads < MOST_COUNTING ? threads : MOST_COUNTING) *
                                              BORDER_BINS_HELD * 4);
    return layout;
}

/* A block's codes are followed by the lowest that is left, which also spreads them over the banks.
 */
SHARED_FUNCTION Layout extract_layout(u32 threads, u32 key_bytes) {
    Layout layout = {0};
    layout.keys = take_local(&layout, threads * (HELD + 1) * register_bytes(key_bytes));
    layout.marks = take_local(&layout, threads * 4);
    layout.words = take_local(&layout, threads * HELD * 2);
    return layout;
}

#endif
