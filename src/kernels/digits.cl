/* One pass of a low-digit-first radix sort, for rows whose keys have one or two digits: count,
 * scan the counts, scatter. One group counts a strip of neighbouring tiles, so that only the strips
 * need a scan. The table holds a Position for each [row][digit][strip], and one more after each
 * digit's strips for their total. */
#include "kernels/tiles.h"

typedef struct RowTile {
    u64 row_start;
    Position position;
    u32 length;
    GLOBAL Position *column; /* of digit item_id() */
    GLOBAL u32 *prefix;      /* likewise */
} RowTile;

INLINE RowTile find_row_tile(SortParams params, Arrays arrays, u32 row, u32 number) {
    Level level = params.to;
    RowTile tile;
    tile.row_start = row * params.ranges.row_length;
    tile.position = (Position)number * level.tile_length;
    tile.length = (u32)min(params.ranges.row_length - tile.position, (u64)level.tile_length);
    tile.column = IN_WORKSPACE(Position, arrays, level.table_at) +
                  ((u64)row * level.max_buckets + item_id()) * (params.digits.strips + 1);
    tile.prefix = IN_WORKSPACE(u32, arrays, params.digits.prefixes_at) +
                  ((u64)row * level.tiles_a_row + number) * level.max_buckets + item_id();
    return tile;
}

INLINE u32 digit_of(SortParams params, Key code) {
    return (u32)(code >> params.digits.shift) & (params.to.max_buckets - 1);
}

INLINE void find_digits(SortParams params, const Key key[TILE_ITEMS], u32 digit[TILE_ITEMS]) {
    Key code[TILE_ITEMS];
    carried_codes(params.order, key, code, TILE_ITEMS);
    FOR_EACH (k, TILE_ITEMS)
        digit[k] = digit_of(params, code[k]);
}

/* What the scatter reads: the input, or its copy in the workspace where it is also the output. */
INLINE Items scatter_source(SortParams params, Arrays arrays) {
    Items source = arrays.in;
    if (source.keys == arrays.out.keys && !params.digits.fills)
        source.keys = IN_WORKSPACE(StoredKey, arrays, params.digits.spare_keys_at);
    if (source.values == arrays.out.values)
        source.values = IN_WORKSPACE(Value, arrays, params.digits.spare_values_at);
    return source;
}

INLINE void count_tile(SortParams params, Arrays arrays, RowTile tile, LOCAL u32 *counts) {
    Items source = scatter_source(params, arrays);
    u64 first = tile.row_start + tile.position + first_slot(TILE_ITEMS);
    i32 reach = reach_of(tile.length, TILE_ITEMS);
    Key key[TILE_ITEMS];
    load_keys(params, arrays.in, tile.row_start + tile.position, tile.length, TILE_ITEMS, key);
    u32 digit[TILE_ITEMS];
    find_digits(params, key, digit);
    group_barrier();
    FOR_OWN (k, TILE_ITEMS, reach)
        atomic_add(&counts[digit[k]], 1u);
    if (source.keys != arrays.in.keys) {
        FOR_OWN (k, TILE_ITEMS, reach)
            (source.keys + first)[k * LANES] = final_key(params.order, key[k]);
    }
    if (loads_values(params) && source.values != arrays.in.values) {
        FOR_OWN (k, TILE_ITEMS, reach)
            (source.values + first)[k * LANES] = (arrays.in.values + first)[k * LANES];
    }
    group_barrier();
}

KERNEL void count_digits(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    LOCAL u32 *counts = (LOCAL u32 *)local_memory;
    u32 strips = params.digits.strips, row = group_id() / strips, strip = group_id() % strips;
    u32 number = strip * params.digits.strip_tiles;
    u32 end = min(number + params.digits.strip_tiles, params.to.tiles_a_row);
    bool has_digit = item_id() < params.to.max_buckets;
    RowTile tile;
    counts[item_id()] = 0;
    do {
        tile = find_row_tile(params, arrays, row, number);
        if (has_digit && !params.digits.fills)
            *tile.prefix = counts[item_id()];
        count_tile(params, arrays, tile, counts);
    } while (++number < end);
    if (has_digit)
        tile.column[strip] = counts[item_id()];
}

/* One group for each digit of each row, with a work-item for each strip. */
KERNEL void scan_digits(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    u32 strips = params.digits.strips, strip = item_id();
    GLOBAL Position *column =
        IN_WORKSPACE(Position, arrays, params.to.table_at) + (u64)group_id() * (strips + 1);
    Scan scan = group_scan(local_memory, strip < strips ? column[strip] : 0);
    if (strip < strips)
        column[strip] = scan.before;
    if (strip == 0)
        column[strips] = scan.total;
}

/* Where in its row the caller's staged item k goes. */
INLINE Position target_of(SortParams params, Stage stage, LOCAL const Position *shifts, u32 k) {
    Key key = (stage.keys + first_slot(TILE_ITEMS))[k * LANES];
    u32 digit =
        KEY_BYTES < 4 ? (u32)key >> RANK_SHIFT : digit_of(params, carried_code(params.order, key));
    return first_slot(TILE_ITEMS) + k * LANES + shifts[digit];
}

KERNEL_WITH_REGISTERS(TILE_REGISTERS) void scatter_digits(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Level level = params.to;
    Items source = scatter_source(params, arrays);
    u32 number = group_id() % level.tiles_a_row;
    RowTile tile = find_row_tile(params, arrays, group_id() / level.tiles_a_row, number);
    bool has_digit = item_id() < level.max_buckets;
    Position target =
        has_digit ? tile.column[number / params.digits.strip_tiles] + *tile.prefix : 0;
    Position total = has_digit ? tile.column[params.digits.strips] : 0;
    Key key[TILE_ITEMS];
    load_keys(params, source, tile.row_start + tile.position, tile.length, TILE_ITEMS, key);
    Stage stage = open_stage(local_memory, level);
    target += group_scan(stage.scratch, total).before;

    u32 slot[TILE_ITEMS];
    find_digits(params, key, slot);
    prefetch_input(params, source, stored_values(params), tile.row_start + tile.position,
                   tile.length, 0);
    u32 start = stage_keys(stage, level.max_buckets, tile.length, key, slot);
    LOCAL Position *shifts =
        IN_LOCAL(Position, local_memory, tile_layout(level).splitter_positions);
    if (has_digit)
        shifts[item_id()] = target - start;
    Value value[TILE_ITEMS];
    if (has_values(params))
        load_tile_values(params, source, tile.row_start, tile.position, tile.length, value);
    group_barrier();

    Items out = {OPAQUE(StoredKey, arrays.out.keys + tile.row_start),
                 OPAQUE(Value, arrays.out.values + tile.row_start * (widens(params) ? 2 : 1))};
    i32 reach = reach_of(tile.length, TILE_ITEMS);
    LOCAL const Key *keys = stage.keys + first_slot(TILE_ITEMS);
    if (params.stores_keys) {
        FOR_OWN (k, TILE_ITEMS, reach)
            out.keys[target_of(params, stage, shifts, k)] =
                final_key(params.order, (StoredKey)keys[k * LANES]);
    }
    if (!has_values(params))
        return;
    stage_values(stage, value, slot);
    LOCAL const Value *values = stage.values + first_slot(TILE_ITEMS);
    if (widens(params)) {
        FOR_OWN (k, TILE_ITEMS, reach)
            ((GLOBAL u64 *)out.values)[target_of(params, stage, shifts, k)] = values[k * LANES];
    } else {
        FOR_OWN (k, TILE_ITEMS, reach)
            out.values[target_of(params, stage, shifts, k)] = values[k * LANES];
    }
}

KERNEL void fill_digits(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Level level = params.to;
    RowTile tile = find_row_tile(params, arrays, group_id() / level.tiles_a_row,
                                 group_id() % level.tiles_a_row);
    LOCAL Position *ends = IN_LOCAL(Position, local_memory, tile_layout(level).splitter_positions);
    Position total = item_id() < level.max_buckets ? tile.column[params.digits.strips] : 0;
    Position end = group_scan(local_memory, total).before + total;
    if (item_id() < level.max_buckets)
        ends[item_id()] = end;
    group_barrier();

    Position first = tile.position + first_slot(TILE_ITEMS);
    u32 digit = count_up_to(ends, level.max_buckets, first);
    FOR_OWN (k, TILE_ITEMS, reach_of(tile.length, TILE_ITEMS)) {
        NO_UNROLL
        while (first + k * LANES >= ends[digit])
            digit++;
        (arrays.out.keys + tile.row_start + first)[k * LANES] =
            (StoredKey)key_of_code(params.order, digit);
    }
}
