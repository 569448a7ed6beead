/* What the CPU's top-k solver and its kernels agree on. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TOP_K_PARAMS_H
#define UNISORT_BACKEND_OPENCL_CPU_TOP_K_PARAMS_H

#include "kernels/key_order.h"

enum {
    /* Up to this k, the best are put in order by comparing each with all. A larger k is left in
     * input order, for a sort to finish. */
    MAX_RANKED = 64,
    /* Up to this k, short rows keep their best in registers. */
    MAX_INSERTED = 16,
    /* A range with this many keys for each of the k is searched by blocks. */
    MIN_BLOCKED_SHARE = 64,
    MIN_BLOCKED_KEYS = 1024,
    /* Vectors are stored whole, so lists need this much room past their end. */
    LIST_OVERRUN = 48
};

typedef struct CpuTopKParams {
    u32 seed;
    u32 index_bytes;
    KeyOrder order;
    u64 k;
    u64 count;
    u64 row_length;  /* 0 for segments */
    u64 range_count; /* rows or segments */
    u64 pitch;       /* take_first: from one sorted range to the next; 0 if the offsets say */
    u32 pieces;
    u32 cuts_ranges; /* or else each piece is a whole number of rows */

    /* Byte offsets into the workspace. */
    u64 finalists; /* u64: two lists of k input positions for each piece */
    /* Each piece has its own copy of the rest, desk_bytes after the one before. */
    u64 desk_bytes;
    u64 codes;     /* Code: the candidates' */
    u64 positions; /* u32: the candidates' */
    u64 spare;     /* Code: those that the search for the k-th has not ruled out */
    u64 blocks;    /* u32: the numbers of the blocks that are candidates */
} CpuTopKParams;

#endif
