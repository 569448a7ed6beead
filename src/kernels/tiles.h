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

/* The widest access. */
typedef struct __attribute__((aligned(16))) Chunk {
    u64 low, high;
} Chunk;

typedef struct Stage {
    LOCAL u64 *scratch;
    LOCAL Key *keys;
    LOCAL Value *values;
    LOCAL Counter *counters; /* [set][bucket] */
    LOCAL u32 *peers;        /* likewise */
    u32 set_size;
} Stage;

INLINE Layout tile_layout(Level level) {
    return partition_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS, level.max_buckets,
                            level.cells);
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

/* Loads a tile that starts `position` items into a range of the caller's input. */
INLINE void load_input_tile(SortParams params, Items in, u64 start, Position position, u32 length,
                            Key key[TILE_ITEMS], Value value[TILE_ITEMS]) {
    load_input(params, in, start + position, length, TILE_ITEMS, key, value);
    if (!loads_values(params)) {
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
        u32 count = counters[ticket[k]];
        u32 peers = lanes_matching(stage.peers + own_set(stage), ticket[k]);
        u32 rank = count + count_ones(peers & ((1u << lane_id()) - 1));
        if (LANE_OPS)
            lanes_barrier();
        if (peers >> lane_id() == 1)
            counters[ticket[k]] = (Counter)(rank + 1);
        lanes_barrier();
        ticket[k] += rank << RANK_SHIFT;
    }
}
#else
INLINE void take_tickets(Stage stage, u32 buckets, i32 reach, u32 ticket[TILE_ITEMS]) {
    FOR_OWN (k, TILE_ITEMS, reach)
        ticket[k] += atomic_add(&stage.counters[ticket[k]], 1u) << RANK_SHIFT;
}
#endif

/* Turns counts into first slots, and returns that of bucket item_id(). */
INLINE u32 start_buckets(Stage stage, u32 buckets) {
    LOCAL Counter *counters = stage.counters + item_id();
    u32 sets = item_id() >= buckets ? 0 : STABLE ? team_count() : 1, count = 0;
    for (u32 set = 0; set < sets; set++)
        count += counters[set * stage.set_size];
    u32 start = (u32)group_scan(stage.scratch, count).before;
    for (u32 set = 0, slot = start; set < sets; set++) {
        count = counters[set * stage.set_size];
        counters[set * stage.set_size] = (Counter)slot;
        slot += count;
    }
    return start;
}

/* `ticket` comes in as the items' buckets. Returns the first slot of bucket item_id(). A barrier
 * must follow before the stage is read. */
INLINE u32 stage_by_bucket(Stage stage, u32 buckets, u32 length, const Key key[TILE_ITEMS],
                           const Value value[TILE_ITEMS], u32 ticket[TILE_ITEMS]) {
    i32 reach = reach_of(length, TILE_ITEMS);
    take_tickets(stage, buckets, reach, ticket);
    group_barrier();
    u32 start = start_buckets(stage, buckets);
    group_barrier();
    FOR_OWN (k, TILE_ITEMS, reach) {
        u32 slot = (stage.counters + own_set(stage))[ticket[k] % (1u << RANK_SHIFT)] +
                   (ticket[k] >> RANK_SHIFT);
        stage.keys[slot] = key[k];
        if (STABLE)
            stage.values[slot] = value[k];
    }
    return start;
}

#endif
