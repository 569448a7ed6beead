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
 * Each is a launch, and short rows need only the last. No worker ever waits for another. A huge
 * sort has three more before each sort_shared, which move the blocks dealt into its output. */
#include "backend_opencl/cpu/batches.h"
#include "backend_opencl/cpu/rounds.h"
#include "backend_opencl/cpu/slices.h"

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

/* A launch of its own if keys are written, since the output may then be the input. */
INLINE void sort_slice(Worker *worker) {
    sort_stacked(worker, OWN(Range, worker, parked)[0]);
}

/* ---- What a huge round does between dealing and collecting ---- */

INLINE void book_shared(Worker *worker) {
    GLOBAL Hand *hands = SHARED(Hand, worker, hands);
    Pile first = {hands, worker->job.workers, 0};
    for (u32 number = 0; number < shared_count(worker); number++) {
        SharedRange shared = shared_range(worker, number);
        book_berths(worker, first, shared.map->pile_count, hands + worker->id, shared.range);
        first.number += shared.map->pile_count;
    }
}

/* None, if the range took a shortcut. */
INLINE Stripe shared_berths(const Worker *worker, u32 number) {
    Range range = shared_range(worker, number).range;
    bool is_dealt = SHARED(Board, worker, board)->is_dealt[number];
    return berths_of(worker, &range, (Stripe){0, is_dealt ? range.count : 0});
}

/* Most chains start at the ends of the stripes, so workers claim only a few berths at a time. */
INLINE void follow_shared_chains(Worker *worker) {
    enum { CLAIMED_BERTHS = 256 };
    GLOBAL u32 *unclaimed = &SHARED(Board, worker, board)->next_berths;
    u32 task = 0, claimed = atomic_inc(unclaimed);
    for (u32 number = 0; number < shared_count(worker); number++) {
        Stripe all = shared_berths(worker, number);
        for (u64 at = all.from; at < all.to; at += CLAIMED_BERTHS) {
            if (task++ != claimed)
                continue;
            follow_chains(worker, (Stripe){at, MIN(at + CLAIMED_BERTHS, all.to)});
            claimed = atomic_inc(unclaimed);
        }
    }
}

INLINE void follow_shared_cycles(Worker *worker) {
    for (u32 number = worker->id; number < shared_count(worker); number += worker->job.workers)
        follow_cycles(worker, shared_berths(worker, number));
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
    if (IS_HUGE && worker->job.phase > SPLIT_SHARED)
        worker->berth_skew = board->berth_skew;
    switch (worker->job.phase) {
    case TRY_SHORTCUTS:
        try_shortcuts(worker);
        break;
    case TAKE_SLICE:
        take_slice(worker);
        if (!writes_keys(worker))
            sort_slice(worker);
        break;
    case SORT_SLICE:
        sort_slice(worker);
        break;
    case SURVEY_SHARED:
        survey_shared(worker);
        break;
    case SPLIT_SHARED:
        if (MAY_CUT_SLABS && board->is_in_slabs)
            cut_slabs(worker);
        else
            deal_shared(worker);
        break;
#if IS_HUGE
    case BOOK_BERTHS:
        book_shared(worker);
        break;
    case FOLLOW_CHAINS:
        follow_shared_chains(worker);
        break;
    case FOLLOW_CYCLES:
        follow_shared_cycles(worker);
        break;
#endif
    case SORT_SHARED:
        if (MAY_CUT_SLABS && board->is_in_slabs)
            sort_buckets(worker);
        else
            collect_shared(worker);
        break;
    case SORT_REST:
        sort_rest_body(worker);
        break;
    }
}
