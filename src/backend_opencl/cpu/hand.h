/* A hand is the piles that one worker deals. They grow a block at a time, so nothing needs counting
 * first. Each taking of a block is a turn; unless the sort is huge, both have the same number. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_HAND_H
#define UNISORT_BACKEND_OPENCL_CPU_HAND_H

#include "backend_opencl/cpu/berths.h"

/* Covers one trip to memory. */
enum { BLOCKS_AHEAD = 4 };

INLINE u64 nth_turn(GLOBAL const Hand *hand, u64 n) {
    return n < hand->own_blocks ? hand->first_block + n : hand->spill_turn + n - hand->own_blocks;
}

/* A cursor counts items from the start of the pool, also if it points into a berth. */
INLINE GLOBAL Item *slot_at(GLOBAL Item *pool, size_t cursor) {
    return IS_HUGE ? (GLOBAL Item *)((size_t)pool + cursor * sizeof(Item)) : pool + cursor;
}

/* ---- Blocks in a huge sort ---- */

/* Lets the hand use the berths of the stripe that it is about to deal. */
INLINE void open_berths(Worker *worker, GLOBAL Hand *hand, const Range *range, Stripe stripe) {
    worker->berth_skew = find_berth_skew(worker);
    Stripe berths = berths_of(worker, range, stripe);
    for (u32 berth = (u32)berths.from; berth < berths.to; berth++)
        SHARED(Move, worker, moves)[berth] = (Move){.source = berth};
    hand->lent_share = worker->job.lent_share;
    hand->first_berth = (u32)berths.from;
    hand->lent_blocks = 0;
}

INLINE u32 take_pooled_block(const Worker *worker, GLOBAL Hand *hand) {
    u64 n = hand->pooled_blocks++;
    return berth_count(worker) + (u32)(n < hand->own_blocks
                                           ? hand->first_block + n
                                           : hand->spill_block + n - hand->own_blocks);
}

/* Each pile earns berths as it fills blocks, so that its own place has room for them later. The
 * stripe's first is forgone, which keeps the berths behind the items that are still to be read. */
INLINE Count take_block(const Worker *worker, GLOBAL Hand *hand, size_t pile, u64 turn) {
    u32 credit = hand->credit[pile] + hand->lent_share;
    hand->credit[pile] = credit % WHOLE_SHARE;
    u32 block = credit >= WHOLE_SHARE && hand->lent_blocks++ > 0
                    ? hand->first_berth + hand->lent_blocks - 2
                    : take_pooled_block(worker, hand);
    SHARED(u32, worker, taken)[turn] = block;
    size_t address = (size_t)block_at(worker, block);
    return (Count)((long)(address - (size_t)SHARED(Item, worker, pool)) / (long)sizeof(Item));
}

/* ---- Every sort ---- */

/* Gives a pile a new block, and returns a cursor for its first slot. */
INLINE Count grow_pile(const Worker *worker, GLOBAL Hand *hand, size_t pile) {
    u64 turn = nth_turn(hand, hand->turns++);
    SHARED(u16, worker, owners)[turn] = (u16)pile;
    size_t cursor = IS_HUGE ? take_block(worker, hand, pile, turn) : turn * BLOCK_ITEMS;
    PREFETCH_TO_WRITE(slot_at(SHARED(Item, worker, pool), cursor + BLOCKS_AHEAD * BLOCK_ITEMS));
    return (Count)cursor;
}

/* A worker that deals alone has all its blocks, unless a round's piles are in some. Beyond those it
 * takes the part of the spill area that lies level with the items from `position` on. */
INLINE void start_hand(const Worker *worker, GLOBAL Hand *hand, u32 piles, u64 position) {
    const CpuParams *job = &worker->job;
    hand->first_block = worker->id * job->own_blocks;
    hand->own_blocks = job->phase == SPLIT_SHARED ? job->shared_blocks : job->own_blocks;
    if (job->phase == SORT_SHARED) {
        hand->first_block += job->shared_blocks;
        hand->own_blocks -= job->shared_blocks;
    }
    u64 spill = job->workers * job->own_blocks, level = (position + BLOCK_ITEMS - 1) / BLOCK_ITEMS;
    hand->spill_turn = spill + level;
    hand->spill_block = spill + UNLENT(level, job->lent_share);
    hand->turns = hand->pooled_blocks = hand->lent_share = 0;
    for (u32 pile = 0; pile < piles; pile++) {
        if (IS_HUGE)
            hand->credit[pile] = 0;
        hand->cursor[pile] = grow_pile(worker, hand, pile);
    }
}

/* Lists the blocks of each pile, by a counting sort. */
FUNCTION void finish_hand(const Worker *worker, GLOBAL Hand *hand, u32 piles) {
    GLOBAL const u16 *owners = SHARED(u16, worker, owners);
    GLOBAL u32 *lists = SHARED(u32, worker, lists);
    for (u32 pile = 0; pile <= piles; pile++)
        hand->list[pile] = 0;
    for (u64 n = 0; n < hand->turns; n++)
        hand->list[owners[nth_turn(hand, n)]]++;
    for (u32 pile = 0; pile < piles; pile++)
        hand->list[pile + 1] += hand->list[pile];
    for (u64 n = hand->turns; n-- > 0;) {
        u64 turn = nth_turn(hand, n);
        lists[nth_turn(hand, --hand->list[owners[turn]])] =
            IS_HUGE ? SHARED(u32, worker, taken)[turn] : (u32)turn;
    }
}

/* The items on one pile of a finished hand. */
INLINE u64 items_on(GLOBAL const Hand *hand, u32 pile) {
    u64 full_blocks = hand->list[pile + 1] - hand->list[pile] - 1;
    return full_blocks * BLOCK_ITEMS + hand->cursor[pile] % BLOCK_ITEMS;
}

#endif
