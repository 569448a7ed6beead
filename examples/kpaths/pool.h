/* The candidates for the next paths. They come by cost, and the older wins a tie. */
#ifndef UNISORT_KPATHS_POOL_H
#define UNISORT_KPATHS_POOL_H

#include "searcher.h"

typedef struct Candidate {
    Cost cost;
    u32 path, position; /* of its spur */
    u32 last_arc;
} Candidate;

typedef struct Pool {
    Candidate *heap; /* binary, with the best first */
    u32 count;
    Candidate
        cutoff; /* none that comes after it is needed; its `path` is NONE until one is known */
    Candidate *spare;
    u64 *words;
    u32 *order;
} Pool;

/* For `k` paths, with a trim after each batch. False if memory has run out; free it even then. */
bool pool_create(Pool *pool, u32 k, u32 largest_batch);
void pool_free(Pool *pool);

void pool_add(Pool *pool, Candidate candidate);
Candidate pool_take(Pool *pool);

/* Whether `pool` has a candidate before all those of `other`, which is not empty. */
bool pool_leads(const Pool *pool, const Pool *other);

/* Ranks the candidates and keeps the `wanted` best, if there are enough to pay for that. */
bool pool_trim(Pool *pool, Searcher *searcher, u32 wanted);

/* The most that a candidate from `path` may cost to be of use. */
Cost pool_limit(const Pool *pool, u32 path);

#endif
