/* What the planner tells the GPU's quicksort, and what each level leaves for the next. Fields
 * marked "at" are byte offsets into the workspace. */
#ifndef UNISORT_KERNELS_QUICKSORT_PARAMS_H
#define UNISORT_KERNELS_QUICKSORT_PARAMS_H

#include "kernels/params.h"
#include "kernels/tuning.h"

enum Side { BELOW, ABOVE, SIDES };

/* Levels write to the two in turn, the first level to the spare copy. */
enum Home { HOME_OUTPUT, HOME_SPARE, HOMES };

enum {
    /* A level reads the posts of the one before, writes its own and clears those of the next. */
    POST_SETS = 3,
    /* The survey, one for each bit of a key and of a position, and one that only finishes. */
    MAX_LEVELS = 1 + 64 + 32 + 1
};

/* A range of the array. Its items are compared by their rank: the key's code, or in a stable sort,
 * once all its keys are equal, their position in the input. */
typedef struct Part {
    u64 start;
    u64 low; /* no rank lies outside these two */
    u64 high;
    u32 length; /* 0 for no range */
    u32 by_position;
    u32 first_post;
    u32 posts;
} Part;

/* What the tiles of a range add up, from zeros. */
typedef struct Outcome {
    u32 count[SIDES];
    u32 nearness[SIDES]; /* the complement of the least gap between the pivot and a rank */
} Outcome;

/* One stands at every multiple of the tile length, and does a share of the work of the range that
 * it stands in. The outcome of a range is at its first post. */
typedef struct Post {
    Part range;
    Outcome outcome;
} Post;

typedef struct Progress {
    u32 short_ranges[HOMES];
    u32 busy[MAX_LEVELS]; /* whether a level found any range to work on */
} Progress;

typedef struct QuicksortParams {
    KeyOrder order;
    Ranges ranges; /* the long rows or segments */
    u64 segment_count;
    u64 needless_at; /* see Job */
    u64 progress_at;
    u64 posts_at;
    /* The short ranges in each home, as a list of segments and the offsets that it refers to. */
    u64 lists_at[HOMES];
    u64 offsets_at[HOMES];
    u32 posts;
    u32 chip_limit; /* rows and segments up to this length are left alone */
    u32 capacity;   /* the longest short range: at least a tile, and at most that limit */
    u32 last_position;
    u32 lookahead; /* how many posts ahead a group prefetches */
    u32 first_level;
    u32 last_level; /* the same, unless there is only one group */
} QuicksortParams;

/* Items that a work-item holds: about half its registers. The number is odd, so that work-items
 * whose items all go one way stage them in different banks. */
#define QUICKSORT_HELD(key_bytes, value_bytes)                                                     \
    (31 / (((key_bytes) > 4 ? 2 : 1) + (value_bytes) / 4) | 1)

SHARED_FUNCTION Layout quicksort_layout(u32 threads, u32 key_bytes, u32 value_bytes,
                                        bool lane_ops) {
    u32 slots = threads * QUICKSORT_HELD(key_bytes, value_bytes);
    Layout layout = common_layout(threads, key_bytes, value_bytes, lane_ops);
    layout.keys = take_local(&layout, slots * register_bytes(key_bytes));
    layout.values = take_local(&layout, slots * value_bytes);
    layout.counters = take_local(&layout, SIDES * 4);
    return layout;
}

#endif
