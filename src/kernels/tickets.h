/* Ranks items within their buckets. A ticket comes in as the index of the item's counter, and
 * leaves with the rank above it, at HALF_BITS.
 *
 * A stable sort gives each team counters of its own, and needs ranks that rise with the slot. GPUs
 * tend to serve a team's atomics in just that order, which costs far less than enforcing it. None
 * promises to, so callers check the outcome, and take their tickets again in turn if need be. */
#ifndef UNISORT_KERNELS_TICKETS_H
#define UNISORT_KERNELS_TICKETS_H

#include "kernels/group.h"

enum { HALF_BITS = 16, LOW_HALF = (1 << HALF_BITS) - 1 };

/* Every work-item of a team must call it, or without lane operations, of the group. `peers` is then
 * indexed like `counters`, and holds zeros before and after. */
INLINE void take_tickets_in_turn(LOCAL u32 *counters, LOCAL u32 *peers, u32 held, u32 *ticket) {
    FOR_EACH (batch, held / BATCH) {
        u32 *own = ticket + batch * BATCH, rank[BATCH];
        count_in_turn(counters, peers, own, rank);
        FOR_EACH (k, BATCH)
            own[k] = as_one_word(own[k] + (rank[k] << HALF_BITS));
    }
}

/* Atomics on one counter queue up, so a team whose items crowd is faster in turn, where one lane
 * acts for its like. */
INLINE bool team_is_crowded(u32 ticket) {
#if LANE_OPS
    enum { CROWD = 8 };
    return count_ones(lanes_voting(ticket == lane_read(ticket, 0))) >= CROWD;
#else
    return false;
#endif
}

INLINE u32 take_ticket(LOCAL u32 *counters, u32 ticket) {
    return as_one_word(ticket + (atomic_add(&counters[ticket], 1u) << HALF_BITS));
}

/* For all the items of a whole team, or with `in_turn`, as above. */
INLINE void take_tickets(LOCAL u32 *counters, LOCAL u32 *peers, bool in_turn, u32 held,
                         u32 *ticket) {
    if (team_is_crowded(ticket[0]) || in_turn) {
        take_tickets_in_turn(counters, peers, held, ticket);
    } else {
        FOR_EACH (k, held)
            ticket[k] = take_ticket(counters, ticket[k]);
    }
}

/* Once the counters hold first slots. */
INLINE u32 slot_for(LOCAL const u32 *counters, u32 ticket) {
    return counters[ticket & LOW_HALF] + (ticket >> HALF_BITS);
}

#endif
