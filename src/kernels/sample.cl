/* Prepares a level: one group a range sorts a sample of its keys, picks splitters, and lists the
 * range's tiles and buckets. Splitters tell equal keys apart by position, so buckets come out even
 * for any keys. The sample moves with every run, so no input is unlucky twice.
 *
 * It needs a stable sort to know the splitters' positions, and so serves bare keys too: their codes
 * pass as keys with a neutral order. */
#include "kernels/bins.h"
#include "kernels/cells.h"
#include "kernels/runs.h"

/* Runs that a work-item walks between two scans of a bucket's column, which can be very long. */
enum { RUNS_HELD = 8 };

/* One sample at a random place in each of `count` equal stretches of the range. */
typedef struct Sampling {
    u64 stride; /* in 1/65536 of an item */
    u32 count;
    u32 seed;
} Sampling;

INLINE Position sample_position(Sampling sampling, u32 sample) {
    u32 random = (sample + sampling.seed) * 0x9E3779B1u;
    random = (random ^ random >> 15) * 0x85EBCA6Bu;
    random = (random ^ random >> 13) * 0xC2B2AE35u;
    u32 stretch = (u32)min(sampling.stride >> 16, (u64)~0u);
    return (Position)(sample * sampling.stride >> 16) + multiply_high(random, stretch);
}

/* Walks a bucket's runs in order, noting where its samples lie and where its tiles begin. */
INLINE void survey_bucket(Level level, Chip chip, Column column, Sampling sampling,
                          GLOBAL Tile *tiles, LOCAL Position *sampled_items) {
    Position seen = 0;
    u32 window = 0;
    do {
        u32 sum = 0;
        Run run[RUNS_HELD];
        FOR_EACH (k, RUNS_HELD) {
            run[k] = run_at(column, window + item_id() * RUNS_HELD + k);
            sum += run[k].end - run[k].start;
        }
        Scan scan = group_scan(chip.scratch, sum);
        Position position = seen + scan.before;
        u32 tile = (u32)((position + level.tile_length - 1) / level.tile_length);
        u32 sample = (u32)(((u64)position << 16) / sampling.stride);
        Position next = sample_position(sampling, sample);
        if (next < position)
            next = sample_position(sampling, ++sample);
        FOR_EACH (k, RUNS_HELD) {
            Position end = position + (run[k].end - run[k].start);
            NO_UNROLL
            for (; sample < sampling.count && next < end;
                 next = sample_position(sampling, ++sample))
                sampled_items[sample] = run_position(column, run[k]) + (next - position);
            NO_UNROLL
            for (; (Position)tile * level.tile_length < end; tile++) {
                tiles[tile].source.first_run = run[k].tile;
                tiles[tile].source.skip = (u32)((Position)tile * level.tile_length - position);
                if (tile > 0)
                    tiles[tile - 1].source.end_run = run[k].tile + 1;
            }
            position = end;
        }
        seen += scan.total;
        window += group_size() * RUNS_HELD;
        group_barrier();
    } while (window < column.end_run);
}

INLINE Key sampled_code(Chip chip, u32 rank) {
    return code_of(chip, chip.words[padded(rank)]);
}

/* Spans the cells over the sample, less its outliers. */
INLINE void span_cells(Cut *cut, Chip chip, u32 cells, u32 samples, u32 per_bucket) {
    Key low = sampled_code(chip, per_bucket / 8);
    Key high = sampled_code(chip, samples - 1 - per_bucket / 8);
    u32 cell_bits = bit_width(cells - 1);
    cut->low = low;
    cut->shift = max(bit_width(high - low), cell_bits) - cell_bits;
}

/* Writes the splitters and the cells' index. Returns the depth of search that they need: none if
 * cells are so much finer than buckets that buckets may end where cells do. */
INLINE u32 write_splitters(Level level, Chip chip, Cut cut, Sampling sampling, u32 per_bucket,
                           GLOBAL Splitter *splitters, GLOBAL u8 *index) {
    LOCAL u32 *splitter_cells = chip.marks;
    LOCAL u32 *most_in_a_cell = &chip.flags[0], *has_full_cell = &chip.flags[1];
    u32 count = cut.buckets - 1;
    group_barrier();
    clear_flags(chip);
    if (item_id() < count) {
        u32 word = chip.words[padded((item_id() + 1) * per_bucket)];
        Splitter splitter = {code_of(chip, word), sample_position(sampling, slot_of(chip, word))};
        splitters[item_id()] = splitter;
        splitter_cells[item_id()] = cell_of(cut, level.cells, (Key)splitter.code);
    }
    group_barrier();
    if (item_id() < count) {
        u32 cell = splitter_cells[item_id()], sharing = 1;
        while (sharing <= item_id() && splitter_cells[item_id() - sharing] == cell)
            sharing++;
        atomic_max(most_in_a_cell, sharing);
        u32 further = (item_id() + 1) * per_bucket + per_bucket / 4;
        if (cell_of(cut, level.cells, sampled_code(chip, further)) == cell)
            atomic_or(has_full_cell, 1u);
    }
    for (u32 cell = item_id(); cell < level.cells; cell += group_size()) {
        u32 before = 0;
        for (u32 step = MAX_BUCKETS / 2; step > 0; step /= 2)
            before += before + step <= count && splitter_cells[before + step - 1] < cell ? step : 0;
        index[cell] = (u8)before;
    }
    group_barrier();
    return *has_full_cell ? bit_width(*most_in_a_cell) : 0;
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

/* Numbers the cut's tiles, and lists them and its buckets. Where its tiles begin and end among the
 * source's runs is left to survey_bucket(). The tiles of rows need no list. */
INLINE u32 list_parts(SortParams params, Arrays arrays, Chip chip, Cut cut, Source source,
                      u32 job) {
    Level level = params.to;
    GLOBAL LevelCounts *counts = IN_WORKSPACE(LevelCounts, arrays, level.counts_at);
    u32 tiles = tiles_in(level, cut.extent.length);
    if (item_id() == 0) {
        u32 first_bucket = atomic_add(&counts->buckets, cut.buckets);
        chip.marks[0] = cuts_rows(params) ? job * tiles : atomic_add(&counts->tiles, tiles);
        chip.marks[1] = first_bucket;
    }
    group_barrier();
    u32 first_tile = chip.marks[0];
    if (item_id() < cut.buckets) {
        Source bucket = {
            cut.extent.start, (u64)item_id() * level.pitch + first_tile, 0, tiles, 0, 0};
        IN_WORKSPACE(Source, arrays, level.buckets_at)[chip.marks[1] + item_id()] = bucket;
    }
    for (u32 i = item_id(); i < tiles && !cuts_rows(params); i += group_size()) {
        u64 left = cut.extent.length - (u64)i * level.tile_length;
        Tile tile = {source, job, (u32)min(left, (u64)level.tile_length), first_tile + i, 0};
        IN_WORKSPACE(Tile, arrays, level.tiles_at)[tile.number] = tile;
    }
    group_barrier_global();
    return first_tile;
}

KERNEL void sample_ranges(SORT_PARAMETERS) {
    Arrays arrays = SORT_ARRAYS;
    u32 job = group_id();
    if (job >= job_count(params, arrays))
        return;
    Level level = params.to;
    Layout layout = sort_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS, false);
    Chip chip = chip_in(local_memory, layout, params.order, group_size() * HELD);
    LOCAL Position *sampled_items = (LOCAL Position *)chip.words;

    Cut cut = {{0, 0}, 0, 0, 0, 0, 0};
    Source source = {0, 0, 0, 0, 0, 0};
    if (works_on_buckets(params)) {
        source = IN_WORKSPACE(Source, arrays, params.from.buckets_at)[job];
        cut.extent = measure_bucket(chip, source, column_of(params.from, arrays, source));
    } else {
        cut.extent = range_extent(params.ranges, arrays, job);
        source.base = cut.extent.start;
    }
    cut.buckets = (u32)min((cut.extent.length + level.bucket_length - 1) / level.bucket_length,
                           (u64)level.max_buckets);
    cut.first_tile = list_parts(params, arrays, chip, cut, source, job);
    GLOBAL Tile *tiles = IN_WORKSPACE(Tile, arrays, level.tiles_at) + cut.first_tile;
    GLOBAL Cut *listed = IN_WORKSPACE(Cut, arrays, level.cuts_at) + job;
    if (cut.extent.length == 0) {
        if (item_id() == 0)
            *listed = cut;
        return;
    }

    u32 per_bucket =
        cut.buckets == 1 ? 1 : min(level.oversampling, group_size() * HELD / cut.buckets);
    u32 samples = cut.buckets * per_bucket;
    Sampling sampling = {(cut.extent.length << 16) / samples, samples,
                         params.seed + job * 0x10001u};
    if (works_on_buckets(params))
        survey_bucket(level, chip, column_of(params.from, arrays, source), sampling, tiles,
                      sampled_items);
    Position item[HELD];
    Key key[HELD];
    FOR_EACH (k, HELD) {
        u32 sample = min(first_slot(HELD) + k * LANES, samples - 1);
        item[k] =
            works_on_buckets(params) ? sampled_items[sample] : sample_position(sampling, sample);
    }
    FOR_EACH (k, HELD)
        key[k] = arrays.in.keys[source.base + item[k]];
    group_barrier();
    sort_on_chip(chip, key, samples);

    span_cells(&cut, chip, level.cells, samples, per_bucket);
    cut.depth = write_splitters(level, chip, cut, sampling, per_bucket,
                                IN_WORKSPACE(Splitter, arrays, level.splitters_at) +
                                    (u64)job * level.max_buckets,
                                IN_WORKSPACE(u8, arrays, level.cells_at) + (u64)job * level.cells);
    if (item_id() == 0)
        *listed = cut;
}
