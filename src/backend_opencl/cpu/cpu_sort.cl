/* The sort on a CPU. Each group is one work-item, a worker, with a core to itself.
 *
 *     try_shortcuts    one worker finishes an array of middling length, if that takes no sorting
 *     take_slice       a few workers share an array that fits their caches,
 *     sort_slice       and need none of the launches below
 *     list_ranges      checks the offsets, and lists the ranges too long for one worker
 *     survey_shared    these three are one round, in which all workers split the listed ranges, by
 *     split_shared     dealing or in slabs, and sort the piles or buckets that fit the cache;
 *     sort_shared      those that are still too long are listed for the next round
 *     sort_rest        single workers sort everything else
 *
 * Each is a launch, and short rows need only the last. No worker ever waits for another. */
#include "backend_opencl/cpu/batches.h"
#include "backend_opencl/cpu/launches.h"
#include "backend_opencl/cpu/slabs.h"
#include "backend_opencl/cpu/slices.h"
#include "backend_opencl/cpu/solo.h"

/* ---- One array of middling length ---- */

/* A shortcut is over before other threads would wake. */
FUNCTION void try_shortcuts(Worker *worker) {
    Range all = input_range(worker, 0);
    bool is_done = try_shortcut(worker, &all);
    SHARED(Board, worker, board)->is_finished = is_done;
    if (is_done)
        EXPECT_NO_WORK();
}

INLINE void take_slice(Worker *worker) {
    Range all = input_range(worker, 0);
    OWN(Range, worker, parked)[0] = gather_slice(worker, &all);
}

/* A launch of its own, since the output may be the input. */
INLINE void sort_slice(Worker *worker) {
    sort_stacked(worker, OWN(Range, worker, parked)[0]);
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

/* Crowded keys slow a deal down, and make no difference to slabs. A tree is also the quicker to
 * make, if a shortcut seems about to make it needless. */
INLINE void choose_split(Worker *worker, const SharedRange *shared, u32 first_pile, u32 piles) {
    const CpuParams *job = &worker->job;
    bool may_cut = MAY_BE_BARE && job->slabs;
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
        board->is_in_slabs = board->next_slab = board->next_pile = 0;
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

/* ---- A round for one array that is cut into slabs ---- */

/* Tasks that workers claim one at a time, so that one which wakes late holds nothing up. */
typedef struct Queue {
    GLOBAL u32 *unclaimed;
    u32 count;
    u32 next; /* claimed ahead so that its memory can be fetched, or else `count` */
} Queue;

/* The last few tasks are not claimed ahead, or the workers would finish unevenly. */
INLINE u32 take_task(Worker *worker, Queue *queue) {
    u32 task = queue->next < queue->count ? queue->next : atomic_inc(queue->unclaimed);
    bool has_plenty = task + 2 * worker->job.workers < queue->count;
    queue->next = has_plenty ? atomic_inc(queue->unclaimed) : queue->count;
    clear_errands(&worker->errands);
    return task;
}

FUNCTION void cut_slabs(Worker *worker) {
    const CpuParams *job = &worker->job;
    SharedRange shared = shared_range(worker, 0);
    if (take_shortcut(worker, &shared.range, shared.stripe, shared.surveys, 0, job->workers)) {
        if (worker->id == 0)
            SHARED(Tree, worker, tree)->buckets = 0;
        return;
    }
    Queue queue = {&SHARED(Board, worker, board)->next_slab, job->slabs, job->slabs};
    for (u32 slab; (slab = take_task(worker, &queue)) < queue.count;) {
        if (queue.next < queue.count)
            expect_slab(worker, queue.next);
        cut_slab(worker, &shared.range, slab);
    }
}

FUNCTION void sort_buckets(Worker *worker) {
    GLOBAL const Tree *tree = SHARED(Tree, worker, tree);
    u32 buckets = tree->buckets;
    Queue queue = {&SHARED(Board, worker, board)->next_pile, buckets, buckets};
    for (u32 bucket; (bucket = take_task(worker, &queue)) < buckets;) {
        Range place = bucket_place(worker, bucket);
        if (tree->has_one_code[bucket]) {
            fill_bucket(worker, (Code)tree->lowest_code[bucket], place);
            continue;
        }
        if (place.count > worker->job.leaf_items) {
            store_bucket(worker, bucket, place.begin);
            place.source = FROM_OUTPUT;
            put_off(worker, place);
            continue;
        }
        stack_bucket(worker, bucket);
        if (queue.next < buckets)
            expect_bucket(worker, queue.next);
        sort_stacked(worker, place);
    }
}

/* ---- The kernel ---- */

/* PoCL compiles each kernel with all that it calls, so one for each phase would double the time
 * of the first sort. */
WORKER_KERNEL(run_phase) {
    GLOBAL const Board *board = SHARED(Board, worker, board);
    switch (worker->job.phase) {
    case TRY_SHORTCUTS:
        try_shortcuts(worker);
        break;
    case TAKE_SLICE:
        take_slice(worker);
        break;
    case SORT_SLICE:
        sort_slice(worker);
        break;
    case SURVEY_SHARED:
        survey_shared(worker);
        break;
    case SPLIT_SHARED:
        if (MAY_BE_BARE && board->is_in_slabs)
            cut_slabs(worker);
        else
            deal_shared(worker);
        break;
    case SORT_SHARED:
        if (MAY_BE_BARE && board->is_in_slabs)
            sort_buckets(worker);
        else
            collect_shared(worker);
        break;
    case SORT_REST:
        sort_rest_body(worker);
        break;
    }
}
