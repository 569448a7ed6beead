/* Polls a list of codes for a pivot, and for signs that it has few values. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_PIVOTS_H
#define UNISORT_BACKEND_OPENCL_CPU_PIVOTS_H

#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/worker.h"

enum { POLLED = 16 };

/* What a few codes drawn from a list say of it. */
typedef struct Poll {
    Code median;
    bool has_lower; /* than the median */
    u32 equal_pairs;
} Poll;

INLINE u32 next_random(u32 random) {
    return random * 1664525 + 1013904223; /* the generator of Numerical Recipes */
}

/* Sets each rank to the number of codes that are below its own. */
INLINE void rank_codes(const Code *codes, u32 count, Code *ranks) {
    VECTOR_LOOP
    for (u32 i = 0; i < count; i++)
        ranks[i] = 0;
    for (u32 other = 0; other < count; other++) {
        VECTOR_LOOP
        for (u32 i = 0; i < count; i++)
            ranks[i] += codes[other] < codes[i];
    }
}

/* The number of the code whose rank is nearest to `wanted`. Of two, the higher rank wins. */
INLINE u32 nearest_rank(const Code *ranks, u32 count, u32 wanted) {
    u32 best = ~0U;
    VECTOR_LOOP
    for (u32 i = 0; i < count; i++) {
        u32 rank = (u32)ranks[i];
        u32 distance = rank < wanted ? 2 * (wanted - rank) + 1 : 2 * (rank - wanted);
        best = MIN(best, distance << 16 | i);
    }
    return best & 0xffff;
}

FUNCTION void take_poll(const Worker *worker, GLOBAL const Code *codes, u32 count, Poll *poll) {
    Code drawn[POLLED], ranks[POLLED];
    u32 stretch = count / POLLED, random = worker->job.seed + count;
    for (u32 i = 0; i < POLLED; i++)
        drawn[i] = codes[i * stretch + (u32)((u64)(random = next_random(random)) * stretch >> 32)];
    rank_codes(drawn, POLLED, ranks);
    u32 equal_pairs = POLLED * (POLLED - 1) / 2, middle = nearest_rank(ranks, POLLED, POLLED / 2);
    for (u32 i = 0; i < POLLED; i++)
        equal_pairs -= (u32)ranks[i];
    poll->median = drawn[middle];
    poll->has_lower = ranks[middle] > 0;
    poll->equal_pairs = equal_pairs;
}

#endif
