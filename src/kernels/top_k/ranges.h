/* The arguments that the top-k kernels share, and their access to ranges, keys and indices. */
#ifndef UNISORT_KERNELS_TOP_K_RANGES_H
#define UNISORT_KERNELS_TOP_K_RANGES_H

#include "kernels/group.h"
#include "kernels/key_blocks.h"
#include "kernels/top_k/params.h"

/* Keys with an index each, of the width that the caller asked for. */
typedef struct Indexed {
    GLOBAL StoredKey *keys;
    GLOBAL char *indices;
} Indexed;

typedef struct TopKArrays {
    GLOBAL const StoredKey *keys;
    Indexed between; /* from an earlier step or for a later one */
    Indexed out;
    GLOBAL const u64 *offsets;
    GLOBAL const char *workspace;
} TopKArrays;

#define TOP_K_PARAMETERS                                                                           \
    TopKParams params, BUFFER(keys_in), BUFFER(keys_between), BUFFER(indices_between),             \
        BUFFER(keys_out), BUFFER(indices_out), BUFFER(offsets), BUFFER(workspace)

#define TOP_K_ARRAYS                                                                               \
    {                                                                                              \
        POINTER(StoredKey, keys_in),                                                               \
            {POINTER(StoredKey, keys_between), POINTER(char, indices_between)},                    \
            {POINTER(StoredKey, keys_out), POINTER(char, indices_out)}, POINTER(u64, offsets),     \
            POINTER(char, workspace)                                                               \
    }

INLINE u64 load_index(TopKParams params, Indexed from, u64 at) {
    return params.index_bytes == 4 ? ((GLOBAL const u32 *)from.indices)[at]
                                   : ((GLOBAL const u64 *)from.indices)[at];
}

INLINE void store_index(TopKParams params, Indexed to, u64 at, u64 index) {
    if (params.index_bytes == 4)
        ((GLOBAL u32 *)to.indices)[at] = (u32)index;
    else
        ((GLOBAL u64 *)to.indices)[at] = index;
}

INLINE void store_indexed(TopKParams params, Indexed to, u64 at, StoredKey key, u64 index) {
    to.keys[at] = key;
    store_index(params, to, at, index);
}

/* No key comes after it, so behind real keys it serves as padding. */
INLINE StoredKey last_key(KeyOrder order) {
    return (StoredKey)key_of_code(order, ~(Key)0);
}

/* Offsets that break their rules make every segment empty. */
INLINE Extent extent_of(TopKParams params, TopKArrays arrays, u64 range) {
    Extent extent = {range * params.row_length, params.row_length};
    if (params.row_length == 0 && !*IN_WORKSPACE(const u32, arrays, params.broken_at)) {
        extent.start = arrays.offsets[range];
        extent.length = arrays.offsets[range + 1] - extent.start;
    }
    return extent;
}

#endif
