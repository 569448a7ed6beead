/* Chooses, from a sample, which keys go to which pile. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_PILES_H
#define UNISORT_BACKEND_OPENCL_CPU_PILES_H

#include "backend_opencl/cpu/load.h"
#include "backend_opencl/cpu/ramps.h"
#include "backend_opencl/cpu/scale.h"

enum {
    /* A scaled code is stretched to a place of 32 bits. */
    SCALE_BITS = 18,
    /* Ramps have so few numbers to fit that this many samples do. */
    FEW_SAMPLES = 2048,
    /* See is_even(). Piles of twice their share take one more halving, which costs less than the
     * table would. Bending the ramps is free, but adds a little noise. */
    EVEN_ENOUGH = 200,
    NEARLY_EVEN = 125,
    /* Normal floats put less than this many shares into any bin, and gain nothing from zooms. */
    CROWDED = 8,
    /* With this many, a key is seldom missed for others that are merely common. */
    HEAVY_TRIES = 4
};

/* Plain loads fetch the zooms in half the time of gather instructions. */
INLINE void zoom_bins(GLOBAL const Zoom *zooms, GLOBAL const Code *codes, size_t count,
                      GLOBAL u32 *bins) {
    enum { AT_ONCE = 128 };
    for (size_t at = 0; at < count; at += AT_ONCE) {
        size_t some = MIN(count - at, (size_t)AT_ONCE);
        Code lows[AT_ONCE];
        u32 cuts[AT_ONCE];
        SCALAR_LOOP
        for (size_t i = 0; i < some; i++) {
            GLOBAL const Zoom *zoom = &zooms[bins[at + i]];
            lows[i] = (Code)zoom->low;
            cuts[i] = zoom->cut;
        }
        VECTOR_LOOP
        for (size_t i = 0; i < some; i++) {
            Code step = (MAX(codes[at + i], lows[i]) - lows[i]) >> (cuts[i] & 0xff);
            Code last = (1U << (cuts[i] >> 8 & 0xff)) - 1;
            bins[at + i] = (cuts[i] >> 16) + (u32)MIN(step, last);
        }
    }
}

/* Opens the heavy key's bin up: lower codes stay, its copies take the next bins in turn, and
 * higher codes move past those. */
INLINE void part_heavy(Code heavy, GLOBAL const Code *codes, size_t count, GLOBAL u32 *bins) {
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        bins[i] +=
            codes[i] < heavy ? 0 : 1 + (codes[i] == heavy ? (u32)i % HEAVY_BINS : HEAVY_BINS);
}

INLINE u32 place_of(Code code, Ruler ruler) {
    return scaled(code, ruler.scale) * ruler.stretch;
}

/* For a table, a place is a bin with SCALE_BITS below the point. Without one, bins are piles. */
INLINE Vector bins_at(Vector places, MapKind kind, const Ramps *ramps) {
    return kind == PILES_ON_RAMPS ? climb(ramps, places) : places >> SCALE_BITS;
}

INLINE size_t pile_of(size_t bin, MapKind kind, GLOBAL const PileMap *map) {
    return kind == PILES_ON_RAMPS ? bin : map->table[bin];
}

INLINE void find_places(Ruler ruler, GLOBAL const Code *codes, size_t count, GLOBAL u32 *places) {
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        places[i] = place_of(codes[i], ruler);
}

FUNCTION void find_bins(GLOBAL const PileMap *map, GLOBAL const Code *codes, size_t count,
                        GLOBAL u32 *bins) {
    Ramps ramps = map->ramps;
    MapKind kind = map->kind;
    find_places(map->ruler, codes, count, bins);
    for (size_t i = 0; i < count; i += LANES)
        store_unaligned(bins + i, bins_at(load_unaligned(bins + i), kind, &ramps));
    if (kind == ZOOMS_IN_TABLE)
        zoom_bins(map->zooms, codes, count, bins);
    if (MAY_BE_BARE && map->has_heavy)
        part_heavy((Code)map->heavy, codes, count, bins);
}

/* Piles come out just under a power of two, where the networks are at their best, unless they are
 * too long for the networks anyway. Longer ones vary less, and so need less of a margin. */
INLINE u32 piles_for(const Worker *worker, u64 count, u32 most) {
    most = MIN(most, worker->job.max_piles);
    u32 items = worker->job.pile_items;
    while (count / items > most)
        if ((items += items + items / 32) > worker->job.network_items / 2)
            return most;
    return MAX((u32)(count / items), (u32)MIN_PILES);
}

/* One key from each of `count` equal stretches. No input can foresee the run's seed. */
INLINE void draw_sample(const Worker *worker, Range range, u32 count, GLOBAL Code *codes) {
    u64 stretch = range.count / count, random = worker->job.seed + range.begin + range.count;
    for (u32 i = 0; i < count; i++) {
        random = random * 6364136223846793005UL + 1442695040888963407UL; /* Knuth's generator */
        u64 offset = (random >> 32) * MIN(stretch, 0xffffffffUL) >> 32;
        codes[i] = key_at(worker, range, i * stretch + offset);
    }
    encode_in_place(worker, codes, count);
}

typedef struct Sample {
    GLOBAL const Code *codes;
    GLOBAL u32 *bins;
    u32 count;
} Sample;

INLINE void cut_scale(GLOBAL PileMap *map, MapKind kind, u32 bins) {
    u32 steps = scaled((Code)map->ruler.scale.high, map->ruler.scale) + 1;
    map->kind = kind;
    map->ruler.stretch = (u32)((((u64)bins << SCALE_BITS) - 1) / steps);
}

/* Leaves the number of samples in each bin in the table, and returns the highest. */
FUNCTION u32 count_sample(GLOBAL PileMap *map, Sample sample, u32 bins) {
    find_bins(map, sample.codes, sample.count, sample.bins);
    VECTOR_LOOP
    for (u32 bin = 0; bin < bins; bin++)
        map->table[bin] = 0;
    u32 highest = 0;
    for (u32 i = 0; i < sample.count; i++) {
        u32 count = ++map->table[sample.bins[i]];
        highest = MAX(highest, count);
    }
    return highest;
}

/* Gives each bin a zoom on its own samples, with finer bins in proportion to their number. Returns
 * how many bins that makes, or 0 if it would spare too few items a second deal. */
INLINE u32 zoom_in(GLOBAL PileMap *map, Sample sample, u32 bins, u32 crowd) {
    for (u32 bin = 0; bin < bins; bin++)
        map->zooms[bin] = (Zoom){.low = map->table[bin] ? ~(Code)0 : 0};
    for (u32 i = 0; i < sample.count; i++) {
        GLOBAL Zoom *zoom = &map->zooms[sample.bins[i]];
        zoom->low = MIN(zoom->low, (u64)sample.codes[i]);
    }
    /* Until it is made, a cut is the number of bits that the bin's samples span. */
    for (u32 i = 0; i < sample.count; i++) {
        GLOBAL Zoom *zoom = &map->zooms[sample.bins[i]];
        zoom->cut = MAX(zoom->cut, bit_width(sample.codes[i] - (Code)zoom->low));
    }
    u32 fine_bins = 0, spared = 0;
    for (u32 bin = 0; bin < bins; bin++) {
        GLOBAL Zoom *zoom = &map->zooms[bin];
        u32 count = map->table[bin], bits = highest_bit(count * bins / sample.count | 1);
        u32 length = bits ? zoom->cut : 0;
        bits = MIN(bits, length);
        zoom->cut = fine_bins << 16 | bits << 8 | (length - bits);
        fine_bins += 1 << bits;
        spared += count > crowd && bits ? count : 0;
    }
    return spared > sample.count / 3 ? fine_bins : 0;
}

/* Looks for a code that makes up an eighth of the sample. Such a code is nearly sure to be among
 * the first few that come twice in a row. */
INLINE bool find_heavy(GLOBAL PileMap *map, Sample sample) {
    for (u32 at = 1, tries = 0; at < sample.count && tries < HEAVY_TRIES; at++) {
        Code code = sample.codes[at];
        if (code != sample.codes[at - 1])
            continue;
        u32 copies = 0;
        VECTOR_LOOP
        for (size_t i = 0; i < sample.count; i++)
            copies += sample.codes[i] == code;
        map->heavy = code;
        if (copies > sample.count / 8)
            return true;
        tries++;
    }
    return false;
}

/* Turns the table's counts into piles. Each bin goes where the middle of its samples falls, so a
 * heavy bin gets a pile to itself: a pile is either near its share, or spans far fewer codes. */
INLINE void group_bins(GLOBAL PileMap *map, u32 samples, u32 bins) {
    u64 piles_a_sample = (((u64)map->pile_count << 32) - 1) / samples;
    u32 first_pile = map->first_pile;
    for (u32 bin = 0, before = 0; bin < bins; bin++) {
        u32 count = map->table[bin];
        map->table[bin] = (u16)(first_pile + ((2 * before + count) * piles_a_sample >> 33));
        before += count;
    }
}

/* Whether an item's pile has, on average, under `most` percent of its share. The pairs of samples
 * that share a pile tell that, however few the samples are. */
FUNCTION bool is_even(GLOBAL PileMap *map, Sample sample, u32 most) {
    u32 first = map->first_pile, end = first + map->pile_count, squares = 0;
    count_sample(map, sample, end);
    VECTOR_LOOP
    for (size_t pile = first; pile < end; pile++)
        squares += (u32)map->table[pile] * map->table[pile];
    u64 pairs = squares - sample.count, all_pairs = (u64)sample.count * (sample.count - 1);
    return 100 * pairs * map->pile_count < most * all_pairs;
}

/* A straight map is free of the sample's noise, so it is tried first. */
INLINE bool fits_ramps(GLOBAL PileMap *map, Sample sample) {
    cut_scale(map, PILES_ON_RAMPS, 1 << (32 - SCALE_BITS));
    straighten_ramps(&map->ramps, map->first_pile, map->pile_count);
    if (is_even(map, sample, HAS_RAMPS ? NEARLY_EVEN : EVEN_ENOUGH))
        return true;
    if (!HAS_RAMPS)
        return false;
    find_places(map->ruler, sample.codes, sample.count, sample.bins);
    fit_ramps(&map->ramps, map->first_pile, map->pile_count, sample.bins, sample.count);
    return is_even(map, sample, EVEN_ENOUGH);
}

/* Draws a sample, and fits the map's scale to it. */
FUNCTION Sample take_sample(const Worker *worker, const Range *range, u32 count,
                            GLOBAL PileMap *map) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    draw_sample(worker, *range, count, codes);
    map->ruler.scale = fit_scale(codes, count, SCALE_BITS, 1, true);
    return (Sample){codes, OWN(u32, worker, words), count};
}

/* A table makes dealing a fifth slower, and zooms half as slow again. If the keys crowd a few
 * bins, it gives up unless it `persists`. */
FUNCTION bool choose_piles(const Worker *worker, const Range *range, u32 first_pile, u32 piles,
                           GLOBAL PileMap *map, bool persists) {
    map->first_pile = first_pile;
    map->pile_count = piles;
    map->has_heavy = false;
    u32 all_samples = piles * worker->job.samples_a_pile;
    Sample sample = take_sample(worker, range, MIN(all_samples, (u32)FEW_SAMPLES), map);
    if (fits_ramps(map, sample))
        return true;
    if (sample.count < all_samples)
        sample = take_sample(worker, range, all_samples, map);

    /* A bin costs about as much as an item, so one for every 64 items goes unnoticed. */
    u32 bins = (u32)MIN(256 + range->count / 64, piles > USUAL_PILES ? MAX_BINS : USUAL_BINS);
    cut_scale(map, BINS_IN_TABLE, bins);
    u32 a_leaf = (u32)((u64)sample.count * worker->job.leaf_items / range->count);
    u32 crowd = MAX(a_leaf, MIN(CROWDED * sample.count / piles, sample.count / 4));
    bool is_crowded = count_sample(map, sample, bins) > crowd;
    if (is_crowded && !persists)
        return false;
    u32 fine_bins = is_crowded ? zoom_in(map, sample, bins, crowd) : 0;
    if (fine_bins) {
        map->kind = ZOOMS_IN_TABLE;
        bins = fine_bins;
    }
    map->has_heavy = is_bare(worker) && piles > HEAVY_BINS && find_heavy(map, sample);
    if (map->has_heavy)
        bins += HEAVY_BINS + 1;
    if (fine_bins || map->has_heavy)
        count_sample(map, sample, bins);
    group_bins(map, sample.count, bins);
    return true;
}

#endif
