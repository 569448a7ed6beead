/* Work-group primitives, each in a fast form on lane operations and a plain form on local memory.
 * Every work-item of the group must call them, and a barrier must separate two calls of the same
 * one. A team is LANES neighbouring work-items. */
#ifndef UNISORT_KERNELS_GROUP_H
#define UNISORT_KERNELS_GROUP_H

#include "kernels/items.h"

/* Items whose accesses to local memory overlap: enough to hide its latency, with few registers. */
enum { BATCH = 4 };

typedef struct Scan {
    Position before; /* the sum over earlier work-items */
    Position total;
    Position other_total; /* of a second value, which is only summed */
} Scan;

typedef struct Bounds {
    Key low;
    Key high;
} Bounds;

INLINE u32 lane_id(void) {
    return item_id() % LANES;
}

INLINE u32 team_id(void) {
    return item_id() / LANES;
}

INLINE u32 team_count(void) {
    return group_size() / LANES;
}

/* A team takes LANES * held neighbouring slots, and its work-items take turns: item k of the
 * caller is slot first_slot(held) + k * LANES. Accesses coalesce, and teams past the end of a short
 * range have nothing to do. */
INLINE u32 first_slot(u32 held) {
    return team_id() * (LANES * held) + lane_id();
}

/* How far a range of `length` reaches past the caller's first slot. */
INLINE i32 reach_of(u32 length, u32 held) {
    return (i32)length - (i32)first_slot(held);
}

/* Loops over those of the caller's items that a range reaches. The body is compiled twice, so that
 * all teams but the range's last run it with no test for each item. */
#define FOR_OWN(k, held, reach)                                                                    \
    FOR_EACH (whole, 2)                                                                            \
        if ((reach) > 0 && whole == ((reach) > (i32)((held)-1) * LANES))                           \
            FOR_EACH (k, held)                                                                     \
                if (whole || (i32)(k * LANES) < (reach))

INLINE u32 trailing_zeros(u32 bits) {
    return count_ones(~bits & (bits - 1));
}

INLINE u32 lanes_below(u32 lanes) {
    return count_ones(lanes & ((1u << lane_id()) - 1));
}

/* How many of the `count` ascending `values` are at most `limit`. */
INLINE u32 count_up_to(LOCAL const Position *values, u32 count, Position limit) {
    u32 found = 0;
    for (u32 step = 1u << highest_bit(count | 1); step > 0; step /= 2)
        found += found + step <= count && values[found + step - 1] <= limit ? step : 0;
    return found;
}

#if LANE_OPS

/* Applies a 32-bit lane operation to a value of either width. */
#define ON_HALVES(operation, value, argument)                                                      \
    (operation((u32)(value), argument) |                                                           \
     (sizeof(value) == 8 ? (u64)operation((u32)((u64)(value) >> 32), argument) << 32 : 0))

INLINE Position team_running_sum(Position value) {
    FOR_EACH (step, 5) {
        Position below = (Position)ON_HALVES(lane_read_below, value, 1u << step);
        value += lane_id() >= (1u << step) ? below : 0;
    }
    return value;
}

INLINE Position team_sum(Position value) {
#if LANE_REDUCTIONS && POSITION_BYTES == 4
    return lanes_sum(value);
#else
    FOR_EACH (step, 5)
        value += (Position)ON_HALVES(lane_read_xor, value, 1u << step);
    return value;
#endif
}

INLINE Scan group_scan_and_sum(LOCAL u64 *scratch, Position value, Position other) {
    LOCAL Position *totals = (LOCAL Position *)scratch, *other_totals = totals + LANES;
    Position running = team_running_sum(value);
    other = team_sum(other);
    if (lane_id() == LANES - 1) {
        totals[team_id()] = running;
        other_totals[team_id()] = other;
    }
    group_barrier();
    bool is_team = lane_id() < team_count();
    Position total = is_team ? totals[lane_id()] : 0;
    Scan scan = {team_sum(lane_id() < team_id() ? total : 0) + running - value, team_sum(total),
                 team_sum(is_team ? other_totals[lane_id()] : 0)};
    return scan;
}

INLINE Scan group_scan(LOCAL u64 *scratch, Position value) {
    LOCAL Position *totals = (LOCAL Position *)scratch;
    Position running = team_running_sum(value);
    if (lane_id() == LANES - 1)
        totals[team_id()] = running;
    group_barrier();
    Position total = lane_id() < team_count() ? totals[lane_id()] : 0;
    Scan scan = {team_sum(lane_id() < team_id() ? total : 0) + running - value, team_sum(total), 0};
    return scan;
}

/* The bounds over each aligned set of `width` work-items, a power of two up to LANES. */
INLINE Bounds lanes_bounds(LOCAL u64 *scratch, Bounds bounds, u32 width) {
    for (u32 mask = 1; mask < width; mask *= 2) {
        bounds.low = min(bounds.low, (Key)ON_HALVES(lane_read_xor, bounds.low, mask));
        bounds.high = max(bounds.high, (Key)ON_HALVES(lane_read_xor, bounds.high, mask));
    }
    return bounds;
}

#if LANE_REDUCTIONS
INLINE Key team_max(Key value) {
    if (KEY_BYTES < 8)
        return lanes_max((u32)value);
    u32 high = (u32)((u64)value >> 32), highest = lanes_max(high);
    return (Key)((u64)highest << 32 | lanes_max(high == highest ? (u32)value : 0));
}
#endif

INLINE Bounds team_bounds(LOCAL u64 *scratch, Bounds bounds) {
#if LANE_REDUCTIONS
    Bounds team = {~team_max(~bounds.low), team_max(bounds.high)};
    return team;
#else
    return lanes_bounds(scratch, bounds, LANES);
#endif
}

INLINE Bounds group_bounds(LOCAL u64 *scratch, Bounds bounds) {
    LOCAL Bounds *teams = (LOCAL Bounds *)(scratch + 2 * LANES);
    bounds = team_bounds(scratch, bounds);
    if (lane_id() == 0)
        teams[team_id()] = bounds;
    group_barrier();
    return team_bounds(scratch, teams[min(lane_id(), team_count() - 1)]);
}

/* theirs = the words of lane (lane_id() ^ mask). */
INLINE void lanes_exchange(LOCAL u32 *words, const u32 mine[HELD], u32 theirs[HELD], u32 mask) {
    FOR_EACH (k, HELD)
        theirs[k] = lane_read_xor(mine[k], mask);
}

/* Counts the caller in counters[bucket[k]], which are its team's own. Ranks rise with the lane,
 * with k, and from call to call. */
INLINE void count_in_turn(LOCAL u32 *counters, LOCAL u32 *peers, const u32 bucket[BATCH],
                          u32 rank[BATCH]) {
    u32 alike[BATCH];
    FOR_EACH (k, BATCH)
        alike[k] = lanes_equal(bucket[k]);
    FOR_EACH (k, BATCH) {
        rank[k] = 0;
        if (alike[k] >> lane_id() == 1)
            rank[k] = atomic_add(&counters[bucket[k]], count_ones(alike[k]));
        lanes_barrier();
    }
    FOR_EACH (k, BATCH)
        rank[k] = lane_read(rank[k], highest_bit(alike[k])) + lanes_below(alike[k]);
}

#else

INLINE Scan group_scan(LOCAL u64 *scratch, Position value) {
    LOCAL Position *sums = (LOCAL Position *)scratch, *totals = sums + padded(group_size());
    sums[padded(item_id())] = value;
    group_barrier();
    if (item_id() < team_count()) {
        LOCAL Position *team = sums + padded(item_id() * LANES);
        Position sum = 0;
        FOR_EACH (lane, LANES) {
            Position next = team[lane];
            team[lane] = sum;
            sum += next;
        }
        totals[item_id()] = sum;
    }
    group_barrier();
    Scan scan = {sums[padded(item_id())], 0, 0};
    for (u32 team = 0; team < team_count(); team++) {
        scan.before += team < team_id() ? totals[team] : 0;
        scan.total += totals[team];
    }
    group_barrier();
    return scan;
}

INLINE Scan group_scan_and_sum(LOCAL u64 *scratch, Position value, Position other) {
    Scan scan = group_scan(scratch, value);
    scan.other_total = group_scan(scratch, other).total;
    return scan;
}

/* Returns the values of all work-items, indexed by padded() item. */
INLINE LOCAL Key *share_keys(LOCAL u64 *scratch, Key value) {
    LOCAL Key *values = (LOCAL Key *)scratch;
    values[padded(item_id())] = value;
    group_barrier();
    return values;
}

INLINE Key largest_of(LOCAL const Key *values, u32 count) {
    Key largest = 0;
    for (u32 i = 0; i < count; i++)
        largest = max(largest, values[i]);
    return largest;
}

INLINE Key lanes_largest(LOCAL u64 *scratch, Key value, u32 width) {
    value = largest_of(share_keys(scratch, value) + padded(item_id() & ~(width - 1)), width);
    group_barrier();
    return value;
}

INLINE Key group_largest(LOCAL u64 *scratch, Key value) {
    LOCAL Key *values = share_keys(scratch, value), *teams = values + padded(group_size());
    if (item_id() < team_count())
        teams[item_id()] = largest_of(values + padded(item_id() * LANES), LANES);
    group_barrier();
    return largest_of(teams, team_count());
}

INLINE Bounds lanes_bounds(LOCAL u64 *scratch, Bounds bounds, u32 width) {
    bounds.low = ~lanes_largest(scratch, ~bounds.low, width);
    bounds.high = lanes_largest(scratch, bounds.high, width);
    return bounds;
}

INLINE Bounds group_bounds(LOCAL u64 *scratch, Bounds bounds) {
    bounds.low = ~group_largest(scratch, ~bounds.low);
    bounds.high = group_largest(scratch, bounds.high);
    group_barrier();
    return bounds;
}

/* This form overwrites `words`. */
INLINE void lanes_exchange(LOCAL u32 *words, const u32 mine[HELD], u32 theirs[HELD], u32 mask) {
    FOR_EACH (k, HELD)
        words[padded(item_id() * HELD) + k] = mine[k];
    group_barrier();
    FOR_EACH (k, HELD)
        theirs[k] = words[padded((item_id() ^ mask) * HELD) + k];
    group_barrier();
}

/* `peers` has a zero for each bucket, before and after. */
INLINE void count_in_turn(LOCAL u32 *counters, LOCAL u32 *peers, const u32 bucket[BATCH],
                          u32 rank[BATCH]) {
    FOR_EACH (k, BATCH) {
        atomic_or(&peers[bucket[k]], 1u << lane_id());
        group_barrier();
        u32 alike = peers[bucket[k]];
        rank[k] = counters[bucket[k]] + lanes_below(alike);
        group_barrier();
        if (alike >> lane_id() == 1) {
            peers[bucket[k]] = 0;
            counters[bucket[k]] = rank[k] + 1;
        }
        group_barrier();
    }
}

#endif

/* Of the codes that a range reaches. */
INLINE Bounds find_bounds(LOCAL u64 *scratch, const Key code[HELD], i32 reach) {
    Bounds bounds = {~(Key)0, 0};
    FOR_OWN (k, HELD, reach) {
        bounds.low = min(bounds.low, code[k]);
        bounds.high = max(bounds.high, code[k]);
    }
    return group_bounds(scratch, bounds);
}

#endif
