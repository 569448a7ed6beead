/* Quicksort on a CPU. The pivot is the midpoint of a range's codes, so a key of b bits takes at
 * most b levels, whatever the input. Short ranges go through the networks.
 *
 *     list_ranges    lists the ranges too long for one worker
 *     count_shared   these two are one round, in which all workers partition the listed ranges, a
 *     move_shared    stripe each; sides that are still too long are listed for the next round
 *     sort_rest      single workers sort everything else, depth first */
#define HUGE_COUNTS
#include "backend_opencl/cpu/batches.h"
#include "backend_opencl/cpu/launches.h"
#include "backend_opencl/cpu/quicksort/sides.h"

/* For a range whose keys all tie. */
INLINE void keep_part(const Worker *worker, Range range, Stripe stripe) {
    leave_spare(worker, &range, stripe);
    keep_order(worker, &range, stripe);
}

/* ---- One worker ---- */

/* Each level leaves all sides but one waiting. */
enum { MAX_WAITING = (SIDES - 1) * 8 * KEY_BYTES + SIDES };

FUNCTION void sort_alone(Worker *worker, Range range) {
    Part waiting[MAX_WAITING];
    waiting[0] = part_of(worker, range);
    for (u32 count = 1; count > 0;) {
        Part part = waiting[--count];
        Stripe all = {0, part.range.count};
        if (part.range.count == 0 || part.low == part.high) {
            keep_part(worker, part.range, all);
        } else if (part.range.count <= worker->job.leaf_items) {
            leave_spare(worker, &part.range, all);
            sort_leaf(worker, part.range);
        } else {
            Census census;
            take_census(worker, &part, all, &census);
            if (find_sides(&part, &census, waiting + count))
                move_stripe(worker, &part, all, waiting + count);
            count += SIDES;
        }
    }
}

/* ---- Rounds ---- */

INLINE u32 shared_count(const Worker *worker) {
    u32 round = worker->job.round;
    return round == 0 ? SHARED(Board, worker, board)->shared_count[0]
                      : SHARED(Agenda, worker, surveys)->count[round % 2];
}

INLINE Part shared_part(const Worker *worker, u32 number) {
    u32 round = worker->job.round;
    return round == 0 ? part_of(worker, SHARED(Board, worker, board)->shared[0][number])
                      : SHARED(Agenda, worker, surveys)->parts[round % 2][number];
}

INLINE Stripe own_stripe(const Worker *worker, const Part *part) {
    return stripe_of(part->range.count, worker->id, worker->job.workers);
}

INLINE GLOBAL Census *censuses_of(const Worker *worker, u32 number) {
    return (GLOBAL Census *)(SHARED(Agenda, worker, surveys) + 1) + number * worker->job.workers;
}

WORKER_KERNEL(count_shared) {
    for (u32 number = 0; number < shared_count(worker); number++) {
        Part part = shared_part(worker, number);
        if (part.low == part.high)
            continue;
        Census census;
        take_census(worker, &part, own_stripe(worker, &part), &census);
        censuses_of(worker, number)[worker->id] = census;
    }
}

/* The first worker alone keeps the lists. */
INLINE void put_off(const Worker *worker, Part side) {
    GLOBAL Agenda *agenda = SHARED(Agenda, worker, surveys);
    u32 round = worker->job.round + 1;
    if (side.range.count > worker->job.shared_above && round < worker->job.rounds)
        agenda->parts[round % 2][agenda->count[round % 2]++] = side;
    else if (side.range.count > 0)
        SHARED(Range, worker, leftovers)
    [SHARED(Board, worker, board)->leftover_count++] = side.range;
}

/* A worker's items go after those of the workers before it, which keeps the partition stable. */
INLINE void move_own_stripe(const Worker *worker, const Part *part, GLOBAL const Census *censuses) {
    Census whole = censuses[0];
    for (u32 other = 1; other < worker->job.workers; other++)
        add_census(&whole, censuses[other]);
    Part sides[SIDES];
    bool moves = find_sides(part, &whole, sides);
    for (u32 side = 0; side < SIDES; side++) {
        if (worker->id == 0)
            put_off(worker, sides[side]);
        for (u32 other = 0; other < worker->id; other++)
            sides[side].range.begin += censuses[other].count[side];
        sides[side].range.count = censuses[worker->id].count[side];
    }
    if (moves)
        move_stripe(worker, part, own_stripe(worker, part), sides);
}

WORKER_KERNEL(move_shared) {
    if (worker->id == 0)
        SHARED(Agenda, worker, surveys)->count[(worker->job.round + 1) % 2] = 0;
    for (u32 number = 0; number < shared_count(worker); number++) {
        Part part = shared_part(worker, number);
        if (part.low == part.high)
            keep_part(worker, part.range, own_stripe(worker, &part));
        else
            move_own_stripe(worker, &part, censuses_of(worker, number));
    }
}
