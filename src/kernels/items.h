/* The items that the GPU kernels move, and the arguments that all sorting kernels share.
 *
 * VALUE_BYTES 0 sorts bare keys: order among ties does not matter, and keys travel as their codes.
 * VALUE_BYTES 4 and 8 are stable, and keys travel unchanged. POSITION_BYTES is 8 for ranges of
 * 2^32 items or more, which all use VALUE_BYTES 8. */
#ifndef UNISORT_KERNELS_ITEMS_H
#define UNISORT_KERNELS_ITEMS_H

#include "kernels/keys.h"
#include "kernels/params.h"
#include "kernels/tuning.h"

#define STABLE (VALUE_BYTES > 0)

#if VALUE_BYTES == 8
typedef u64 Value;
#elif VALUE_BYTES == 2 /* quicksort orders positions on chip, with narrow keys as their values */
typedef u16 Value;
#elif VALUE_BYTES == 1
typedef u8 Value;
#else
typedef u32 Value;
#endif

#if POSITION_BYTES == 8
typedef u64 Position;
#else
typedef u32 Position;
#endif

/* The widest access. */
typedef struct __attribute__((aligned(16))) Chunk {
    u64 low, high;
} Chunk;

typedef struct Items {
    GLOBAL StoredKey *keys;
    GLOBAL Value *values;
} Items;

typedef struct Arrays {
    Items in;
    Items out;
    GLOBAL const u64 *offsets;
    GLOBAL char *workspace;
} Arrays;

#define SORT_PARAMETERS                                                                            \
    SortParams params, BUFFER(keys_in), BUFFER(values_in), BUFFER(keys_out), BUFFER(values_out),   \
        BUFFER(offsets), BUFFER(workspace) LOCAL_MEMORY_PARAMETER

#define SORT_ARRAYS                                                                                \
    {                                                                                              \
        {POINTER(StoredKey, keys_in), POINTER(Value, values_in)},                                  \
            {POINTER(StoredKey, keys_out), POINTER(Value, values_out)}, POINTER(u64, offsets),     \
            POINTER(char, workspace)                                                               \
    }

#define IN_WORKSPACE(type, arrays, at) ((GLOBAL type *)((arrays).workspace + (at)))
#define IN_LOCAL(type, memory, offset) ((LOCAL type *)((LOCAL char *)(memory) + (offset)))

#define FOR_EACH(k, count)                                                                         \
    UNROLL                                                                                         \
    for (u32 k = 0; k < (count); k++)

/* A key as it travels between kernels, and back. */
INLINE Key carried_key(KeyOrder order, Key key) {
    return STABLE ? key : bare_code(order, key);
}

INLINE StoredKey final_key(KeyOrder order, Key carried) {
    return (StoredKey)(STABLE ? carried : key_of_code(order, carried));
}

INLINE Key carried_code(KeyOrder order, Key carried) {
    return STABLE ? order_code(order, carried) : carried;
}

/* The same for many keys, so that integers can take one instruction each instead of seven. Wide
 * keys have no registers to spare for that. */
INLINE void carried_codes(KeyOrder order, const Key *carried, Key *code, u32 count) {
    if (STABLE && KEY_BYTES < 8 && order.negative_flip == 0) {
        FOR_EACH (k, count)
            code[k] = (carried[k] ^ (Key)(order.sign_flip ^ order.reverse)) & (Key)order.mask;
    } else {
        FOR_EACH (k, count)
            code[k] = carried_code(order, carried[k]);
    }
}

INLINE bool has_values(SortParams params) {
    return STABLE && params.values_in != VALUES_NONE;
}

INLINE bool loads_values(SortParams params) {
    return STABLE && params.values_in == VALUES_LOADED;
}

INLINE bool widens(SortParams params) {
    return VALUE_BYTES == 4 && params.widens;
}

INLINE void store_final_value(SortParams params, GLOBAL Value *values, u64 index, Value value) {
    if (widens(params))
        ((GLOBAL u64 *)values)[index] = value;
    else
        values[index] = value;
}

/* ---- The work of a launch: rows, listed segments, or the buckets of a level ---- */

INLINE bool works_on_buckets(SortParams params) {
    return params.from.tile_length != 0;
}

INLINE bool cuts_rows(SortParams params) {
    return !works_on_buckets(params) && params.ranges.row_length != 0;
}

INLINE bool is_needless(u64 needless_at, Arrays arrays) {
    return needless_at != 0 && *IN_WORKSPACE(u32, arrays, needless_at);
}

INLINE u64 job_count(SortParams params, Arrays arrays) {
    if (works_on_buckets(params))
        return IN_WORKSPACE(LevelCounts, arrays, params.from.counts_at)->buckets;
    if (params.ranges.row_length != 0)
        return params.ranges.row_count;
    return *IN_WORKSPACE(u32, arrays, params.ranges.count_at);
}

INLINE Extent row_extent(Ranges ranges, u64 row) {
    Extent extent = {row * ranges.row_length,
                     ranges.row_length - (row + 1 == ranges.row_count ? ranges.last_short_by : 0)};
    return extent;
}

INLINE Extent range_extent(Ranges ranges, Arrays arrays, u64 job) {
    Extent extent = row_extent(ranges, job);
    if (ranges.row_length == 0) {
        u64 segment = IN_WORKSPACE(u32, arrays, ranges.list_at)[job];
        extent.start = arrays.offsets[segment];
        extent.length = arrays.offsets[segment + 1] - extent.start;
    }
    return extent;
}

/* The index of a row's or a segment's first item. */
INLINE Value first_index(Ranges ranges, u64 start) {
    return ranges.row_length != 0 ? 0 : (Value)start;
}

#endif
