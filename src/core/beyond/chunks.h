/* How a call is cut into chunks, and what each pass does with each. All of it is plain data.
 *
 * Short rows and segments go in groups, and need one pass. A longer range is cut into parts, which
 * the first pass makes into sorted runs. A later pass merges up to `fan_in` runs into one: for each
 * chunk's worth of the result, the host finds which stretch of each run belongs there, and the
 * device sorts those together. They arrive in the order of their runs, so ties stay in order.
 * Top-k is the same, with every run cut off after k items. */
#ifndef UNISORT_CORE_BEYOND_CHUNKS_H
#define UNISORT_CORE_BEYOND_CHUNKS_H

#include "core/call.h"

enum {
    MIN_CHUNK_ITEMS = UNISORT_ODD_EVEN_LIMIT, /* so that odd-even's rows are never cut */
    MAX_FAN_IN = 256
};

typedef enum ChunkKind {
    CHUNK_GROUP, /* whole rows or segments */
    CHUNK_PART,  /* of one range */
    CHUNK_GAP    /* items outside all segments */
} ChunkKind;

typedef struct Chunk {
    ChunkKind kind;
    uint64_t begin; /* in the input */
    uint64_t count;
    uint64_t first_range;
    uint64_t ranges;       /* of a group */
    uint64_t range_begin;  /* of a part's range */
    uint64_t range_length; /* likewise */
    uint64_t scratch_at;   /* where the group, or the part's range, starts in the scratch */
} Chunk;

typedef struct Division {
    const Call *call;
    uint64_t chunk_items; /* at most */
    uint64_t fan_in;
    uint64_t kept;    /* of each run: k, or all */
    bool is_in_place; /* then only the last pass writes to the caller's arrays */
    uint32_t passes;
    uint64_t scratch_items;
    uint64_t most_ranges; /* in one group */
    Chunk *chunks;
    size_t chunk_count;
} Division;

/* Host arrays of keys, and of values or indices. */
typedef enum Store { STORE_INPUT, STORE_OUTPUT, STORE_SCRATCH, STORE_SPARE, STORE_COUNT } Store;

typedef struct Spot {
    Store store;
    uint64_t item;
} Spot;

typedef enum ErrandKind { ERRAND_NONE, ERRAND_COPY, ERRAND_SORT, ERRAND_MERGE } ErrandKind;

/* One pass's work on one chunk. */
typedef struct Errand {
    ErrandKind kind;
    unisort_problem problem; /* for the device; a copy has only its count */
    Spot from;
    Spot to;
    uint64_t index_base;  /* sorts: added to the indices that the device makes */
    uint64_t places_over; /* sorts: top-k's places after the results, which the host fills */

    /* Merges take `problem.count` items, from number `rank` of the merged runs on. */
    uint64_t rank;
    uint64_t run_count;
    uint64_t run_stride;
    uint64_t run_items;
    uint64_t last_run_items;
} Errand;

/* The passes after the first that a range of this length takes. */
uint32_t us_merges_for(uint64_t length, uint64_t chunk_items);

uint64_t us_longest_range(const Call *call);

/* A division with no chunks listed yet. */
Division us_division(const Call *call, uint64_t chunk_items);

/* The caller frees `chunks`, also after a failure. */
unisort_status us_list_chunks(Division *division);

/* In errands.c. */
Errand us_errand(const Division *division, const Chunk *chunk, uint32_t pass);

#endif
