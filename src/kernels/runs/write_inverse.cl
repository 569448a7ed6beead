/* Gives each of the caller's keys the number of its run. A group takes one tile, so that the device
 * sweeps through the array in order. */
#include "kernels/group.h"
#include "kernels/runs/layout.h"
#include "kernels/runs/marks.h"

/* Where an entry of the inverse goes, and what it holds. */
typedef struct Entry {
    u64 at;
    u32 run; /* less the tile's base */
} Entry;

INLINE Entry looked_up(RunParams params, RunArrays arrays, Choice choice, u64 item) {
    u32 slot = slot_of(params.order, choice, arrays.keys[item]);
    Entry entry = {item, REGION(u32, tally.table_at)[slot]};
    return entry;
}

/* See deal_inverse.cl. */
INLINE Entry dealt(RunParams params, RunArrays arrays, u64 item) {
    u64 both = REGION(u64, entries_at)[item];
    Entry entry = {(u32)both, (u32)(both >> 32)};
    return entry;
}

INLINE Entry numbered(RunParams params, RunArrays arrays, u64 item) {
    Entry entry = {source_of(params, arrays, item), marks_up_to(params, arrays, item)};
    return entry;
}

KERNEL void write_inverse(RUN_PARAMETERS) {
    start_kernel();
    RunArrays arrays = RUN_ARRAYS;
    Choice choice = read_choice(params, arrays);
    u64 start = (u64)group_id() * group_size() * INVERSE_HELD, base = 0;
    u32 last = (u32)min(params.count - start, (u64)group_size() * INVERSE_HELD) - 1;
    u32 first = first_slot(INVERSE_HELD);
    Entry entry[INVERSE_HELD];
    if (choice.span != 0) {
        FOR_EACH (k, INVERSE_HELD)
            entry[k] = looked_up(params, arrays, choice, start + min(first + k * LANES, last));
    } else if (params.window_bits != 0) {
        FOR_EACH (k, INVERSE_HELD)
            entry[k] = dealt(params, arrays, start + min(first + k * LANES, last));
    } else {
        base = REGION(Strip, strips_at)[start / strip_length(params, params.count)].runs_before - 1;
        FOR_EACH (k, INVERSE_HELD)
            entry[k] = numbered(params, arrays, start + min(first + k * LANES, last));
    }
    FOR_EACH (k, INVERSE_HELD) {
        if (first + k * LANES <= last)
            store_number(arrays.inverse, params.index_bytes, entry[k].at, base + entry[k].run);
    }
}
