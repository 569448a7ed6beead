/* The GPU kernels' tuned constants and their local-memory layouts, for the planner and the kernels
 * alike. `value_bytes` is a kernel's VALUE_BYTES: 0 in the variants for bare keys. */
#ifndef UNISORT_KERNELS_TUNING_H
#define UNISORT_KERNELS_TUNING_H

#include "unisort/scalars.h"

#ifdef INLINE
#define SHARED_FUNCTION INLINE
#else
#define SHARED_FUNCTION static inline
#endif

enum {
    LANES = 32, /* work-items that cooperate most closely; groups are multiples of it */
    /* Items that a work-item holds while a range is sorted. Two arrays of them fit the 64
     * registers that a group of 1,024 leaves to each. */
    HELD_BITS = 4,
    HELD = 1 << HELD_BITS,

    MAX_GROUP_SIZE = LANES * LANES,   /* one team combines the results of all */
    NETWORK_LIMIT = HELD * LANES / 2, /* bins sort longer ranges faster than networks do */
    BUCKET_BITS = 8,                  /* a bucket's number is a byte in the splitters' index */
    MAX_BUCKETS = 1 << BUCKET_BITS,
    /* A group of rank_samples then reads a third as many keys as with the whole sample. */
    RANK_PARTS = 4,
    RANKED_TOGETHER = 128,
    INTERLEAVED = 8, /* buckets whose tiles take turns: a round of them fits any cache */
    /* Three tiles share a compute unit, or two large ones, whose longer runs waste fewer lines. */
    TILE_THREADS = 256,
    LARGE_TILE_THREADS = 384,
    CELLS_A_BUCKET = 16, /* so many that on even keys, buckets can end where cells do */
    TABLE_LINE = 64,     /* a cut takes its table entries by the cache line */
    FLAG_COUNT = 6       /* group-wide flags of one on-chip sort */
};

/* A work-item of a tile holds as many items as its registers take: a ticket for each, and the key
 * or later the value. Narrow keys get more, since the short runs of their digits waste lines. */
#define TILE_HELD(key_bytes, value_bytes)                                                          \
    ((key_bytes) == 8 || (value_bytes) == 8 ? 16 : (value_bytes) > 0 && (key_bytes) > 2 ? 20 : 28)

/* One spare word in 32 lets work-items reach 16 neighbouring words each, or one each, with no
 * bank conflicts either way. */
SHARED_FUNCTION u32 padded(u32 slot) {
    return slot + slot / 32;
}

/* Byte offsets into a group's local memory. Unused parts are empty. */
typedef struct Layout {
    u32 scratch; /* for the primitives of group.h */
    u32 flags;
    u32 bounds;
    u32 marks; /* a word a work-item */
    u32 words;
    u32 keys;
    u32 values;
    u32 windows;
    u32 edges;
    u32 counters;
    u32 cells;
    u32 splitter_codes;
    u32 splitter_buckets;
    u32 splitter_positions;
    u32 bytes;
} Layout;

SHARED_FUNCTION u32 take_local(Layout *layout, u32 bytes) {
    u32 offset = layout->bytes;
    layout->bytes += (bytes + 15) / 16 * 16;
    return offset;
}

SHARED_FUNCTION u32 register_bytes(u32 bytes) {
    return bytes > 4 ? 8 : 4;
}

SHARED_FUNCTION Layout common_layout(u32 threads, u32 key_bytes, u32 value_bytes, bool lane_ops) {
    u32 widest = register_bytes(key_bytes > value_bytes ? key_bytes : value_bytes);
    Layout layout = {0};
    layout.scratch = take_local(&layout, lane_ops ? 4 * LANES * 8
                                                  : (padded(threads) + threads / LANES) * widest);
    layout.flags = take_local(&layout, FLAG_COUNT * 4);
    layout.marks = take_local(&layout, threads * 4);
    return layout;
}

/* For sorting on chip. Bare keys of up to 32 bits are sorted as the words themselves. */
SHARED_FUNCTION Layout sort_layout(u32 threads, u32 key_bytes, u32 value_bytes, bool lane_ops,
                                   bool holds_values) {
    u32 slots = padded(threads * HELD);
    bool holds_keys = key_bytes > 4 || value_bytes > 0;
    Layout layout = common_layout(threads, key_bytes, value_bytes, lane_ops);
    layout.bounds = take_local(&layout, 2 * register_bytes(key_bytes));
    layout.words = take_local(&layout, slots * 4);
    layout.keys = take_local(&layout, holds_keys ? slots * register_bytes(key_bytes) : 0);
    layout.values = take_local(&layout, holds_values ? threads * HELD * value_bytes : 0);
    return layout;
}

/* Keys that are held only once the words are done with, in their place. */
SHARED_FUNCTION Layout with_keys_over_words(Layout layout) {
    u32 saved = layout.values > layout.keys ? layout.keys - layout.words : 0;
    layout.keys -= saved;
    layout.values -= saved;
    layout.bytes -= saved;
    return layout;
}

SHARED_FUNCTION Layout network_layout(u32 threads, u32 key_bytes, u32 value_bytes, bool lane_ops) {
    Layout layout = sort_layout(threads, key_bytes, value_bytes, lane_ops, false);
    layout.windows = take_local(&layout, threads * 16);
    return layout;
}

SHARED_FUNCTION Layout partition_layout(u32 threads, u32 key_bytes, u32 value_bytes, bool lane_ops,
                                        u32 buckets) {
    u32 slots = threads * TILE_HELD(key_bytes, value_bytes);
    u32 team_buckets = threads / LANES * buckets;
    Layout layout = common_layout(threads, 0, value_bytes, lane_ops); /* it scans no keys */
    layout.keys =
        take_local(&layout, slots * (value_bytes > 0 ? key_bytes : register_bytes(key_bytes)));
    layout.values = take_local(&layout, slots * value_bytes);
    layout.counters = take_local(&layout, (value_bytes > 0 ? team_buckets : buckets) * 4);
    layout.cells = take_local(&layout, buckets * CELLS_A_BUCKET);
    /* A search may probe as far again past the last splitter. */
    layout.splitter_codes = take_local(&layout, 2 * buckets * register_bytes(key_bytes));
    layout.splitter_buckets = take_local(&layout, 2 * buckets + 1);
    layout.splitter_positions = take_local(&layout, buckets * register_bytes(value_bytes));
    return layout;
}

#endif
