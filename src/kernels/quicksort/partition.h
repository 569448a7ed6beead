/* One group partitions one tile of a range in local memory, and reserves room for it with one
 * atomic a side: the items below the pivot fill the range from its start, and those above from its
 * end. Tiles land in any order, so a stable sort carries positions. */
#ifndef UNISORT_KERNELS_QUICKSORT_PARTITION_H
#define UNISORT_KERNELS_QUICKSORT_PARTITION_H

#include "kernels/quicksort/parts.h"

enum { ABOVE_SHIFT = 16 }; /* the counts of both sides go through one scan */

typedef struct Stage {
    LOCAL u64 *scratch;
    LOCAL Key *keys;
    LOCAL Value *positions;
    LOCAL u32 *shifts; /* for each side, from a slot to its item's place in the range */
} Stage;

/* A work-item's share of a tile. */
typedef struct Hand {
    i32 reach;
    Key key[TILE_ITEMS];
    Value position[TILE_ITEMS];
    u32 goes[SIDES]; /* a bit for each item */
} Hand;

INLINE Stage stage_in(LOCAL u64 *memory) {
    Layout layout = quicksort_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS);
    Stage stage = {IN_LOCAL(u64, memory, layout.scratch), IN_LOCAL(Key, memory, layout.keys),
                   IN_LOCAL(Value, memory, layout.values), IN_LOCAL(u32, memory, layout.counters)};
    return stage;
}

/* The tile that starts `at` items into the range. */
INLINE void take_keys(Hand *hand, Items from, Part range, u32 at) {
    GLOBAL const StoredKey *keys = from.keys + range.start + at + first_slot(TILE_ITEMS);
    hand->reach = reach_of(min(range.length - at, tile_length()), TILE_ITEMS);
    FOR_EACH (k, TILE_ITEMS)
        hand->key[k] = 0;
    FOR_OWN (k, TILE_ITEMS, hand->reach)
        hand->key[k] = keys[k * LANES];
}

/* Items of the input get their positions here. */
INLINE void take_positions(Hand *hand, Items from, Part range, u32 at, Ranges ranges,
                           bool is_input) {
    u32 first = at + first_slot(TILE_ITEMS);
    FOR_EACH (k, TILE_ITEMS)
        hand->position[k] = first_index(ranges, range.start) + first + k * LANES;
    FOR_OWN (k, TILE_ITEMS, is_input ? 0 : hand->reach)
        hand->position[k] = (from.values + range.start + first)[k * LANES];
}

/* Returns the least gap above the pivot, and the complement of the least below it. Gaps from the
 * wrong side wrap round, to more than any from the right one. */
INLINE Bounds choose_sides(Hand *hand, KeyOrder order, Part range) {
    Key pivot = pivot_of(range);
    Bounds gaps = {~(Key)0, 0};
    hand->goes[BELOW] = hand->goes[ABOVE] = 0;
    FOR_OWN (k, TILE_ITEMS, hand->reach) {
        Key rank =
            STABLE && range.by_position ? hand->position[k] : code_of_key(order, hand->key[k]);
        if (rank > pivot)
            hand->goes[ABOVE] |= 1u << k;
        else if (STABLE || rank < pivot)
            hand->goes[BELOW] |= 1u << k;
        gaps.low = min(gaps.low, rank - (pivot + 1));
        gaps.high = max(gaps.high, rank - (highest_below(pivot) + 1));
    }
    return gaps;
}

INLINE void stage_side(const Hand *hand, Stage stage, u32 side, u32 slot) {
    LOCAL Key *keys = stage.keys + slot;
    LOCAL Value *positions = stage.positions + slot;
    FOR_EACH (k, TILE_ITEMS) {
        if (hand->goes[side] >> k & 1) {
            *keys++ = hand->key[k];
            if (STABLE)
                *positions++ = hand->position[k];
        }
    }
}

/* Teams start at multiples of LANES items, so that they write whole lines. */
INLINE void write_sides(Stage stage, Items to, Part range, u32 below, u32 above) {
    enum { IN_FLIGHT = 4 };
    GLOBAL StoredKey *keys = OPAQUE(StoredKey, to.keys + range.start);
    GLOBAL Value *positions = STABLE ? OPAQUE(Value, to.values + range.start) : 0;
    FOR_EACH (side, SIDES) {
        u32 first = side == BELOW ? 0 : below, end = side == BELOW ? below : below + above;
        u32 shift = stage.shifts[side], lead = ((u32)range.start + shift + first) % LANES;
        u32 next = first + item_id() - lead + (item_id() < lead ? group_size() : 0);
        for (; next < end; next += IN_FLIGHT * group_size()) {
            FOR_EACH (k, IN_FLIGHT) {
                u32 slot = next + k * group_size();
                if (slot < end) {
                    keys[slot + shift] = (StoredKey)stage.keys[slot];
                    if (STABLE)
                        positions[slot + shift] = stage.positions[slot];
                }
            }
        }
    }
}

INLINE void partition_hand(Hand *hand, Stage stage, KeyOrder order, Part range,
                           GLOBAL Outcome *outcome, Items to) {
    Bounds gaps = choose_sides(hand, order, range);
    Scan scan = group_scan(stage.scratch, count_ones(hand->goes[BELOW]) +
                                              (count_ones(hand->goes[ABOVE]) << ABOVE_SHIFT));
    u32 below = (u16)scan.total, above = scan.total >> ABOVE_SHIFT;

    /* A work-item acts for each side. The others stage their items while it waits. */
    u32 side = item_id(), count = side == BELOW ? below : above, taken = 0;
    bool acts = side < SIDES && count > 0;
    if (acts)
        taken = atomic_add(&outcome->count[side], count);
    stage_side(hand, stage, BELOW, (u16)scan.before);
    stage_side(hand, stage, ABOVE, below + (scan.before >> ABOVE_SHIFT));
    gaps = group_bounds(stage.scratch, gaps);
    if (acts)
        atomic_max(&outcome->nearness[side],
                   nearness_of(range, side == BELOW ? ~gaps.high : gaps.low));
    if (side < SIDES)
        stage.shifts[side] = side == BELOW ? taken : range.length - taken - above - below;
    group_barrier();
    write_sides(stage, to, range, below, above);
}

#endif
