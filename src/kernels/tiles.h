/* Sorts one tile by bucket in local memory: every item takes a ticket that ranks it within its
 * bucket, and a scan of the counts turns tickets into slots. A group has a work-item for each
 * bucket.
 *
 * Bare keys are written straight to their slots. A stable sort leaves the items where they are, and
 * sorts a label for each: the bucket, above the item's own slot at HALF_BITS. */
#ifndef UNISORT_KERNELS_TILES_H
#define UNISORT_KERNELS_TILES_H

#include "kernels/runs.h"
#include "kernels/tickets.h"

enum { TILE_ITEMS = TILE_HELD(KEY_BYTES, VALUE_BYTES) };

#if STABLE
typedef StoredKey StagedKey;
#else
typedef Key StagedKey; /* above a narrow key is its bucket, at HALF_BITS */
#endif

typedef struct Stage {
    LOCAL u64 *scratch;
    LOCAL u32 *is_misordered;
    LOCAL StagedKey *keys;
    LOCAL Value *values; /* before them, the labels */
    LOCAL u32 *counters; /* [set][bucket] */
    u32 set_size;
} Stage;

INLINE Layout tile_layout(Level level) {
    return partition_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS, level.max_buckets);
}

/* A barrier must follow, since it clears the counters. */
INLINE Stage open_stage(LOCAL u64 *memory, Level level) {
    Layout layout = tile_layout(level);
    Stage stage = {IN_LOCAL(u64, memory, layout.scratch),    IN_LOCAL(u32, memory, layout.flags),
                   IN_LOCAL(StagedKey, memory, layout.keys), IN_LOCAL(Value, memory, layout.values),
                   IN_LOCAL(u32, memory, layout.counters),   level.max_buckets};
    Chunk zeros = {0, 0};
    NO_UNROLL
    for (u32 i = item_id(); i < (layout.cells - layout.counters) / sizeof(Chunk); i += group_size())
        ((LOCAL Chunk *)stage.counters)[i] = zeros;
    if (STABLE && item_id() == 0)
        *stage.is_misordered = 0;
    return stage;
}

INLINE u32 tile_slot(u32 k) {
    return first_slot(TILE_ITEMS) + k * LANES;
}

INLINE LOCAL u32 *own_counters(Stage stage) {
    return stage.counters + (STABLE ? team_id() * stage.set_size : 0);
}

/* Turns counts into first slots, and returns that of bucket item_id(). */
INLINE u32 start_buckets(Stage stage, u32 buckets) {
    LOCAL u32 *counters = stage.counters + item_id();
    u32 sets = item_id() >= buckets ? 0 : STABLE ? team_count() : 1;
    u32 before[STABLE ? LARGE_TILE_THREADS / LANES : 1], count = 0;
    group_barrier();
    FOR_EACH (set, sizeof before / sizeof *before) {
        before[set] = count;
        count += set < sets ? counters[set * stage.set_size] : 0;
    }
    u32 start = (u32)group_scan(stage.scratch, count).before;
    FOR_EACH (set, sizeof before / sizeof *before) {
        if (set < sets)
            counters[set * stage.set_size] = start + before[set];
    }
    group_barrier();
    return start;
}

/* ---- Bare keys ---- */

/* `bucket` is overwritten. Returns the first slot of bucket item_id(). A barrier must follow before
 * the stage is read. */
INLINE u32 scatter_keys(Stage stage, u32 buckets, u32 length, const Key key[TILE_ITEMS],
                        u32 bucket[TILE_ITEMS]) {
    i32 reach = reach_of(length, TILE_ITEMS);
    bool team_is_whole = (team_id() + 1) * TILE_ITEMS * LANES <= length;
    if (team_is_whole) {
        take_tickets(stage.counters, 0, false, TILE_ITEMS, bucket);
    } else {
        FOR_EACH (k, TILE_ITEMS) {
            if ((i32)(k * LANES) < reach)
                bucket[k] = take_ticket(stage.counters, bucket[k]);
        }
    }
    u32 start = start_buckets(stage, buckets);
    FOR_OWN (k, TILE_ITEMS, reach)
        stage.keys[slot_for(stage.counters, bucket[k])] =
            KEY_BYTES < 4 ? key[k] | bucket[k] << HALF_BITS : key[k];
    return start;
}

/* ---- Stable sorts ---- */

/* Ranks the items again, one lane after another. The counters still hold the first slots. */
INLINE void reorder_labels(Stage stage, u32 label[TILE_ITEMS]) {
    LOCAL u32 *labels = (LOCAL u32 *)stage.values;
    LOCAL u32 *peers = labels + team_id() * TILE_ITEMS * LANES;
    FOR_EACH (k, TILE_ITEMS)
        labels[label[k] & LOW_HALF] = label[k] >> HALF_BITS;
    group_barrier();
    FOR_EACH (k, TILE_ITEMS) {
        label[k] = labels[tile_slot(k)];
        labels[tile_slot(k)] = 0;
    }
    lanes_barrier();
    take_tickets_in_turn(own_counters(stage), peers, TILE_ITEMS, label);
    group_barrier();
    FOR_EACH (k, TILE_ITEMS)
        labels[label[k] >> HALF_BITS] = label[k] << HALF_BITS | tile_slot(k);
    group_barrier();
    FOR_EACH (k, TILE_ITEMS)
        label[k] = labels[tile_slot(k)];
    group_barrier();
}

/* `label` comes in as the buckets of the caller's items, and leaves as the labels of those that
 * belong in its slots. Returns the first slot of bucket item_id(). */
INLINE u32 sort_labels(Stage stage, u32 buckets, u32 length, u32 label[TILE_ITEMS]) {
    LOCAL u32 *labels = (LOCAL u32 *)stage.values;
    i32 reach = reach_of(length, TILE_ITEMS);
    /* Slots past the end join the last bucket, where they rank behind every item. */
    if (reach <= (TILE_ITEMS - 1) * LANES) {
        FOR_EACH (k, TILE_ITEMS)
            label[k] = (i32)(k * LANES) < reach ? label[k] : buckets - 1;
    }
    take_tickets(own_counters(stage), 0, false, TILE_ITEMS, label);
    u32 start = start_buckets(stage, buckets);
    FOR_EACH (batch, TILE_ITEMS / BATCH) {
        u32 first = batch * BATCH, slot[BATCH];
        FOR_EACH (k, BATCH)
            slot[k] = slot_for(own_counters(stage), label[first + k]);
        FOR_EACH (k, BATCH)
            labels[slot[k]] = label[first + k] << HALF_BITS | tile_slot(first + k);
    }
    group_barrier();

    LOCAL const u32 *own = labels + first_slot(TILE_ITEMS);
    bool is_misordered = false;
    FOR_EACH (k, TILE_ITEMS) {
        label[k] = own[k * LANES];
        if (k > 0 || item_id() > 0)
            is_misordered |= label[k] < own[(i32)(k * LANES) - 1];
    }
    if (is_misordered)
        atomic_or(stage.is_misordered, 1u);
    group_barrier_global();
    if (*stage.is_misordered)
        reorder_labels(stage, label);
    return start;
}

/* ---- Either kind ---- */

/* Frees the keys' registers for the values. */
INLINE void park_keys(Stage stage, const Key key[TILE_ITEMS]) {
    if (!STABLE)
        return;
    FOR_EACH (k, TILE_ITEMS)
        (stage.keys + first_slot(TILE_ITEMS))[k * LANES] = (StagedKey)key[k];
}

/* Follows park_keys(). Returns the first slot of bucket item_id(). When it returns, all of the
 * group's loads are done, and sorted_key() may be called. */
INLINE u32 sort_tile(Stage stage, u32 buckets, u32 length, const Key key[TILE_ITEMS],
                     u32 label[TILE_ITEMS]) {
    if (STABLE)
        return sort_labels(stage, buckets, length, label);
    u32 start = scatter_keys(stage, buckets, length, key, label);
    group_barrier_global();
    return start;
}

INLINE Key sorted_key(Stage stage, const u32 label[TILE_ITEMS], u32 k) {
    return STABLE ? stage.keys[label[k] & LOW_HALF]
                  : (stage.keys + first_slot(TILE_ITEMS))[k * LANES];
}

/* Puts the caller's loaded values in sorted order, or makes indices that count from `first`. */
INLINE void sort_values(SortParams params, Stage stage, const u32 label[TILE_ITEMS], Value first,
                        Value value[TILE_ITEMS]) {
    if (loads_values(params)) {
        FOR_EACH (k, TILE_ITEMS)
            (stage.values + first_slot(TILE_ITEMS))[k * LANES] = value[k];
        group_barrier();
        FOR_EACH (k, TILE_ITEMS)
            value[k] = stage.values[label[k] & LOW_HALF];
    } else {
        FOR_EACH (k, TILE_ITEMS)
            value[k] = first + (label[k] & LOW_HALF);
    }
}

#endif
