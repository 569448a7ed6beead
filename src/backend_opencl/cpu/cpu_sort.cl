/* The sort on a CPU. Each group is one work-item, a worker, with a core to itself.
 *
 *     try_shortcuts    one worker finishes an array of middling length, if that takes no sorting
 *     take_slice       a few workers share an array that fits their caches,
 *     sort_slice       and need none of the launches below
 *     list_ranges      checks the offsets, and lists the ranges too long for one worker
 *     survey_shared    these three are one round, in which all workers split the listed ranges
 *     deal_shared      into piles and sort the piles that fit the cache; piles that are still
 *     collect_shared   too long are listed for the next round
 *     sort_rest        single workers sort everything else
 *
 * Short rows need only the last launch. No worker ever waits for another. */
#include "backend_opencl/cpu/batches.h"
#include "backend_opencl/cpu/launches.h"
#include "backend_opencl/cpu/slices.h"
#include "backend_opencl/cpu/solo.h"

/* ---- One array of middling length ---- */

/* A shortcut is over before other threads would wake. */
WORKER_KERNEL(try_shortcuts) {
    Range all = input_range(worker, 0);
    bool is_done = try_shortcut(worker, &all);
    SHARED(Board, worker, board)->is_finished = is_done;
    if (is_done)
        EXPECT_NO_WORK();
}

WORKER_KERNEL(take_slice) {
    Range all = input_range(worker, 0);
    OWN(Range, worker, parked)[0] = gather_slice(worker, &all);
}

/* A launch of its own, since the output may be the input. */
WORKER_KERNEL(sort_slice) {
    Range place = OWN(Range, worker, parked)[0];
    if (place.count > 0)
        sort_stacked(worker, place);
}

/* ---- Rounds ---- */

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

/* The workers take turns to choose the piles. A range gets piles in proportion to its length. */
WORKER_KERNEL(survey_shared) {
    if (worker->id == 0)
        SHARED(Board, worker, board)->next_pile = 0;
    for (u32 number = 0, first_pile = 0; number < shared_count(worker); number++) {
        SharedRange shared = shared_range(worker, number);
        if (shared.range.source == FROM_INPUT)
            touch_outputs(worker, &shared.range, shared.stripe);
        survey(worker, &shared.range, shared.stripe, &shared.surveys[worker->id],
               shared.histograms + (size_t)worker->id * HISTOGRAM_SLOTS);
        if (has_histograms(worker))
            continue;
        u64 count = shared.range.count;
        u32 piles = piles_for(worker, count, (u32)(count * MAX_PILES / worker->job.count));
        if (number % worker->job.workers == worker->id)
            choose_piles(worker, &shared.range, first_pile, piles, shared.map);
        first_pile += piles;
    }
}

/* Each worker deals its stripe of every range into one hand. */
WORKER_KERNEL(deal_shared) {
    const CpuParams *job = &worker->job;
    GLOBAL Hand *hand = SHARED(Hand, worker, hands) + worker->id;
    u32 piles = 0;
    for (u32 number = 0; number < shared_count(worker) && !has_histograms(worker); number++)
        piles += SHARED(PileMap, worker, maps)[number].pile_count;
    start_hand(worker, hand, piles, true, stripe_of(job->count, worker->id, job->workers).from);
    for (u32 number = 0; number < shared_count(worker); number++) {
        SharedRange shared = shared_range(worker, number);
        if (!take_shortcut(worker, &shared.range, shared.stripe, shared.surveys, shared.histograms,
                           job->workers))
            deal(worker, &shared.range, shared.stripe, shared.map, hand);
    }
    finish_hand(worker, hand, piles);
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
WORKER_KERNEL(collect_shared) {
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
            if (range.source == FROM_STAGE)
                sort_alone(worker, range);
            else if (unsorted)
                put_off(worker, range);
        }
    }
}
