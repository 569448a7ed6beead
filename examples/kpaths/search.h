/* Shortest-path searches, one to a group, so that the many rounds of a search on a road network
 * cost a few barriers each and no launch.
 *
 * The first search runs backwards from the target and leaves the tree of shortest paths to it. The
 * others start at the spurs of a path. They rate a node by the cost so far plus the tree's cost
 * from there (A*), and end at a node whose way along the tree avoids the root, which is mostly the
 * first they see.
 *
 * search.cl compiles this for devices, and host_search.c for the host. */
#ifndef UNISORT_KPATHS_SEARCH_H
#define UNISORT_KPATHS_SEARCH_H

#include "guide.h"
#include "heap.h"

/* Work-items that share a node's arcs. On roads, an H100 takes a fifth less time than with one. */
#define ITEMS_PER_NODE (IS_CPU ? 1u : 4u)

/* A round expands the open nodes up to the cheapest of a few samples. More samples repeat fewer
 * expansions, but take more rounds, and each round reads the whole open list. */
#define MAX_SAMPLES 3u

/* Rounds may expand a node many times. After this many times the graph's arcs, one work-item ends
 * the search in Dijkstra's order. The larger the group, the more speed that gives up. */
#define MAX_REPEATS max(8u, group_size() / 4)

typedef struct Search {
    /* The arcs of node v are order[starts[v]] to order[starts[v + 1] - 1], and lead to `ends`. */
    GLOBAL const u32 *starts, *order, *ends;
    GLOBAL const Cost *costs;

    bool is_guided; /* it starts at a spur */
    Guide guide;

    u32 target, stamp;
    Cost limit;
    GLOBAL Visit *visits;
    GLOBAL Offer *offers;
    GLOBAL u32 *open, *next_open;
    /* The counters only rise, which saves a barrier. A round's lists count from the bases. */
    LOCAL u32 *counters;
    u32 open_base, offer_base, work_base;
    u64 work; /* the arcs that this search has seen */
} Search;

INLINE void keep_open(const Search *search, u32 node) {
    search->next_open[local_add(&search->counters[OPEN_COUNTER], 1) - search->open_base] = node;
}

/* Takes an offer if it is the best so far, and says whether its node must be expanded for that.
 * The lowest arc wins a tie, whichever came first. */
INLINE bool take_offer(const Search *search, Offer offer) {
    GLOBAL Visit *visit = &search->visits[offer.node];
    if (visit->stamp != search->stamp) {
        visit->stamp = search->stamp;
        visit->is_open = 0;
    } else if (!less(offer.cost, visit->cost)) {
        if (!less(visit->cost, offer.cost))
            visit->arc = min(visit->arc, offer.arc);
        return false;
    }
    visit->cost = offer.cost;
    visit->arc = offer.arc;
    return offer.node != search->target;
}

INLINE void settle(const Search *search, Offer offer) {
    if (take_offer(search, offer) && !search->visits[offer.node].is_open) {
        keep_open(search, offer.node);
        search->visits[offer.node].is_open = 1;
    }
}

/* No device has an atomic minimum as wide as a cost, so a group chains the offers for each node. */
INLINE void make_offer(const Search *search, Offer offer) {
    GLOBAL Visit *visit = &search->visits[offer.node];
    if (visit->stamp == search->stamp && less(visit->cost, offer.cost))
        return;
    if (IS_CPU) {
        settle(search, offer);
        return;
    }
    u32 place = local_add(&search->counters[OFFER_COUNTER], 1u) - search->offer_base;
    offer.previous = atomic_xchg(&visit->last_offer, place + 1);
    search->offers[place] = offer;
}

/* Whoever finds the first offer of a chain settles them all. */
INLINE void settle_offers(Search *search) {
    u32 count = search->counters[OFFER_COUNTER] - search->offer_base;
    search->offer_base += count;
    for (u32 i = item_id(); i < count; i += group_size()) {
        if (search->offers[i].previous != 0)
            continue;
        GLOBAL Visit *visit = &search->visits[search->offers[i].node];
        for (u32 link = visit->last_offer; link != 0; link = search->offers[link - 1].previous)
            settle(search, search->offers[link - 1]);
        visit->last_offer = 0;
    }
}

/* What the arc in `slot` offers, from a node at `cost`. Its node is NONE if it is of no use. */
INLINE Offer offer_along(const Search *search, u32 node, Cost cost, u32 slot) {
    u32 arc = search->order[slot];
    Offer offer = {plus(cost, search->costs[arc]), arc, search->ends[arc], 0};
    if (search->is_guided) {
        offer.cost = plus(minus(offer.cost, search->guide.tree[node].to_target),
                          search->guide.tree[offer.node].to_target);
        bool is_barred = less(search->limit, offer.cost) ||
                         (node == search->guide.spur.node && is_banned(&search->guide, arc));
        offer.node = is_barred ? NONE : destination(&search->guide, offer.node, search->target);
    }
    return offer;
}

INLINE void expand(const Search *search, u32 node, Cost cost, u32 lane) {
    u32 first = search->starts[node], end = search->starts[node + 1];
    if (lane == 0)
        local_add(&search->counters[WORK_COUNTER], end - first);
    for (u32 slot = first + lane; slot < end; slot += ITEMS_PER_NODE) {
        Offer offer = offer_along(search, node, cost, slot);
        if (offer.node != NONE)
            make_offer(search, offer);
    }
}

/* Sampling needs no step width that suits the costs. A list that the group can expand at once is
 * not sampled. The places are scattered, since the list may well be in order. */
INLINE Cost round_threshold(const Search *search, u32 open_count) {
    Cost threshold = search->limit;
    for (u32 i = 0; i < min(open_count / group_size(), MAX_SAMPLES); i++) {
        u32 place = multiply_high((search->open_base + i) * 0x9e3779b9u, open_count);
        Cost sample = search->visits[search->open[place]].cost;
        if (less(sample, threshold))
            threshold = sample;
    }
    return threshold;
}

/* Expands the cheap open nodes, drops those past the limit and keeps the rest for later. */
INLINE void sift_open(const Search *search, u32 open_count) {
    Cost threshold = round_threshold(search, open_count);
    u32 lane = item_id() % ITEMS_PER_NODE;
    for (u32 i = item_id() / ITEMS_PER_NODE; i < open_count; i += group_size() / ITEMS_PER_NODE) {
        u32 node = search->open[i];
        Cost cost = search->visits[node].cost;
        bool is_due = !less(threshold, cost);
        if (lane == 0 && !is_due && !less(search->limit, cost))
            keep_open(search, node);
        else if (lane == 0)
            search->visits[node].is_open = 0;
        if (is_due)
            expand(search, node, cost, lane);
    }
}

INLINE bool has_arrived(const Search *search) {
    return search->is_guided && search->visits[search->target].stamp == search->stamp;
}

/* Opens the list that the last round filled, and returns its length. */
INLINE u32 turn_lists(Search *search) {
    group_barrier_global();
    u32 open_count = search->counters[OPEN_COUNTER] - search->open_base;
    search->open_base += open_count;
    search->work += search->counters[WORK_COUNTER] - search->work_base;
    search->work_base = search->counters[WORK_COUNTER];
    GLOBAL u32 *filled = search->next_open;
    search->next_open = search->open;
    search->open = filled;
    if (has_arrived(search))
        search->limit = search->visits[search->target].cost;
    group_barrier_global();
    return open_count;
}

/* Dijkstra's algorithm from the open nodes, which expands no node twice. */
INLINE void finish_alone(Search *search, u32 open_count) {
    Heap heap = {search->open, search->visits, 0};
    while (heap.count < open_count) {
        u32 node = search->open[heap.count++];
        heap_raise(&heap, heap.count, node);
    }
    while (heap.count > 0 && !less(search->limit, cost_at(&heap, 1))) {
        u32 node = heap_take(&heap);
        for (u32 slot = search->starts[node]; slot < search->starts[node + 1]; slot++) {
            Offer offer = offer_along(search, node, search->visits[node].cost, slot);
            if (offer.node == NONE || !take_offer(search, offer))
                continue;
            u32 place = search->visits[offer.node].is_open;
            place = place > 0 ? place : ++heap.count;
            heap_raise(&heap, place, offer.node);
        }
        if (has_arrived(search))
            search->limit = search->visits[search->target].cost;
    }
}

INLINE Cost cheapest_open(const Search *search, u32 open_count) {
    Cost cheapest = search->limit;
    for (u32 i = 0; i < open_count; i++) {
        Cost cost = search->visits[search->open[i]].cost;
        if (less(cost, cheapest))
            cheapest = cost;
    }
    return cheapest;
}

/* Only the first work-item gets the outcome. */
INLINE Outcome run_search(Search *search, Offer start, u64 allowance, u32 arc_count) {
    u32 own_arcs = search->starts[start.node + 1] - search->starts[start.node];
    allowance = max(allowance, (u64)2 * own_arcs); /* lest a hub's first round use it all */
    u64 most_work = min(allowance, (u64)MAX_REPEATS * arc_count);
    search->work = 0;
    if (item_id() == 0)
        settle(search, start);
    u32 open_count = turn_lists(search);
    do {
        sift_open(search, open_count);
        group_barrier_global();
        settle_offers(search);
        open_count = turn_lists(search);
    } while (open_count > 0 && search->work < most_work);

    Outcome outcome = {search->limit, NONE, open_count > 0 && search->work >= allowance};
    if (item_id() == 0) {
        if (!outcome.gave_up)
            finish_alone(search, open_count);
        outcome.cost = cheapest_open(search, outcome.gave_up ? open_count : 0);
        if (has_arrived(search))
            outcome.last_arc = search->visits[search->target].arc;
    }
    return outcome;
}

/* Group g searches from spurs g, g + group_count(), ... in its own part of `visits`, `lists` and
 * `offers`. Without spurs, one group leaves the tree in `visits`. */
KERNEL void search_paths(SearchParams params, BUFFER(starts), BUFFER(order), BUFFER(ends),
                         BUFFER(costs), BUFFER(tree), BUFFER(spurs), BUFFER(zones), BUFFER(banned),
                         BUFFER(visits), BUFFER(lists), BUFFER(offers),
                         BUFFER(outcomes) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    u64 node_count = params.graph.node_count;
    Search search;
    search.starts = POINTER(u32, starts);
    search.order = POINTER(u32, order);
    search.ends = POINTER(u32, ends);
    search.costs = POINTER(Cost, costs);
    search.is_guided = params.spur_count > 0;
    search.guide.tree = POINTER(TreeNode, tree);
    search.guide.zones = POINTER(Zone, zones);
    search.guide.zone_count = params.zone_count;
    search.guide.banned = POINTER(u32, banned);
    search.target = search.is_guided ? params.target : NONE;
    search.visits = POINTER(Visit, visits) + group_id() * node_count;
    search.offers = POINTER(Offer, offers);
    if (!IS_CPU)
        search.offers += group_id() * (u64)params.graph.arc_count;
    search.open = POINTER(u32, lists) + group_id() * 2 * node_count;
    search.next_open = search.open + node_count;
    search.counters = (LOCAL u32 *)local_memory;
    search.open_base = search.offer_base = search.work_base = 0;
    for (u32 counter = item_id(); counter < COUNTERS; counter += group_size())
        search.counters[counter] = 0;

    u32 index = group_id();
    do {
        Offer start = {{0, 0}, NONE, params.target, 0};
        if (search.is_guided) {
            search.guide.spur = POINTER(Spur, spurs)[index];
            start.node = search.guide.spur.node;
            start.cost = plus(search.guide.spur.root_cost, search.guide.tree[start.node].to_target);
        }
        search.stamp = params.first_stamp + index;
        search.limit = params.limit;
        Outcome outcome = run_search(&search, start, params.allowance, params.graph.arc_count);
        if (search.is_guided && item_id() == 0)
            POINTER(Outcome, outcomes)[index] = outcome;
        index += group_count();
    } while (index < params.spur_count);
}

/* Lists the arcs of the detour that group 0 found last, backwards. One work-item runs it. */
KERNEL void trace_detour(TraceParams params, BUFFER(visits), BUFFER(tails), BUFFER(arcs)) {
    start_kernel();
    GLOBAL u32 *arc = POINTER(u32, arcs);
    for (u32 node = params.target; node != params.spur; node = POINTER(u32, tails)[*arc++])
        *arc = POINTER(Visit, visits)[node].arc;
}

#endif
