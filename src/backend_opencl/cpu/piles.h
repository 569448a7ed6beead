/* Chooses, from a sample, which keys go to which pile. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_PILES_H
#define UNISORT_BACKEND_OPENCL_CPU_PILES_H

#include "backend_opencl/cpu/arrays.h"
#include "backend_opencl/cpu/scale.h"

enum {
    /* A scaled code times the number of bins must fit 32 bits. */
    SCALE_BITS = 18,
    /* Uniform keys next to never put this many times its share of the sample into one pile. */
    UNEVEN = 4
};

INLINE u32 bin_of(Code code, Scale scale, u32 bins_a_step) {
    return scaled(code, scale) * bins_a_step >> SCALE_BITS;
}

/* Piles come out just under a power of two, where the networks are at their best, unless they are
 * too long for the networks anyway. */
INLINE u32 piles_for(const Worker *worker, u64 count, u32 most) {
    most = MIN(most, worker->job.max_piles);
    u64 piles = count / worker->job.pile_items;
    for (u32 items = worker->job.pile_items; piles > most; piles /= 2)
        if ((items *= 2) > worker->job.leaf_items / 2)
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

/* Cuts the map's scale into equal bins, counts the sample in each, and returns the highest count.
 */
FUNCTION u32 count_sample(GLOBAL PileMap *map, GLOBAL const Code *codes, u32 samples, u32 bins) {
    Scale scale = map->scale;
    u32 steps = scaled((Code)scale.high, scale) + 1;
    u32 bins_a_step = ((bins << SCALE_BITS) - 1) / steps, highest = 0;
    VECTOR_LOOP
    for (u32 bin = 0; bin < bins; bin++)
        map->table[bin] = 0;
    for (u32 i = 0; i < samples; i++) {
        u32 count = ++map->table[bin_of(codes[i], scale, bins_a_step)];
        highest = MAX(highest, count);
    }
    map->bins_a_step = bins_a_step;
    return highest;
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

/* Evenly spread keys get no table, which makes dealing them a fifth faster. */
FUNCTION void choose_piles(const Worker *worker, const Range *range, u32 first_pile, u32 piles,
                           GLOBAL PileMap *map) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    u32 samples = piles * worker->job.samples_a_pile;
    draw_sample(worker, *range, samples, codes);
    map->scale = fit_scale(codes, samples, SCALE_BITS, 1);
    map->first_pile = first_pile;
    map->pile_count = piles;
    map->has_table =
        count_sample(map, codes, samples, piles) >= MIN(UNEVEN * samples / piles, samples / 2);
    if (map->has_table) {
        /* A bin costs about as much as an item, so one for every 64 items goes unnoticed. */
        u32 bins = (u32)MIN(256 + range->count / 64, (u64)MAX_BINS);
        count_sample(map, codes, samples, bins);
        group_bins(map, samples, bins);
    }
}

#endif
