/* One worker sorts a range of any length by itself. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SOLO_H
#define UNISORT_BACKEND_OPENCL_CPU_SOLO_H

#include "backend_opencl/cpu/moves.h"
#include "backend_opencl/cpu/spread.h"
#include "backend_opencl/cpu/survey.h"

INLINE bool try_shortcut(const Worker *worker, const Range *range) {
    GLOBAL Survey *found = OWN(Survey, worker, survey);
    GLOBAL Count *histogram =
        SHARED(Count, worker, histograms) + (size_t)worker->id * HISTOGRAM_SLOTS;
    Stripe all = {0, range->count};
    survey(worker, range, all, found, histogram);
    return take_shortcut(worker, range, all, found, histogram, 1);
}

/* Sorts a range if that takes no dealing. A survey would slow the shortest ranges down. */
FUNCTION bool sort_directly(Worker *worker, const Range *range) {
    if (range->count == 0 || (range->count > MAX_SQUARE_WORDS && try_shortcut(worker, range)))
        return true;
    if (may_spread(worker, range) && spread_out(worker, range))
        return true;
    if (range->count > worker->job.leaf_items)
        return false;
    /* A pile spans few codes, so a longer one still has few ties. */
    if (range->count >
        (range->source == FROM_STAGE ? worker->job.network_items : worker->job.part_items))
        cleave(worker, range);
    else
        sort_leaf(worker, *range);
    return true;
}

/* Berths are used only if the worker's own blocks might not do. */
INLINE void deal_alone(Worker *worker, const Range *range, GLOBAL const PileMap *map,
                       GLOBAL Hand *hand) {
    Stripe all = {0, range->count};
    u32 piles = map->pile_count;
    start_hand(worker, hand, piles, range->begin);
    bool borrows = berth_count(worker) && piles + range->count / BLOCK_ITEMS > hand->own_blocks;
    if (borrows)
        open_berths(worker, hand, range, all);
    deal(worker, range, all, map, hand);
    finish_hand(worker, hand, piles);
    if (!borrows)
        return;
    book_berths(worker, (Pile){hand, 1, 0}, piles, hand, *range);
    follow_chains(worker, berths_of(worker, range, all));
    follow_cycles(worker, berths_of(worker, range, all));
}

/* Deals a range, sorts the piles that fit a leaf and parks the others. */
INLINE void split(Worker *worker, Range range) {
    GLOBAL PileMap *map = OWN(PileMap, worker, map);
    GLOBAL Hand *hand = OWN(Hand, worker, hand);
    u32 piles = piles_for(worker, range.count, worker->job.max_piles);
    choose_piles(worker, &range, 0, piles, map, true);

    deal_alone(worker, &range, map, hand);

    for (Pile pile = {hand, 1, 0}; pile.number < piles; range.begin += range.count) {
        range.count = pile_size(pile);
        bool unsorted = collect(worker, pile, worker->job.leaf_items, &range);
        if (++pile.number < piles)
            expect_pile(worker, pile);
        if (is_stacked(worker, range.count))
            sort_stacked(worker, range);
        else if (range.source == FROM_STAGE)
            sort_directly(worker, &range);
        else if (unsorted)
            park(worker, range);
    }
}

/* Sorts a range, and then the piles that it parks. */
FUNCTION void sort_alone(Worker *worker, Range range) {
    for (;; range = unpark(worker)) {
        if (!sort_directly(worker, &range))
            split(worker, range);
        if (worker->parked_count == 0)
            return;
    }
}

#endif
