/* Prepares a level: one group a range sorts a sample of its keys, picks splitters, and lists the
 * range's tiles and buckets. Splitters tell equal keys apart by position, so buckets come out even
 * for any keys.
 *
 * It needs a stable sort to know the splitters' positions, and so serves bare keys too: their codes
 * pass as keys with a neutral order. */
#include "kernels/cutting.h"
#include "kernels/runs.h"
#include "kernels/sampling.h"

/* Of a bucket's column, which can be very long. Odd, to spread over the banks. Their positions
 * must fit among the words, since the keys beyond those are staged with no barrier between. */
enum { RUNS_HELD = HELD * 4 / POSITION_BYTES - 1 };

INLINE Position own_sample(Sampling sampling, u32 k) {
    return sample_position(sampling, min(first_slot(HELD) + k * LANES, sampling.count - 1));
}

/* Neighbouring runs of a bucket, with the position in it at which each starts. */
typedef struct Window {
    LOCAL Position *positions;
    u32 first_run;
    Position start;
    Position end;
} Window;

/* Finds the items of those of the caller's samples that lie in the window. The searches run side
 * by side, to hide their latency. */
INLINE void locate_samples(Window window, Column column, Sampling sampling, Position item[HELD]) {
    if (own_sample(sampling, 0) >= window.end || own_sample(sampling, HELD - 1) < window.start)
        return;
    Position position[HELD];
    u32 run[HELD];
    FOR_EACH (k, HELD) {
        position[k] = own_sample(sampling, k);
        run[k] = 0;
    }
    NO_UNROLL
    for (u32 left = min(group_size() * RUNS_HELD, column.end_run - window.first_run); left > 1;
         left -= left / 2) {
        FOR_EACH (k, HELD)
            run[k] += (window.positions + left / 2)[run[k]] <= position[k] ? left / 2 : 0;
    }
    FOR_EACH (k, HELD) {
        Run found = {window.first_run + run[k], column.starts[window.first_run + run[k]], 0};
        Position in_window = run_position(column, found) + (position[k] - window.positions[run[k]]);
        item[k] = position[k] >= window.start && position[k] < window.end ? in_window : item[k];
    }
}

/* Notes the runs at which the tiles that start in the window do so, and their predecessors end. */
INLINE void locate_tiles(Window window, Level level, GLOBAL Tile *tiles) {
    for (u32 tile = tiles_in(level, window.start) + item_id(); tile < tiles_in(level, window.end);
         tile += group_size()) {
        Position position = (Position)tile * level.tile_length;
        u32 run = count_up_to(window.positions, group_size() * RUNS_HELD, position) - 1;
        tiles[tile].source.first_run = window.first_run + run;
        tiles[tile].source.skip = (u32)(position - window.positions[run]);
        if (tile > 0)
            tiles[tile - 1].source.end_run = window.first_run + run + 1;
    }
}

INLINE void survey_bucket(Level level, Chip chip, Column column, Sampling sampling,
                          GLOBAL Tile *tiles, Position item[HELD]) {
    Window window = {(LOCAL Position *)chip.words, 0, 0, 0};
    do {
        u32 length[RUNS_HELD], sum = 0;
        FOR_EACH (k, RUNS_HELD) {
            Run run = run_at(column, window.first_run + item_id() * RUNS_HELD + k);
            length[k] = run.end - run.start;
            sum += length[k];
        }
        Scan scan = group_scan(chip.scratch, sum);
        window.start = window.end;
        window.end += scan.total;
        Position position = window.start + scan.before;
        FOR_EACH (k, RUNS_HELD) {
            window.positions[item_id() * RUNS_HELD + k] = position;
            position += length[k];
        }
        group_barrier();
        locate_samples(window, column, sampling, item);
        locate_tiles(window, level, tiles);
        window.first_run += group_size() * RUNS_HELD;
    } while (window.first_run < column.end_run);
}

/* A bucket's place in the array. */
INLINE Extent measure_bucket(Chip chip, Source source, Column column) {
    Position length = 0, before = 0;
    for (u32 window = item_id(); window < column.end_run; window += group_size() * RUNS_HELD) {
        FOR_EACH (k, RUNS_HELD) {
            Run run = run_at(column, window + k * group_size());
            length += run.end - run.start;
            before += run.start;
        }
    }
    Scan sums = group_scan_and_sum(chip.scratch, length, before);
    Extent extent = {source.base + sums.other_total, sums.total};
    return extent;
}

/* Gives the cut its part of the table, and lists its tiles. Where they begin and end among the
 * source's runs is left to survey_bucket(). Rows are all alike, and need no list. */
INLINE void list_tiles(SortParams params, Arrays arrays, Chip chip, Cut *cut, Source source) {
    Level level = params.to;
    GLOBAL LevelCounts *counts = IN_WORKSPACE(LevelCounts, arrays, level.counts_at);
    cut->tiles = tiles_in(level, cut->extent.length);
    u32 lines = (u32)(((u64)cut->tiles * (cut->buckets + 1) + TABLE_LINE - 1) / TABLE_LINE);
    u32 listed = cuts_rows(params) ? 0 : cut->tiles;
    if (item_id() == 0) {
        chip.marks[0] = listed ? atomic_add(&counts->table_lines, lines) : group_id() * lines;
        chip.marks[1] = listed ? atomic_add(&counts->tiles, listed) : 0;
    }
    group_barrier();
    cut->table = (u64)chip.marks[0] * TABLE_LINE;
    cut->first_tile = chip.marks[1];
    for (u32 i = item_id(); i < listed; i += group_size()) {
        u64 left = cut->extent.length - (u64)i * level.tile_length;
        Tile tile = {source, group_id(), i, (u32)min(left, (u64)level.tile_length), 0};
        IN_WORKSPACE(Tile, arrays, level.tiles_at)[cut->first_tile + i] = tile;
    }
    group_barrier_global();
}

INLINE void list_buckets(Level level, Arrays arrays, Chip chip, Cut *cut) {
    if (item_id() == 0)
        chip.marks[0] =
            atomic_add(&IN_WORKSPACE(LevelCounts, arrays, level.counts_at)->buckets, cut->buckets);
    group_barrier();
    cut->first_bucket = chip.marks[0];
    Source bucket = {
        cut->extent.start, cut->table + (u64)item_id() * cut->tiles, cut->tiles, 0, cut->tiles, 0};
    if (item_id() < cut->buckets)
        IN_WORKSPACE(Source, arrays, level.buckets_at)[cut->first_bucket + item_id()] = bucket;
}

INLINE void load_sample(SortParams params, Arrays arrays, Chip chip, Cut cut, Source source,
                        Sampling sampling, Key key[HELD]) {
    Position item[HELD] = {0};
    if (works_on_buckets(params)) {
        survey_bucket(params.to, chip, column_of(params.from, arrays, source), sampling,
                      IN_WORKSPACE(Tile, arrays, params.to.tiles_at) + cut.first_tile, item);
    } else {
        FOR_EACH (k, HELD)
            item[k] = own_sample(sampling, k);
    }
    GLOBAL const StoredKey *keys = OPAQUE(StoredKey, arrays.in.keys + source.base);
    FOR_EACH (k, HELD)
        key[k] = keys[item[k]];
}

/* Leaves the sample as sort_on_chip() would. */
INLINE void place_ranked(Sample sample, GLOBAL const Ranked *ranked) {
    FOR_OWN (k, HELD, reach_of(sample.count, HELD)) {
        u32 slot = first_slot(HELD) + k * LANES, rank = 0;
        Ranked own = ranked[slot];
        FOR_EACH (part, RANK_PARTS)
            rank += own.before[part];
        sample.chip.keys[padded(slot)] = (Key)own.key;
        sample.chip.words[padded(rank)] = slot;
    }
    group_barrier();
}

INLINE void cut_range(SortParams params, Arrays arrays, Chip chip, Cut *cut, Source source) {
    Level level = params.to;
    cut->buckets = buckets_of(level, cut->extent.length, level.bucket_length);
    list_tiles(params, arrays, chip, cut, source);

    Sampling sampling =
        plan_sampling(level, cut->extent.length, params.seed + group_id() * 0x10001u);
    Sample sample = {chip, sampling.count};
    if (level.is_ranked) {
        place_ranked(sample, IN_WORKSPACE(const Ranked, arrays, level.ranked_at));
    } else {
        Key key[HELD];
        load_sample(params, arrays, chip, *cut, source, sampling, key);
        sort_on_chip(chip, key, sample.count);
    }

    Pick pick;
    u32 smooth_buckets = level.smooth_length != 0 && sample.count >= KNOT_SAMPLES
                             ? buckets_of(level, cut->extent.length, level.smooth_length)
                             : 1;
    bool is_smooth = pick_smoothly(sample, smooth_buckets, &pick) && smooth_buckets > 1;
    if (is_smooth) {
        cut->buckets = smooth_buckets;
    } else {
        pick.rank = rank_ending(sample, cut->buckets, item_id());
        pick.code = sampled_code(sample, pick.rank);
    }
    list_buckets(level, arrays, chip, cut);
    cut->cells = span_cells(sample, cut->buckets);
    Position position = sample_position(sampling, slot_of(chip, sampled_word(sample, pick.rank)));
    write_splitters(cut, level, arrays, sample, pick, position, is_smooth);
}

KERNEL void sample_ranges(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    if (group_id() >= job_count(params, arrays))
        return;
    for (u32 i = 0; i < params.counts_to_clear && item_id() == 0; i++)
        IN_WORKSPACE(u32, arrays, params.to.counts_at)[i] = 0;
    if (is_needless(params.needless_at, arrays)) /* later kernels then find no work */
        return;
    Layout layout = sort_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS, false);
    Chip chip = chip_in(local_memory, layout, params.order, group_size() * HELD);

    Cut cut = {{0}};
    Source source = {0};
    if (works_on_buckets(params))
        source = IN_WORKSPACE(Source, arrays, params.from.buckets_at)[group_id()];
    cut.extent = measure_bucket(chip, source, column_of(params.from, arrays, source));
    if (!works_on_buckets(params)) {
        cut.extent = range_extent(params.ranges, arrays, group_id());
        source.base = cut.extent.start;
    }
    if (cut.extent.length > 0)
        cut_range(params, arrays, chip, &cut, source);
    if (item_id() == 0)
        IN_WORKSPACE(Cut, arrays, params.to.cuts_at)[group_id()] = cut;
}
