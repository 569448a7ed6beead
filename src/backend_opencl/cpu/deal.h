/* A stable top-digit partition in one pass. A sample says which keys go to which pile, and piles
 * grow as chains of blocks, so nothing needs counting first. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_DEAL_H
#define UNISORT_BACKEND_OPENCL_CPU_DEAL_H

#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/vectors.h"
#include "backend_opencl/cpu/worker.h"

enum {
    BLOCK_ITEMS = BLOCK_ITEMS_FOR(KEY_BYTES + VALUE_BYTES),
    SCALE_BITS = 18,
    GROUP = 4,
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
        codes[i] = key_at(worker, range, i * stretch + offset);
    }
    KeyOrder order = worker->job.order;
    VECTOR_LOOP
    for (u32 i = 0; i < count; i++)
        codes[i] = order_code(order, codes[i]);
}

/* Piles are meant to come out just under a power of two, where the networks are at their best. */
INLINE u32 piles_for(const Worker *worker, u64 count, u32 most) {
    u64 piles = count / worker->job.pile_items;
    while (piles > MIN(most, worker->job.max_piles))
        piles /= 2;
    return MAX((u32)piles, (u32)MIN_PILES);
}

INLINE u32 bin_of(Code code, Scale scale, u32 spread) {
    return scaled(code, scale) * spread >> SCALE_BITS;
}

/* Cuts the map's scale into equal bins, counts the sample in each, and returns the highest count.
 */
FUNCTION u32 count_sample(GLOBAL PileMap *map, GLOBAL const Code *codes, u32 samples, u32 bins) {
    Scale scale = map->scale;
    u32 spread = (u32)((((u64)bins << SCALE_BITS) - 1) / (scaled((Code)scale.high, scale) + 1));
    u32 highest = 0;
    VECTOR_LOOP
    for (u32 bin = 0; bin < bins; bin++)
        map->table[bin] = 0;
    for (u32 i = 0; i < samples; i++) {
        u32 count = ++map->table[bin_of(codes[i], scale, spread)];
        highest = MAX(highest, count);
    }
    map->spread = spread;
    return highest;
}

/* Evenly spread keys need no table. For others, each bin goes to the pile in which the middle of
 * its samples falls, so a heavy bin gets a pile to itself. A pile is thus either near its share of
 * the range, or spans far fewer codes. */
FUNCTION void choose_piles(const Worker *worker, Range range, u32 first_pile, u32 piles,
                           GLOBAL PileMap *map) {
    u32 samples = piles * worker->job.samples_a_pile;
    GLOBAL Code *codes = OWN(Code, worker, codes);
    draw_sample(worker, range, samples, codes);
    map->scale = fit_scale(codes, samples, SCALE_BITS, 1);
    map->first_pile = first_pile;
    map->pile_count = piles;
    map->is_linear =
        count_sample(map, codes, samples, piles) < MIN(4 * samples / piles, samples / 2);
    if (map->is_linear)
        return;

    /* A bin costs about as much as an item, so one for every 64 items goes unnoticed. */
    u32 bins = (u32)MIN(range.count / 64 + 256, (u64)MAX_BINS);
    count_sample(map, codes, samples, bins);
    u64 piles_a_sample = (((u64)piles << 32) - 1) / samples;
    for (u32 bin = 0, before = 0; bin < bins; bin++) {
        u32 weight = map->table[bin];
        map->table[bin] = (u16)(first_pile + ((2 * before + weight) * piles_a_sample >> 33));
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
    PREFETCH(&pool[cursor + 4]);
    if (RARELY(++cursor % BLOCK_ITEMS == 0))
        cursor = grow_pile(worker, hand, pile);
    hand->cursor[pile] = cursor;
}

/* What to put on the piles: `items`, or else `keys` with indices that count on from `index`. */
typedef struct Cards {
    GLOBAL const Item *items;
    GLOBAL const StoredKey *keys;
    u64 index;
} Cards;

INLINE Item card(Cards cards, size_t i, bool indexed) {
#if MAY_BE_INDEX
    if (indexed)
        return ITEM(cards.keys[i], (Value)(cards.index + i));
#endif
    return cards.items[i];
}

INLINE void deal_cards(const Worker *worker, GLOBAL Hand *hand, Cards cards, bool indexed,
                       GLOBAL const u32 *bins, size_t count, GLOBAL const u16 *table) {
    GLOBAL Item *pool = SHARED(Item, worker, pool);
    size_t i = 0;
    NO_UNROLL
    for (; i + GROUP <= count; i += GROUP) {
        size_t piles[GROUP];
        if (table) {
            UNROLL_FULLY
            for (int k = 0; k < GROUP; k++)
                piles[k] = table[bins[i + k]];
            UNROLL_FULLY
            for (int k = 0; k < GROUP; k++)
                put_on_pile(worker, hand, pool, piles[k], card(cards, i + k, indexed));
        } else {
            UNROLL_FULLY
            for (int k = 0; k < GROUP; k++)
                put_on_pile(worker, hand, pool, bins[i + k], card(cards, i + k, indexed));
        }
    }
    NO_UNROLL
    for (; i < count; i++)
        put_on_pile(worker, hand, pool, table ? table[bins[i]] : bins[i], card(cards, i, indexed));
}

FUNCTION void deal_items(const Worker *worker, GLOBAL Hand *hand, GLOBAL const Item *items,
                         GLOBAL const u32 *bins, size_t count, GLOBAL const u16 *table) {
    deal_cards(worker, hand, (Cards){.items = items}, false, bins, count, table);
}

FUNCTION void deal_keys(const Worker *worker, GLOBAL Hand *hand, GLOBAL const StoredKey *keys,
                        u64 index, GLOBAL const u32 *bins, size_t count, GLOBAL const u16 *table) {
    deal_cards(worker, hand, (Cards){.keys = keys, .index = index}, true, bins, count, table);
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
    u32 spread = map->spread, first_bin = map->is_linear ? map->first_pile : 0;

    for (u64 at = from; at < to; at += DEAL_ITEMS) {
        size_t count = MIN(to - at, (u64)DEAL_ITEMS);
        prefetch_chunk(keys_of(worker, range) + at, KEY_BYTES);
        if (!worker->job.index_bytes)
            prefetch_chunk(values_of(worker, range) + at * VALUE_BYTES, VALUE_BYTES);

        encode_inline(worker, range, at, count, codes);
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            bins[i] = first_bin + bin_of(codes[i], scale, spread);
        GLOBAL const u16 *table = map->is_linear ? 0 : map->table;
        if (MAY_BE_INDEX && worker->job.index_bytes && range.source == FROM_INPUT)
            deal_keys(worker, hand, keys_of(worker, range) + at, range.begin - range.origin + at,
                      bins, count, table);
        else
            deal_items(worker, hand,
                       view_items(worker, range, at, count, OWN(Item, worker, sorted)), bins, count,
                       table);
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
