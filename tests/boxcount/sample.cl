/* Kernels for the test of unisort/kernels.h. */
#include <unisort/dialect.h>

KERNEL void scramble(u32 count, BUFFER(keys)) {
    start_kernel();
    for (u64 i = grid_item(); i < count; i += grid_size())
        POINTER(u32, keys)[i] = (u32)(i * 7919 % count);
}

/* Counts the keys that equal their place, in the last of `words` words of local memory. */
typedef struct Tally {
    u32 count, words;
} Tally;

KERNEL void count_in_place(Tally tally, BUFFER(keys), BUFFER(unused),
                           BUFFER(total) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    LOCAL u32 *sum = (LOCAL u32 *)local_memory + tally.words - 1;
    if (item_id() == 0)
        *sum = 0;
    group_barrier();
    for (u64 i = grid_item(); i < tally.count; i += grid_size())
        local_add(sum, POINTER(u32, keys)[i] == i);
    group_barrier();
    if (item_id() == 0)
        atomic_add(POINTER(u32, total), *sum);
}
