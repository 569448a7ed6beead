/* What the planner tells the GPU's top-k kernels, and how they lay out local memory. */
#ifndef UNISORT_KERNELS_TOP_K_PARAMS_H
#define UNISORT_KERNELS_TOP_K_PARAMS_H

#include "kernels/key_order.h"
#include "kernels/tuning.h"

enum {
    EXTRACT_LIMIT = 32 * HELD, /* a word has a bit for each block of such a row */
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
    /* select_best: a range of two pieces or more is read piece by piece, and its last takes the
     * rest. blocks.cl: the length of a block. */
    u64 piece_length;
    u64 pitch; /* take_first: from one sorted range to the next; 0 if the offsets say */
    u32 index_bytes;
    u32 of_pieces; /* select_best: a group takes a piece, not a range */
} TopKParams;

SHARED_FUNCTION Layout select_layout(u32 threads, u32 key_bytes, bool lane_ops) {
    Layout layout = common_layout(threads, key_bytes, 4, lane_ops);
    layout.words = take_local(&layout, padded(threads * HELD) * 4);
    u32 counting = threads < MOST_COUNTING ? threads : MOST_COUNTING;
    layout.counters = take_local(&layout, counting * BORDER_BINS_HELD * 4);
    return layout;
}

/* After a block's codes comes the lowest that is left, which also avoids bank conflicts. */
SHARED_FUNCTION Layout extract_layout(u32 threads, u32 key_bytes) {
    Layout layout = {0};
    layout.keys = take_local(&layout, threads * (HELD + 1) * register_bytes(key_bytes));
    layout.marks = take_local(&layout, threads * 4);
    layout.words = take_local(&layout, threads * HELD * 2);
    return layout;
}

#endif
