/* One pass of a low-digit-first radix sort, for rows whose keys have one or two digits: count,
 * scan the counts, scatter. One group counts a strip of neighbouring tiles, so that only the strips
 * need a scan. The table holds a Position for each [row][strip][digit], and after a row's strips,
 * each digit's total. */
#include "kernels/key_blocks.h"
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
                  (u64)row * (params.digits.strips + 1) * level.max_buckets + item_id();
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

INLINE void copy_to_source(SortParams params, Arrays arrays, RowTile tile) {
    Items source = scatter_source(params, arrays);
    u64 first = tile.row_start + tile.position + first_slot(TILE_ITEMS);
    i32 reach = reach_of(tile.length, TILE_ITEMS);
    if (source.keys != arrays.in.keys) {
        FOR_OWN (k, TILE_ITEMS, reach)
            (source.keys + first)[k * LANES] = (arrays.in.keys + first)[k * LANES];
    }
    if (loads_values(params) && source.values != arrays.in.values) {
        FOR_OWN (k, TILE_ITEMS, reach)
            (source.values + first)[k * LANES] = (arrays.in.values + first)[k * LANES];
    }
}

/* Order does not matter to a count, so the keys can be read in the widest accesses. */
INLINE void count_tile(SortParams params, Arrays arrays, RowTile tile, LOCAL u32 *counts) {
    u64 start = tile.row_start + tile.position;
    i32 lead = (i32)keys_past_boundary(arrays.in.keys + start);
    prefetch_input(params, arrays.in, KEYS, start, tile.length, 1);
    NO_UNROLL
    for (i32 first = (i32)(item_id() * HELD) - lead; first < (i32)tile.length;
         first += group_size() * HELD) {
        u32 mask = block_mask(-first, (i32)tile.length - first);
        Key key[HELD], code[HELD];
        load_block(arrays.in.keys + start + first, mask, key);
        FOR_EACH (k, HELD)
            key[k] = carried_key(params.order, key[k]);
        carried_codes(params.order, key, code, HELD);
        FOR_EACH (k, HELD)
            atomic_add(&counts[mask >> k & 1 ? digit_of(params, code[k]) : MAX_BUCKETS], 1u);
    }
}

KERNEL_WITH_REGISTERS(COUNT_REGISTERS) void count_digits(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    LOCAL u32 *counts = (LOCAL u32 *)local_memory; /* a last one takes what is not a key */
    u32 strips = params.digits.strips, row = group_id() / strips, strip = group_id() % strips;
    u32 number = strip * params.digits.strip_tiles;
    u32 end = min(number + params.digits.strip_tiles, params.to.tiles_a_row);
    bool has_digit = item_id() < params.to.max_buckets;
    RowTile tile;
    if (has_digit)
        counts[item_id()] = 0;
    do {
        tile = find_row_tile(params, arrays, row, number);
        if (has_digit && !params.digits.fills)
            *tile.prefix = counts[item_id()];
        group_barrier();
        count_tile(params, arrays, tile, counts);
        copy_to_source(params, arrays, tile);
        group_barrier();
    } while (++number < end);
    if (has_digit)
        tile.column[strip * params.to.max_buckets] = counts[item_id()];
}

/* One group for each digit of each row, with a work-item for each strip. */
KERNEL void scan_digits(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    u32 strips = params.digits.strips, strip = item_id(), digits = params.to.max_buckets;
    GLOBAL Position *column = IN_WORKSPACE(Position, arrays, params.to.table_at) +
                              (u64)(group_id() / digits) * (strips + 1) * digits +
                              group_id() % digits;
    Scan scan = group_scan(local_memory, strip < strips ? column[strip * digits] : 0);
    if (strip < strips)
        column[strip * digits] = scan.before;
    if (strip == 0)
        column[strips * digits] = scan.total;
}

/* Where in its row the caller's sorted item k goes. */
INLINE Position target_of(Stage stage, LOCAL const Position *shifts, const u32 label[TILE_ITEMS],
                          u32 k) {
    /* Only narrow keys are both bare and this short. */
    u32 digit = (STABLE ? label[k] : (u32)sorted_key(stage, label, k)) >> HALF_BITS;
    return tile_slot(k) + shifts[digit];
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
        has_digit
            ? tile.column[number / params.digits.strip_tiles * level.max_buckets] + *tile.prefix
            : 0;
    Position total = has_digit ? tile.column[params.digits.strips * level.max_buckets] : 0;
    Key key[TILE_ITEMS];
    load_keys(params, source, tile.row_start + tile.position, tile.length, TILE_ITEMS, key);
    Stage stage = open_stage(local_memory, level);
    target += group_scan(stage.scratch, total).before;

    u32 label[TILE_ITEMS];
    Value value[TILE_ITEMS] = {0};
    find_digits(params, key, label);
    park_keys(stage, key);
    prefetch_input(params, source, stored_values(params), tile.row_start + tile.position,
                   tile.length, 0);
    u32 start = sort_tile(stage, level.max_buckets, tile.length, key, label);
    LOCAL Position *shifts =
        IN_LOCAL(Position, local_memory, tile_layout(level).splitter_positions);
    if (has_digit)
        shifts[item_id()] = target - start;
    if (loads_values(params))
        load_values(source, tile.row_start + tile.position, tile.length, TILE_ITEMS, value);
    group_barrier();

    Items out = {OPAQUE(StoredKey, arrays.out.keys + tile.row_start),
                 OPAQUE(Value, arrays.out.values + tile.row_start * (widens(params) ? 2 : 1))};
    i32 reach = reach_of(tile.length, TILE_ITEMS);
    if (params.stores_keys) {
        FOR_OWN (k, TILE_ITEMS, reach)
            out.keys[target_of(stage, shifts, label, k)] =
                final_key(params.order, (StoredKey)sorted_key(stage, label, k));
    }
    if (has_values(params))
        sort_values(params, stage, label, tile.position, value);
    if (widens(params)) {
        FOR_OWN (k, TILE_ITEMS, reach)
            ((GLOBAL u64 *)out.values)[target_of(stage, shifts, label, k)] = value[k];
    } else if (has_values(params)) {
        FOR_OWN (k, TILE_ITEMS, reach)
            out.values[target_of(stage, shifts, label, k)] = value[k];
    }
}

KERNEL void fill_digits(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Level level = params.to;
    RowTile tile = find_row_tile(params, arrays, group_id() / level.tiles_a_row,
                                 group_id() % level.tiles_a_row);
    LOCAL Position *ends = IN_LOCAL(Position, local_memory, tile_layout(level).splitter_positions);
    Position total =
        item_id() < level.max_buckets ? tile.column[params.digits.strips * level.max_buckets] : 0;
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
