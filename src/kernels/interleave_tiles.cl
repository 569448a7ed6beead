/* Orders the tiles of a level that cuts buckets. The runs of neighbouring buckets share cache
 * lines, and a whole bucket is too much for the cache to keep until the next is read. So one group
 * takes a set of neighbours and merges their tiles by how far into its bucket each lies. */
#include "kernels/items.h"

KERNEL void interleave_tiles(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Level level = params.to;
    LOCAL u32 *counts = (LOCAL u32 *)local_memory, *firsts = counts + INTERLEAVED,
              *start = firsts + INTERLEAVED;
    u32 job = group_id() * INTERLEAVED + item_id();
    if (item_id() < INTERLEAVED) {
        Cut cut = {{0}};
        if (job < job_count(params, arrays))
            cut = IN_WORKSPACE(Cut, arrays, level.cuts_at)[job];
        counts[item_id()] = cut.tiles;
        firsts[item_id()] = cut.first_tile;
    }
    group_barrier();
    u32 total = 0;
    FOR_EACH (member, INTERLEAVED)
        total += counts[member];
    if (item_id() == 0)
        *start =
            atomic_add(&IN_WORKSPACE(LevelCounts, arrays, level.counts_at)->ordered_tiles, total);
    group_barrier();

    u32 member = item_id() % INTERLEAVED;
    for (u32 tile = item_id() / INTERLEAVED; tile < counts[member];
         tile += group_size() / INTERLEAVED) {
        /* Tile i of n comes at time i / n, and earlier members go first at equal times. */
        u32 rank = 0;
        NO_UNROLL
        for (u32 other = 0; other < INTERLEAVED; other++) {
            u64 scaled = (u64)tile * counts[other] + counts[member] - (other < member ? 0 : 1);
            rank += counts[other] == 0 ? 0 : (u32)(scaled / counts[member]);
        }
        IN_WORKSPACE(Tile, arrays, level.ordered_tiles_at)
        [*start + rank] = IN_WORKSPACE(Tile, arrays, level.tiles_at)[firsts[member] + tile];
    }
}
