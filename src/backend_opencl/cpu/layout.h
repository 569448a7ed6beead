/* What the CPU solver and its kernels agree on: the parameters and the workspace. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_LAYOUT_H
#define UNISORT_BACKEND_OPENCL_CPU_LAYOUT_H

#include "kernels/key_order.h"

enum {
    /* With more piles than usual, a deal misses the cache more than short networks save. It is
     * worth it only where the piles would be long. */
    USUAL_PILES = 2304,
    MAX_PILES = 2 * USUAL_PILES,
    /* The fewest that part keys below, equal to and above a heavy one. */
    MIN_PILES = 4,
    /* Steps of the table that maps keys to piles, which should stay in L1. */
    USUAL_BINS = 8192,
    MAX_BINS = 2 * USUAL_BINS,
    /* Items that follow each other onto one pile wait for its cursor, so copies of a heavy bare key
     * take turns among this many. */
    HEAVY_BINS = 16,
    /* Two registers hold a number for each ramp; see ramps.h. */
    RAMP_BITS = 5,
    RAMPS = 1 << RAMP_BITS,
    /* Ranges that all workers sort together in one round. */
    MAX_SHARED = 32,
    /* Enough for clusters within clusters. Single workers finish what is left. */
    MAX_ROUNDS = 3,
    /* Blocks that a deal may need beyond one a pile, since ranges start and end in mid-block. */
    SPARE_BLOCKS = 3,
    /* Few of this many values share a slot of the hash table, and their lines fit L1. */
    MAX_TALLIED = 1024,
    HASH_BITS = 14,
    HASH_SLOTS = 1 << HASH_BITS,
    /* Histograms are added up a group of codes at a time, so that empty groups are skipped. The
     * padding between groups keeps evenly spaced codes from sharing one set of the cache. */
    CODE_GROUP = 256,
    GROUP_PADDING = 16,
    /* Items that streaming loops take at a time: a few KiB, which stay in L1. */
    CHUNK_ITEMS = 512,
    /* Words in the largest square that a network holds in registers. */
    MAX_SQUARE_WORDS = 256,
    /* Words that a network may write past the end of its input. */
    NETWORK_OVERRUN = 5 * MAX_SQUARE_WORDS,
    /* Short ranges go through the networks together, in up to this many words. */
    MAX_BATCH_WORDS = 8192,
    /* A batch has up to this many ranges. Padding may double each, or make 16 wide words of it. */
    MAX_BATCH_RANGES = 256,
    MAX_SLOT_WORDS = 2 * MAX_BATCH_WORDS + 32 * MAX_BATCH_RANGES + 2 * NETWORK_OVERRUN,
    /* A range that is counted into columns has room for one cursor to this many stacked items. */
    STACKED_A_COLUMN = 4,
    /* Runs of tied words up to this length are settled by insertion. */
    MAX_INSERTION = 12,
    /* Partitions in the cache: four times as many as even halves need, then one for each bit. */
    SAMPLED_LEVELS = 32,
    MAX_LEVELS = SAMPLED_LEVELS + 64,
    /* Entries that a partition may touch past the end of a list. */
    PARTITION_OVERRUN = 128,
    /* The tree of slabs.h. Its buckets vary by a third, which partitions even out later. */
    MAX_BUCKETS = 4096,
    MAX_TREE_DEPTH = 32,
    SAMPLES_A_BUCKET = 16,
    LINE_BYTES = 64
};

/* Piles grow by about 1 KiB: less is slow to read back, more crowds the cache while dealing. */
#define BLOCK_ITEMS_FOR(item_bytes) ((item_bytes) <= 4 ? 256 : (item_bytes) <= 8 ? 128 : 64)

#define HISTOGRAM_SLOTS_FOR(key_bytes) (((key_bytes) == 1 ? 1 : 256) * (CODE_GROUP + GROUP_PADDING))

/* A number of items. Short ones keep more tables in L1; the host makes room for the long ones. */
#if defined(__OPENCL_VERSION__) && !defined(HUGE_COUNTS)
typedef u32 Count;
#else
typedef u64 Count;
#endif

typedef enum Source {
    FROM_INPUT,
    FROM_STAGE,
    FROM_OUTPUT,
    FROM_INDICES /* the output has no keys, so each is fetched by its index, or packed beside it */
} Source;

/* Items that belong at [begin, begin + count) of the output, with ties still in input order. */
typedef struct Range {
    u64 begin;
    u64 count;
    u64 origin;      /* the position of index 0 */
    u32 source;      /* where the items are now */
    u32 row_inverse; /* if the range holds several rows: 2^24 / their length, rounded up */
} Range;

/* A monotone map from codes to small numbers. It leaves out the gap (gap_begin, gap_end]. */
typedef struct Scale {
    u64 low;
    u64 gap_begin;
    u64 gap_end;
    u64 high;
    u64 shift;
} Scale;

/* Cuts one crowded bin into finer ones. */
typedef struct __attribute__((packed)) Zoom {
    u64 low;
    u32 cut; /* first bin << 16 | log2(bins) << 8 | shift */
} Zoom;

/* Stretches a scale, so that each code has a place of 32 bits; see piles.h. */
typedef struct Ruler {
    Scale scale;
    u32 stretch;
} Ruler;

typedef struct Ramps {
    u32 feet[RAMPS]; /* the height that each would have at place 0 */
    u32 slopes[RAMPS];
} Ramps;

/* Each kind is slower than the one before, and is used only where it is needed. */
typedef enum MapKind { PILES_ON_RAMPS, BINS_IN_TABLE, ZOOMS_IN_TABLE } MapKind;

/* A monotone map from codes to piles of about equal size. */
typedef struct PileMap {
    Ruler ruler;
    u32 kind;
    u32 first_pile;
    u32 pile_count;
    u64 has_heavy;
    u64 heavy; /* the code of a bare key so common that it gets bins of its own */
    Ramps ramps;
    u16 table[2 * MAX_BINS + 2 * HEAVY_BINS]; /* zooms add up to as many bins again */
    Zoom zooms[MAX_BINS];
} PileMap;

/* Each node is followed by its lower subtree, and then its upper one. */
typedef struct Tree {
    u32 buckets;
    u64 pivots[2 * MAX_BUCKETS];
    u64 lowest_code[MAX_BUCKETS];
    u8 has_one_code[MAX_BUCKETS];
} Tree;

/* Shares of blocks are in parts of this. */
enum { WHOLE_SHARE = 1 << 15 };
#define UNLENT(blocks, lent_share) ((blocks) * (WHOLE_SHARE - (lent_share)) / WHOLE_SHARE)

/* What one worker has dealt. It takes its own blocks in turn, and then blocks of the spill area. */
typedef struct Hand {
    u64 first_block;
    u64 own_blocks;
    u64 spill_turn;
    u64 turns;
    Count cursor[MAX_PILES]; /* the slot for the pile's next item */
    u32 list[MAX_PILES + 2]; /* where each pile starts in the hand's list of blocks */

    /* Only a huge sort needs the rest. */
    u64 spill_block;
    u64 pooled_blocks;
    u32 lent_share;
    u32 first_berth; /* of the stripe being dealt */
    u32 lent_blocks;
    u16 credit[MAX_PILES]; /* the share of a berth that each pile has earned */
} Hand;

/* What becomes of a berth; see moves.h. */
typedef struct Move {
    u32 source;     /* the berth whose block it is to get, or else its own number */
    u8 is_occupied; /* by a block that has booked a berth */
    u8 is_done;
} Move;

/* What one worker found on looking over its stripe of a range. */
typedef struct Survey {
    u32 trend;
    u32 distinct; /* the number of keys in the tally; 0 if there is none */
    u64 key[MAX_TALLIED];
    u64 copies[MAX_TALLIED];
    u64 byte_copies[256]; /* see bytes.h */
} Survey;

/* What the workers tell each other between launches. */
typedef struct Board {
    u64 covered_begin; /* items outside these two keep their place */
    u64 covered_end;
    u32 is_finished;
    u32 is_in_slabs; /* in this round */
    u32 next_task;
    u32 next_slab;
    u32 next_berths;
    u32 berth_skew; /* that of the deal, since a driver may move a buffer between launches */
    u32 next_pile;
    u32 leftover_count;
    u32 shared_count[MAX_ROUNDS];
    Range shared[MAX_ROUNDS][MAX_SHARED];
    u8 is_dealt[MAX_SHARED]; /* in this round, if the sort is huge */
} Board;

/* Byte offsets into the workspace. */
typedef struct Regions {
    u64 board;
    u64 leftovers;  /* Range: what the rounds leave to single workers */
    u64 maps;       /* PileMap: one for each shared range */
    u64 surveys;    /* Survey: for each shared range, one for each worker */
    u64 histograms; /* Count[slots]: the same, or one for each worker that works alone */
    u64 hands;      /* Hand: one for each worker */
    u64 pool;       /* blocks of items: each worker's own, then the spill area */
    u64 owners;     /* u16: the pile of each turn; see hand.h */
    u64 lists;      /* u32: each hand's blocks, sorted by pile */
    u64 taken;      /* u32: in a huge sort, the block of each turn */
    u64 moves;      /* Move: one for each berth */
    u64 tree;       /* see slabs.h, whose codes lie in the pool */
    u64 run_starts;

    /* Each worker has its own copy of the rest, desk_bytes after the one before. */
    u64 desk_bytes;
    u64 stage;  /* Item: the pile or the leaf being sorted */
    u64 chunks; /* Item: three chunks on their way */
    u64 codes;
    u64 picked; /* Code: see ties.h */
    u64 words;
    u64 pairs;         /* u64: see wide.h */
    u64 slots;         /* u32: a batch's words padded to equal lengths; later, see ties.h */
    u64 trays[2];      /* u32: a network's words; the outbox may be sending those of one */
    u64 stacked_codes; /* see cleave.h */
    u64 stacked_tags;
    u64 parked; /* Range: a stack of what is still to sort */
    u64 survey;
    u64 counters; /* see tally.h */
    u64 map;
    u64 hand;
} Regions;

/* What a launch of cpu_sort.cl does. */
typedef enum Phase {
    TRY_SHORTCUTS,
    TAKE_SLICE,
    SORT_SLICE,
    SURVEY_SHARED,
    SPLIT_SHARED,
    BOOK_BERTHS,
    FOLLOW_CHAINS,
    FOLLOW_CYCLES,
    SORT_SHARED,
    SORT_REST
} Phase;

typedef struct CpuParams {
    u32 seed;
    u32 phase;
    u32 round;
    KeyOrder order;
    u64 count;
    u64 row_length;  /* 0 for segments */
    u64 range_count; /* rows or segments */
    u64 needless_at; /* see Job */
    u32 bare;
    u32 writes_keys;
    u32 index_bytes; /* in the output; 0 unless the values are indices */

    u32 streams; /* the output is too long to stay in the cache, so it is written past it */

    u32 workers;
    u32 in_slices;       /* see slices.h */
    u32 head_start;      /* items by which the first slice is longer */
    u32 may_be_finished; /* by an earlier launch, which says so on the board */

    u32 only_glances; /* this launch leaves all but the quickest counting to all workers */
    u32 hashed_from;  /* shorter stripes are not worth a hash table */

    u32 rounds;
    u32 pieces;       /* shares of the input that workers take in turn; a multiple of them */
    u64 shared_above; /* longer ranges are sorted by all workers together */

    u32 network_items;  /* the longest pile that goes straight through a network */
    u32 part_items;     /* the same, for other ranges and their parts */
    u32 leaf_items;     /* the longest that is sorted in the cache, without dealing */
    u32 stack_items;    /* the room on each stack of cleave.h */
    u32 sampled_levels; /* of its partitions, those whose pivots come from samples */
    u32 stage_items;    /* the longest pile that is sorted as soon as it is collected */
    u32 pile_items;     /* the shortest that piles are meant to be */
    u32 all_piles;      /* the most that the ranges of a round get together */
    u32 max_piles;      /* and that one gets */
    u32 samples_a_pile;

    u32 slabs;        /* 0 unless the array may be cut as in slabs.h */
    u32 prefers_deal; /* unless the keys turn out crowded */
    u32 slab_items;
    u32 tree_samples;
    u32 max_buckets;

    u32 is_huge;    /* the job needs cpu_sort_huge.cl */
    u32 lent_bytes; /* of each entry of the output that holds the berths; see berths.h */
    u32 lent_share; /* of the blocks, which go to berths */
    u32 berths;

    u64 own_blocks;    /* of the pool, for each worker */
    u64 shared_blocks; /* those of them that a round deals into */
    u64 spill_turns;   /* a turn for every block of items, beyond the own blocks; see hand.h */
    Regions at;
} CpuParams;

#endif
