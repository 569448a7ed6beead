/* Clears the table of a tally, and sorts the low bits of the codes by slice. See slices.h. */
#include "kernels/runs/slices.h"
#include "kernels/tiles.h"

/* Sorts a tile by slice on chip, and takes room in each slice with one atomic. */
INLINE void deal_tile(RunParams params, RunArrays arrays, LOCAL u64 *memory, u64 tile) {
    Level level = {0};
    level.max_buckets = params.tally.slices;
    Stage stage = open_stage(memory, level);
    LOCAL u32 *shifts = IN_LOCAL(u32, memory, tile_layout(level).marks);
    Key code[TILE_ITEMS];
    u32 slot[TILE_ITEMS];
    u32 length = load_tile(params, arrays, tile, TILE_ITEMS, code);
    FOR_EACH (k, TILE_ITEMS) {
        code[k] = (u32)order_code(params.order, code[k]);
        slot[k] = slice_of(params, code[k]);
    }
    group_barrier();

    u32 start = stage_keys(stage, params.tally.slices, length, code, slot);
    u32 end = item_id() + 1 < params.tally.slices ? stage.counters[item_id() + 1] : length;
    GLOBAL u32 *cursor = &REGION(Slices, tally.slices_at)->cursors[item_id()];
    if (end > start)
        shifts[item_id()] = atomic_add(cursor, end - start) - start;
    group_barrier();

    FOR_OWN (k, TILE_ITEMS, reach_of(length, TILE_ITEMS)) {
        u32 at = first_slot(TILE_ITEMS) + k * LANES, staged = (u32)stage.keys[at];
        u32 slice = KEY_BYTES < 4 ? staged >> RANK_SHIFT : slice_of(params, staged);
        REGION(u16, tally.low_bits_at)[shifts[slice] + at] = (u16)staged;
    }
    group_barrier();
}

KERNEL_WITH_REGISTERS(TILE_REGISTERS) void deal_slices(RUN_PARAMETERS LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    RunArrays arrays = RUN_ARRAYS;
    Choice choice = read_choice(params, arrays);
    for (u64 slot = grid_item(); slot < choice.span; slot += grid_size())
        REGION(u32, tally.table_at)[slot] = 0;
    if (!is_dealt(params, choice))
        return;
    u64 tile = group_id();
    do {
        deal_tile(params, arrays, local_memory, tile);
        tile += group_count();
    } while (tile < tile_count(params, TILE_ITEMS));
}
