/* Sorts ranges that fit on chip, one to a group: rows, segments, or the buckets of the last level.
 * Each item is read once and written once. */
#include "kernels/bins.h"
#include "kernels/runs.h"

INLINE void store_sorted(SortParams params, Chip chip, LOCAL const Value *values, Items out,
                         u64 start, u32 length, bool with_keys) {
    i32 reach = reach_of(length, HELD);
    u64 first = start + first_slot(HELD);
    u32 word[HELD];
    Value value[HELD];
    if (reach <= 0)
        return;
    FOR_EACH (k, HELD)
        word[k] = chip.words[padded(first_slot(HELD)) + k * padded(LANES)];
    if (with_keys) {
        FOR_OWN (k, HELD, reach) {
            Key key = SUMMARISED ? chip.keys[padded(slot_of(chip, word[k]))] : word[k];
            (out.keys + first)[k * LANES] = final_key(params.order, key);
        }
    }
    if (loads_values(params)) {
        FOR_OWN (k, HELD, reach)
            value[k] = values[slot_of(chip, word[k])];
    } else {
        FOR_EACH (k, HELD)
            value[k] = first_index(params.ranges, start) + slot_of(chip, word[k]);
    }
    if (widens(params)) {
        FOR_OWN (k, HELD, reach)
            ((GLOBAL u64 *)out.values + first)[k * LANES] = value[k];
    } else if (has_values(params)) {
        FOR_OWN (k, HELD, reach)
            (out.values + first)[k * LANES] = value[k];
    }
}

INLINE void sort_and_store(SortParams params, LOCAL u64 *memory, Layout layout, Items out,
                           const Key key[HELD], const Value value[HELD], Extent extent,
                           bool with_keys) {
    Chip chip = chip_in(memory, layout, params.order, group_size() * HELD);
    LOCAL Value *values = IN_LOCAL(Value, memory, layout.values);
    if (loads_values(params)) {
        FOR_EACH (k, HELD)
            values[first_slot(HELD) + k * LANES] = value[k];
    }
    sort_on_chip(chip, key, (u32)extent.length);
    store_sorted(params, chip, values, out, extent.start, (u32)extent.length, with_keys);
    group_barrier();
}

INLINE Layout range_layout(SortParams params) {
    return sort_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS, loads_values(params));
}

KERNEL void sort_ranges(SORT_PARAMETERS) {
    Arrays arrays = SORT_ARRAYS;
    u64 jobs = job_count(params, arrays);
    for (u64 job = group_id(); job < jobs; job += group_count()) {
        Extent extent = range_extent(params.ranges, arrays, job);
        Key key[HELD];
        Value value[HELD];
        load_input(params, arrays.in, extent.start, (u32)extent.length, HELD, key, value);
        sort_and_store(params, local_memory, range_layout(params), arrays.out, key, value, extent,
                       params.stores_keys);
    }
}

/* A bucket that outgrew the chip is sorted in pieces, and listed for merge_pieces. */
KERNEL void sort_buckets(SORT_PARAMETERS) {
    Arrays arrays = SORT_ARRAYS;
    if (group_id() >= job_count(params, arrays))
        return;
    Layout layout = range_layout(params);
    LOCAL u64 *scratch = IN_LOCAL(u64, local_memory, layout.scratch);
    RunMap map = {IN_LOCAL(u32, local_memory, layout.marks),
                  IN_LOCAL(Position, local_memory, layout.words)};
    Source source = IN_WORKSPACE(Source, arrays, params.from.buckets_at)[group_id()];
    Column column = column_of(params.from, arrays, source);

    Extent bucket = {source.base, 0};
    Position done = 0;
    do {
        bucket.length = map_runs(map, scratch, column, done, params.capacity, ~(Position)0);
        u32 length = (u32)min(bucket.length - done, (u64)params.capacity);
        Key key[HELD];
        Value value[HELD];
        load_bucket(map, arrays.in, source.base, length, HELD, has_values(params), key, value);
        /* Its barrier also keeps the sort from overwriting the map too early. */
        bucket.start = source.base + column_sum(scratch, column.starts, column.runs);
        Extent piece = {bucket.start + done, length};
        sort_and_store(params, local_memory, layout, arrays.out, key, value, piece,
                       params.stores_keys || bucket.length > params.capacity);
        done += length;
    } while (done < bucket.length);

    if (bucket.length > params.capacity && item_id() == 0) {
        u32 entry = atomic_add(IN_WORKSPACE(u32, arrays, params.overflow_count_at), 1u);
        IN_WORKSPACE(Extent, arrays, params.overflows_at)[entry] = bucket;
    }
}
