/* Chooses, from a sample, which keys go to which pile. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_PILES_H
#define UNISORT_BACKEND_OPENCL_CPU_PILES_H

#include "backend_opencl/cpu/load.h"
#include "backend_opencl/cpu/scale.h"

enum {
    /* A scaled code times the number of bins must fit 32 bits. */
    SCALE_BITS = 18,
    /* Uniform keys hardly ever put this many times its share of the sample into one pile. */
    UNEVEN = 4,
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

INLINE u32 bin_on_scale(Code code, Scale scale, u32 bins_a_step) {
    return scaled(code, scale) * bins_a_step >> SCALE_BITS;
}

/* The bin of each code, counting from `first_bin`. */
FUNCTION void find_bins(GLOBAL const PileMap *map, GLOBAL const Code *codes, size_t count,
                        u32 first_bin, GLOBAL u32 *bins) {
    Scale scale = map->scale;
    u32 bins_a_step = map->bins_a_step;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        bins[i] = first_bin + bin_on_scale(codes[i], scale, bins_a_step);
    if (map->kind == ZOOMS_IN_TABLE)
        zoom_bins(map->zooms, codes, count, bins);
    if (MAY_BE_BARE && map->has_heavy)
        part_heavy((Code)map->heavy, codes, count, bins);
}

/* Piles come out just under a power of two, where the networks are at their best, unless they are
 * too long for the networks anyway. */
INLINE u32 piles_for(const Worker *worker, u64 count, u32 most) {
    most = MIN(most, worker->job.max_piles);
    u64 piles = count / worker->job.pile_items;
    for (u32 items = worker->job.pile_items; piles > most; piles /= 2)
        if ((items *= 2) > worker->job.network_items / 2)
            return most;
    return MAX((u32)piles, (u32)MIN_PILES);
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

INLINE void cut_scale(GLOBAL PileMap *map, u32 bins) {
    u32 steps = scaled((Code)map->scale.high, map->scale) + 1;
    map->bins_a_step = ((bins << SCALE_BITS) - 1) / steps;
}

/* Leaves the number of samples in each bin in the table, and returns the highest. */
FUNCTION u32 count_sample(GLOBAL PileMap *map, Sample sample, u32 bins) {
    find_bins(map, sample.codes, sample.count, 0, sample.bins);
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
        zoom->high = MAX(zoom->high, (u64)sample.codes[i]);
    }
    u32 fine_bins = 0, spared = 0;
    for (u32 bin = 0; bin < bins; bin++) {
        GLOBAL Zoom *zoom = &map->zooms[bin];
        u32 count = map->table[bin], bits = highest_bit(count * bins / sample.count | 1);
        u32 length = bits ? bit_width((Code)(zoom->high - zoom->low)) : 0;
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

/* A table makes dealing a quarter slower, and zooms half as slow again. If the keys crowd a few
 * bins, it gives up unless it `persists`. */
FUNCTION bool choose_piles(const Worker *worker, const Range *range, u32 first_pile, u32 piles,
                           GLOBAL PileMap *map, bool persists) {
    Sample sample = {OWN(Code, worker, codes), OWN(u32, worker, words),
                     piles * worker->job.samples_a_pile};
    draw_sample(worker, *range, sample.count, OWN(Code, worker, codes));
    map->scale = fit_scale(sample.codes, sample.count, SCALE_BITS, 1, true);
    map->first_pile = first_pile;
    map->pile_count = piles;

    map->kind = BINS_ARE_PILES;
    map->has_heavy = false;
    cut_scale(map, piles);
    if (count_sample(map, sample, piles) < MIN(UNEVEN * sample.count / piles, sample.count / 2))
        return true;

    /* A bin costs about as much as an item, so one for every 64 items goes unnoticed. */
    u32 bins = (u32)MIN(256 + range->count / 64, piles > USUAL_PILES ? MAX_BINS : USUAL_BINS);
    map->kind = BINS_IN_TABLE;
    cut_scale(map, bins);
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
