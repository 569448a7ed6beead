/* A round, in which all workers split the ranges that are too long for one. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_ROUNDS_H
#define UNISORT_BACKEND_OPENCL_CPU_ROUNDS_H

#include "backend_opencl/cpu/launches.h"
#include "backend_opencl/cpu/slabs.h"
#include "backend_opencl/cpu/solo.h"

#define MAY_CUT_SLABS (MAY_BE_BARE && !IS_HUGE)

/* One of this round's ranges, with this worker's stripe of it and what all workers know of it. */
typedef struct SharedRange {
    Range range;
    Stripe stripe;
    GLOBAL Survey *surveys;
    GLOBAL Count *histograms;
    GLOBAL PileMap *map;
} SharedRange;

/* Rows are all shared or none is, so the first round needs no list of them. */
INLINE bool shares_all_rows(const Worker *worker) {
    return worker->job.row_length && worker->job.round == 0;
}

INLINE u32 shared_count(const Worker *worker) {
    return shares_all_rows(worker) ? (u32)worker->job.range_count
                                   : SHARED(Board, worker, board)->shared_count[worker->job.round];
}

INLINE SharedRange shared_range(const Worker *worker, u32 number) {
    Range range = shares_all_rows(worker)
                      ? input_range(worker, number)
                      : SHARED(Board, worker, board)->shared[worker->job.round][number];
    size_t first = (size_t)number * worker->job.workers;
    return (SharedRange){range, stripe_of(range.count, worker->id, worker->job.workers),
                         SHARED(Survey, worker, surveys) + first,
                         SHARED(Count, worker, histograms) + first * HISTOGRAM_SLOTS,
                         SHARED(PileMap, worker, maps) + number};
}

/* Crowded keys slow a deal down, and make no difference to slabs. A tree is also the quicker to
 * make, if a shortcut seems about to make it needless. */
INLINE void choose_split(Worker *worker, const SharedRange *shared, u32 first_pile, u32 piles) {
    const CpuParams *job = &worker->job;
    bool may_cut = MAY_CUT_SLABS && job->slabs;
    bool may_deal =
        !may_cut || (job->prefers_deal && !allows_shortcut(&shared->surveys[worker->id]));
    bool is_dealt =
        may_deal && choose_piles(worker, &shared->range, first_pile, piles, shared->map, !may_cut);
    if (!may_cut || is_dealt)
        return;
    SHARED(Board, worker, board)->is_in_slabs = true;
    grow_tree(worker, &shared->range);
}

/* The workers take turns to choose the piles. A range gets piles in proportion to its length. */
FUNCTION void survey_shared(Worker *worker) {
    GLOBAL Board *board = SHARED(Board, worker, board);
    if (worker->id == 0)
        board->is_in_slabs = board->next_slab = board->next_berths = board->next_pile = 0;
    if (worker->id == 0 && shares_all_rows(worker))
        clear_lists(board);
    for (u32 number = 0, first_pile = 0; number < shared_count(worker); number++) {
        SharedRange shared = shared_range(worker, number);
        if (shared.range.source == FROM_INPUT)
            touch_outputs(worker, &shared.range, shared.stripe);
        survey(worker, &shared.range, shared.stripe, &shared.surveys[worker->id],
               shared.histograms + (size_t)worker->id * HISTOGRAM_SLOTS);
        if (has_histograms(worker))
            continue;
        u64 count = shared.range.count;
        u32 piles =
            piles_for(worker, count, (u32)(count * worker->job.all_piles / worker->job.count));
        if (number % worker->job.workers == worker->id)
            choose_split(worker, &shared, first_pile, piles);
        first_pile += piles;
    }
}

/* Each worker deals its stripe of every range into one hand. */
FUNCTION void deal_shared(Worker *worker) {
    const CpuParams *job = &worker->job;
    GLOBAL Hand *hand = SHARED(Hand, worker, hands) + worker->id;
    u32 piles = 0;
    for (u32 number = 0; number < shared_count(worker) && !has_histograms(worker); number++)
        piles += SHARED(PileMap, worker, maps)[number].pile_count;
    start_hand(worker, hand, piles, stripe_of(job->count, worker->id, job->workers).from);
    for (u32 number = 0; number < shared_count(worker); number++) {
        SharedRange shared = shared_range(worker, number);
        bool is_dealt = !take_shortcut(worker, &shared.range, shared.stripe, shared.surveys,
                                       shared.histograms, job->workers);
        if (IS_HUGE && worker->id == 0)
            SHARED(Board, worker, board)->is_dealt[number] = is_dealt;
        if (!is_dealt)
            continue;
        if (berth_count(worker))
            open_berths(worker, hand, &shared.range, shared.stripe);
        deal(worker, &shared.range, shared.stripe, shared.map, hand);
    }
    finish_hand(worker, hand, piles);
    if (IS_HUGE && worker->id == 0)
        SHARED(Board, worker, board)->berth_skew = find_berth_skew(worker);
}

/* A pile that is too long for the stage cannot be dealt again while other piles fill the pool. */
INLINE void put_off(const Worker *worker, Range range) {
    GLOBAL Board *board = SHARED(Board, worker, board);
    u32 round = worker->job.round + 1;
    if (range.count > worker->job.shared_above && round < worker->job.rounds)
        board->shared[round][atomic_inc(&board->shared_count[round])] = range;
    else
        SHARED(Range, worker, leftovers)[atomic_inc(&board->leftover_count)] = range;
}

/* Workers claim piles one at a time, and add up the sizes of all piles to know where theirs go. */
FUNCTION void collect_shared(Worker *worker) {
    GLOBAL u32 *next_pile = &SHARED(Board, worker, board)->next_pile;
    Pile pile = {SHARED(Hand, worker, hands), worker->job.workers, 0}, claimed = pile;
    claimed.number = atomic_inc(next_pile);
    for (u32 number = 0; number < shared_count(worker); number++) {
        SharedRange shared = shared_range(worker, number);
        Range range = shared.range;
        u32 end = pile.number + shared.map->pile_count;
        for (; pile.number < end; pile.number++, range.begin += range.count) {
            range.count = pile_size(pile);
            if (pile.number != claimed.number)
                continue;
            bool unsorted = collect(worker, pile, worker->job.stage_items, &range);
            claimed.number = atomic_inc(next_pile);
            if (claimed.number < end)
                expect_pile(worker, claimed);
            if (is_stacked(worker, range.count))
                sort_stacked(worker, range);
            else if (range.source == FROM_STAGE)
                sort_alone(worker, range);
            else if (unsorted)
                put_off(worker, range);
        }
    }
}

#endif
