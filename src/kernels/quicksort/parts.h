/* Ranges, their pivots and their two sides. A range is longer than a tile, so it has a post, and
 * the posts of its sides are among its own. Each post therefore follows the recursion by itself,
 * and no launch is needed between two levels to share out the work. */
#ifndef UNISORT_KERNELS_QUICKSORT_PARTS_H
#define UNISORT_KERNELS_QUICKSORT_PARTS_H

#include "kernels/group.h"
#include "kernels/quicksort/params.h"

enum { TILE_ITEMS = QUICKSORT_HELD(KEY_BYTES, VALUE_BYTES) };

INLINE u32 tile_length(void) {
    return group_size() * TILE_ITEMS;
}

/* The posts of a range take its tiles in turn, which gives each at most two. Both count items. */
INLINE u64 first_tile(Part range, u32 post) {
    return (u64)(post - range.first_post) * tile_length();
}

INLINE u64 tile_stride(Part range) {
    return (u64)range.posts * tile_length();
}

INLINE Key code_of_key(KeyOrder order, Key key) {
    return carried_code(order, carried_key(order, key));
}

INLINE Key pivot_of(Part range) {
    return (Key)range.low + (Key)(range.high - range.low) / 2;
}

/* Bare keys that equal the pivot are not moved, but written afresh between the sides. In a stable
 * sort they go below. */
INLINE Key highest_below(Key pivot) {
    return STABLE ? pivot : pivot - 1;
}

/* ---- Gaps. Only 32-bit atomics are portable, so those of a wider range are rounded down. ---- */

INLINE u32 gap_shift(Part range) {
    return KEY_BYTES == 8 ? max(bit_width((Key)(range.high - range.low)), 32u) - 32 : 0;
}

INLINE u32 nearness_of(Part range, Key gap) {
    return ~(u32)(gap >> gap_shift(range));
}

INLINE Key gap_of(Part range, Outcome outcome, u32 side) {
    return (Key)~outcome.nearness[side] << gap_shift(range);
}

/* ---- What becomes of a range. The parts still have the posts of the whole. ---- */

/* The survey measures its gaps from the two ends of the range of codes. */
INLINE Part surveyed(Part range, Outcome outcome) {
    Part part = range;
    part.low += gap_of(range, outcome, BELOW);
    part.high -= gap_of(range, outcome, ABOVE);
    return part;
}

INLINE Part side_of(Part range, Outcome outcome, u32 side) {
    Part part = range;
    part.length = outcome.count[side];
    if (side == BELOW) {
        part.high = highest_below(pivot_of(range)) - gap_of(range, outcome, BELOW);
    } else {
        part.start += range.length - part.length;
        part.low = pivot_of(range) + 1 + gap_of(range, outcome, ABOVE);
    }
    return part;
}

INLINE Part between_sides(Part range, Outcome outcome) {
    Part part = range;
    part.start += outcome.count[BELOW];
    part.length -= outcome.count[BELOW] + outcome.count[ABOVE];
    part.low = part.high = pivot_of(range);
    return part;
}

INLINE bool has_post(Part part, u32 post) {
    return (u64)post * tile_length() - part.start < part.length;
}

/* Leaves a part only the posts that stand in it, of which `post` is one. */
INLINE Part with_own_posts(Part part, u32 post) {
    u32 before = (u32)((u64)post * tile_length() - part.start);
    part.first_post = post - before / tile_length();
    part.posts = post + 1 + (part.length - 1 - before) / tile_length() - part.first_post;
    return part;
}

/* The range that a long part is, to the next level. */
INLINE Part next_range(QuicksortParams params, Part part, u32 post) {
    if (STABLE && part.low == part.high) {
        part.by_position = true;
        part.low = 0;
        part.high = params.last_position;
    }
    return with_own_posts(part, post);
}

#endif
