/* One pass of a low-digit-first radix sort, for rows whose keys have one or two digits: count each
 * tile, scan the counts, scatter. The table holds a Position for each [row][digit][tile], and one
 * more after each digit's tiles for their total. */
#include "kernels/tiles.h"

typedef struct RowTile {
    u64 row_start;
    Position position;
    u32 length;
    GLOBAL Position *column; /* of digit item_id() */
    u32 number;
} RowTile;

INLINE RowTile find_row_tile(SortParams params, Arrays arrays) {
    Level level = params.to;
    u32 tiles = level.pitch - 1, row = group_id() / tiles;
    RowTile tile;
    tile.number = group_id() % tiles;
    tile.row_start = row * params.ranges.row_length;
    tile.position = (Position)tile.number * level.tile_length;
    tile.length = (u32)min(params.ranges.row_length - tile.position, (u64)level.tile_length);
    tile.column = IN_WORKSPACE(Position, arrays, level.table_at) +
                  ((u64)row * level.max_buckets + item_id()) * level.pitch;
    return tile;
}

INLINE u32 digit_of(SortParams params, Key carried) {
    return (u32)(carried_code(params.order, carried) >> params.digits.shift) &
           (params.to.max_buckets - 1);
}

/* What the scatter reads: the input, or its copy in the workspace where it is also the output. */
INLINE Items scatter_source(SortParams params, Arrays arrays) {
    Items source = arrays.in;
    if (source.keys == arrays.out.keys)
        source.keys = IN_WORKSPACE(StoredKey, arrays, params.digits.spare_keys_at);
    if (source.values == arrays.out.values)
        source.values = IN_WORKSPACE(Value, arrays, params.digits.spare_values_at);
    return source;
}

KERNEL void count_digits(SORT_PARAMETERS) {
    Arrays arrays = SORT_ARRAYS;
    LOCAL u32 *counts = (LOCAL u32 *)local_memory;
    RowTile tile = find_row_tile(params, arrays);
    Items source = scatter_source(params, arrays);
    u64 first = tile.row_start + tile.position + first_slot(TILE_ITEMS);
    i32 reach = reach_of(tile.length, TILE_ITEMS);
    StoredKey key[TILE_ITEMS];
    FOR_OWN (k, TILE_ITEMS, reach)
        key[k] = (arrays.in.keys + first)[k * LANES];
    counts[item_id()] = 0;
    group_barrier();
    FOR_OWN (k, TILE_ITEMS, reach)
        atomic_add(&counts[digit_of(params, carried_key(params.order, key[k]))], 1u);
    if (source.keys != arrays.in.keys) {
        FOR_OWN (k, TILE_ITEMS, reach)
            (source.keys + first)[k * LANES] = key[k];
    }
    if (loads_values(params) && source.values != arrays.in.values) {
        FOR_OWN (k, TILE_ITEMS, reach)
            (source.values + first)[k * LANES] = (arrays.in.values + first)[k * LANES];
    }
    group_barrier();
    if (item_id() < params.to.max_buckets)
        tile.column[tile.number] = counts[item_id()];
}

/* One group for each digit of each row. */
KERNEL void scan_digits(SORT_PARAMETERS) {
    enum { TILES_HELD = 8 };
    Arrays arrays = SORT_ARRAYS;
    u32 tiles = params.to.pitch - 1, window = 0;
    GLOBAL Position *column =
        IN_WORKSPACE(Position, arrays, params.to.table_at) + (u64)group_id() * params.to.pitch;
    Position seen = 0;
    do {
        u32 first = window + item_id() * TILES_HELD;
        Position count[TILES_HELD], sum = 0;
        FOR_EACH (k, TILES_HELD) {
            count[k] = first + k < tiles ? column[first + k] : 0;
            sum += count[k];
        }
        Scan scan = group_scan(local_memory, sum);
        sum = seen + scan.before;
        FOR_EACH (k, TILES_HELD) {
            if (first + k <= tiles)
                column[first + k] = sum;
            sum += count[k];
        }
        seen += scan.total;
        window += group_size() * TILES_HELD;
        group_barrier();
    } while (window <= tiles);
}

KERNEL_WITH_REGISTERS(T_REGS) void scatter_digits(SORT_PARAMETERS) {
    Arrays arrays = SORT_ARRAYS;
    Level level = params.to;
    RowTile tile = find_row_tile(params, arrays);
    Key key[TILE_ITEMS];
    Value value[TILE_ITEMS];
    load_input_tile(params, scatter_source(params, arrays), tile.row_start, tile.position,
                    tile.length, key, value);

    bool has_digit = item_id() < level.max_buckets;
    Stage stage = open_stage(local_memory, level);
    Position target = has_digit ? tile.column[tile.number] : 0;
    target += group_scan(stage.scratch, has_digit ? tile.column[level.pitch - 1] : 0).before;

    u32 ticket[TILE_ITEMS];
    FOR_EACH (k, TILE_ITEMS)
        ticket[k] = digit_of(params, key[k]);
    u32 start = stage_by_bucket(stage, level.max_buckets, tile.length, key, value, ticket);
    LOCAL Position *shifts =
        IN_LOCAL(Position, local_memory, tile_layout(level).splitter_positions);
    if (has_digit)
        shifts[item_id()] = target - start;
    group_barrier();

    i32 reach = reach_of(tile.length, TILE_ITEMS);
    Position to[TILE_ITEMS];
    FOR_OWN (k, TILE_ITEMS, reach) {
        u32 slot = first_slot(TILE_ITEMS) + k * LANES;
        key[k] = stage.keys[slot];
        to[k] = slot + shifts[digit_of(params, key[k])];
    }
    if (params.stores_keys) {
        FOR_OWN (k, TILE_ITEMS, reach)
            (arrays.out.keys + tile.row_start)[to[k]] = final_key(params.order, key[k]);
    }
    if (has_values(params)) {
        FOR_OWN (k, TILE_ITEMS, reach)
            store_final_value(params, arrays.out.values, tile.row_start + to[k],
                              stage.values[first_slot(TILE_ITEMS) + k * LANES]);
    }
}
