/* Reading a bucket. A partition sorts each tile by bucket where it stands, so it needs no counting
 * pass and writes whole lines. The price is paid here: a bucket is one run in each tile of its
 * range, and its reader joins them. They come in tile order, which keeps the sort stable. */
#ifndef UNISORT_KERNELS_RUNS_H
#define UNISORT_KERNELS_RUNS_H

#include "kernels/group.h"

enum { LINE_BYTES = 128 };

typedef struct Run {
    u32 tile;
    u32 start; /* within the tile */
    u32 end;
} Run;

/* The table's entries for one source. */
typedef struct Column {
    GLOBAL const u16 *starts;
    GLOBAL const u16 *ends;
    u32 end_run;
    u32 tile_length;
} Column;

INLINE Column column_of(Level level, Arrays arrays, Source source) {
    GLOBAL const u16 *starts = IN_WORKSPACE(u16, arrays, level.table_at) + source.column;
    Column column = {starts, starts + source.pitch, source.end_run, level.tile_length};
    return column;
}

/* Empty past the column's end. */
INLINE Run run_at(Column column, u32 tile) {
    Run run = {tile, 0, 0};
    if (tile < column.end_run) {
        run.start = column.starts[tile];
        run.end = column.ends[tile];
    }
    return run;
}

INLINE Run first_own_run(SortParams params, Arrays arrays, Source source) {
    return run_at(column_of(params.from, arrays, source), source.first_run + item_id());
}

/* From the source's base. */
INLINE Position run_position(Column column, Run run) {
    return (Position)run.tile * column.tile_length + run.start;
}

/* ---- Prefetching. A group waits for several loads in a row before it can start, and few groups
 * fit a compute unit, so each asks early for the items of the group that will take its place. ----
 */

enum Parts { KEYS = 1, VALUES = 2 };

INLINE u32 stored_values(SortParams params) {
    return loads_values(params) ? VALUES : 0;
}

INLINE void prefetch_bytes(GLOBAL const void *memory, u32 bytes, u32 first, u32 stride) {
    GLOBAL const char *start = (GLOBAL const char *)memory;
    NO_UNROLL
    for (u32 line = first * LINE_BYTES; line < bytes; line += stride * LINE_BYTES)
        prefetch_line(start + line);
}

INLINE void prefetch_items(Items items, u32 parts, u64 first, u32 length, u32 line, u32 stride) {
    if (LANE_OPS && parts & KEYS)
        prefetch_bytes(items.keys + first, length * KEY_BYTES, line, stride);
    if (LANE_OPS && parts & VALUES)
        prefetch_bytes(items.values + first, length * VALUE_BYTES, line, stride);
}

/* By one work-item. */
INLINE void prefetch_run(SortParams params, Items items, u32 parts, Source source, Run run) {
    enum { MOST_ITEMS = 512 }; /* it would take too long over more */
    u64 first = source.base + (u64)run.tile * params.from.tile_length + run.start;
    prefetch_items(items, parts, first, min(run.end - run.start, (u32)MOST_ITEMS), 0, 1);
}

/* By the group: the items of the one `ahead` places after it, if each reads `length` neighbours. */
INLINE void prefetch_input(SortParams params, Items items, u32 parts, u64 start, u32 length,
                           u32 ahead) {
    u64 first = start + (u64)ahead * length;
    if (first + length <= params.count)
        prefetch_items(items, parts, first, length, item_id(), group_size());
}

/* ---- Joining runs ---- */

/* Tells each slot of a group where its item lies. A slot's item is at slot + shifts[head], where
 * head is the nearest slot at or before it that is marked in `heads`. Each word of marks starts
 * with one. */
typedef struct RunMap {
    LOCAL u32 *heads;
    LOCAL Position *shifts;
} RunMap;

INLINE RunMap map_in(LOCAL u64 *memory, u32 heads_offset, u32 shifts_offset) {
    RunMap map = {IN_LOCAL(u32, memory, heads_offset), IN_LOCAL(Position, memory, shifts_offset)};
    return map;
}

INLINE void map_run(RunMap map, Position from, u32 length, Position position, Position skip,
                    u32 slots) {
    enum { LONG_STRIDE = 16 }; /* on ordered keys, one run can fill the whole map */
    Position first = max(position, skip), last = min(position + length, skip + slots);
    if (first >= last)
        return;
    u32 head = (u32)(first - skip), end = (u32)(last - skip);
    atomic_or(&map.heads[head / LANES], 1u << head % LANES);
    Position shift = from + skip - position;
    map.shifts[head] = shift;
    head = (head | (LANES - 1)) + 1;
    NO_UNROLL
    for (; head + LONG_STRIDE * LANES <= end; head += LONG_STRIDE * LANES) {
        FOR_EACH (k, LONG_STRIDE)
            (map.shifts + head)[k * LANES] = shift;
    }
    NO_UNROLL
    for (; head < end; head += LANES)
        map.shifts[head] = shift;
}

/* Maps the source's items from `skip` on to the first `slots` slots. `run` is the caller's first.
 * Returns the runs' total length, and in `start` how many items their tiles hold before them. */
INLINE Extent map_runs(RunMap map, LOCAL u64 *scratch, Column column, Run run, Position skip,
                       u32 slots) {
    map.heads[item_id()] = 1;
    Position seen = 0, before = 0;
    for (;;) {
        Scan scan = group_scan_and_sum(scratch, run.end - run.start, run.start);
        map_run(map, run_position(column, run), run.end - run.start, seen + scan.before, skip,
                slots);
        seen += scan.total;
        before += scan.other_total;
        group_barrier();
        if (run.tile - item_id() + group_size() >= column.end_run)
            break;
        run = run_at(column, run.tile + group_size());
    }
    Extent extent = {before, seen};
    return extent;
}

/* Where the caller's item k lies, from the source's base. */
INLINE Position mapped_item(RunMap map, u32 held, u32 k) {
    LOCAL const u32 *heads = map.heads + team_id() * held;
    LOCAL const Position *shifts = map.shifts + team_id() * held * LANES;
    u32 head = highest_bit(heads[k] & ~0u >> (LANES - 1 - lane_id()));
    return first_slot(held) + k * LANES + (shifts + k * LANES)[head];
}

/* Loads the caller's `held` slots, of `length` in all, from a mapped source: `key`, `value` or
 * both, and the other may be null. Slots past the end get some item of the range, since with no
 * branch round them all the loads are in flight at once. */
INLINE void load_mapped(SortParams params, RunMap map, Items items, Source source, u32 length,
                        u32 held, Key *key, Value *value) {
    Items from = {OPAQUE(StoredKey, items.keys + source.base),
                  OPAQUE(Value, items.values + source.base)};
    Position last =
        (Position)min((u64)source.end_run * params.from.tile_length, params.count - source.base) -
        1;
    FOR_EACH (k, held) {
        if (key)
            key[k] = 0;
        if (value)
            value[k] = 0;
    }
    if (reach_of(length, held) <= 0)
        return;
    FOR_EACH (k, held) {
        Position item = min(mapped_item(map, held, k), last);
        if (key)
            key[k] = from.keys[item];
        if (value)
            value[k] = from.values[item];
    }
}

/* The same from the caller's input, where the items lie together. */
INLINE void load_keys(SortParams params, Items items, u64 start, u32 length, u32 held, Key *key) {
    i32 reach = reach_of(length, held);
    FOR_EACH (k, held)
        key[k] = 0;
    FOR_OWN (k, held, reach)
        key[k] = (items.keys + start + first_slot(held))[k * LANES];
    if (params.lookahead > 0)
        prefetch_input(params, items, KEYS, start, length, params.lookahead);
    FOR_EACH (k, held)
        key[k] = carried_key(params.order, key[k]);
}

INLINE void load_values(Items items, u64 start, u32 length, u32 held, Value *value) {
    i32 reach = reach_of(length, held);
    FOR_EACH (k, held)
        value[k] = 0;
    FOR_OWN (k, held, reach)
        value[k] = (items.values + start + first_slot(held))[k * LANES];
}

#endif
