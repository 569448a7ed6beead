/* One group sorts one tile of a range by bucket, writes it to the tile's own place, and notes in
 * the level's table where each bucket's run starts (see runs.h). Groups share nothing, and the
 * first level can work in place. */
#include "kernels/splitters.h"

/* It has no items if there are fewer tiles. */
INLINE Tile find_tile(SortParams params, Arrays arrays, u32 turn) {
    Level level = params.to;
    Tile tile = {{0}};
    if (cuts_rows(params)) {
        tile.cut = params.ranges.row_count == 1 ? 0 : turn / level.tiles_a_row;
        tile.number = turn - tile.cut * level.tiles_a_row;
        u64 position = (u64)tile.number * level.tile_length;
        tile.length = (u32)min(params.ranges.row_length - position, (u64)level.tile_length);
        if (is_needless(params.needless_at, arrays))
            tile.length = 0;
    } else {
        tile = IN_WORKSPACE(Tile, arrays, level.ordered_tiles_at)[min(turn, group_count() - 1)];
        if (turn >= IN_WORKSPACE(LevelCounts, arrays, level.counts_at)->tiles)
            tile.length = tile.source.end_run = 0;
    }
    return tile;
}

INLINE void enter_runs(Level level, Arrays arrays, Cut cut, Tile tile, u32 start) {
    GLOBAL u16 *entries = IN_WORKSPACE(u16, arrays, level.table_at) + cut.table + tile.number;
    if (item_id() < cut.buckets)
        entries[(u64)item_id() * cut.tiles] = (u16)start;
    if (item_id() == 0)
        entries[(u64)cut.buckets * cut.tiles] = (u16)tile.length;
}

KERNEL_WITH_REGISTERS(TILE_REGISTERS) void partition_tiles(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Level level = params.to;
    Tile tile = find_tile(params, arrays, group_id());
    Source ahead = find_tile(params, arrays, group_id() + params.lookahead).source;
    if (tile.length == 0)
        return;

    /* These loads are independent, and start together. */
    Cut cut = IN_WORKSPACE(Cut, arrays, level.cuts_at)[tile.cut];
    Run run = first_own_run(params, arrays, tile.source);
    Position position = (Position)tile.number * level.tile_length;
    Stage stage = open_stage(local_memory, level);
    Classifier classifier = load_classifier(local_memory, level, arrays, cut, position);

    /* A stable sort reads the map again for the values, when its keys are already parked. */
    Layout layout = tile_layout(level);
    RunMap map = map_in(local_memory, layout.marks, STABLE ? layout.values : layout.keys);
    u64 start = cut.extent.start + position;
    Key key[TILE_ITEMS];
    if (works_on_buckets(params)) {
        map_runs(map, stage.scratch, column_of(params.from, arrays, tile.source), run,
                 tile.source.skip, tile.length);
        Run run_ahead = first_own_run(params, arrays, ahead);
        load_mapped(params, map, arrays.in, tile.source, tile.length, TILE_ITEMS, key, 0);
        prefetch_run(params, arrays.in, KEYS, ahead, run_ahead);
        prefetch_run(params, arrays.in, stored_values(params), tile.source, run);
    } else {
        load_keys(params, arrays.in, start, tile.length, TILE_ITEMS, key);
        group_barrier();
    }

    u32 label[TILE_ITEMS];
    Value value[TILE_ITEMS] = {0};
    park_keys(stage, key);
    classify(params.order, classifier, cut, key, position + first_slot(TILE_ITEMS), label);
    if (loads_values(params) && works_on_buckets(params))
        load_mapped(params, map, arrays.in, tile.source, tile.length, TILE_ITEMS, 0, value);
    else if (loads_values(params))
        load_values(arrays.in, start, tile.length, TILE_ITEMS, value);
    enter_runs(level, arrays, cut, tile, sort_tile(stage, cut.buckets, tile.length, key, label));

    i32 reach = reach_of(tile.length, TILE_ITEMS);
    u64 first = start + first_slot(TILE_ITEMS);
    FOR_OWN (k, TILE_ITEMS, reach)
        (arrays.out.keys + first)[k * LANES] = (StoredKey)sorted_key(stage, label, k);
    if (has_values(params)) {
        sort_values(params, stage, label, first_index(params.ranges, cut.extent.start) + position,
                    value);
        FOR_OWN (k, TILE_ITEMS, reach)
            (arrays.out.values + first)[k * LANES] = value[k];
    }
}
