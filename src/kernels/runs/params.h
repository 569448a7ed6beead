/* What the planner tells the kernels that find runs, and what they leave each other in the
 * workspace, on GPUs and CPUs alike. Fields marked "at" are byte offsets into the workspace. */
#ifndef UNISORT_KERNELS_RUNS_PARAMS_H
#define UNISORT_KERNELS_RUNS_PARAMS_H

#include "kernels/key_order.h"

enum { WORD_MARKS = 32, MAX_SLICES = 256 };

/* 32 items. A marked item starts a run. */
typedef struct MarkWord {
    u32 marks;
    u32 before; /* marks in the earlier words of the strip */
} MarkWord;

/* The items of one group. */
typedef struct Strip {
    u32 marks;
    u32 last;        /* the last marked item, counted from the strip's start */
    u64 runs_before; /* filled in by the second pass */
} Strip;

/* What a look at some keys found. */
typedef struct Spread {
    u64 low; /* codes */
    u64 high;
    /* The bare codes of the first zero and the first NaN in a sort of keys alone; all ones if there
     * is none. */
    u64 first_zero;
    u64 first_nan;
} Spread;

/* Whether the keys are tallied, which makes the sort needless. */
typedef struct Choice {
    u32 span; /* slots of the table, which starts at spread.low; 0 if the keys are sorted */
    u32 unused;
    Spread spread;
} Choice;

/* A GPU cuts the codes into slices that a group can count on chip. Their numbers wrap round, so
 * that they can be measured before the lowest code is known. */
typedef struct Slices {
    u32 lengths[MAX_SLICES];
    u32 starts[MAX_SLICES]; /* the slices lie in the order of their numbers */
    u32 cursors[MAX_SLICES];
} Slices;

typedef struct TallyParams {
    u32 max_span;   /* 0 if the keys are never tallied */
    u32 surveys;    /* groups that look at the keys */
    u32 tables;     /* that are added up; each has room for max_span slots */
    u32 slice_bits; /* GPUs: a slice has 2^slice_bits codes */
    u32 slices;     /* GPUs: a power of two */
    u32 unused;
    u64 choice_at;   /* Choice */
    u64 spreads_at;  /* Spread, for each survey */
    u64 table_at;    /* u32: a count for each code, and later the number of its run */
    u64 slices_at;   /* GPUs: Slices */
    u64 low_bits_at; /* GPUs: u16 for each key, by slice. CPUs: u8 for each slot of each table. */
} TallyParams;

typedef struct RunParams {
    u64 count;
    u64 row_length; /* 0 for segments */
    u64 range_count;
    KeyOrder order;
    u32 count_bytes;  /* 0 without counts */
    u32 index_bytes;  /* 0 without the inverse */
    u32 source_bytes; /* of an index at sources_at; 0 if the keys were not moved */
    u32 strips;
    u32 strip_step;  /* whole words of marks; a strip's length is a multiple of it */
    u32 window_bits; /* GPUs: see deal_inverse.cl; 0 if the inverse is not dealt */
    u64 entries_at;  /* u64 */
    u64 cursors_at;  /* u32 for each window */
    u64 sources_at;  /* where each sorted key came from */
    u64 words_at;    /* MarkWord */
    u64 strips_at;   /* Strip */
    u64 broken_at;   /* u32: set if the offsets break their rules */
    TallyParams tally;
} RunParams;

#endif
