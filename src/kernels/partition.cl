/* One group sorts one tile of a range by bucket, writes it to the tile's own place, and notes in
 * the level's table where each bucket's run starts (see runs.h). Groups share nothing, and the
 * first level can work in place. */
#include "kernels/cells.h"
#include "kernels/tiles.h"

/* Hides local memory's latency, yet leaves few codes in registers. */
enum { SEARCHED_TOGETHER = 4 };

typedef struct Classifier {
    LOCAL u8 *index;
    LOCAL Key *codes;
    LOCAL Position *positions;
} Classifier;

INLINE void load_classifier(Classifier classifier, Level level, Arrays arrays, u32 number,
                            Cut cut) {
    GLOBAL const Chunk *index =
        IN_WORKSPACE(Chunk, arrays, level.cells_at + (u64)number * level.cells);
    NO_UNROLL
    for (u32 i = item_id(); i < level.cells / sizeof(Chunk); i += group_size())
        ((LOCAL Chunk *)classifier.index)[i] = index[i];
    NO_UNROLL
    for (u32 i = item_id(); i < 2 * cut.buckets && cut.depth > 0; i += group_size()) {
        Splitter splitter = {~(u64)0, ~(u64)0};
        if (i + 1 < cut.buckets)
            splitter = IN_WORKSPACE(Splitter, arrays,
                                    level.splitters_at)[(u64)number * level.max_buckets + i];
        classifier.codes[i] = (Key)splitter.code;
        classifier.positions[i] = (Position)splitter.position;
    }
}

/* Moves each bucket on past the splitters of its cell that the item reaches. `position` is that
 * of the caller's first item in the range. */
INLINE void search_splitters(KeyOrder order, Classifier classifier, u32 depth,
                             const Key key[TILE_ITEMS], Position position, u32 bucket[TILE_ITEMS]) {
    FOR_EACH (set, TILE_ITEMS / SEARCHED_TOGETHER) {
        u32 first = set * SEARCHED_TOGETHER;
        Key code[SEARCHED_TOGETHER];
        FOR_EACH (k, SEARCHED_TOGETHER)
            code[k] = carried_code(order, key[first + k]);
        NO_UNROLL
        for (u32 step = (1u << depth) / 2; step > 0; step /= 2) {
            u32 splitter[SEARCHED_TOGETHER];
            bool ties = false;
            FOR_EACH (k, SEARCHED_TOGETHER) {
                splitter[k] = bucket[first + k] + step - 1;
                Key bound = classifier.codes[splitter[k]];
                bucket[first + k] += code[k] > bound ? step : 0;
                ties |= code[k] == bound;
            }
            if (ties) {
                FOR_EACH (k, SEARCHED_TOGETHER) {
                    bool passes =
                        (code[k] == classifier.codes[splitter[k]]) &
                        (position + (first + k) * LANES >= classifier.positions[splitter[k]]);
                    bucket[first + k] += passes ? step : 0;
                }
            }
        }
    }
}

/* It has no items if there are fewer tiles. */
INLINE Tile find_tile(SortParams params, Arrays arrays, u32 number) {
    Level level = params.to;
    Tile tile = {{0, 0, 0, 0, 0, 0}, 0, 0, number, 0};
    if (cuts_rows(params)) {
        u32 tiles = level.tiles_a_row;
        tile.cut = params.ranges.row_count == 1 ? 0 : number / tiles;
        u64 position = (u64)(number - tile.cut * tiles) * level.tile_length;
        tile.length = (u32)min(params.ranges.row_length - position, (u64)level.tile_length);
    } else {
        tile = IN_WORKSPACE(Tile, arrays, level.ordered_tiles_at)[min(number, group_count() - 1)];
        if (number >= IN_WORKSPACE(LevelCounts, arrays, level.counts_at)->tiles)
            tile.length = 0;
    }
    return tile;
}

KERNEL_WITH_REGISTERS(T_REGS) void partition_tiles(SORT_PARAMETERS) {
    Arrays arrays = SORT_ARRAYS;
    Level level = params.to;
    Tile tile = find_tile(params, arrays, group_id()), ahead = tile;
    if (works_on_buckets(params))
        ahead = find_tile(params, arrays, group_id() + params.lookahead);
    if (tile.length == 0)
        return;
    Cut cut = IN_WORKSPACE(Cut, arrays, level.cuts_at)[tile.cut];
    Position position = (Position)(tile.number - cut.first_tile) * level.tile_length;
    i32 reach = reach_of(tile.length, TILE_ITEMS);

    Layout layout = tile_layout(level);
    Stage stage = open_stage(local_memory, level);
    Classifier classifier = {IN_LOCAL(u8, local_memory, layout.cells),
                             IN_LOCAL(Key, local_memory, layout.splitter_codes),
                             IN_LOCAL(Position, local_memory, layout.splitter_positions)};

    Key key[TILE_ITEMS];
    Value value[TILE_ITEMS];
    if (works_on_buckets(params)) {
        if (params.lookahead == 0 || ahead.length == 0)
            ahead.source.end_run = 0;
        Column column = column_of(params.from, arrays, tile.source);
        Run run = run_at(column, tile.source.first_run + item_id());
        Run run_ahead = run_at(column_of(params.from, arrays, ahead.source),
                               ahead.source.first_run + item_id());
        load_classifier(classifier, level, arrays, tile.cut, cut);
        prefetch_run(params, arrays.in, ahead.source, run_ahead);
        RunMap map = map_in(local_memory, layout.marks, layout.keys);
        map_runs(map, stage.scratch, column, run, tile.source.skip, tile.length);
        load_bucket(params, map, arrays.in, tile.source, tile.length, TILE_ITEMS, key, value);
    } else {
        load_classifier(classifier, level, arrays, tile.cut, cut);
        load_input_tile(params, arrays.in, cut.extent.start, position, tile.length, key, value);
        group_barrier();
    }

    u32 ticket[TILE_ITEMS];
    FOR_EACH (k, TILE_ITEMS)
        ticket[k] = classifier.index[cell_of(cut, level.cells, carried_code(params.order, key[k]))];
    if (cut.depth > 0)
        search_splitters(params.order, classifier, cut.depth, key,
                         position + first_slot(TILE_ITEMS), ticket);
    u32 start = stage_by_bucket(stage, cut.buckets, tile.length, key, value, ticket);
    GLOBAL u16 *entries = IN_WORKSPACE(u16, arrays, level.table_at) + tile.number;
    if (item_id() < cut.buckets)
        entries[(u64)item_id() * level.pitch] = (u16)start;
    if (item_id() == 0)
        entries[(u64)cut.buckets * level.pitch] = (u16)tile.length;
    group_barrier_global();

    u64 first = cut.extent.start + position + first_slot(TILE_ITEMS);
    FOR_OWN (k, TILE_ITEMS, reach)
        STORE(arrays.out.keys + first + k * LANES,
              (StoredKey)stage.keys[first_slot(TILE_ITEMS) + k * LANES]);
    if (has_values(params)) {
        FOR_OWN (k, TILE_ITEMS, reach)
            STORE(arrays.out.values + first + k * LANES,
                  stage.values[first_slot(TILE_ITEMS) + k * LANES]);
    }
}
