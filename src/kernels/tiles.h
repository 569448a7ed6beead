/* Sorts one tile by bucket in local memory: every item takes a ticket that ranks it within its
 * bucket, and a scan of the counts turns tickets into slots. A group has a work-item for each
 * bucket. */
#ifndef UNISORT_KERNELS_TILES_H
#define UNISORT_KERNELS_TILES_H

#include "kernels/runs.h"

enum {
    TILE_ITEMS = TILE_HELD(KEY_BYTES, VALUE_BYTES),
    RANK_SHIFT = 16 /* a ticket is rank << RANK_SHIFT | bucket */
};

/* In a stable sort each team counts for itself, and ranks its items in order. */
#if STABLE
typedef u16 Counter;
#else
typedef u32 Counter;
#endif

typedef struct Stage {
    LOCAL u64 *scratch;
    LOCAL Key *keys; /* above a narrow key is its bucket, at RANK_SHIFT */
    LOCAL Value *values;
    LOCAL Counter *counters; /* [set][bucket] */
    LOCAL u32 *peers;        /* likewise */
    u32 set_size;
} Stage;

INLINE Layout tile_layout(Level level) {
    return partition_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS, level.max_buckets);
}

/* A barrier must follow, since it clears the counters and the peers. */
INLINE Stage open_stage(LOCAL u64 *memory, Level level) {
    Layout layout = tile_layout(level);
    Stage stage = {
        IN_LOCAL(u64, memory, layout.scratch),  IN_LOCAL(Key, memory, layout.keys),
        IN_LOCAL(Value, memory, layout.values), IN_LOCAL(Counter, memory, layout.counters),
        IN_LOCAL(u32, memory, layout.peers),    level.max_buckets};
    Chunk zeros = {0, 0};
    NO_UNROLL
    for (u32 i = item_id(); i < (layout.cells - layout.counters) / sizeof(Chunk); i += group_size())
        ((LOCAL Chunk *)stage.counters)[i] = zeros;
    return stage;
}

/* The values or indices of a tile that starts `position` items into a range of the caller's input.
 */
INLINE void load_tile_values(SortParams params, Items in, u64 start, Position position, u32 length,
                             Value value[TILE_ITEMS]) {
    if (loads_values(params)) {
        load_values(in, start + position, length, TILE_ITEMS, value);
    } else {
        FOR_EACH (k, TILE_ITEMS)
            value[k] =
                first_index(params.ranges, start) + position + first_slot(TILE_ITEMS) + k * LANES;
    }
}

INLINE u32 own_set(Stage stage) {
    return STABLE ? team_id() * stage.set_size : 0;
}

#if STABLE
/* Slots past the end join the last bucket, where they rank behind every item. */
INLINE void take_tickets(Stage stage, u32 buckets, i32 reach, u32 ticket[TILE_ITEMS]) {
    LOCAL Counter *counters = stage.counters + own_set(stage);
    if (reach <= (TILE_ITEMS - 1) * LANES) {
        FOR_EACH (k, TILE_ITEMS)
            ticket[k] = (i32)(k * LANES) < reach ? ticket[k] : buckets - 1;
    }
    FOR_EACH (k, TILE_ITEMS) {
        u32 rank = rank_in_team(&counters[ticket[k]], stage.peers + own_set(stage), ticket[k]);
        ticket[k] = as_one_word(ticket[k] + (rank << RANK_SHIFT));
    }
}
#else
INLINE void take_tickets(Stage stage, u32 buckets, i32 reach, u32 ticket[TILE_ITEMS]) {
#if LANE_OPS
    /* Atomics on one counter queue up, so where a team's keys crowd, one lane acts for its like. */
    enum { CROWD = 8 };
    bool is_whole = reach - (i32)(LANES - 1 - lane_id()) > (TILE_ITEMS - 1) * LANES;
    if (count_ones(lanes_voting(ticket[0] == lane_read(ticket[0], 0))) >= CROWD && is_whole) {
        FOR_EACH (k, TILE_ITEMS) {
            u32 peers = lanes_equal(ticket[k]), leader = highest_bit(peers), first = 0;
            if (lane_id() == leader)
                first = atomic_add(&stage.counters[ticket[k]], count_ones(peers));
            ticket[k] += (lane_read(first, leader) + lanes_below(peers)) << RANK_SHIFT;
        }
        return;
    }
#endif
    FOR_OWN (k, TILE_ITEMS, reach)
        ticket[k] += atomic_add(&stage.counters[ticket[k]], 1u) << RANK_SHIFT;
}
#endif

/* Turns counts into first slots, and returns that of bucket item_id(). */
INLINE u32 start_buckets(Stage stage, u32 buckets) {
    LOCAL Counter *counters = stage.counters + item_id();
    u32 sets = item_id() >= buckets ? 0 : STABLE ? team_count() : 1;
    u32 before[STABLE ? LARGE_TILE_THREADS / LANES : 1], count = 0;
    FOR_EACH (set, sizeof before / sizeof *before) {
        before[set] = count;
        count += set < sets ? counters[set * stage.set_size] : 0;
    }
    u32 start = (u32)group_scan(stage.scratch, count).before;
    FOR_EACH (set, sizeof before / sizeof *before) {
        if (set < sets)
            counters[set * stage.set_size] = (Counter)(start + before[set]);
    }
    return start;
}

/* `slot` comes in as the items' buckets. Returns the first slot of bucket item_id(). A barrier
 * must follow before the stage is read. */
INLINE u32 stage_keys(Stage stage, u32 buckets, u32 length, const Key key[TILE_ITEMS],
                      u32 slot[TILE_ITEMS]) {
    LOCAL const Counter *starts = stage.counters + own_set(stage);
    i32 reach = reach_of(length, TILE_ITEMS);
    take_tickets(stage, buckets, reach, slot);
    group_barrier();
    u32 start = start_buckets(stage, buckets);
    group_barrier();
    /* In a stable sort the slots past the end have tickets too. */
    FOR_OWN (k, TILE_ITEMS, STABLE ? TILE_ITEMS * LANES : reach) {
        u32 bucket = slot[k] % (1u << RANK_SHIFT);
        slot[k] = starts[bucket] + (slot[k] >> RANK_SHIFT);
        stage.keys[slot[k]] = KEY_BYTES < 4 ? key[k] | bucket << RANK_SHIFT : key[k];
    }
    return start;
}

/* Values follow the keys, so that the two never need registers at the same time. */
INLINE void stage_values(Stage stage, const Value value[TILE_ITEMS], const u32 slot[TILE_ITEMS]) {
    FOR_EACH (k, TILE_ITEMS)
        stage.values[slot[k]] = value[k];
    group_barrier();
}

#endif
