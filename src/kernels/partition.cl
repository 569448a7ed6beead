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
    GLOBAL const u64 *index = IN_WORKSPACE(u64, arrays, level.cells_at + (u64)number * level.cells);
    NO_UNROLL
    for (u32 i = item_id(); i < level.cells / 8; i += group_size())
        ((LOCAL u64 *)classifier.index)[i] = index[i];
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
            bool above[SEARCHED_TOGETHER], ties = false;
            FOR_EACH (k, SEARCHED_TOGETHER) {
                Key bound = classifier.codes[bucket[first + k] + step - 1];
                above[k] = code[k] > bound;
                ties |= code[k] == bound;
            }
            if (ties) {
                FOR_EACH (k, SEARCHED_TOGETHER) {
                    u32 splitter = bucket[first + k] + step - 1;
                    above[k] |= (code[k] == classifier.codes[splitter]) &
                                (position + (first + k) * LANES >= classifier.positions[splitter]);
                }
            }
            FOR_EACH (k, SEARCHED_TOGETHER)
                bucket[first + k] += above[k] ? step : 0;
        }
    }
}

/* The group's tile, which has no items if there are fewer tiles than groups. */
INLINE Tile find_tile(SortParams params, Arrays arrays) {
    Level level = params.to;
    Tile tile = {{0, 0, 0, 0}, 0, 0};
    if (!works_on_buckets(params) && params.ranges.row_length != 0) {
        u32 tiles = level.pitch / (u32)params.ranges.row_count;
        u64 position = (u64)(group_id() % tiles) * level.tile_length;
        tile.cut = group_id() / tiles;
        tile.length = (u32)min(params.ranges.row_length - position, (u64)level.tile_length);
    } else if (group_id() < IN_WORKSPACE(LevelCounts, arrays, level.counts_at)->tiles) {
        tile = IN_WORKSPACE(Tile, arrays, level.tiles_at)[group_id()];
    }
    return tile;
}

KERNEL void partition_tiles(SORT_PARAMETERS) {
    Arrays arrays = SORT_ARRAYS;
    Level level = params.to;
    Tile tile = find_tile(params, arrays);
    if (tile.length == 0)
        return;
    Cut cut = IN_WORKSPACE(Cut, arrays, level.cuts_at)[tile.cut];
    Position position = (Position)(group_id() - cut.first_tile) * level.tile_length;
    i32 reach = reach_of(tile.length, TILE_ITEMS);

    Layout layout = tile_layout(level);
    Stage stage = open_stage(local_memory, level);
    Classifier classifier = {IN_LOCAL(u8, local_memory, layout.cells),
                             IN_LOCAL(Key, local_memory, layout.splitter_codes),
                             IN_LOCAL(Position, local_memory, layout.splitter_positions)};

    Key key[TILE_ITEMS];
    Value value[TILE_ITEMS];
    if (works_on_buckets(params)) {
        RunMap map = {IN_LOCAL(u32, local_memory, layout.marks), (LOCAL Position *)stage.keys};
        map_runs(map, stage.scratch, column_of(params.from, arrays, tile.source), tile.source.skip,
                 tile.length, tile.source.skip + tile.length);
        load_bucket(map, arrays.in, tile.source.base, tile.length, TILE_ITEMS, has_values(params),
                    key, value);
    } else {
        load_input_tile(params, arrays.in, cut.extent.start, position, tile.length, key, value);
    }
    load_classifier(classifier, level, arrays, tile.cut, cut);
    group_barrier();

    u32 ticket[TILE_ITEMS];
    FOR_EACH (k, TILE_ITEMS)
        ticket[k] = classifier.index[cell_of(cut, level.cells, carried_code(params.order, key[k]))];
    if (cut.depth > 0)
        search_splitters(params.order, classifier, cut.depth, key,
                         position + first_slot(TILE_ITEMS), ticket);
    u32 start = stage_by_bucket(stage, cut.buckets, tile.length, key, value, ticket);
    GLOBAL u16 *entries = IN_WORKSPACE(u16, arrays, level.table_at) + group_id();
    if (item_id() < cut.buckets)
        entries[(u64)item_id() * level.pitch] = (u16)start;
    if (item_id() == 0)
        entries[(u64)cut.buckets * level.pitch] = (u16)tile.length;
    group_barrier_global();

    u64 first = cut.extent.start + position + first_slot(TILE_ITEMS);
    FOR_OWN (k, TILE_ITEMS, reach)
        (arrays.out.keys + first)[k * LANES] =
            (StoredKey)stage.keys[first_slot(TILE_ITEMS) + k * LANES];
    if (has_values(params)) {
        FOR_OWN (k, TILE_ITEMS, reach)
            (arrays.out.values + first)[k * LANES] =
                stage.values[first_slot(TILE_ITEMS) + k * LANES];
    }
}
