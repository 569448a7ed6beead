/* Sorts ranges that fit on chip, one to a group: rows, segments, or the buckets of the last level.
 * Each item is read once and written once. The kernels have a program each, because OpenCL
 * compiles whole programs. */
#ifndef UNISORT_KERNELS_RANGE_SORT_H
#define UNISORT_KERNELS_RANGE_SORT_H

#include "kernels/bins.h"
#include "kernels/runs.h"

INLINE void store_sorted(SortParams params, Chip chip, LOCAL const Value *values, Items in,
                         Items out, u64 start, u32 length, bool with_keys) {
    i32 reach = reach_of(length, HELD);
    u64 first = start + first_slot(HELD);
    u32 word[HELD];
    Value value[HELD];
    if (reach <= 0 && !REREADS_KEYS)
        return;
    FOR_EACH (k, HELD)
        word[k] = chip.words[padded(first_slot(HELD)) + k * padded(LANES)];
    if (REREADS_KEYS) {
        Key key[HELD];
        load_keys(params, in, start, with_keys ? length : 0, HELD, key);
        group_barrier_global();
        hold_keys(chip, key);
        group_barrier();
    }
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
    Layout layout =
        sort_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS, loads_values(params));
    return REREADS_KEYS ? with_keys_over_words(layout) : layout;
}

/* The first items of `length` go to `extent`. */
INLINE void sort_and_store(SortParams params, LOCAL u64 *memory, Arrays arrays, const Key key[HELD],
                           const Value value[HELD], u32 length, Extent extent, bool with_keys) {
    Layout layout = range_layout(params);
    Chip chip = chip_in(memory, layout, params.order, group_size() * HELD);
    chip.input = arrays.in.keys + extent.start;
    LOCAL Value *values = IN_LOCAL(Value, memory, layout.values);
    if (loads_values(params)) {
        FOR_EACH (k, HELD)
            values[first_slot(HELD) + k * LANES] = value[k];
    }
    sort_on_chip(chip, key, length);
    store_sorted(params, chip, values, arrays.in, arrays.out, extent.start, (u32)extent.length,
                 with_keys);
}

INLINE void sort_range(SortParams params, Arrays arrays, LOCAL u64 *memory, Extent extent,
                       Extent stored) {
    Key key[HELD];
    Value value[HELD] = {0};
    if (loads_values(params)) {
        load_values(arrays.in, extent.start, (u32)extent.length, HELD, value);
        if (params.lookahead > 0)
            prefetch_input(params, arrays.in, VALUES, extent.start, (u32)extent.length,
                           params.lookahead);
    }
    load_keys(params, arrays.in, extent.start, (u32)extent.length, HELD, key);
    sort_and_store(params, memory, arrays, key, value, (u32)extent.length, stored,
                   params.stores_keys);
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

#endif
