/* A stable top-digit partition in one pass. A sample says which keys go to which pile, and piles
 * grow as chains of blocks, so nothing needs counting first. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_DEAL_H
#define UNISORT_BACKEND_OPENCL_CPU_DEAL_H

#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/worker.h"

enum { BLOCK_ITEMS = BLOCK_ITEMS_FOR(KEY_BYTES + VALUE_BYTES) };

/* ---- Choosing the piles ---- */

/* One key from each of `count` equal stretches. No input can foresee the run's seed. */
INLINE void draw_sample(const Worker *worker, Range range, u32 count, GLOBAL Code *codes) {
    GLOBAL Item *sample = OWN(Item, worker, sorted);
    u64 stretch = range.count / count, random = worker->job.seed + range.begin + range.count;
    for (u32 i = 0; i < count; i++) {
        random = random * 6364136223846793005UL + 1442695040888963407UL; /* Knuth's generator */
        u64 offset = (random >> 32) * MIN(stretch, 0xffffffffUL) >> 32;
        sample[i].key = key_at(worker, range, i * stretch + offset);
    }
    encode(worker, sample, count, codes);
}

/* Each bin goes to the pile in which the middle of its samples falls, so a heavy bin gets a pile
 * to itself. A pile is thus either near its share of the range, or spans far fewer codes. */
FUNCTION void choose_piles(const Worker *worker, Range range, u32 most, GLOBAL PileMap *map) {
    const CpuParams *job = &worker->job;
    u32 piles = (u32)MIN(range.count / job->pile_items, (u64)MIN(most, job->max_piles));
    piles = MAX(piles, (u32)MIN_PILES);
    u32 samples = piles * job->samples_a_pile;
    GLOBAL Code *codes = OWN(Code, worker, codes);
    draw_sample(worker, range, samples, codes);

    /* A bin costs about as much as an item, so one for every 64 items goes unnoticed. */
    u32 bin_bits = bit_width(MIN(range.count / 64, MAX_BINS - 1UL) | 255);
    Scale scale = fit_scale(codes, samples, bin_bits, 1);
    u32 bins = scaled((Code)scale.high, scale) + 1;
    GLOBAL u16 *table = map->pile_of_bin;
    for (u32 bin = 0; bin < bins; bin++)
        table[bin] = 0;
    for (u32 i = 0; i < samples; i++)
        table[scaled(codes[i], scale)]++;

    u64 piles_a_sample = (((u64)piles << 32) - 1) / samples;
    for (u32 bin = 0, before = 0; bin < bins; bin++) {
        u32 weight = table[bin];
        table[bin] = (u16)((2 * before + weight) * piles_a_sample >> 33);
        before += weight;
    }
    map->scale = scale;
    map->pile_count = piles;
}

/* ---- Dealing ---- */

/* The hand takes `own_blocks` from `first_block` on, and then the part of the spill area that lies
 * level with items from `spill_position` on. */
INLINE void start_hand(GLOBAL Hand *hand, u32 piles, u64 first_block, u64 own_blocks,
                       u64 spill_position) {
    hand->first_block = first_block;
    hand->next_block = first_block + piles;
    hand->end_block = first_block + own_blocks;
    hand->spill_block = (spill_position + BLOCK_ITEMS - 1) / BLOCK_ITEMS;
    for (u32 pile = 0; pile < piles; pile++) {
        hand->cursor[pile] = (first_block + pile) * BLOCK_ITEMS;
        hand->full_blocks[pile] = 0;
    }
}

/* Chains a new block to the one that ends at `cursor`, and returns its first slot. */
INLINE u64 grow_pile(GLOBAL Hand *hand, GLOBAL u32 *links, u32 pile, u64 cursor) {
    u64 block = hand->next_block == hand->end_block ? hand->spill_block : hand->next_block;
    hand->next_block = block + 1;
    hand->full_blocks[pile]++;
    links[cursor / BLOCK_ITEMS - 1] = (u32)block;
    return block * BLOCK_ITEMS;
}

/* Adds positions [from, to) of a range to the hand's piles from `first_pile` on. */
FUNCTION void deal(const Worker *worker, Range range, u64 from, u64 to, GLOBAL const PileMap *map,
                   GLOBAL Hand *hand, u32 first_pile) {
    GLOBAL Item *pool = SHARED(Item, worker, pool);
    GLOBAL u32 *links = SHARED(u32, worker, links);
    GLOBAL u32 *bins = OWN(u32, worker, words);
    GLOBAL u64 *cursors = hand->cursor + first_pile;
    KeyOrder order = worker->job.order;
    Scale scale = map->scale;

    for (u64 at = from; at < to; at += CHUNK_ITEMS) {
        size_t count = MIN(to - at, (u64)CHUNK_ITEMS);
        GLOBAL const Item *items = view_items(worker, range, at, count, OWN(Item, worker, sorted));
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            bins[i] = scaled(order_code(order, items[i].key), scale);
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++) {
            u32 pile = map->pile_of_bin[bins[i]];
            u64 cursor = cursors[pile];
            pool[cursor] = items[i];
            /* There are too many piles for the processor to foresee. */
            PREFETCH((GLOBAL char *)&pool[cursor] + LINE_BYTES);
            if (RARELY(++cursor % BLOCK_ITEMS == 0))
                cursor = grow_pile(hand, links, first_pile + pile, cursor);
            cursors[pile] = cursor;
        }
    }
}

/* ---- Collecting ---- */

INLINE u64 pile_size(GLOBAL const Hand *hands, u32 hand_count, u32 pile) {
    u64 size = 0;
    for (GLOBAL const Hand *hand = hands; hand < hands + hand_count; hand++)
        size += (u64)hand->full_blocks[pile] * BLOCK_ITEMS + hand->cursor[pile] % BLOCK_ITEMS;
    return size;
}

/* Copies one pile of all the hands to where `range` says that it is: the stage or the output. */
FUNCTION void collect(const Worker *worker, GLOBAL const Hand *hands, u32 hand_count, u32 pile,
                      Range range) {
    GLOBAL const Item *pool = SHARED(Item, worker, pool);
    GLOBAL const u32 *links = SHARED(u32, worker, links);
    u64 done = 0;
    for (GLOBAL const Hand *hand = hands; hand < hands + hand_count; hand++) {
        u64 block = hand->first_block + pile;
        for (i64 left = hand->full_blocks[pile]; left >= 0; left--) {
            GLOBAL const Item *items = pool + block * BLOCK_ITEMS;
            size_t count = left ? BLOCK_ITEMS : hand->cursor[pile] % BLOCK_ITEMS;
            if (left) {
                block = links[block];
                for (size_t byte = 0; byte < BLOCK_ITEMS * sizeof(Item); byte += LINE_BYTES)
                    PREFETCH((GLOBAL const char *)(pool + block * BLOCK_ITEMS) + byte);
            }
            if (range.source == FROM_STAGE)
                copy_items(OWN(Item, worker, stage) + done, items, count);
            else
                store_items(worker, range.begin + done, items, count);
            done += count;
        }
    }
}

#endif
