/* What the planner tells the GPU kernels, and what the kernels leave each other in the workspace.
 * Fields marked "at" are byte offsets into the workspace. */
#ifndef UNISORT_KERNELS_PARAMS_H
#define UNISORT_KERNELS_PARAMS_H

#include "kernels/key_order.h"
#include "kernels/tuning.h"

/* A range of the array. */
typedef struct Extent {
    u64 start;
    u64 length;
} Extent;

/* Where a bucket's items lie, or those of one of its tiles: one run in each of some neighbouring
 * tiles of the range that it was cut from. */
typedef struct Source {
    u64 base;   /* that range's first item */
    u64 column; /* the entry for that range's first tile in its level's table */
    u32 pitch;  /* from there to the next bucket's column */
    u32 first_run;
    u32 end_run;
    u32 skip; /* items of the first run that belong to an earlier tile */
} Source;

/* Cells divide the codes from `low` to `high` evenly, less one gap. */
typedef struct Cells {
    u64 low;
    u64 high;
    u32 shift; /* brings the span down to 32 bits, in which the next three count */
    u32 gap_start;
    u32 gap_end;
    u32 scale; /* cells a code, times 2^32 */
} Cells;

/* A range that is being cut into buckets. */
typedef struct Cut {
    Extent extent;
    Cells cells;
    u64 table; /* its first entry */
    u32 first_tile;
    u32 tiles;
    u32 first_bucket;
    u32 buckets;
    u32 distinct; /* codes among the splitters */
    u32 depth;    /* steps of binary search among the splitters that share a cell */
    u32 has_ties; /* so many keys equal a splitter that their positions must tell them apart */
    u32 unused;
} Cut;

typedef struct Tile {
    Source source;
    u32 cut;
    u32 number; /* within the cut */
    u32 length;
    u32 unused;
} Tile;

/* Tells items apart by code, and then by their position in the range. A cut's last one is above
 * every item. */
typedef struct Splitter {
    u64 code;
    u64 position;
    u32 distinct; /* different codes among the splitters before its own */
    u32 unused;
} Splitter;

/* A sampled key, and how many samples come before it in each of RANK_PARTS parts of the sample. */
typedef struct __attribute__((aligned(16))) Ranked {
    u64 key;
    u16 before[RANK_PARTS];
} Ranked;

typedef struct LevelCounts {
    u32 tiles;
    u32 ordered_tiles;
    u32 table_lines;
    u32 buckets;
} LevelCounts;

/* One level of partitioning. */
typedef struct Level {
    u64 counts_at;
    u64 cuts_at;
    u64 splitters_at; /* one for each bucket */
    u64 cells_at;     /* a byte for each cell: the splitter codes in lower cells */
    u64 tiles_at;
    u64 ordered_tiles_at; /* as they are partitioned; may be the same list */
    u64 table_at;         /* u16 [cut][bucket][tile]: where the bucket's run starts in the tile */
    u64 buckets_at;       /* a Source each */
    u64 ranked_at;        /* a Ranked for each sample, if is_ranked */
    u64 bucket_length;    /* what to aim for */
    u64 smooth_length;    /* the same where keys are spread evenly; 0 to take no notice of that */
    u32 tile_length;      /* 0 for no level */
    u32 max_buckets;
    u32 slack; /* a bucket may end up to 1 / slack of its length late, where its last cell ends */
    u32 oversampling; /* samples a bucket, at most */
    u32 most_samples; /* of one range */
    u32 is_ranked;    /* rank_samples has ordered the sample */
    u32 tiles_a_row;  /* where the level cuts rows */
    u32 cluster_bits; /* samples are taken 2^cluster_bits neighbours at a time */
} Level;

/* The rows, or one list of segments. */
typedef struct Ranges {
    u64 row_length; /* 0 for segments */
    u64 row_count;
    u64 last_short_by; /* where the rows are the pieces of one array */
    u64 count_at;      /* u32 */
    u64 list_at;       /* u32 segment numbers */
} Ranges;

/* One low-digit-first pass, whose table and tiles are described by the level `to`. */
typedef struct DigitPass {
    u64 prefixes_at; /* u32 [tile][digit]: counts of the earlier tiles of the strip */
    u64 spare_keys_at;
    u64 spare_values_at;
    u32 shift;
    u32 strip_tiles;
    u32 strips; /* in each row */
    u32 fills;  /* a key is its digit, so the counts alone give the output */
} DigitPass;

enum ValuesIn { VALUES_NONE, VALUES_LOADED, VALUES_FROM_POSITION };

typedef struct SortParams {
    u32 seed;
    u32 values_in;       /* enum ValuesIn */
    u32 widens;          /* 32-bit indices are stored as 64-bit ones */
    u32 stores_keys;     /* 0 where the caller wants only indices */
    u32 capacity;        /* the longest range that is sorted in one piece */
    u32 capacity_bits;   /* networks: its logarithm */
    u32 lookahead;       /* how many groups ahead a group prefetches */
    u32 kept;            /* sort_rows: if not 0, only so many of each row are stored */
    u32 counts_to_clear; /* a lone sampling group saves the plan a fill */
    u64 count;
    u64 needless_at; /* see Job */
    KeyOrder order;
    Ranges ranges; /* the work, unless `from` is a level: then its buckets are */
    Level from;
    Level to;
    DigitPass digits;
    /* The buckets that were over `capacity`: a Source each, or once sorted in pieces an Extent. */
    u64 overflow_count_at; /* u32 */
    u64 overflows_at;
} SortParams;

enum { MAX_CLASSES = 14 };

/* Class c takes the segments with limits[c] < length <= limits[c + 1]. */
typedef struct SegmentParams {
    u64 count;
    u64 segment_count;
    u64 limits[MAX_CLASSES + 1];
    u64 lists_at[MAX_CLASSES];
    u64 counts_at; /* a u32 for each class */
    u64 broken_at; /* u32: set if the offsets break their rules */
    u32 classes;
    u32 key_bytes;   /* 0 if keys are not written */
    u32 value_bytes; /* as stored */
    u32 values_in;   /* enum ValuesIn */
} SegmentParams;

typedef struct GatherParams {
    u64 count;
    u64 row_length; /* 0 where indices count from the array's start */
    u64 pieces;
} GatherParams;

#endif
