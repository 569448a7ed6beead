/* Prepares a level: one group a range sorts a sample of its keys, picks splitters, and lists the
 * range's tiles and buckets. Splitters tell equal keys apart by position, so buckets come out even
 * for any keys. The sample moves with every run, so no input is unlucky twice.
 *
 * It needs a stable sort to know the splitters' positions, and so serves bare keys too: their codes
 * pass as keys with a neutral order. */
#include "kernels/bins.h"
#include "kernels/cells.h"
#include "kernels/runs.h"

enum {
    RUNS_HELD = 7, /* of a bucket's column, which can be very long; odd, to spread over the banks */
    CELLS_HELD = 8 /* the index is written a word at a time */
};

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

INLINE Key sampled_code(Chip chip, u32 rank) {
    return code_of(chip, chip.words[padded(rank)]);
}

/* Spans the cells over the sample, less its outliers. */
INLINE void span_cells(Cut *cut, Chip chip, u32 samples, u32 per_bucket) {
    Key low = sampled_code(chip, per_bucket / 8);
    Key high = sampled_code(chip, samples - 1 - per_bucket / 8);
    cut->cells = CELLS_A_BUCKET << bit_width(cut->buckets - 1);
    u32 cell_bits = bit_width(cut->cells - 1);
    cut->low = low;
    cut->shift = max(bit_width(high - low), cell_bits) - cell_bits;
}

/* Writes the splitters and the cells' index, and finds what search they need: none if cells are so
 * much finer than buckets that buckets may end where cells do. */
INLINE void write_splitters(Cut *cut, Chip chip, Sampling sampling, u32 per_bucket,
                            GLOBAL Splitter *splitters, GLOBAL u8 *index) {
    LOCAL u32 *most_in_a_cell = &chip.flags[0], *has_full_cell = &chip.flags[1],
              *has_ties = &chip.flags[2];
    bool has_splitter = item_id() + 1 < cut->buckets;
    u32 last = sampling.count - 1, rank = min((item_id() + 1) * per_bucket, last);
    Key code = sampled_code(chip, rank);
    Position position = sample_position(sampling, slot_of(chip, chip.words[padded(rank)]));
    u32 cell = cell_of(*cut, code);
    bool opens_code =
        has_splitter && (item_id() == 0 || code != sampled_code(chip, rank - per_bucket));
    bool ties = code == sampled_code(chip, min(rank + per_bucket / 8 + 1, last));
    bool fills_cell =
        cell == cell_of(*cut, sampled_code(chip, min(rank + per_bucket / 4 + 1, last)));

    Scan codes = group_scan(chip.scratch, opens_code);
    cut->distinct = (u32)codes.total;
    Splitter splitter = {code, position, (u32)codes.before + opens_code - 1, 0},
             above_all = {~(u64)0, ~(u64)0, cut->distinct, 0};
    if (item_id() < cut->buckets)
        splitters[item_id()] = has_splitter ? splitter : above_all;
    /* The sample is no longer needed. Cells count from 1 here, to be compared with "at most". */
    LOCAL Position *code_cells = (LOCAL Position *)chip.words;
    if (opens_code)
        code_cells[splitter.distinct] = cell + 1;
    clear_flags(chip);
    group_barrier();

    if (has_splitter) {
        atomic_max(most_in_a_cell,
                   splitter.distinct + 1 - count_up_to(code_cells, cut->distinct, cell));
        if (fills_cell)
            atomic_or(has_full_cell, 1u);
        if (ties)
            atomic_or(has_ties, 1u);
    }
    for (u32 first = item_id() * CELLS_HELD; first < cut->cells;
         first += group_size() * CELLS_HELD) {
        u32 below = count_up_to(code_cells, cut->distinct, first);
        u64 entries = 0;
        FOR_EACH (k, CELLS_HELD) {
            NO_UNROLL
            while (below < cut->distinct && code_cells[below] <= first + k)
                below++;
            entries |= (u64)below << 8 * k;
        }
        *(GLOBAL u64 *)(index + first) = entries;
    }
    group_barrier();
    cut->has_ties = *has_ties;
    cut->depth = *has_full_cell || *has_ties ? bit_width(*most_in_a_cell) : 0;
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
INLINE Cut list_parts(SortParams params, Arrays arrays, Chip chip, Cut cut, Source source,
                      u32 job) {
    Level level = params.to;
    GLOBAL LevelCounts *counts = IN_WORKSPACE(LevelCounts, arrays, level.counts_at);
    u32 tiles = tiles_in(level, cut.extent.length);
    if (item_id() == 0) {
        for (u32 i = 0; i < params.counts_to_clear; i++)
            ((GLOBAL u32 *)counts)[i] = 0;
        u32 first_bucket = atomic_add(&counts->buckets, cut.buckets);
        chip.marks[0] = cuts_rows(params) ? job * tiles : atomic_add(&counts->tiles, tiles);
        chip.marks[1] = first_bucket;
    }
    group_barrier();
    cut.first_tile = chip.marks[0];
    cut.first_bucket = chip.marks[1];
    if (item_id() < cut.buckets) {
        Source bucket = {
            cut.extent.start, (u64)item_id() * level.pitch + cut.first_tile, 0, tiles, 0, 0};
        IN_WORKSPACE(Source, arrays, level.buckets_at)[cut.first_bucket + item_id()] = bucket;
    }
    for (u32 i = item_id(); i < tiles && !cuts_rows(params); i += group_size()) {
        u64 left = cut.extent.length - (u64)i * level.tile_length;
        Tile tile = {source, job, (u32)min(left, (u64)level.tile_length), cut.first_tile + i, 0};
        IN_WORKSPACE(Tile, arrays, level.tiles_at)[tile.number] = tile;
    }
    group_barrier_global();
    return cut;
}

KERNEL void sample_ranges(SORT_PARAMETERS) {
    Arrays arrays = SORT_ARRAYS;
    u32 job = group_id();
    if (job >= job_count(params, arrays))
        return;
    Level level = params.to;
    Layout layout = sample_layout(group_size(), KEY_BYTES, POSITION_BYTES, LANE_OPS);
    Chip chip = chip_in(local_memory, layout, params.order, group_size() * HELD);
    LOCAL Position *sampled_items = (LOCAL Position *)chip.words;

    Cut cut = {{0}};
    Source source = {0};
    if (works_on_buckets(params)) {
        source = IN_WORKSPACE(Source, arrays, params.from.buckets_at)[job];
        cut.extent = measure_bucket(chip, source, column_of(params.from, arrays, source));
    } else {
        cut.extent = range_extent(params.ranges, arrays, job);
        source.base = cut.extent.start;
    }
    cut.buckets = (u32)min((cut.extent.length + level.bucket_length - 1) / level.bucket_length,
                           (u64)level.max_buckets);
    cut = list_parts(params, arrays, chip, cut, source, job);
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
    FOR_EACH (k, HELD)
        item[k] = min(first_slot(HELD) + k * LANES, samples - 1);
    if (works_on_buckets(params)) {
        FOR_EACH (k, HELD)
            item[k] = sampled_items[item[k]];
    } else {
        FOR_EACH (k, HELD)
            item[k] = sample_position(sampling, (u32)item[k]);
    }
    FOR_EACH (k, HELD)
        key[k] = OPAQUE(StoredKey, arrays.in.keys + source.base)[item[k]];
    group_barrier();
    sort_on_chip(chip, key, samples);

    span_cells(&cut, chip, samples, per_bucket);
    write_splitters(&cut, chip, sampling, per_bucket, splitters_of(level, arrays, cut),
                    cell_index(level, arrays, cut));
    if (item_id() == 0)
        *listed = cut;
}
