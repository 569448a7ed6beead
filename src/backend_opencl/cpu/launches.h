/* The first and the last launch of every sorting program: one lists the ranges that workers share,
 * and in the other single workers sort everything else. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_LAUNCHES_H
#define UNISORT_BACKEND_OPENCL_CPU_LAUNCHES_H

#include "backend_opencl/cpu/shape.h"
#include "backend_opencl/cpu/trend.h"

/* Every kernel has the same arguments, and hands them to its body as a Worker. */
#define WORKER_KERNEL(name)                                                                        \
    INLINE void name##_body(Worker *worker);                                                       \
    KERNEL void name(CpuParams job, BUFFER(keys_in), BUFFER(keys_out), BUFFER(values_in),          \
                     BUFFER(values_out), BUFFER(offsets), BUFFER(workspace)) {                     \
        Worker worker;                                                                             \
        start_worker(&worker, group_id(), &job, POINTER(StoredKey, keys_in),                       \
                     POINTER(StoredKey, keys_out), POINTER(char, values_in),                       \
                     POINTER(char, values_out), POINTER(u64, offsets), POINTER(char, workspace));  \
        if (!is_needless(&worker, POINTER(char, workspace)))                                       \
            name##_body(&worker);                                                                  \
        empty_outbox(&worker.errands);                                                             \
        END_STREAMS();                                                                             \
    }                                                                                              \
    INLINE void name##_body(Worker *worker)

INLINE void start_worker(Worker *worker, u32 id, const CpuParams *job,
                         GLOBAL const StoredKey *keys_in, GLOBAL StoredKey *keys_out,
                         GLOBAL const char *values_in, GLOBAL char *values_out,
                         GLOBAL const u64 *offsets, GLOBAL char *workspace) {
    worker->job = *job;
    worker->id = id;
    worker->parked_count = worker->wide_turns = 0;
    worker->keys_in = keys_in;
    worker->keys_out = keys_out;
    worker->values_in = values_in;
    worker->values_out = values_out;
    worker->offsets = offsets;
    worker->workspace = workspace + (0 - (size_t)workspace) % LINE_BYTES;
    worker->desk = worker->workspace + id * job->at.desk_bytes;
    start_errands(&worker->errands);
}

/* Whether an earlier launch has left this one nothing to do. */
INLINE bool is_needless(const Worker *worker, GLOBAL const char *workspace) {
    const CpuParams *job = &worker->job;
    return (job->needless_at && *(GLOBAL const u32 *)(workspace + job->needless_at)) ||
           (job->may_be_finished && SHARED(Board, worker, board)->is_finished);
}

INLINE void clear_lists(GLOBAL Board *board) {
    board->next_task = board->leftover_count = 0;
    for (u32 round = 0; round < MAX_ROUNDS; round++)
        board->shared_count[round] = 0;
}

WORKER_KERNEL(list_ranges) {
    const CpuParams *job = &worker->job;
    GLOBAL Board *board = SHARED(Board, worker, board);
    clear_lists(board);
    bool valid = shape_is_valid(shape_of(worker));
    board->covered_begin = valid ? start_of(worker, 0) : 0;
    board->covered_end = valid ? start_of(worker, job->range_count) : 0;

    /* A range that is longer than this step cannot be stepped over. */
    for (u64 at = board->covered_begin; at < board->covered_end;) {
        Range range = input_range(worker, ranges_before(worker, at + 1) - 1);
        if (range.count > job->shared_above)
            board->shared[0][board->shared_count[0]++] = range;
        at = MAX(at + job->shared_above, range.begin + range.count);
    }
}

/* Sorts the ranges that start in one piece of the input, and copies its items that are in none. */
INLINE void sort_piece(Worker *worker, Stripe piece) {
    if (!worker->job.row_length) {
        GLOBAL const Board *board = SHARED(Board, worker, board);
        Range all = {.count = worker->job.count, .source = FROM_INPUT};
        keep_order(worker, &all, (Stripe){piece.from, MIN(piece.to, board->covered_begin)});
        keep_order(worker, &all, (Stripe){MAX(piece.from, board->covered_end), piece.to});
        if (board->covered_begin == board->covered_end)
            return;
    }
    sort_ranges(worker, ranges_before(worker, piece.from), ranges_before(worker, piece.to));
}

/* Pieces that are taken at about the same time lie far apart. Otherwise several workers would each
 * clear a huge page for the same stretch of a fresh output. */
INLINE Stripe nth_piece(const CpuParams *job, u32 n) {
    u32 piece = n % job->workers * (job->pieces / job->workers) + n / job->workers;
    return stripe_of(job->count, piece, job->pieces);
}

/* With one piece of rows a worker and no rounds, this needs no launch before it. */
WORKER_KERNEL(sort_rest) {
    const CpuParams *job = &worker->job;
    GLOBAL Board *board = SHARED(Board, worker, board);
    u32 leftovers = job->rounds ? board->leftover_count : 0, tasks = leftovers + job->pieces;
    for (u32 task = worker->id; task < tasks;) {
        if (task < leftovers)
            sort_alone(worker, SHARED(Range, worker, leftovers)[task]);
        else
            sort_piece(worker, nth_piece(job, task - leftovers));
        task = tasks > job->workers ? job->workers + atomic_inc(&board->next_task) : tasks;
    }
}

#endif
