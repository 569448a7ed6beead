/* Reading a bucket. A partition sorts each tile by bucket where it stands, so it needs no counting
 * pass and writes whole lines. The price is paid here: a bucket is one run in each tile of its
 * range, and its reader joins them. They come in tile order, which keeps the sort stable. */
#ifndef UNISORT_KERNELS_RUNS_H
#define UNISORT_KERNELS_RUNS_H

#include "kernels/group.h"

typedef struct Run {
    Position start; /* from the source's base */
    u32 length;
} Run;

/* The table's entries for one bucket. */
typedef struct Column {
    GLOBAL const u16 *starts;
    GLOBAL const u16 *ends;
    u32 runs;
    u32 tile_length;
} Column;

INLINE Column column_of(Level level, Arrays arrays, Source source) {
    GLOBAL const u16 *starts = IN_WORKSPACE(u16, arrays, level.table_at) + source.column;
    Column column = {starts, starts + level.pitch, source.runs, level.tile_length};
    return column;
}

/* Empty past the column's end. */
INLINE Run run_at(Column column, u32 tile) {
    Run run = {0, 0};
    if (tile < column.runs) {
        u32 start = column.starts[tile];
        run.start = (Position)tile * column.tile_length + start;
        run.length = column.ends[tile] - start;
    }
    return run;
}

/* How many items of the range lie in buckets before the one with these `entries`. */
INLINE Position column_sum(LOCAL u64 *scratch, GLOBAL const u16 *entries, u32 runs) {
    Position sum = 0;
    for (u32 tile = item_id(); tile < runs; tile += group_size())
        sum += entries[tile];
    return group_scan(scratch, sum).total;
}

/* Tells each slot of a group where its item lies. A slot's item is at slot + shifts[head], where
 * head is the nearest slot at or before it that is marked in `heads`. Each word of marks starts
 * with one. */
typedef struct RunMap {
    LOCAL u32 *heads;
    LOCAL Position *shifts;
} RunMap;

INLINE void map_run(RunMap map, Run run, Position position, Position skip, u32 slots) {
    Position first = max(position, skip), last = min(position + run.length, skip + slots);
    if (first >= last)
        return;
    u32 head = (u32)(first - skip), end = (u32)(last - skip);
    atomic_or(&map.heads[head / LANES], 1u << head % LANES);
    NO_UNROLL
    for (; head < end; head = (head | (LANES - 1)) + 1)
        map.shifts[head] = run.start + skip - position;
}

/* Maps the bucket's items from `skip` on to the first `slots` slots. It stops once it has seen
 * `enough` items, and returns how many it saw. */
INLINE Position map_runs(RunMap map, LOCAL u64 *scratch, Column column, Position skip, u32 slots,
                         Position enough) {
    map.heads[item_id()] = 1;
    Position seen = 0;
    u32 tile = 0;
    do {
        Run run = run_at(column, tile + item_id());
        Scan scan = group_scan(scratch, run.length);
        map_run(map, run, seen + scan.before, skip, slots);
        group_barrier();
        seen += scan.total;
        tile += group_size();
    } while (tile < column.runs && seen < enough);
    return seen;
}

/* Where the caller's item k lies, from the source's base. */
INLINE Position mapped_item(RunMap map, u32 held, u32 k) {
    u32 row = team_id() * held + k;
    u32 heads = map.heads[row] & ~0u >> (LANES - 1 - lane_id());
    return row * LANES + lane_id() + (map.shifts + row * LANES)[highest_bit(heads)];
}

/* Loads the caller's `held` slots, of `length` in all, from a mapped bucket. */
INLINE void load_bucket(RunMap map, Items items, u64 base, u32 length, u32 held, bool with_values,
                        Key *key, Value *value) {
    Items from = {items.keys + base, items.values + base};
    i32 reach = reach_of(length, held);
    FOR_EACH (k, held)
        key[k] = value[k] = 0;
    FOR_OWN (k, held, reach) {
        Position item = mapped_item(map, held, k);
        key[k] = from.keys[item];
        if (with_values)
            value[k] = from.values[item];
    }
}

/* The same from the caller's input, where the items lie together. */
INLINE void load_input(SortParams params, Items items, u64 base, u32 length, u32 held, Key *key,
                       Value *value) {
    i32 reach = reach_of(length, held);
    u64 first = base + first_slot(held);
    FOR_EACH (k, held)
        key[k] = value[k] = 0;
    FOR_OWN (k, held, reach)
        key[k] = (items.keys + first)[k * LANES];
    if (loads_values(params)) {
        FOR_OWN (k, held, reach)
            value[k] = (items.values + first)[k * LANES];
    }
    FOR_EACH (k, held)
        key[k] = carried_key(params.order, key[k]);
}

#endif
