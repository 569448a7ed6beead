/* A worker goes through its strip in blocks, so that what one loop leaves for the next stays in L1.
 */
#ifndef UNISORT_BACKEND_OPENCL_CPU_RUNS_BLOCKS_H
#define UNISORT_BACKEND_OPENCL_CPU_RUNS_BLOCKS_H

#include "backend_opencl/cpu/hints.h"
#include "kernels/runs/marks.h"

enum { BLOCK_ITEMS = 16 * WORD_MARKS };

INLINE size_t block_at(Stretch strip, u64 at) {
    return MIN(strip.end - at, (u64)BLOCK_ITEMS);
}

INLINE void find_slots(KeyOrder order, Choice choice, GLOBAL const StoredKey *keys, size_t count,
                       u32 *slots) {
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        slots[i] = slot_of(order, choice, keys[i]);
}

#endif
