/* Turns a sorted sample into a cut's cells and splitters (see splitters.h). Work-item i picks the
 * splitter that ends bucket i. */
#ifndef UNISORT_KERNELS_CUTTING_H
#define UNISORT_KERNELS_CUTTING_H

#include "kernels/bins.h"
#include "kernels/cells.h"

enum {
    GAP_SAMPLES = 4, /* lie in the gap that the cells skip, and so share one cell */
    GAP_NUMBER_BITS = 12,
    KNOT_SAMPLES = 768, /* between two knots of a smooth cut, whose buckets then stray by 4% */
    REPEATS = 5,        /* so many samples on, an equal key is no longer chance */
    CELLS_HELD = 8      /* the index is written a word at a time */
};

/* It lies sorted on the chip. */
typedef struct Sample {
    Chip chip;
    u32 count;
} Sample;

typedef struct Pick {
    Key code;
    u32 rank; /* of the sample at or just above it */
} Pick;

INLINE u32 sampled_word(Sample sample, u32 rank) {
    return sample.chip.words[padded(min(rank, sample.count - 1))];
}

INLINE Key sampled_code(Sample sample, u32 rank) {
    return code_of(sample.chip, sampled_word(sample, rank));
}

INLINE u32 rank_ending(Sample sample, u32 buckets, u32 bucket) {
    return (bucket + 1) * sample.count / buckets;
}

/* ---- Cells ---- */

/* Floats of both signs leave most codes unused, in one stretch round zero. */
INLINE void find_gap(Cells *cells, Sample sample) {
    Bounds widest = {0, 0};
    FOR_EACH (k, HELD / GAP_SAMPLES) {
        u32 number = item_id() + k * group_size();
        u32 width = span_offset(*cells, sampled_code(sample, (number + 1) * GAP_SAMPLES)) -
                    span_offset(*cells, sampled_code(sample, number * GAP_SAMPLES));
        widest.high = max(widest.high, (Key)(width >> GAP_NUMBER_BITS << GAP_NUMBER_BITS | number));
    }
    u32 number = (u32)group_bounds(sample.chip.scratch, widest).high % (1u << GAP_NUMBER_BITS);
    u32 start = span_offset(*cells, sampled_code(sample, number * GAP_SAMPLES));
    u32 end = span_offset(*cells, sampled_code(sample, (number + 1) * GAP_SAMPLES));
    if (end - start > span_offset(*cells, (Key)cells->high) / 8) {
        cells->gap_start = start + 1;
        cells->gap_end = end;
    }
}

/* Spreads the cells over the sample, less its outliers. */
INLINE Cells span_cells(Sample sample, u32 buckets) {
    u32 outliers = sample.count / buckets / 8;
    Cells cells = {sampled_code(sample, outliers),
                   sampled_code(sample, sample.count - 1 - outliers)};
    cells.shift = max(bit_width((Key)(cells.high - cells.low)), 32u) - 32;
    find_gap(&cells, sample);
    u32 span = span_offset(cells, (Key)cells.high) - (cells.gap_end - cells.gap_start);
    float scale = (float)(buckets * CELLS_A_BUCKET) * spots_over(span + (span < ~0u));
    cells.scale = (u32)min(scale, spots_over(1));
    return cells;
}

/* ---- Smooth cuts. Where keys are spread evenly, straight lines between a few samples place the
 * splitters far better than single samples do, so that buckets can be filled further. ---- */

INLINE Key smooth_code(Sample sample, u32 buckets, u32 bucket) {
    u32 knots = max(sample.count / KNOT_SAMPLES, 1u);
    u32 at = (min(bucket + 1, buckets) * knots << 16) / buckets, fraction = at & 0xFFFF;
    Key low = sampled_code(sample, (at >> 16) * sample.count / knots);
    Key rise = sampled_code(sample, ((at >> 16) + 1) * sample.count / knots) - low;
    return low + (rise >> 16) * fraction + ((rise & 0xFFFF) * fraction >> 16);
}

/* False if the sample shows that some bucket would be far too long, or that keys repeat so often
 * that a line could not part them evenly. */
INLINE bool pick_smoothly(Sample sample, u32 buckets, Pick *pick) {
    pick->code = smooth_code(sample, buckets, item_id());
    pick->rank = 0;
    bool has_splitter = item_id() + 1 < buckets;
    for (u32 step = has_splitter ? 1u << highest_bit(sample.count) : 0; step > 0; step /= 2) {
        if (pick->rank + step <= sample.count &&
            sampled_code(sample, pick->rank + step - 1) <= pick->code)
            pick->rank += step;
    }
    u32 too_many = sample.count / buckets * 7 / 4 + 2; /* chance alone: once in 100,000 buckets */
    Key next = smooth_code(sample, buckets, item_id() + 1);
    bool repeats = sampled_code(sample, pick->rank) == sampled_code(sample, pick->rank + REPEATS);
    bool is_rough = repeats || next == pick->code || (item_id() == 0 && pick->rank > too_many) ||
                    (pick->rank + too_many < sample.count &&
                     sampled_code(sample, pick->rank + too_many) <= next);
    return group_scan(sample.chip.scratch, has_splitter && is_rough).total == 0;
}

/* ---- Splitters ---- */

/* `code_cells` has the cell of each distinct splitter code, plus one. */
INLINE void write_index(Cut cut, LOCAL const Position *code_cells, GLOBAL u8 *index) {
    for (u32 first = item_id() * CELLS_HELD; first < cut.buckets * CELLS_A_BUCKET;
         first += group_size() * CELLS_HELD) {
        u32 below = count_up_to(code_cells, cut.distinct, first);
        u64 entries = 0;
        FOR_EACH (k, CELLS_HELD) {
            NO_UNROLL
            while (below < cut.distinct && code_cells[below] <= first + k)
                below++;
            entries |= (u64)below << 8 * k;
        }
        *(GLOBAL u64 *)(index + first) = entries;
    }
}

/* Writes the splitters and the cells' index, and finds what search they need: none if cells are so
 * much finer than buckets that buckets may end where cells do. This overwrites the sample. */
INLINE void write_splitters(Cut *cut, Level level, Arrays arrays, Sample sample, Pick pick,
                            Position position, bool is_smooth) {
    Chip chip = sample.chip;
    u32 per_bucket = sample.count / cut->buckets, cell = cell_of(cut->cells, pick.code);
    bool has_splitter = item_id() + 1 < cut->buckets;
    bool repeats =
        !is_smooth && item_id() > 0 &&
        pick.code == sampled_code(sample, rank_ending(sample, cut->buckets, item_id() - 1));
    bool ties = !is_smooth &&
                (repeats || pick.code == sampled_code(sample, pick.rank + per_bucket / 8 + 1));
    bool fills_cell =
        cell == cell_of(cut->cells, sampled_code(sample, pick.rank + per_bucket / level.slack + 1));

    Scan codes = group_scan(chip.scratch, has_splitter && !repeats);
    cut->distinct = (u32)codes.total;
    Splitter splitter = {pick.code, position, (u32)codes.before - repeats, 0};
    Splitter above_all = {~(u64)0, ~(u64)0, cut->distinct, 0};
    if (item_id() < cut->buckets)
        splitters_of(level, arrays, *cut)[item_id()] = has_splitter ? splitter : above_all;
    LOCAL Position *code_cells = (LOCAL Position *)chip.words;
    if (has_splitter && !repeats)
        code_cells[splitter.distinct] = cell + 1;
    clear_flags(chip);
    group_barrier();

    LOCAL u32 *most_in_a_cell = &chip.flags[0], *needs_search = &chip.flags[1],
              *has_ties = &chip.flags[2];
    if (has_splitter) {
        atomic_max(most_in_a_cell,
                   splitter.distinct + 1 - count_up_to(code_cells, cut->distinct, cell));
        if (fills_cell || ties)
            atomic_or(needs_search, 1u);
        if (ties)
            atomic_or(has_ties, 1u);
    }
    write_index(*cut, code_cells, cell_index(level, arrays, *cut));
    group_barrier();
    cut->has_ties = *has_ties;
    cut->depth = *needs_search ? bit_width(*most_in_a_cell) : 0;
}

#endif
