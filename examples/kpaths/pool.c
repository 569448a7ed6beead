#include "pool.h"

#include "arrays.h"

enum { ORIGIN, COST_LOW, COST_HIGH, WORDS }; /* of a candidate's key, the least weighty first */

static u64 word_of(const Candidate *candidate, int word) {
    if (word == ORIGIN)
        return (u64)candidate->path << 32 | candidate->position;
    return word == COST_LOW ? candidate->cost.low : candidate->cost.high;
}

static bool precedes(const Candidate *a, const Candidate *b) {
    int word = COST_HIGH;
    while (word > ORIGIN && word_of(a, word) == word_of(b, word))
        word--;
    return word_of(a, word) < word_of(b, word);
}

bool pool_create(Pool *pool, u32 k, u32 largest_batch) {
    size_t room = 2 * (size_t)k + largest_batch;
    *pool = (Pool){.cutoff.path = NONE};
    return RESIZE(pool->heap, room) && RESIZE(pool->spare, room) && RESIZE(pool->words, room) &&
           RESIZE(pool->order, room);
}

void pool_free(Pool *pool) {
    free(pool->heap);
    free(pool->spare);
    free(pool->words);
    free(pool->order);
}

static void rise(Pool *pool, u32 place, Candidate candidate) {
    for (; place > 0 && precedes(&candidate, &pool->heap[(place - 1) / 2]); place = (place - 1) / 2)
        pool->heap[place] = pool->heap[(place - 1) / 2];
    pool->heap[place] = candidate;
}

void pool_add(Pool *pool, Candidate candidate) {
    rise(pool, pool->count++, candidate);
}

/* The gap sinks to a leaf, and the last candidate rises from there. */
Candidate pool_take(Pool *pool) {
    Candidate *heap = pool->heap, best = heap[0];
    u32 gap = 0, count = --pool->count;
    for (u32 child = 1; child < count; gap = child, child = 2 * child + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        heap[gap] = heap[child];
    }
    rise(pool, gap, heap[count]);
    return best;
}

bool pool_leads(const Pool *pool, const Pool *other) {
    return pool->count > 0 && precedes(&pool->heap[0], &other->heap[0]);
}

/* One stable sort for each word that is out of order. A sorted array is a heap too. */
static bool rank(Pool *pool, Searcher *searcher) {
    for (int word = 0; word < WORDS; word++) {
        bool is_sorted = true;
        for (u32 i = 0; i < pool->count; i++) {
            pool->words[i] = word_of(&pool->heap[i], word);
            is_sorted &= i == 0 || pool->words[i - 1] <= pool->words[i];
        }
        if (is_sorted)
            continue;
        if (!searcher_argsort(searcher, pool->words, pool->count, pool->order))
            return false;
        memcpy(pool->spare, pool->heap, pool->count * sizeof(Candidate));
        for (u32 i = 0; i < pool->count; i++)
            pool->heap[i] = pool->spare[pool->order[i]];
    }
    return true;
}

bool pool_trim(Pool *pool, Searcher *searcher, u32 wanted) {
    if (pool->count < (pool->cutoff.path == NONE ? wanted : 2 * wanted))
        return true;
    if (!rank(pool, searcher))
        return false;
    pool->count = wanted;
    pool->cutoff = pool->heap[wanted - 1];
    return true;
}

Cost pool_limit(const Pool *pool, u32 path) {
    if (pool->cutoff.path == NONE)
        return NO_LIMIT;
    return cost_of(wide_of(pool->cutoff.cost) - (pool->cutoff.path < path));
}
