/* Writes all over a large inverse would each cost a read and a write of memory. So its entries are
 * first dealt by the window of 2^window_bits places that they belong in, which the cache can hold.
 * A window gets one entry for each place, so nothing is counted first.
 *
 * An entry is a run's number above a place, and is the Key of this program. */
#include "kernels/runs/dealing.h"
#include "kernels/runs/marks.h"

KERNEL_WITH_REGISTERS(TILE_REGISTERS) void deal_inverse(RUN_PARAMETERS LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    RunArrays arrays = RUN_ARRAYS;
    if (read_choice(params, arrays).span != 0)
        return;
    Stretch rest = own_strip(params, params.count);
    u64 runs_before = REGION(Strip, strips_at)[group_id()].runs_before;
    do {
        u32 length = (u32)min(rest.end - rest.start, (u64)group_size() * TILE_ITEMS);
        Key entry[TILE_ITEMS];
        u32 window[TILE_ITEMS];
        FOR_EACH (k, TILE_ITEMS) {
            u32 item = min((u32)rest.start + first_slot(TILE_ITEMS) + k * LANES, (u32)rest.end - 1);
            u32 place = REGION(u32, sources_at)[item];
            entry[k] = (runs_before + marks_up_to(params, arrays, item) - 1) << 32 | place;
            window[k] = place >> params.window_bits;
        }
        Deal deal = deal_tile(local_memory, REGION(u32, cursors_at), length, entry, window);
        FOR_OWN (k, TILE_ITEMS, reach_of(length, TILE_ITEMS)) {
            u32 at = first_slot(TILE_ITEMS) + k * LANES;
            u32 own = (u32)deal.staged[at] >> params.window_bits;
            REGION(u64, entries_at)
            [(own << params.window_bits) + deal.shifts[own] + at] = deal.staged[at];
        }
        group_barrier();
        rest.start += length;
    } while (rest.start < rest.end);
}
