/* One worker sorts a range of any length by itself. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SOLO_H
#define UNISORT_BACKEND_OPENCL_CPU_SOLO_H

#include "backend_opencl/cpu/deal.h"
#include "backend_opencl/cpu/leaf.h"
#include "backend_opencl/cpu/presorted.h"

/* The worker's own blocks: first those for dealing alone, then those for shared ranges. */
INLINE u64 first_own_block(const Worker *worker) {
    const CpuParams *job = &worker->job;
    return job->spill_blocks + worker->id * (job->solo_blocks + job->shared_blocks);
}

/* Sorts a range if that takes no dealing. */
FUNCTION bool sort_directly(Worker *worker, Range range) {
    /* Looking for a trend would add a tenth to the time of shorter ranges. */
    u32 trend =
        range.count > MAX_SQUARE_WORDS ? find_trend(worker, range, 0, range.count) : SHUFFLED;
    if (trend != SHUFFLED)
        take_shortcut(worker, range, trend, 0, range.count);
    else if (range.count > worker->job.leaf_items)
        return false;
    else if (range.count > 0)
        sort_leaf(worker, range);
    return true;
}

/* Deals a range, sorts the piles that fit a leaf and parks the others. */
INLINE void split(Worker *worker, Range range) {
    GLOBAL PileMap *map = OWN(PileMap, worker, map);
    GLOBAL Hand *hand = OWN(Hand, worker, hand);
    u32 piles = piles_for(worker, range.count, MAX_PILES);
    choose_piles(worker, range, 0, piles, map);
    start_hand(worker, hand, piles, first_own_block(worker), worker->job.solo_blocks, range.begin);
    deal(worker, range, 0, range.count, map, hand);
    finish_hand(worker, hand, piles);

    for (u32 pile = 0; pile < piles; pile++, range.begin += range.count) {
        range.count = pile_size(hand, 1, pile);
        range.source = range.count <= worker->job.leaf_items ? FROM_STAGE : FROM_OUTPUT;
        collect(worker, hand, 1, pile, range);
        if (pile + 1 < piles)
            expect_pile(worker, hand, 1, pile + 1);
        if (range.source == FROM_STAGE)
            sort_directly(worker, range);
        else
            park(worker, range);
    }
}

/* Sorts a range, and then the piles that it parks. */
FUNCTION void sort_alone(Worker *worker, Range range) {
    for (;;) {
        if (!sort_directly(worker, range))
            split(worker, range);
        if (worker->parked_count == 0)
            return;
        range = unpark(worker);
    }
}

#endif
