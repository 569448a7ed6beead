/* A stable top-digit partition in one pass. A sample says which keys go to which pile, and piles
 * grow as chains of blocks, so nothing needs counting first. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_DEAL_H
#define UNISORT_BACKEND_OPENCL_CPU_DEAL_H

#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/vectors.h"
#include "backend_opencl/cpu/worker.h"

enum {
    BLOCK_ITEMS = BLOCK_ITEMS_FOR(KEY_BYTES + VALUE_BYTES),
    DEAL_ITEMS = 128,
    ITEMS_AHEAD = 512,
    BLOCKS_AHEAD = 4
};

/* ---- Choosing the piles ---- */

/* One key from each of `count` equal stretches. No input can foresee the run's seed. */
INLINE void draw_sample(const Worker *worker, Range range, u32 count, GLOBAL Code *codes) {

    u64 stretch = range.count / count, random = worker->job.seed + range.begin + range.count;
    for (u32 i = 0; i < count; i++) {
        random = random * 6364136223846793005UL + 1442695040888963407UL; /* Knuth's generator */
        u64 offset = (random >> 32) * MIN(stretch, 0xffffffffUL) >> 32;
        codes[i] = order_code(worker->job.order, key_at(worker, range, i * stretch + offset));
    }
}

INLINE u32 piles_for(const Worker *worker, u64 count, u32 most) {
    u32 piles = (u32)MIN(count / worker->job.pile_items, (u64)MIN(most, worker->job.max_piles));
    return MAX(piles, (u32)MIN_PILES);
}

/* Each bin goes to the pile in which the middle of its samples falls, so a heavy bin gets a pile
 * to itself. A pile is thus either near its share of the range, or spans far fewer codes. */
FUNCTION void choose_piles(const Worker *worker, Range range, u32 first_pile, u32 piles,
                           GLOBAL PileMap *map) {
    const CpuParams *job = &worker->job;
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

    map->scale = scale;
    map->first_pile = first_pile;
    map->pile_count = piles;

    u32 extra_bits = bit_width((bins - 1) / piles), heaviest = 0;
    for (u32 bin = 0, weight = 0; bin < bins; bin++) {
        weight = (bin % (1 << extra_bits) ? weight : 0) + table[bin];
        heaviest = MAX(heaviest, weight);
    }
    map->is_linear = heaviest <= 5 * job->samples_a_pile && heaviest < samples / 2;
    if (map->is_linear) {
        map->scale.shift += extra_bits;
        return;
    }

    u64 piles_a_sample = (((u64)piles << 32) - 1) / samples;
    for (u32 bin = 0, before = 0; bin < bins; bin++) {
        u32 weight = table[bin];
        table[bin] = (u16)(first_pile + ((2 * before + weight) * piles_a_sample >> 33));
        before += weight;
    }
}

/* ---- Dealing ---- */

INLINE u64 nth_block(GLOBAL const Hand *hand, u64 n) {
    return n < hand->own_blocks ? hand->first_block + n : hand->spill_block + n - hand->own_blocks;
}

/* Gives a pile a new block, and returns its first slot. */
FUNCTION u64 grow_pile(const Worker *worker, GLOBAL Hand *hand, u64 pile) {
    u64 block = nth_block(hand, hand->used_blocks++);
    SHARED(u16, worker, owners)[block] = (u16)pile;
    /* A store that misses the cache holds up all later stores. */
    PREFETCH(SHARED(Item, worker, pool) + (block + BLOCKS_AHEAD) * BLOCK_ITEMS);
    return block * BLOCK_ITEMS;
}

/* The hand takes `own_blocks` from `first_block` on, and then the part of the spill area that lies
 * level with items from `spill_position` on. */
INLINE void start_hand(const Worker *worker, GLOBAL Hand *hand, u32 piles, u64 first_block,
                       u64 own_blocks, u64 spill_position) {
    hand->first_block = first_block;
    hand->own_blocks = own_blocks;
    hand->spill_block = (spill_position + BLOCK_ITEMS - 1) / BLOCK_ITEMS;
    hand->used_blocks = 0;
    for (u32 pile = 0; pile < piles; pile++)
        hand->cursor[pile] = grow_pile(worker, hand, pile);
}

/* Lists the blocks of each pile, by a counting sort. */
FUNCTION void finish_hand(const Worker *worker, GLOBAL Hand *hand, u32 piles) {
    GLOBAL const u16 *owners = SHARED(u16, worker, owners);
    GLOBAL u32 *lists = SHARED(u32, worker, lists);
    for (u32 pile = 0; pile <= piles; pile++)
        hand->list[pile] = 0;
    for (u64 n = 0; n < hand->used_blocks; n++)
        hand->list[owners[nth_block(hand, n)]]++;
    for (u32 pile = 0; pile < piles; pile++)
        hand->list[pile + 1] += hand->list[pile];
    for (u64 n = hand->used_blocks; n-- > 0;) {
        u64 block = nth_block(hand, n);
        lists[nth_block(hand, --hand->list[owners[block]])] = (u32)block;
    }
}

INLINE void put_on_pile(const Worker *worker, GLOBAL Hand *hand, GLOBAL Item *pool, u64 pile,
                        Item item) {
    u64 cursor = hand->cursor[pile];
    pool[cursor] = item;
    /* There are too many piles for the processor to foresee. */
    PREFETCH((GLOBAL char *)&pool[cursor] + LINE_BYTES);
    if (RARELY(++cursor % BLOCK_ITEMS == 0))
        cursor = grow_pile(worker, hand, pile);
    hand->cursor[pile] = cursor;
}

/* `table` gives the pile of each bin. Without one, the bins are the piles. */
FUNCTION void deal_chunk(const Worker *worker, GLOBAL Hand *hand, GLOBAL const Item *items,
                         GLOBAL const u32 *bins, size_t count, GLOBAL const u16 *table) {
    GLOBAL Item *pool = SHARED(Item, worker, pool);
    if (table) {
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            put_on_pile(worker, hand, pool, table[bins[i]], items[i]);
    } else {
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            put_on_pile(worker, hand, pool, bins[i], items[i]);
    }
}

INLINE void prefetch_chunk(GLOBAL const void *array, size_t size) {
    for (size_t byte = 0; byte < DEAL_ITEMS * size; byte += LINE_BYTES)
        PREFETCH((GLOBAL const char *)array + ITEMS_AHEAD * size + byte);
}

/* Adds positions [from, to) of a range to the hand's piles. */
FUNCTION void deal(const Worker *worker, Range range, u64 from, u64 to, GLOBAL const PileMap *map,
                   GLOBAL Hand *hand) {
    GLOBAL Code *codes = OWN(Code, worker, codes);
    GLOBAL u32 *bins = OWN(u32, worker, words);
    Scale scale = map->scale;
    u32 first_bin = map->is_linear ? map->first_pile : 0;

    for (u64 at = from; at < to; at += DEAL_ITEMS) {
        size_t count = MIN(to - at, (u64)DEAL_ITEMS);
        prefetch_chunk(keys_of(worker, range) + at, KEY_BYTES);
        if (!worker->job.index_bytes)
            prefetch_chunk(values_of(worker, range) + at * VALUE_BYTES, VALUE_BYTES);
        GLOBAL const Item *items = view_items(worker, range, at, count, OWN(Item, worker, sorted));
        encode_inline(worker, range, at, count, codes);
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            bins[i] = first_bin + scaled(codes[i], scale);
        deal_chunk(worker, hand, items, bins, count, map->is_linear ? 0 : map->pile_of_bin);
    }
}

/* ---- Collecting ---- */

INLINE u64 pile_size(GLOBAL const Hand *hands, u32 hand_count, u32 pile) {
    u64 size = 0;
    for (GLOBAL const Hand *hand = hands; hand < hands + hand_count; hand++) {
        u64 full_blocks = hand->list[pile + 1] - hand->list[pile] - 1;
        size += full_blocks * BLOCK_ITEMS + hand->cursor[pile] % BLOCK_ITEMS;
    }
    return size;
}

typedef struct Block {
    GLOBAL const Item *items;
    size_t count;
} Block;

/* The `n`-th in the hand's list, which belongs to `pile`. */
INLINE Block listed_block(const Worker *worker, GLOBAL const Hand *hand, u32 pile, u32 n) {
    u64 block = SHARED(u32, worker, lists)[nth_block(hand, n)];
    return (Block){SHARED(Item, worker, pool) + block * BLOCK_ITEMS,
                   n + 1 < hand->list[pile + 1] ? BLOCK_ITEMS : hand->cursor[pile] % BLOCK_ITEMS};
}

/* Makes errands of a pile's blocks. */
FUNCTION void expect_pile(const Worker *worker, GLOBAL const Hand *hands, u32 hand_count,
                          u32 pile) {
    for (GLOBAL const Hand *hand = hands; hand < hands + hand_count; hand++) {
        for (u32 n = hand->list[pile]; n < hand->list[pile + 1]; n++) {
            Block block = listed_block(worker, hand, pile, n);
            add_errands(worker->errands, block.items, block.count * sizeof(Item));
        }
    }
}

/* Copies one pile of all the hands to where `range` says that it is: the stage or the output. */
FUNCTION void collect(const Worker *worker, GLOBAL const Hand *hands, u32 hand_count, u32 pile,
                      Range range) {
    u64 done = 0;
    for (GLOBAL const Hand *hand = hands; hand < hands + hand_count; hand++) {
        for (u32 n = hand->list[pile]; n < hand->list[pile + 1]; n++) {
            Block block = listed_block(worker, hand, pile, n);
            if (range.source == FROM_STAGE)
                copy_vectors(OWN(Item, worker, stage) + done, block.items,
                             block.count * sizeof(Item));
            else
                store_items(worker, range.begin + done, block.items, block.count);
            done += block.count;
        }
    }
}

#endif
