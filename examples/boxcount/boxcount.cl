/* Box counting's kernels. Occupied bricks or points get Morton keys, which unisort sorts. Then two
 * neighbours share every box up from the highest bit in which they differ, so one pass counts the
 * boxes of all power-of-two sizes. */
#include "cloud.h"
#include "contents.h"
#include "masks.h"

KERNEL void count_splits(ListParams list, BUFFER(keys), BUFFER(totals) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    GLOBAL const u64 *keys = POINTER(u64, keys);
    LOCAL u32 *splits = (LOCAL u32 *)local_memory;
    clear_together(splits, MAX_LEVELS);
    u32 siblings = 0; /* most neighbours in a dense shape, so they are counted in a register */
    FOR_EACH (i, list) {
        u64 differing = i > 0 ? keys[i] ^ keys[i - 1] : 0;
        if (differing >> list.volume.axes == 0) {
            siblings += differing != 0;
        } else {
            u32 bit = highest_bit(differing);
            local_add(&splits[list.volume.axes == 2 ? bit / 2 : bit / 3], 1);
        }
    }
    local_add(&splits[0], siblings);
    group_barrier();
    for (u32 level = item_id(); level < MAX_LEVELS; level += group_size())
        add_to_total(&POINTER(Totals, totals)->splits[level], splits[level]);
}
