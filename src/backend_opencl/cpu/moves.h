/* After a huge deal, the berths hold the blocks of all piles mixed. Each block moves to a berth in
 * its pile's own place, so that writing one pile destroys no other.
 *
 * Every berth is booked by one block at most, so the moves form chains, which start at an empty
 * berth and can be followed side by side, and cycles. Few blocks are in cycles, as a rule. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_MOVES_H
#define UNISORT_BACKEND_OPENCL_CPU_MOVES_H

#include "backend_opencl/cpu/collect.h"

/* Books berths for the blocks that a hand has on a pile, and lists them as if they were there. None
 * lies before its own items' place, so that collect() can write a long pile from front to back.
 * Blocks for which that leaves no berth go to the pool at once. */
INLINE void book_pile(const Worker *worker, Pile pile, GLOBAL Hand *hand, const Range *place) {
    GLOBAL Move *moves = SHARED(Move, worker, moves);
    Pile before = {pile.hands, (u32)(hand - pile.hands), pile.number};
    u64 at = pile_size(before);
    Stripe vacant = berths_of(worker, place, (Stripe){at, at + items_on(hand, pile.number)});
    for (u32 n = hand->list[pile.number]; n < hand->list[pile.number + 1]; n++, at += BLOCK_ITEMS) {
        GLOBAL u32 *entry = SHARED(u32, worker, lists) + nth_turn(hand, n);
        u32 block = *entry;
        if (block >= berth_count(worker))
            continue;
        vacant.from = MAX(vacant.from, berth_from(worker, place->begin + at));
        if (vacant.from < vacant.to) {
            *entry = (u32)vacant.from++;
            moves[*entry].source = block;
            moves[block].is_occupied = true;
        } else {
            *entry = take_pooled_block(worker, hand);
            copy_vectors(block_at(worker, *entry), block_at(worker, block), BLOCK_BYTES);
        }
    }
}

/* The same for all the `piles` of a range, from the `first` on. */
FUNCTION void book_berths(const Worker *worker, Pile first, u32 piles, GLOBAL Hand *hand,
                          Range place) {
    for (Pile pile = first; pile.number < first.number + piles; pile.number++) {
        place.count = pile_size(pile);
        book_pile(worker, pile, hand, &place);
        place.begin += place.count;
    }
}

/* Returns the berth that this empties. */
INLINE u32 fill_berth(const Worker *worker, u32 berth) {
    GLOBAL Move *move = &SHARED(Move, worker, moves)[berth];
    copy_vectors(block_at(worker, berth), block_at(worker, move->source), BLOCK_BYTES);
    move->is_done = true;
    return move->source;
}

INLINE bool is_booked(const Worker *worker, u32 berth) {
    return SHARED(Move, worker, moves)[berth].source != berth;
}

/* Several chains take turns, since each step waits for the memory. */
enum { CHAINS_AT_ONCE = 4 };

typedef struct Chains {
    u32 empty_berths[CHAINS_AT_ONCE];
    u32 queued;
    u32 filled;
} Chains;

INLINE void queue_berth(const Worker *worker, Chains *chains, u32 berth) {
    u32 source = SHARED(Move, worker, moves)[berth].source;
    PREFETCH_TO_WRITE(&SHARED(Move, worker, moves)[source]);
    prefetch_bytes(block_at(worker, source), BLOCK_BYTES);
    chains->empty_berths[chains->queued++ % CHAINS_AT_ONCE] = berth;
}

/* Goes on until at most `left` chains are under way. */
INLINE void advance_chains(const Worker *worker, Chains *chains, u32 left) {
    while (chains->queued - chains->filled > left) {
        u32 emptied = fill_berth(worker, chains->empty_berths[chains->filled++ % CHAINS_AT_ONCE]);
        if (is_booked(worker, emptied))
            queue_berth(worker, chains, emptied);
    }
}

/* Those that start at some berths. */
FUNCTION void follow_chains(const Worker *worker, Stripe berths) {
    Chains chains = {{0}};
    for (u32 berth = (u32)berths.from; berth < berths.to; berth++) {
        if (SHARED(Move, worker, moves)[berth].is_occupied || !is_booked(worker, berth))
            continue;
        prefetch_bytes(block_at(worker, berth), BLOCK_BYTES);
        queue_berth(worker, &chains, berth);
        advance_chains(worker, &chains, CHAINS_AT_ONCE - 1);
    }
    advance_chains(worker, &chains, 0);
}

/* Those of a range, once all its chains are done. */
FUNCTION void follow_cycles(const Worker *worker, Stripe berths) {
    GLOBAL Move *moves = SHARED(Move, worker, moves);
    GLOBAL Item *spare = OWN(Item, worker, chunks);
    for (u32 first = (u32)berths.from; first < berths.to; first++) {
        if (moves[first].is_done || !is_booked(worker, first))
            continue;
        copy_vectors(spare, block_at(worker, first), BLOCK_BYTES);
        u32 last = first;
        while (moves[last].source != first)
            last = fill_berth(worker, last);
        copy_vectors(block_at(worker, last), spare, BLOCK_BYTES);
        moves[last].is_done = true;
    }
}

#endif
