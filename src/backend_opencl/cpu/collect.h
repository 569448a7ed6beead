/* Collects a pile from the blocks that all hands have dealt it. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_COLLECT_H
#define UNISORT_BACKEND_OPENCL_CPU_COLLECT_H

#include "backend_opencl/cpu/cleave.h"
#include "backend_opencl/cpu/deal.h"
#include "backend_opencl/cpu/tally.h"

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
    for (GLOBAL const Hand *hand = pile.hands; hand < pile.hands + pile.hand_count; hand++)
        size += items_on(hand, pile.number);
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
    u64 number = SHARED(u32, worker, lists)[nth_turn(hand, walk->n++)];
    Block block = {block_at(worker, number), BLOCK_ITEMS};
    if (walk->n == hand->list[pile.number + 1]) {
        block.count = hand->cursor[pile.number] % BLOCK_ITEMS;
        if (++walk->hand < end)
            walk->n = walk->hand->list[pile.number];
    }
    return block;
}

/* Makes errands of a pile's blocks, each of which lies in a page of its own. */
FUNCTION void expect_pile(Worker *worker, Pile pile) {
    Errands *errands = &worker->errands;
    clear_errands(errands);
    Walk walk = start_walk(pile);
    for (Block block; (block = next_block(worker, pile, &walk)).items;) {
        find_pages(block.items, block.count * sizeof(Item));
        if (!add_errands(errands, block.items, block.count * sizeof(Item)))
            break;
    }
}

/* Errands may have been too few, and the processor drops some. */
INLINE void fetch_block(Block block) {
    if (block.count > 0)
        prefetch_bytes(block.items, BLOCK_BYTES);
}

/* Starts a walk that fetches the blocks for another. */
INLINE Walk scout_ahead(const Worker *worker, Pile pile) {
    Walk scout = start_walk(pile);
    for (int i = 0; i < BLOCKS_AHEAD; i++)
        fetch_block(next_block(worker, pile, &scout));
    return scout;
}

/* Of a pile that has items. */
INLINE StoredKey first_key(const Worker *worker, Pile pile) {
    Walk walk = start_walk(pile);
    Block block;
    do
        block = next_block(worker, pile, &walk);
    while (block.count == 0);
    return KEY_OF(block.items[0]);
}

/* A long pile is often one heavy key. */
INLINE bool has_one_key(const Worker *worker, Pile pile) {
    Walk walk = start_walk(pile), scout = scout_ahead(worker, pile);
    StoredKey key = first_key(worker, pile);
    for (Block block; (block = next_block(worker, pile, &walk)).items;) {
        fetch_block(next_block(worker, pile, &scout));
        StoredKey difference = 0;
        ITEM_LOOP
        for (size_t i = 0; i < block.count; i++)
            difference |= KEY_OF(block.items[i]) ^ key;
        if (difference)
            return false;
    }
    return true;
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
#elif VALUE_BYTES == 4 && KEY_BYTES == 8
    /* An item is three lanes, which the compiler would gather. */
#define KEY_LANE(lane, unused) (lane / 2 * 3 + lane % 2)
#define TAG_LANE(lane, unused) (lane % WIDE_LANES * 3 + 2)
    NO_UNROLL
    for (size_t at = 0; at < count; at += WIDE_LANES) {
        GLOBAL const Vector *from = (GLOBAL const Vector *)(block.items + at);
        Vector first = load_unaligned(from), second = load_unaligned(from + 1);
        store_unaligned(to.codes + at, PICK(first, second, KEY_LANE, 0));
        store_unaligned(to.tags + at, PICK(first, second, TAG_LANE, 0));
    }
    encode_in_place(worker, to.codes, count);
#elif VALUE_BYTES == 4
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++) {
        to.codes[i] = order_code(order, KEY_OF(block.items[i]));
        to.tags[i] = VALUE_OF(block.items[i]);
    }
#endif
}

/* Puts a block of a long pile in the output, where its berth may overlap its place. */
INLINE void store_block(const Worker *worker, Block block, u64 position, bool is_finished) {
    if (IS_HUGE) {
        copy_vectors(OWN(Item, worker, chunks), block.items, BLOCK_BYTES);
        block.items = OWN(Item, worker, chunks);
    }
    if (is_finished || !packs_keys(worker))
        store_items(worker, position, block.items, block.count);
    else
        store_packed(worker, position, block.items, block.count);
}

/* Copies a pile to the stage or the stack if it has at most `room` items, or else to the output,
 * and notes which in `range`. Says whether it still needs sorting. */
FUNCTION bool collect(const Worker *worker, Pile pile, u32 room, Range *range) {
    bool staged = range->count <= room, is_finished = !staged && has_one_key(worker, pile);
    range->source = staged ? FROM_STAGE : output_source(worker);
    if (staged && posts_indices(worker, range))
        find_pages((GLOBAL u64 *)worker->values_out + range->begin, range->count * sizeof(u64));
    if (is_finished && is_bare(worker)) {
        write_run(worker->keys_out + range->begin, (Stripe){0, range->count}, 0, range->count,
                  first_key(worker, pile));
        return false;
    }
    u64 done = 0;
    Walk walk = start_walk(pile), scout = scout_ahead(worker, pile);
    for (Block block; (block = next_block(worker, pile, &walk)).items; done += block.count) {
        fetch_block(next_block(worker, pile, &scout));
        if (is_stacked(worker, range->count))
            stack_block(worker, block, stack_at(worker, 0, (u32)done));
        else if (staged)
            copy_vectors(OWN(Item, worker, stage) + done, block.items, block.count * sizeof(Item));
        else
            store_block(worker, block, range->begin + done, is_finished);
    }
    return !is_finished;
}

#endif
