/* The sort on a CPU. Each group is one work-item, a worker, with a core to itself.
 *
 *     list_ranges     checks the offsets and lists the ranges too long for one worker
 *     survey_shared   \
 *     deal_shared      > one round: all workers split those ranges into piles, and sort the piles
 *     collect_shared  /  that fit the cache. Piles that are still too long go to the next round.
 *     sort_rest       single workers sort everything else
 *
 * Short rows need only the last launch. No worker ever waits for another. */
#include "backend_opencl/cpu/shape.h"

#define ARGUMENTS                                                                                  \
    CpuParams job, BUFFER(keys_in), BUFFER(keys_out), BUFFER(values_in), BUFFER(values_out),       \
        BUFFER(offsets), BUFFER(workspace)

#define THIS_WORKER                                                                                \
    new_worker(job, POINTER(StoredKey, keys_in), POINTER(StoredKey, keys_out),                     \
               POINTER(char, values_in), POINTER(char, values_out), POINTER(u64, offsets),         \
               POINTER(char, workspace), &errands)

INLINE Worker new_worker(CpuParams job, GLOBAL const StoredKey *keys_in, GLOBAL StoredKey *keys_out,
                         GLOBAL const char *values_in, GLOBAL char *values_out,
                         GLOBAL const u64 *offsets, GLOBAL char *workspace, Errands *errands) {
    clear_errands(errands);
    u32 id = group_id();
    workspace += (0 - (size_t)workspace) % LINE_BYTES;
    GLOBAL char *desk = workspace + id * job.at.desk_bytes;
    return (Worker){job,     id,        keys_in, keys_out, values_in, values_out,
                    offsets, workspace, desk,    0,        errands};
}

/* Where the `share`-th of `shares` equal parts of `count` items starts. */
INLINE u64 share_start(u64 count, u32 share, u32 shares) {
    return count * share / shares;
}

KERNEL void list_ranges(ARGUMENTS) {
    Errands errands;
    Worker worker = THIS_WORKER;
    GLOBAL Board *board = SHARED(Board, &worker, board);
    board->next_piece = board->leftover_count = 0;
    for (u32 round = 0; round < MAX_ROUNDS; round++)
        board->shared_count[round] = 0;

    u32 broken = start_of(&worker, job.range_count) > job.count;
    for (u64 i = 0; i < job.range_count && !job.row_length; i++)
        broken |= worker.offsets[i] > worker.offsets[i + 1];
    board->covered_begin = broken ? 0 : start_of(&worker, 0);
    board->covered_end = broken ? 0 : start_of(&worker, job.range_count);

    /* A range that is longer than this step cannot be stepped over. */
    for (u64 at = board->covered_begin; at < board->covered_end;) {
        Range range = input_range(&worker, ranges_before(&worker, at + 1) - 1);
        if (range.count > job.shared_above)
            board->shared[0][board->shared_count[0]++] = range;
        at = MAX(at + job.shared_above, range.begin + range.count);
    }
}

/* ---- Rounds ---- */

INLINE u32 shared_count(const Worker *worker) {
    return SHARED(Board, worker, board)->shared_count[worker->job.round];
}

INLINE Range shared_range(const Worker *worker, u32 number) {
    return SHARED(Board, worker, board)->shared[worker->job.round][number];
}

INLINE u32 shared_trend(const Worker *worker, u32 number) {
    u32 trend = 0;
    for (u32 id = 0; id < worker->job.workers; id++)
        trend |= SHARED(u32, worker, trends)[number * worker->job.workers + id];
    return trend;
}

/* Each worker looks for a trend in its stripe of every range, and the workers take turns to choose
 * the piles. A range gets piles in proportion to its length. */
KERNEL void survey_shared(ARGUMENTS) {
    Errands errands;
    Worker worker = THIS_WORKER;
    if (worker.id == 0)
        SHARED(Board, &worker, board)->next_pile = 0;
    for (u32 number = 0, first_pile = 0; number < shared_count(&worker); number++) {
        Range range = shared_range(&worker, number);
        u32 piles = piles_for(&worker, range.count, (u32)(range.count * MAX_PILES / job.count));
        SHARED(u32, &worker, trends)
        [number * job.workers + worker.id] =
            find_trend(&worker, range, share_start(range.count, worker.id, job.workers),
                       share_start(range.count, worker.id + 1, job.workers));
        if (number % job.workers == worker.id)
            choose_piles(&worker, range, first_pile, piles,
                         SHARED(PileMap, &worker, maps) + number);
        first_pile += piles;
    }
}

/* Each worker deals its stripe of every range into a hand of its own. */
KERNEL void deal_shared(ARGUMENTS) {
    Errands errands;
    Worker worker = THIS_WORKER;
    GLOBAL const PileMap *maps = SHARED(PileMap, &worker, maps);
    GLOBAL Hand *hand = SHARED(Hand, &worker, hands) + worker.id;
    u32 piles = 0;
    for (u32 number = 0; number < shared_count(&worker); number++)
        piles += maps[number].pile_count;
    start_hand(&worker, hand, piles, first_own_block(&worker) + job.solo_blocks, job.shared_blocks,
               share_start(job.count, worker.id, job.workers));

    for (u32 number = 0; number < shared_count(&worker); number++) {
        Range range = shared_range(&worker, number);
        u64 from = share_start(range.count, worker.id, job.workers);
        u64 to = share_start(range.count, worker.id + 1, job.workers);
        u32 trend = shared_trend(&worker, number);
        if (trend == SHUFFLED)
            deal(&worker, range, from, to, &maps[number], hand);
        else
            take_shortcut(&worker, range, trend, from, to);
    }
    finish_hand(&worker, hand, piles);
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
KERNEL void collect_shared(ARGUMENTS) {
    Errands errands;
    Worker worker = THIS_WORKER;
    GLOBAL const Hand *hands = SHARED(Hand, &worker, hands);
    GLOBAL u32 *next_pile = &SHARED(Board, &worker, board)->next_pile;
    u32 claimed = atomic_inc(next_pile);
    for (u32 number = 0, pile = 0; number < shared_count(&worker); number++) {
        Range range = shared_range(&worker, number);
        u32 end = pile + (u32)SHARED(PileMap, &worker, maps)[number].pile_count;
        for (; pile < end; pile++, range.begin += range.count) {
            range.count = pile_size(hands, job.workers, pile);
            if (pile != claimed)
                continue;
            range.source = range.count <= job.stage_items ? FROM_STAGE : FROM_OUTPUT;
            collect(&worker, hands, job.workers, pile, range);
            claimed = atomic_inc(next_pile);
            if (claimed < end)
                expect_pile(&worker, hands, job.workers, claimed);
            if (range.source == FROM_STAGE)
                sort_alone(&worker, range);
            else
                put_off(&worker, range);
        }
    }
}

/* ---- The rest ---- */

/* Sorts the ranges that start in one piece of the input, and copies its items that are in none. */
INLINE void sort_piece(Worker *worker, u32 piece) {
    const CpuParams *job = &worker->job;
    u64 from = share_start(job->count, piece, job->pieces);
    u64 to = share_start(job->count, piece + 1, job->pieces);
    if (!job->row_length) {
        GLOBAL const Board *board = SHARED(Board, worker, board);
        Range all = {.count = job->count, .source = FROM_INPUT};
        keep_order(worker, all, from, MIN(to, board->covered_begin));
        keep_order(worker, all, MAX(from, board->covered_end), to);
        if (board->covered_begin == board->covered_end)
            return;
    }
    sort_ranges(worker, ranges_before(worker, from), ranges_before(worker, to));
}

/* With one piece a worker and no rounds, this needs no launch before it to clear the board. */
KERNEL void sort_rest(ARGUMENTS) {
    Errands errands;
    Worker worker = THIS_WORKER;
    GLOBAL Board *board = SHARED(Board, &worker, board);
    u32 leftovers = job.rounds ? board->leftover_count : 0, tasks = leftovers + job.pieces;
    for (u32 task = worker.id; task < tasks;) {
        if (task < leftovers)
            sort_alone(&worker, SHARED(Range, &worker, leftovers)[task]);
        else
            sort_piece(&worker, task - leftovers);
        task = tasks > job.workers ? job.workers + atomic_inc(&board->next_piece) : tasks;
    }
}
