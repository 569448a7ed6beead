/* Quicksort of long ranges, after Manca and others' CUDA-quicksort. A survey finds the bounds of
 * each row or segment. Each level then cuts every long range at the midpoint of its bounds, and
 * finds those of the sides on the way. That halves the span, so a key of b bits takes at most b
 * levels, whatever the input. Short ranges are listed, to be sorted on chip afterwards. */
#include "kernels/quicksort/partition.h"
#include "kernels/runs.h"

typedef struct Site {
    QuicksortParams params;
    Items in;
    Items out;
    Items spare;
    GLOBAL char *workspace;
    Stage stage;
} Site;

#define QUICKSORT_PARAMETERS                                                                       \
    QuicksortParams params, BUFFER(keys_in), BUFFER(keys_out), BUFFER(positions_out),              \
        BUFFER(spare_keys), BUFFER(spare_positions), BUFFER(offsets),                              \
        BUFFER(workspace) LOCAL_MEMORY_PARAMETER

#define QUICKSORT_SITE                                                                             \
    {                                                                                              \
        params, {POINTER(StoredKey, keys_in), 0},                                                  \
            {POINTER(StoredKey, keys_out), POINTER(Value, positions_out)},                         \
            {POINTER(StoredKey, spare_keys), POINTER(Value, spare_positions)},                     \
            POINTER(char, workspace), stage_in(local_memory)                                       \
    }

INLINE GLOBAL Progress *progress_of(Site site) {
    return IN_WORKSPACE(Progress, site, site.params.progress_at);
}

INLINE GLOBAL Post *posts_of(Site site, u32 level) {
    return IN_WORKSPACE(Post, site, site.params.posts_at) + level % POST_SETS * site.params.posts;
}

/* Where a level leaves its items. */
INLINE Items items_after(Site site, u32 level) {
    if (level == 0)
        return site.in;
    return level % HOMES == HOME_SPARE ? site.spare : site.out;
}

INLINE void take_up(Site site, u32 level, u32 post, Part range) {
    Outcome zeros = {{0}};
    if (item_id() != 0)
        return;
    posts_of(site, level)[post].range = range;
    posts_of(site, level + 1)[post].outcome = zeros;
    if (range.length > 0 && post == range.first_post)
        atomic_or(&progress_of(site)->busy[level], 1u);
}

/* ---- The survey ---- */

/* The row or segment at a position. Broken offsets leave the list of long segments empty. */
INLINE Extent extent_at(Site site, GLOBAL const u64 *offsets, u64 position) {
    Ranges ranges = site.params.ranges;
    Extent extent = {0, ranges.row_length};
    if (ranges.row_length != 0) {
        extent.start = position - position % ranges.row_length;
    } else if (*IN_WORKSPACE(u32, site, ranges.count_at) > 0) {
        u64 first = 0, end = site.params.segment_count;
        while (end - first > 1) {
            u64 middle = (first + end) / 2;
            if (offsets[middle] <= position)
                first = middle;
            else
                end = middle;
        }
        extent.start = offsets[first];
        extent.length = offsets[end] - extent.start;
    }
    return extent;
}

KERNEL void survey_ranges(QUICKSORT_PARAMETERS) {
    start_kernel();
    Site site = QUICKSORT_SITE;
    u32 post = group_id();
    Extent extent = extent_at(site, POINTER(u64, offsets), (u64)post * tile_length());
    Part range = {extent.start, 0, params.order.mask, (u32)extent.length};
    if (range.length <= params.chip_limit || !has_post(range, post) ||
        (params.needless_at != 0 && *IN_WORKSPACE(u32, site, params.needless_at)))
        return;
    range = with_own_posts(range, post);
    take_up(site, 0, post, range);

    Bounds bounds = {~(Key)0, 0};
    for (u64 at = first_tile(range, post); at < range.length; at += tile_stride(range)) {
        Hand hand;
        take_keys(&hand, site.in, range, (u32)at);
        FOR_OWN (k, TILE_ITEMS, hand.reach) {
            bounds.low = min(bounds.low, code_of_key(params.order, hand.key[k]));
            bounds.high = max(bounds.high, code_of_key(params.order, hand.key[k]));
        }
    }
    bounds = group_bounds(site.stage.scratch, bounds);
    if (item_id() < SIDES) {
        Key gap = item_id() == BELOW ? bounds.low : (Key)range.high - bounds.high;
        atomic_max(&posts_of(site, 0)[range.first_post].outcome.nearness[item_id()],
                   nearness_of(range, gap));
    }
}

/* ---- Levels ---- */

INLINE void fill_share(Site site, Part part, u32 post) {
    StoredKey key = final_key(site.params.order, (Key)part.low);
    NO_UNROLL
    for (u64 at = (u64)(post - part.first_post) * group_size() + item_id(); at < part.length;
         at += (u64)part.posts * group_size())
        site.out.keys[part.start + at] = key;
}

INLINE void list_short_range(Site site, Part part, u32 home) {
    QuicksortParams params = site.params;
    u32 entry = atomic_add(&progress_of(site)->short_ranges[home], 1u);
    u64 list_at = home == HOME_SPARE ? params.lists_at[HOME_SPARE] : params.lists_at[HOME_OUTPUT];
    u64 offsets_at =
        home == HOME_SPARE ? params.offsets_at[HOME_SPARE] : params.offsets_at[HOME_OUTPUT];
    IN_WORKSPACE(u32, site, list_at)[entry] = 2 * entry;
    IN_WORKSPACE(u64, site, offsets_at)[2 * entry] = part.start;
    IN_WORKSPACE(u64, site, offsets_at)[2 * entry + 1] = part.start + part.length;
}

/* Disposes of a part that `level` made, if it needs no other level. Otherwise it becomes `next` to
 * the posts that stand in it. */
INLINE void follow_part(Site site, u32 level, u32 post, Part part, Part *next) {
    if (!STABLE && part.low == part.high)
        fill_share(site, part, post);
    else if (part.length > site.params.capacity && has_post(part, post))
        *next = part;
    else if (part.length > 0 && part.length <= site.params.capacity && post == part.first_post &&
             item_id() == 0)
        list_short_range(site, part, level % HOMES);
}

/* What a post has to work on after `level`. */
INLINE Part range_after(Site site, u32 level, u32 post) {
    Part range = posts_of(site, level)[post].range, next = {0};
    if (range.length == 0)
        return next;
    Outcome outcome = posts_of(site, level)[range.first_post].outcome;
    if (level == 0) {
        follow_part(site, level, post, surveyed(range, outcome), &next);
    } else {
        FOR_EACH (side, SIDES)
            follow_part(site, level, post, side_of(range, outcome, side), &next);
        if (!STABLE)
            fill_share(site, between_sides(range, outcome), post);
    }
    return next.length > 0 ? next_range(site.params, next, post) : next;
}

/* Levels sweep down and up in turn, so that each starts on items that are still in the cache. */
INLINE bool sweeps_down(u32 level) {
    return level % 2;
}

INLINE void serve_post(Site site, u32 level, u32 post) {
    Part range = range_after(site, level - 1, post);
    take_up(site, level, post, range);
    Items from = items_after(site, level - 1);
    u32 ahead = sweeps_down(level) ? post - site.params.lookahead : post + site.params.lookahead;
    if (range.length > 0 && ahead < site.params.posts - 1)
        prefetch_items(from, STABLE && level > 1 ? KEYS | VALUES : KEYS, (u64)ahead * tile_length(),
                       tile_length(), item_id(), group_size());
    for (u64 at = first_tile(range, post); at < range.length; at += tile_stride(range)) {
        Hand hand;
        take_keys(&hand, from, range, (u32)at);
        if (STABLE)
            take_positions(&hand, from, range, (u32)at, site.params.ranges, level == 1);
        partition_hand(&hand, site.stage, site.params.order, range,
                       &posts_of(site, level)[range.first_post].outcome, items_after(site, level));
    }
}

/* One level, or on a single group several. */
KERNEL void partition_ranges(QUICKSORT_PARAMETERS) {
    start_kernel();
    Site site = QUICKSORT_SITE;
    for (u32 level = params.first_level;
         level <= params.last_level && progress_of(site)->busy[level - 1]; level++) {
        for (u32 turn = group_id(); turn < params.posts; turn += group_count())
            serve_post(site, level, sweeps_down(level) ? params.posts - 1 - turn : turn);
        group_barrier_global();
    }
}
