/* Merges pieces that were sorted on chip. Each item searches other pieces for its place. */
#include "kernels/group.h"

/* How many keys of a sorted run come before `code`. Equal ones do if the run is the earlier. */
INLINE Position count_before(KeyOrder order, GLOBAL const StoredKey *run, Position length, Key code,
                             bool earlier) {
    Position low = 0;
    while (low < length) {
        Position probe = low + (length - low) / 2;
        Key other = order_code(order, run[probe]);
        if (other < code || (other == code && earlier))
            low = probe + 1;
        else
            length = probe;
    }
    return low;
}

/* The pieces of one short array, from `in` to `out`. A group places LANES neighbouring items, whose
 * searches read the same lines, and each of its teams searches some of the pieces. */
KERNEL void merge_by_rank(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    LOCAL u32 *rank = (LOCAL u32 *)local_memory + lane_id();
    u32 length = (u32)params.ranges.row_length, own = group_id() * LANES / length;
    u32 item = min(group_id() * LANES + lane_id(), (u32)params.count - 1);
    StoredKey key = arrays.in.keys[item];
    Value value = has_values(params) && team_id() == 0 ? arrays.in.values[item] : 0;
    if (team_id() == 0)
        *rank = item - own * length;
    group_barrier();
    for (u32 other = team_id(); other < params.ranges.row_count; other += team_count()) {
        Extent piece = row_extent(params.ranges, other);
        if (other != own)
            atomic_add(rank,
                       (u32)count_before(params.order, arrays.in.keys + piece.start, piece.length,
                                         order_code(params.order, key), other < own));
    }
    group_barrier();
    if (team_id() > 0 || group_id() * LANES + lane_id() >= params.count)
        return;
    if (params.stores_keys)
        arrays.out.keys[*rank] = key;
    if (has_values(params))
        store_final_value(params, arrays.out.values, *rank,
                          loads_values(params) ? value : value + own * length);
}

INLINE Value load_final_value(SortParams params, GLOBAL const Value *values, u64 index) {
    return widens(params) ? (Value)((GLOBAL const u64 *)values)[index] : values[index];
}

INLINE void merge_pairs_of_runs(SortParams params, Items items, Items scratch, Extent bucket,
                                u64 run) {
    GLOBAL const StoredKey *keys = items.keys + bucket.start;
    for (u64 pair = 0; pair < bucket.length; pair += 2 * run) {
        u64 middle = min(pair + run, bucket.length), end = min(middle + run, bucket.length);
        for (u64 i = pair + item_id(); i < end; i += group_size()) {
            bool late = i >= middle;
            u64 to =
                bucket.start + (late ? i - run : i) +
                count_before(params.order, keys + (late ? pair : middle), late ? run : end - middle,
                             order_code(params.order, keys[i]), late);
            scratch.keys[to] = keys[i];
            if (has_values(params))
                scratch.values[to] = load_final_value(params, items.values, bucket.start + i);
        }
    }
    group_barrier_global();
    for (u64 i = bucket.start + item_id(); i < bucket.start + bucket.length; i += group_size()) {
        items.keys[i] = scratch.keys[i];
        if (has_values(params))
            store_final_value(params, items.values, i, scratch.values[i]);
    }
    group_barrier_global();
}

/* The buckets that outgrew every group, one to a group. Nearly all have two pieces, the second
 * short, but any number is merged. The items are in `out`, and `in` is free for scratch. */
KERNEL void merge_pieces(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    u32 count = *IN_WORKSPACE(u32, arrays, params.overflow_count_at);
    for (u32 entry = group_id(); entry < count; entry += group_count()) {
        Extent bucket = IN_WORKSPACE(Extent, arrays, params.overflows_at)[entry];
        for (u64 run = params.capacity; run < bucket.length; run *= 2)
            merge_pairs_of_runs(params, arrays.out, arrays.in, bucket, run);
    }
}
