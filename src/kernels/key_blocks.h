/* A block is HELD neighbouring keys, which one work-item reads in the widest accesses. */
#ifndef UNISORT_KERNELS_KEY_BLOCKS_H
#define UNISORT_KERNELS_KEY_BLOCKS_H

#include "kernels/items.h"

INLINE u32 keys_past_boundary(GLOBAL const StoredKey *keys) {
    return (u32)((u64)keys % sizeof(Chunk)) / KEY_BYTES;
}

/* Bit k is set for from <= k < to. */
INLINE u32 block_mask(i32 from, i32 to) {
    return ((1u << min(max(to, 0), (i32)HELD)) - 1) & ~0u << min(max(from, 0), (i32)HELD);
}

/* Reads the keys that `mask` names, and makes up the others. */
INLINE void load_block(GLOBAL const StoredKey *block, u32 mask, Key key[HELD]) {
    enum { CHUNK_KEYS = sizeof(Chunk) / KEY_BYTES, HALF = CHUNK_KEYS / 2 };
    if (mask == block_mask(0, HELD) && keys_past_boundary(block) == 0) {
        FOR_EACH (c, HELD / CHUNK_KEYS) {
            Chunk chunk = ((GLOBAL const Chunk *)block)[c];
            FOR_EACH (k, CHUNK_KEYS)
                key[c * CHUNK_KEYS + k] =
                    (StoredKey)((k < HALF ? chunk.low : chunk.high) >> k % HALF * 8 * KEY_BYTES);
        }
    } else {
        FOR_EACH (k, HELD)
            key[k] = mask >> k & 1 ? block[k] : 0;
    }
}

#endif
