/* A stable top-digit partition in one pass. Each worker deals items onto piles of its own. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_DEAL_H
#define UNISORT_BACKEND_OPENCL_CPU_DEAL_H

#include "backend_opencl/cpu/hand.h"
#include "backend_opencl/cpu/piles.h"

enum {
    /* Bins are worked out for this many items at once. More would be pushed out of L1. */
    DEAL_ITEMS = 128,
    /* Or else they are worked out this far ahead, which hides that behind the stores. */
    BINS_AHEAD = 64,
    /* Piles are looked up for this many items at once: as many as stay in registers. */
    LOOKUPS = 4,
    /* A store that misses the cache holds up all later ones, and there are too many piles for the
     * processor to foresee. Each distance covers one trip to memory. */
    SLOTS_AHEAD = 4,
    INPUT_AHEAD = 512
};

INLINE void put_on_pile(const Worker *worker, GLOBAL Hand *hand, GLOBAL Item *pool, size_t pile,
                        Item item) {
    size_t cursor = hand->cursor[pile];
    *slot_at(pool, cursor) = item;
    PREFETCH_TO_WRITE(slot_at(pool, cursor + SLOTS_AHEAD));
    if (RARELY(++cursor % BLOCK_ITEMS == 0))
        cursor = grow_pile(worker, hand, pile);
    hand->cursor[pile] = (Count)cursor;
}

/* Whether a code's bin follows from its place alone, and its item from its position. */
INLINE bool deals_plainly(const Worker *worker, const Range *range, GLOBAL const PileMap *map) {
    return range->source == FROM_INPUT && map->kind != ZOOMS_IN_TABLE && !map->has_heavy &&
           (is_bare(worker) || makes_indices(worker));
}

#if MAY_BE_BARE || MAY_BE_INDEX
#define PLAIN_ITEM(key, index) ITEM(key, (Value)(index))
#else
#define PLAIN_ITEM(key, index) ((Item){key}) /* never made */
#endif

/* A deal is bound by its loads and stores, so one load fetches the bins of LOOKUPS items. */
typedef union PackedBins {
    IN_LANES(ushort) all;
    u64 packs[LANES / LOOKUPS];
} PackedBins;

/* Takes whole vectors in a loop that calls nothing, and so keeps its numbers in registers. */
INLINE void deal_vectors(const Worker *worker, const Range *range, Stripe stripe,
                         GLOBAL const PileMap *map, GLOBAL Hand *hand, MapKind kind) {
    enum { RING = 2 * BINS_AHEAD / LANES };
    GLOBAL const StoredKey *keys = keys_of(worker, *range) + stripe.from;
    GLOBAL PackedBins *ring = OWN(PackedBins, worker, words);
    GLOBAL Item *pool = SHARED(Item, worker, pool);
    KeyOrder order = worker->job.order;
    Ruler ruler = map->ruler;
    Ramps ramps = map->ramps;
    long count = (long)(stripe.to - stripe.from);
    u64 first_index = range->begin - range->origin + stripe.from;
    NO_UNROLL
    for (long at = -BINS_AHEAD, ahead = 0; at < count; at += LANES, ahead += LANES) {
        prefetch_bytes(keys + ahead + INPUT_AHEAD, LANES * KEY_BYTES);
        if (ahead < count) {
            Lanes places;
            VECTOR_LOOP
            for (size_t i = 0; i < LANES; i++) {
                StoredKey key = keys[ahead + i];
                places.lanes[i] =
                    place_of(MAY_BE_BARE ? bare_code(order, key) : order_code(order, key), ruler);
            }
            ring[(u64)ahead / LANES % RING].all =
                CONVERT(bins_at(places.vector, kind, &ramps), ushort);
        }
        if (at < 0)
            continue;
        UNROLL_FULLY
        for (int i = 0; i < LANES; i += LOOKUPS) {
            u64 bins = ring[(u64)at / LANES % RING].packs[i / LOOKUPS];
            size_t piles[LOOKUPS];
            UNROLL_FULLY
            for (int k = 0; k < LOOKUPS; k++)
                piles[k] = pile_of((u16)(bins >> 16 * k), kind, map);
            UNROLL_FULLY
            for (int k = 0; k < LOOKUPS; k++)
                put_on_pile(worker, hand, pool, piles[k],
                            PLAIN_ITEM(keys[at + i + k], first_index + at + i + k));
        }
    }
}

FUNCTION void deal_plainly(const Worker *worker, const Range *range, Stripe stripe,
                           GLOBAL const PileMap *map, GLOBAL Hand *hand) {
    if (map->kind == PILES_ON_RAMPS)
        deal_vectors(worker, range, stripe, map, hand, PILES_ON_RAMPS);
    else
        deal_vectors(worker, range, stripe, map, hand, BINS_IN_TABLE);
}

FUNCTION void deal_items(const Worker *worker, GLOBAL Hand *hand, GLOBAL const Item *items,
                         GLOBAL const u32 *bins, size_t count, GLOBAL const PileMap *map) {
    GLOBAL Item *pool = SHARED(Item, worker, pool);
    MapKind kind = map->kind;
    size_t i = 0;
    NO_UNROLL
    for (; i + LOOKUPS <= count; i += LOOKUPS) {
        size_t piles[LOOKUPS];
        UNROLL_FULLY
        for (int k = 0; k < LOOKUPS; k++)
            piles[k] = pile_of(bins[i + k], kind, map);
        UNROLL_FULLY
        for (int k = 0; k < LOOKUPS; k++)
            put_on_pile(worker, hand, pool, piles[k], items[i + k]);
    }
    NO_UNROLL
    for (; i < count; i++)
        put_on_pile(worker, hand, pool, pile_of(bins[i], kind, map), items[i]);
}

/* Adds a stripe of a range to the hand's piles. */
FUNCTION void deal(const Worker *worker, const Range *range, Stripe stripe,
                   GLOBAL const PileMap *map, GLOBAL Hand *hand) {
    if (deals_plainly(worker, range, map)) {
        u64 end = stripe.to - (stripe.to - stripe.from) % LANES;
        deal_plainly(worker, range, (Stripe){stripe.from, end}, map, hand);
        stripe.from = end;
    }
    GLOBAL Code *codes = OWN(Code, worker, codes);
    GLOBAL u32 *bins = OWN(u32, worker, words);
    for (u64 at = stripe.from; at < stripe.to; at += DEAL_ITEMS) {
        size_t count = MIN(stripe.to - at, (u64)DEAL_ITEMS);
        prefetch_bytes(keys_of(worker, *range) + at + INPUT_AHEAD, DEAL_ITEMS * KEY_BYTES);
        if (!makes_indices(worker))
            prefetch_bytes(values_of(worker, *range) + (at + INPUT_AHEAD) * VALUE_BYTES,
                           DEAL_ITEMS * VALUE_BYTES);
        encode(worker, range, at, count, codes);
        find_bins(map, codes, count, bins);
        deal_items(worker, hand, view_items(worker, range, at, count), bins, count, map);
    }
}

#endif
