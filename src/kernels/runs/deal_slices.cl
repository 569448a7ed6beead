/* Clears the table of a tally, and sorts the low bits of the codes by slice. See slices.h. */
#include "kernels/runs/dealing.h"
#include "kernels/runs/slices.h"

INLINE void deal_codes(RunParams params, RunArrays arrays, LOCAL u64 *memory, u64 tile) {
    Key code[TILE_ITEMS];
    u32 slot[TILE_ITEMS];
    u32 length = load_tile(params, arrays, tile, TILE_ITEMS, code);
    FOR_EACH (k, TILE_ITEMS) {
        code[k] = (u32)order_code(params.order, code[k]);
        slot[k] = slice_of(params, code[k]);
    }
    Deal deal = deal_tile(memory, REGION(Slices, tally.slices_at)->cursors, length, code, slot);
    FOR_OWN (k, TILE_ITEMS, reach_of(length, TILE_ITEMS)) {
        u32 at = first_slot(TILE_ITEMS) + k * LANES, staged = (u32)deal.staged[at];
        u32 slice = KEY_BYTES < 4 ? staged >> HALF_BITS : slice_of(params, staged);
        REGION(u16, tally.low_bits_at)[deal.shifts[slice] + at] = (u16)staged;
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
        deal_codes(params, arrays, local_memory, tile);
        tile += group_count();
    } while (tile < tile_count(params, TILE_ITEMS));
}
