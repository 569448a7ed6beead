/* Prepares a level: one group a range sorts a sample of its keys, picks splitters, and lists the
 * range's tiles and buckets. Splitters tell equal keys apart by position, so buckets come out even
 * for any keys. The sample moves with every run, so no input is unlucky twice.
 *
 * It needs a stable sort to know the splitters' positions, and so serves bare keys too: their codes
 * pass as keys with a neutral order. */
#include "kernels/cutting.h"
#include "kernels/runs.h"

/* Of a bucket's column, which can be very long. Odd, to spread over the banks. */
enum { RUNS_HELD = 7 };

/* One sample at a random place in each of `count` equal stretches of the range. */
typedef struct Sampling {
    u64 stride; /* in 1/65536 of an item */
    u32 count;
    u32 seed;
} Sampling;

INLINE Position sample_position(Sampling sampling, u32 sample) {
    u32 random = (sample + sampling.seed) * 0x9E3779B1u;
    random = (random ^ random >> 15) * 0x85EBCA6Bu;

    u32 stretch = (u32)min(sampling.stride >> 16, (u64)~0u);
    return (Position)(sample * sampling.stride >> 16) + multiply_high(random, stretch);
}

/* Notes where a bucket's samples lie and where its tiles begin, for one window of runs at a time.
 */
INLINE void survey_bucket(Level level, Chip chip, Column column, Sampling sampling,
                          GLOBAL Tile *tiles, LOCAL Position *sampled_items) {
    LOCAL Position *positions =
        IN_LOCAL(Position, chip.words, group_size() * HELD * sizeof(Position));
    u32 window = 0, width = group_size() * RUNS_HELD;
    Position seen = 0;
    do {
        u32 length[RUNS_HELD], sum = 0;
        FOR_EACH (k, RUNS_HELD) {
            Run run = run_at(column, window + item_id() * RUNS_HELD + k);
            length[k] = run.end - run.start;
            sum += length[k];
        }
        Scan scan = group_scan(chip.scratch, sum);
        Position position = seen + scan.before, end = seen + scan.total;
        FOR_EACH (k, RUNS_HELD) {
            positions[item_id() * RUNS_HELD + k] = position;
            position += length[k];
        }
        group_barrier();

        u32 sample = (u32)(((u64)seen << 16) / sampling.stride) + item_id();
        for (; sample < sampling.count && (position = sample_position(sampling, sample)) < end;
             sample += group_size()) {
            if (position < seen)
                continue;
            u32 run = count_up_to(positions, width, position) - 1;
            sampled_items[sample] =
                run_position(column, run_at(column, window + run)) + (position - positions[run]);
        }
        for (u32 tile = tiles_in(level, seen) + item_id(); tile < tiles_in(level, end);
             tile += group_size()) {
            position = (Position)tile * level.tile_length;
            u32 run = count_up_to(positions, width, position) - 1;
            tiles[tile].source.first_run = window + run;
            tiles[tile].source.skip = (u32)(position - positions[run]);
            if (tile > 0)
                tiles[tile - 1].source.end_run = window + run + 1;
        }
        seen = end;
        window += width;
    } while (window < column.end_run);
    group_barrier();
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

INLINE u32 buckets_of(Level level, Extent range, u64 bucket_length) {
    return (u32)min((Position)(range.length - 1) / (Position)bucket_length + 1,
                    (Position)level.max_buckets);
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
    Position item[HELD];
    FOR_EACH (k, HELD)
        item[k] = min(first_slot(HELD) + k * LANES, sampling.count - 1);
    if (works_on_buckets(params)) {
        LOCAL Position *sampled_items = (LOCAL Position *)chip.words;
        survey_bucket(params.to, chip, column_of(params.from, arrays, source), sampling,
                      IN_WORKSPACE(Tile, arrays, params.to.tiles_at) + cut.first_tile,
                      sampled_items);
        FOR_EACH (k, HELD)
            item[k] = sampled_items[item[k]];
    } else {
        FOR_EACH (k, HELD)
            item[k] = sample_position(sampling, (u32)item[k]);
    }
    GLOBAL const StoredKey *keys = OPAQUE(StoredKey, arrays.in.keys + source.base);
    FOR_EACH (k, HELD)
        key[k] = keys[item[k]];
    group_barrier();
}

INLINE void cut_range(SortParams params, Arrays arrays, Chip chip, Cut *cut, Source source) {
    Level level = params.to;
    cut->buckets = buckets_of(level, cut->extent, level.bucket_length);
    list_tiles(params, arrays, chip, cut, source);

    Sample sample = {
        chip, cut->buckets == 1 ? 1 : min(cut->buckets * level.oversampling, group_size() * HELD)};
    Sampling sampling = {(cut->extent.length << 16) / sample.count, sample.count,
                         params.seed + group_id() * 0x10001u};
    Key key[HELD];
    load_sample(params, arrays, chip, *cut, source, sampling, key);
    sort_on_chip(chip, key, sample.count);

    Pick pick;
    u32 smooth_buckets = level.smooth_length != 0 && sample.count >= KNOT_SAMPLES
                             ? buckets_of(level, cut->extent, level.smooth_length)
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
    write_splitters(cut, level, arrays, sample, pick,
                    sample_position(sampling, slot_of(chip, sampled_word(sample, pick.rank))),
                    is_smooth);
}

KERNEL void sample_ranges(SORT_PARAMETERS) {
    await_inputs();
    Arrays arrays = SORT_ARRAYS;
    if (group_id() >= job_count(params, arrays))
        return;
    for (u32 i = 0; i < params.counts_to_clear && item_id() == 0; i++)
        IN_WORKSPACE(u32, arrays, params.to.counts_at)[i] = 0;
    Layout layout = sample_layout(group_size(), KEY_BYTES, POSITION_BYTES, LANE_OPS);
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
