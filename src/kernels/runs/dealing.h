/* Deals a tile of items onto piles in global memory, in no particular order within a pile. A group
 * has a work-item for each pile. */
#ifndef UNISORT_KERNELS_RUNS_DEALING_H
#define UNISORT_KERNELS_RUNS_DEALING_H

#include "kernels/tiles.h"

/* Item i of `staged` belongs at shifts[its pile] + i. */
typedef struct Deal {
    LOCAL const Key *staged;
    LOCAL const u32 *shifts;
} Deal;

/* Sorts the tile by pile on chip, and takes room in each pile with one atomic on its cursor. `pile`
 * is overwritten, and a barrier must come before the next call. */
INLINE Deal deal_tile(LOCAL u64 *memory, GLOBAL u32 *cursors, u32 length,
                      const Key item[TILE_ITEMS], u32 pile[TILE_ITEMS]) {
    Level level = {0};
    level.max_buckets = group_size();
    Stage stage = open_stage(memory, level);
    LOCAL u32 *shifts = IN_LOCAL(u32, memory, tile_layout(level).marks);
    group_barrier();

    u32 start = scatter_keys(stage, group_size(), length, item, pile);
    u32 end = item_id() + 1 < group_size() ? stage.counters[item_id() + 1] : length;
    if (end > start)
        shifts[item_id()] = atomic_add(&cursors[item_id()], end - start) - start;
    group_barrier();
    Deal deal = {stage.keys, shifts};
    return deal;
}

#endif
