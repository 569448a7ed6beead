/* An argsort of a range that is too long for one network, if its codes are evenly spread. They are
 * counted into columns by their top bits. A word in a column then has room for its position and for
 * enough further bits, so unlike the entries of a partition it needs no tag. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SPREAD_H
#define UNISORT_BACKEND_OPENCL_CPU_SPREAD_H

#include "backend_opencl/cpu/leaf.h"

enum {
    /* The fullest column of normal floats has 12 times the mean, and must fit a tile. */
    ITEMS_A_COLUMN = MAX_COLUMN_WORDS / 32,
    /* Taller columns take more steps than they save in cache misses. */
    JOINED_COLUMN_WORDS = MAX_COLUMN_WORDS / 4,
    /* Crowded codes show after one item in this many, before much time is lost. */
    TRIAL_SHARE = 16,
    /* See are_uneven(). Normal floats come to about 3. */
    MAX_UNEVENNESS = 6,
    /* Cursors are moved for this many items at once: as many as stay in registers. */
    CURSORS_AT_ONCE = 8,
    /* Columns are untied and written about this many words at a time, which stay in L1. */
    STRETCH_WORDS = 4096
};

typedef struct Spread {
    GLOBAL Code *codes;
    GLOBAL u32 *columns; /* their words, end to end */
    GLOBAL u32 *cursors; /* for each column: its count, then its start, and at last its end */
    u32 count;
    u32 column_bits;
    u32 mask;
    Squeeze squeeze;
} Spread;

/* A number for each of SQUARE_WORDS items. */
typedef union Numbers {
    Vector vectors[LANES];
    u32 of[SQUARE_WORDS];
} Numbers;

/* Finds the column of each item from `first` on, and if `words` is given, makes its word. */
INLINE void address_items(const Spread *spread, size_t first, Numbers *columns, Numbers *words) {
    Vector positions = LANE_NUMBERS + (u32)first;
    NO_UNROLL
    for (size_t i = 0; i < LANES; i++, positions += LANES) {
        Codes codes =
            squeezed(load_code_vector(spread->codes + first + i * LANES), spread->squeeze);
        columns->vectors[i] = top_words(codes) >> (32 - spread->column_bits);
        if (words)
            words->vectors[i] =
                (top_words(codes << spread->column_bits) & ~spread->mask) | positions;
    }
}

/* Adds items [first, end) to the counts, and returns the highest. */
FUNCTION u32 count_columns(const Spread *shared, size_t first, size_t end, Errands *errands) {
    Spread spread = *shared;
    for (; first < end; first += SQUARE_WORDS) {
        Numbers columns;
        address_items(&spread, first, &columns, 0);
        prefetch_bytes(spread.columns + first, sizeof(Numbers)); /* for fill_columns() */
        size_t count = MIN(end - first, (size_t)SQUARE_WORDS);
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            spread.cursors[columns.of[i]]++;
        run_errand(errands);
    }
    u32 tallest = 0;
    VECTOR_LOOP
    for (size_t column = 0; column < 1U << spread.column_bits; column++)
        tallest = MAX(tallest, spread.cursors[column]);
    return tallest;
}

/* Whether an item's column is mostly much taller than the mean, so that tiles would be padding. */
INLINE bool are_uneven(const Spread *spread) {
    u32 used = 0, squares = 0;
    VECTOR_LOOP
    for (size_t column = 0; column < 1U << spread->column_bits; column++) {
        used += spread->cursors[column] != 0;
        squares += spread->cursors[column] * spread->cursors[column];
    }
    return (u64)squares * used > (u64)MAX_UNEVENNESS * spread->count * spread->count;
}

/* Joins neighbouring columns while they are short, and turns the counts into starts. */
INLINE void place_columns(Spread *spread, u32 tallest) {
    GLOBAL u32 *cursors = spread->cursors;
    for (; 2 * tallest <= JOINED_COLUMN_WORDS && spread->column_bits > LANE_BITS; tallest *= 2) {
        size_t columns = 1U << --spread->column_bits;
        VECTOR_LOOP
        for (size_t column = 0; column < columns; column++)
            cursors[column] = cursors[2 * column] + cursors[2 * column + 1];
    }
    for (u32 column = 0, start = 0; column < 1U << spread->column_bits; column++) {
        u32 count = cursors[column];
        cursors[column] = start;
        start += count;
    }
}

FUNCTION void fill_columns(const Spread *shared, Errands *errands) {
    Spread spread = *shared;
    for (size_t first = 0; first < spread.count; first += SQUARE_WORDS) {
        Numbers columns, words;
        address_items(&spread, first, &columns, &words);
        size_t count = MIN(spread.count - first, (size_t)SQUARE_WORDS), i = 0;
        NO_UNROLL
        for (; i + CURSORS_AT_ONCE <= count; i += CURSORS_AT_ONCE) {
            size_t places[CURSORS_AT_ONCE];
            UNROLL_FULLY
            for (int k = 0; k < CURSORS_AT_ONCE; k++)
                places[k] = spread.cursors[columns.of[i + k]]++;
            UNROLL_FULLY
            for (int k = 0; k < CURSORS_AT_ONCE; k++)
                spread.columns[places[k]] = words.of[i + k];
        }
        NO_UNROLL
        for (; i < count; i++)
            spread.columns[spread.cursors[columns.of[i]]++] = words.of[i];
        run_errand(errands);
    }
}

/* Leaves the ends of the others, and a tile's worth of empty ones after them. */
INLINE void drop_empty_columns(const Spread *spread) {
    GLOBAL u32 *ends = spread->cursors;
    u32 kept = 0;
    Vector starts = load_unaligned(ends - 1);
    for (size_t column = 0; column < 1U << spread->column_bits; column += LANES) {
        Vector own = load_unaligned(ends + column),
               next = load_unaligned(ends + column + LANES - 1);
        kept += keep_lanes(ends + kept, own, bits_of(own != starts));
        starts = next;
    }
    store_unaligned(ends + kept, spread->count);
}

/* Sorts columns from `*column` on, which starts at `begin`, into `words`. Returns how many words
 * that makes: at most MAX_BATCH_WORDS. */
INLINE u32 sort_stretch(const Spread *spread, u32 *column, u32 begin, GLOBAL u32 *words,
                        Errands *errands) {
    GLOBAL const u32 *ends = spread->cursors + *column;
    u32 count = 0;
    do {
        Vector before = load_unaligned(ends - 1);
        Lanes starts = {before - begin}, lengths = {load_unaligned(ends) - before};
        sort_ragged_rows(spread->columns + begin, words, &starts, &lengths, errands);
        count = ends[LANES - 1] - begin;
        ends += LANES;
    } while (begin + count < spread->count && ends[LANES - 1] - begin <= STRETCH_WORDS);
    *column = (u32)(ends - spread->cursors);
    return count;
}

INLINE void write_columns(Worker *worker, const Range *range, const Spread *spread, bool may_tie) {
    Batch stretch;
    for (u32 done = 0, column = 0; done < spread->count; done += (u32)stretch.all.count) {
        Range place = *range;
        place.begin += done;
        place.count = MIN(spread->count - done, (u32)STRETCH_WORDS);
        expect_output(worker, &place, false);
        GLOBAL u32 *words = words_for(worker, &place);
        place.count = sort_stretch(spread, &column, done, words, &worker->errands);
        make_batch_of_one(&stretch, place);
        if (may_tie)
            settle_ties(worker, &stretch, spread->codes, words, spread->mask, spread->squeeze);
        place.origin += done; /* positions count from the start of the range */
        store_in_order(worker, &place, words, spread->mask);
    }
}

/* A range takes the room of both stacks of cleave.h. */
INLINE bool may_spread(const Worker *worker, const Range *range) {
    const CpuParams *job = &worker->job;
    return needs_only_positions(worker, range) && range->count > job->part_items &&
           range->count + NETWORK_OVERRUN <= 2 * job->stack_items;
}

/* Sorts a range and says so, unless its columns would be too tall or uneven. */
FUNCTION bool spread_out(Worker *worker, const Range *range) {
    u32 count = (u32)range->count, position_bits = bits_for_positions(count);
    Spread spread = {.codes = OWN(Code, worker, stacked_codes),
                     .columns = OWN(u32, worker, stacked_tags),
                     .cursors = OWN(u32, worker, codes) + LANES,
                     .count = count,
                     .column_bits = MIN(bits_for_positions(count / ITEMS_A_COLUMN),
                                        highest_bit(MAX(worker->job.stack_items / STACKED_A_COLUMN,
                                                        (u32)MAX_BATCH_WORDS))),
                     .mask = (1U << position_bits) - 1};
    encode(worker, range, 0, count, spread.codes);
    Scale scale = fit_scale(spread.codes, count, 0, 0, true);
    if (scale.shift == 0)
        return false;
    spread.squeeze = squeeze_for(scale, 0);
    /* The cursor before the first is where that column starts. */
    for (int column = -LANES; column < 1 << spread.column_bits; column += LANES)
        store_unaligned(spread.cursors + column, 0);

    /* The trial leaves a little room for chance. */
    u32 tried = count / TRIAL_SHARE;
    if (count_columns(&spread, 0, tried, &worker->errands) > MAX_COLUMN_WORDS / TRIAL_SHARE + 4)
        return false;
    u32 tallest = count_columns(&spread, tried, count, &worker->errands);
    if (tallest > MAX_COLUMN_WORDS || are_uneven(&spread))
        return false;
    place_columns(&spread, tallest);
    fill_columns(&spread, &worker->errands);
    drop_empty_columns(&spread);
    write_columns(worker, range, &spread, scale.shift + position_bits > 32 + spread.column_bits);
    return true;
}

#endif
