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
        FOR_EACH (k, HELD)
            value[k] = values[min(slot_of(chip, word[k]), length - 1)];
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

INLINE Layout range_layout(SortParams params) {
    return sort_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS, loads_values(params));
}

INLINE void sort_and_store(SortParams params, LOCAL u64 *memory, Items out, const Key key[HELD],
                           const Value value[HELD], Extent extent, bool with_keys) {
    Layout layout = range_layout(params);
    Chip chip = chip_in(memory, layout, params.order, group_size() * HELD);
    LOCAL Value *values = IN_LOCAL(Value, memory, layout.values);
    if (loads_values(params)) {
        FOR_EACH (k, HELD)
            values[first_slot(HELD) + k * LANES] = value[k];
    }
    sort_on_chip(chip, key, (u32)extent.length);
    store_sorted(params, chip, values, out, extent.start, (u32)extent.length, with_keys);
}

INLINE void sort_range(SortParams params, Arrays arrays, LOCAL u64 *memory, Extent extent) {
    Key key[HELD];
    Value value[HELD] = {0};
    if (loads_values(params))
        load_values(arrays.in, extent.start, (u32)extent.length, HELD, value);
    load_keys(params, arrays.in, extent.start, (u32)extent.length, HELD, key);
    sort_and_store(params, memory, arrays.out, key, value, extent, params.stores_keys);
}

/* A group for each row. The loop that segments need would cost registers. */
KERNEL void sort_rows(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Extent row = {group_id() * params.ranges.row_length, params.ranges.row_length};
    sort_range(params, arrays, local_memory, row);
}

KERNEL void sort_segments(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    u32 jobs = (u32)job_count(params, arrays);
    for (u32 job = group_id(); job < jobs; job += group_count()) {
        sort_range(params, arrays, local_memory, range_extent(params.ranges, arrays, job));
        group_barrier();
    }
}

INLINE u32 take_overflow_entry(SortParams params, Arrays arrays) {
    return atomic_add(IN_WORKSPACE(u32, arrays, params.overflow_count_at), 1u);
}

/* Maps the bucket from item `skip` on, and returns its place in the array. */
INLINE Extent map_bucket(SortParams params, Arrays arrays, LOCAL u64 *memory, Source source,
                         Position skip) {
    Layout layout = range_layout(params);
    Extent bucket =
        map_runs(map_in(memory, layout.marks, layout.words), IN_LOCAL(u64, memory, layout.scratch),
                 column_of(params.from, arrays, source), first_own_run(params, arrays, source),
                 skip, params.capacity);
    bucket.start += source.base;
    return bucket;
}

INLINE void load_piece(SortParams params, Arrays arrays, LOCAL u64 *memory, Source source,
                       u32 length, Key key[HELD], Value value[HELD]) {
    Layout layout = range_layout(params);
    RunMap map = map_in(memory, layout.marks, layout.words);
    if (has_values(params))
        load_mapped(params, map, arrays.in, source, length, HELD, key, value);
    else
        load_mapped(params, map, arrays.in, source, length, HELD, key, 0);
    if (sizeof(Position) > sizeof(u32)) /* the map reaches past the words, into the keys */
        group_barrier();
}

/* A bucket that outgrew the chip is left to sort_large_buckets. */
KERNEL void sort_buckets(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    GLOBAL const Source *sources = IN_WORKSPACE(Source, arrays, params.from.buckets_at);
    u32 jobs = (u32)job_count(params, arrays);
    Source source = sources[group_id()];
    Source ahead = sources[min(group_id() + params.lookahead, group_count() - 1)];
    if (group_id() >= jobs)
        return;
    Extent bucket = map_bucket(params, arrays, local_memory, source, 0);
    if (bucket.length > params.capacity) {
        GLOBAL Source *overflows = IN_WORKSPACE(Source, arrays, params.overflows_at);
        if (item_id() == 0)
            overflows[take_overflow_entry(params, arrays)] = source;
        return;
    }

    if (group_id() + params.lookahead >= jobs)
        ahead.end_run = 0;
    Run run_ahead = first_own_run(params, arrays, ahead);
    Key key[HELD];
    Value value[HELD] = {0};
    load_piece(params, arrays, local_memory, source, (u32)bucket.length, key, value);
    prefetch_run(params, arrays.in, ahead, run_ahead);
    sort_and_store(params, local_memory, arrays.out, key, value, bucket, params.stores_keys);
}

/* In the largest groups. A bucket that outgrew even those is sorted in pieces, for merge_pieces. */
KERNEL void sort_large_buckets(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    u32 jobs = (u32)job_count(params, arrays);
    for (u32 job = group_id(); job < jobs; job += group_count()) {
        Source source = IN_WORKSPACE(Source, arrays, params.from.buckets_at)[job];

        Extent bucket;
        Position done = 0;
        do {
            bucket = map_bucket(params, arrays, local_memory, source, done);
            Extent piece = {bucket.start + done, min(bucket.length - done, (u64)params.capacity)};
            Key key[HELD];
            Value value[HELD] = {0};
            load_piece(params, arrays, local_memory, source, (u32)piece.length, key, value);
            sort_and_store(params, local_memory, arrays.out, key, value, piece,
                           params.stores_keys || bucket.length > params.capacity);
            group_barrier();
            done += piece.length;
        } while (done < bucket.length);
        GLOBAL Extent *overflows = IN_WORKSPACE(Extent, arrays, params.overflows_at);
        if (bucket.length > params.capacity && item_id() == 0)
            overflows[take_overflow_entry(params, arrays)] = bucket;
    }
}
