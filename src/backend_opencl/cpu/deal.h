/* A stable top-digit partition in one pass. Each worker deals items onto piles of its own, which
 * grow a block at a time, so nothing needs counting first. A pile is then collected from all. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_DEAL_H
#define UNISORT_BACKEND_OPENCL_CPU_DEAL_H

#include "backend_opencl/cpu/cleave.h"
#include "backend_opencl/cpu/piles.h"

enum {
    BLOCK_ITEMS = BLOCK_ITEMS_FOR(KEY_BYTES + VALUE_BYTES),
    /* Bins are worked out for this many items at once. More would be pushed out of L1. */
    DEAL_ITEMS = 128,
    DECK_ITEMS = DEAL_ITEMS / 2,
    /* Piles are looked up for this many at once: as many as stay in registers. */
    LOOKUPS = 4,
    /* A store that misses the cache holds up all later ones, and there are too many piles for the
     * processor to foresee. Each distance covers one trip to memory. */
    SLOTS_AHEAD = 4,
    BLOCKS_AHEAD = 4,
    INPUT_AHEAD = 512
};

/* ---- Blocks ---- */

INLINE u64 nth_block(GLOBAL const Hand *hand, u64 n) {
    return n < hand->own_blocks ? hand->first_block + n : hand->spill_block + n - hand->own_blocks;
}

/* Gives a pile a new block, and returns its first slot. */
INLINE Count grow_pile(const Worker *worker, GLOBAL Hand *hand, size_t pile) {
    u64 block = nth_block(hand, hand->used_blocks++);
    SHARED(u16, worker, owners)[block] = (u16)pile;
    PREFETCH_TO_WRITE(SHARED(Item, worker, pool) + (block + BLOCKS_AHEAD) * BLOCK_ITEMS);
    return (Count)(block * BLOCK_ITEMS);
}

/* A worker has one set of blocks for shared ranges, and one for dealing alone. Beyond those it
 * takes the part of the spill area that lies level with the items from `position` on. */
INLINE void start_hand(const Worker *worker, GLOBAL Hand *hand, u32 piles, bool shared,
                       u64 position) {
    const CpuParams *job = &worker->job;
    u64 own = job->spill_blocks + worker->id * (job->solo_blocks + job->shared_blocks);
    hand->first_block = shared ? own + job->solo_blocks : own;
    hand->own_blocks = shared ? job->shared_blocks : job->solo_blocks;
    hand->spill_block = (position + BLOCK_ITEMS - 1) / BLOCK_ITEMS;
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

/* ---- Dealing ---- */

INLINE void put_on_pile(const Worker *worker, GLOBAL Hand *hand, GLOBAL Item *pool, size_t pile,
                        Item item) {
    size_t cursor = hand->cursor[pile];
    pool[cursor] = item;
    PREFETCH_TO_WRITE(&pool[cursor + SLOTS_AHEAD]);
    if (RARELY(++cursor % BLOCK_ITEMS == 0))
        cursor = grow_pile(worker, hand, pile);
    hand->cursor[pile] = (Count)cursor;
}

/* Deals `step` items at a time. Without a table, the bins are the piles. */
INLINE void deal_deck(const Worker *worker, GLOBAL Hand *hand, GLOBAL const Item *items,
                      GLOBAL const u32 *bins, size_t count, int step, GLOBAL const u16 *table,
                      bool has_table) {
    GLOBAL Item *pool = SHARED(Item, worker, pool);
    NO_UNROLL
    for (size_t i = 0; i < count; i += step) {
        size_t piles[LOOKUPS];
        UNROLL_FULLY
        for (int k = 0; k < step; k++)
            piles[k] = has_table ? table[bins[i + k]] : bins[i + k];
        UNROLL_FULLY
        for (int k = 0; k < step; k++)
            put_on_pile(worker, hand, pool, piles[k], items[i + k]);
    }
}

/* Whether a code's bin follows from the scale alone, and its item from its position. */
INLINE bool deals_plainly(const Worker *worker, const Range *range, GLOBAL const PileMap *map) {
    return range->source == FROM_INPUT && map->kind != ZOOMS_IN_TABLE && !map->has_heavy &&
           (is_bare(worker) || makes_indices(worker));
}

/* Deals whole decks in a loop that calls nothing, and so keeps its numbers in registers. Each deck
 * is made before the last is dealt, which hides the vector work behind the stores. */
FUNCTION void deal_plainly(const Worker *worker, const Range *range, Stripe stripe,
                           GLOBAL const PileMap *map, GLOBAL Hand *hand) {
    GLOBAL const StoredKey *keys = keys_of(worker, *range);
    GLOBAL u32 *bins = OWN(u32, worker, words);
    GLOBAL Item *items = OWN(Item, worker, chunks);
    KeyOrder order = worker->job.order;
    Scale scale = map->scale;
    bool has_table = map->kind == BINS_IN_TABLE;
    u32 bins_a_step = map->bins_a_step, first_bin = has_table ? 0 : map->first_pile;
    u64 first_index = range->begin - range->origin;
    for (u64 at = stripe.from, side = 0; at <= stripe.to; at += DECK_ITEMS) {
        prefetch_bytes(keys + at + INPUT_AHEAD, DECK_ITEMS * KEY_BYTES);
        if (at < stripe.to) {
            VECTOR_LOOP
            for (size_t i = 0; i < DECK_ITEMS; i++) {
                StoredKey key = keys[at + i];
                Code code = MAY_BE_BARE ? bare_code(order, key) : order_code(order, key);
                bins[side + i] = first_bin + bin_on_scale(code, scale, bins_a_step);
            }
#if MAY_BE_INDEX
            ITEM_LOOP
            for (size_t i = 0; i < DECK_ITEMS; i++)
                items[side + i] = ITEM(keys[at + i], (Value)(first_index + at + i));
#endif
        }
        side ^= DECK_ITEMS;
        if (at == stripe.from)
            continue;
        GLOBAL const Item *deck =
            MAY_BE_BARE ? (GLOBAL const Item *)(keys + at) - DECK_ITEMS : items + side;
        if (has_table)
            deal_deck(worker, hand, deck, bins + side, DECK_ITEMS, LOOKUPS, map->table, true);
        else
            deal_deck(worker, hand, deck, bins + side, DECK_ITEMS, LOOKUPS, map->table, false);
    }
}

FUNCTION void deal_items(const Worker *worker, GLOBAL Hand *hand, GLOBAL const Item *items,
                         size_t count, GLOBAL const u16 *table) {
    GLOBAL const u32 *bins = OWN(u32, worker, words);
    size_t most = count - count % LOOKUPS;
    deal_deck(worker, hand, items, bins, most, LOOKUPS, table, table != 0);
    deal_deck(worker, hand, items + most, bins + most, count - most, 1, table, table != 0);
}

/* Adds a stripe of a range to the hand's piles. */
FUNCTION void deal(const Worker *worker, const Range *range, Stripe stripe,
                   GLOBAL const PileMap *map, GLOBAL Hand *hand) {
    if (deals_plainly(worker, range, map)) {
        u64 end = stripe.to - (stripe.to - stripe.from) % DECK_ITEMS;
        deal_plainly(worker, range, (Stripe){stripe.from, end}, map, hand);
        stripe.from = end;
    }
    GLOBAL Code *codes = OWN(Code, worker, codes);
    GLOBAL const u16 *table = map->kind == BINS_ARE_PILES ? 0 : map->table;
    for (u64 at = stripe.from; at < stripe.to; at += DEAL_ITEMS) {
        size_t count = MIN(stripe.to - at, (u64)DEAL_ITEMS);
        prefetch_bytes(keys_of(worker, *range) + at + INPUT_AHEAD, DEAL_ITEMS * KEY_BYTES);
        if (!makes_indices(worker))
            prefetch_bytes(values_of(worker, *range) + (at + INPUT_AHEAD) * VALUE_BYTES,
                           DEAL_ITEMS * VALUE_BYTES);
        encode(worker, range, at, count, codes);
        find_bins(map, codes, count, table ? 0 : map->first_pile, OWN(u32, worker, words));
        deal_items(worker, hand, view_items(worker, range, at, count), count, table);
    }
}

/* ---- Collecting ---- */

typedef struct Pile {
    GLOBAL const Hand *hands;
    u32 hand_count;
    u32 number;
} Pile;

typedef struct Block {
    GLOBAL const Item *items;
    size_t count;
} Block;

INLINE u64 pile_size(Pile pile) {
    u64 size = 0;
    for (GLOBAL const Hand *hand = pile.hands; hand < pile.hands + pile.hand_count; hand++) {
        u64 full_blocks = hand->list[pile.number + 1] - hand->list[pile.number] - 1;
        size += full_blocks * BLOCK_ITEMS + hand->cursor[pile.number] % BLOCK_ITEMS;
    }
    return size;
}

/* Goes through the blocks of a pile: those of each hand in turn. Every hand has one at least. */
typedef struct Walk {
    GLOBAL const Hand *hand;
    u32 n; /* in the hand's list */
} Walk;

INLINE Walk start_walk(Pile pile) {
    return (Walk){pile.hands, pile.hands->list[pile.number]};
}

/* Returns no items once the walk is over. */
INLINE Block next_block(const Worker *worker, Pile pile, Walk *walk) {
    GLOBAL const Hand *hand = walk->hand, *end = pile.hands + pile.hand_count;
    if (hand == end)
        return (Block){0};
    u64 number = SHARED(u32, worker, lists)[nth_block(hand, walk->n++)];
    Block block = {SHARED(Item, worker, pool) + number * BLOCK_ITEMS, BLOCK_ITEMS};
    if (walk->n == hand->list[pile.number + 1]) {
        block.count = hand->cursor[pile.number] % BLOCK_ITEMS;
        if (++walk->hand < end)
            walk->n = walk->hand->list[pile.number];
    }
    return block;
}

/* Makes errands of a pile's blocks. */
FUNCTION void expect_pile(Worker *worker, Pile pile) {
    clear_errands(&worker->errands);
    Walk walk = start_walk(pile);
    for (Block block; (block = next_block(worker, pile, &walk)).items;)
        if (!add_errands(&worker->errands, block.items, block.count * sizeof(Item)))
            return;
}

/* Errands may have been too few, and the processor drops some. */
INLINE void fetch_block(Block block) {
    if (block.count > 0)
        prefetch_bytes(block.items, BLOCK_ITEMS * sizeof(Item));
}

INLINE bool has_other_keys(Block block, StoredKey key) {
    StoredKey difference = 0;
    ITEM_LOOP
    for (size_t i = 0; i < block.count; i++)
        difference |= KEY_OF(block.items[i]) ^ key;
    return difference != 0;
}

/* Whether a pile skips the stage, because codes and tags are all that its output needs. */
INLINE bool is_stacked(const Worker *worker, u64 count) {
    return (is_bare(worker) || tags_are_indices(worker)) && worker->job.stack_items &&
           count <= worker->job.leaf_items;
}

/* Takes whole vectors, for which both the block and the stack have room. */
INLINE void stack_block(const Worker *worker, Block block, Tagged to) {
    KeyOrder order = worker->job.order;
    size_t count = in_whole_vectors((u32)block.count);
#if VALUE_BYTES == 0
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        to.codes[i] = bare_code(order, block.items[i]);
#elif VALUE_BYTES == 4
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++) {
        to.codes[i] = order_code(order, KEY_OF(block.items[i]));
        to.tags[i] = VALUE_OF(block.items[i]);
    }
#endif
}

/* Copies a pile to the stage or the stack if it has at most `room` items, or else to the output,
 * and notes which in `range`. Says whether it still needs sorting: a long pile is often one heavy
 * key. */
FUNCTION bool collect(const Worker *worker, Pile pile, u32 room, Range *range) {
    bool staged = range->count <= room, mixed = staged;
    range->source = staged ? FROM_STAGE : worker->job.parks_keys ? FROM_OUTPUT : FROM_INDICES;
    u64 done = 0;
    StoredKey first_key = 0;
    Walk walk = start_walk(pile), scout = walk;
    for (int i = 0; i < BLOCKS_AHEAD; i++)
        fetch_block(next_block(worker, pile, &scout));
    for (Block block; (block = next_block(worker, pile, &walk)).items; done += block.count) {
        fetch_block(next_block(worker, pile, &scout));
        if (is_stacked(worker, range->count)) {
            stack_block(worker, block, stack_at(worker, 0, (u32)done));
        } else if (staged) {
            copy_vectors(OWN(Item, worker, stage) + done, block.items, block.count * sizeof(Item));
        } else {
            first_key = done ? first_key : KEY_OF(block.items[0]);
            mixed = mixed || has_other_keys(block, first_key);
            store_unfinished(worker, range->begin + done, block.items, block.count);
        }
    }
    return mixed;
}

#endif
