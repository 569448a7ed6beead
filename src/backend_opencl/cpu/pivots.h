/* Polls a list of codes for a pivot, and for signs of how best to sort it. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_PIVOTS_H
#define UNISORT_BACKEND_OPENCL_CPU_PIVOTS_H

#include "backend_opencl/cpu/worker.h"

enum { POLLED = 16 };

/* What a few codes drawn from a list say of it. */
typedef struct Poll {
    Code drawn[POLLED];
    Code median;
    bool has_lower; /* than the median */
    u32 equal_pairs;
} Poll;

INLINE u32 next_random(u32 random) {
    return random * 1664525 + 1013904223; /* the generator of Numerical Recipes */
}

/* The number of the code whose rank is nearest to the middle. Of two, the higher rank wins. */
INLINE u32 middle_rank(const Code *ranks) {
    u32 best = ~0U;
    VECTOR_LOOP
    for (u32 i = 0; i < POLLED; i++) {
        u32 rank = (u32)ranks[i], middle = POLLED / 2;
        u32 distance = rank < middle ? 2 * (middle - rank) + 1 : 2 * (rank - middle);
        best = MIN(best, distance << 16 | i);
    }
    return best & 0xffff;
}

FUNCTION void take_poll(const Worker *worker, GLOBAL const Code *codes, u32 count, Poll *poll) {
    Code *drawn = poll->drawn, ranks[POLLED] = {0};
    u32 stretch = count / POLLED, random = worker->job.seed + count;
    for (u32 i = 0; i < POLLED; i++)
        drawn[i] = codes[i * stretch + (u32)((u64)(random = next_random(random)) * stretch >> 32)];
    for (u32 other = 0; other < POLLED; other++) {
        VECTOR_LOOP
        for (u32 i = 0; i < POLLED; i++)
            ranks[i] += drawn[other] < drawn[i];
    }
    u32 equal_pairs = POLLED * (POLLED - 1) / 2, middle = middle_rank(ranks);
    for (u32 i = 0; i < POLLED; i++)
        equal_pairs -= (u32)ranks[i];
    poll->median = drawn[middle];
    poll->has_lower = ranks[middle] > 0;
    poll->equal_pairs = equal_pairs;
}

/* For lists that take no longer to partition than to poll. It finds only a median, of three. */
INLINE void take_quick_poll(GLOBAL const Code *codes, u32 count, Poll *poll) {
    Code a = codes[count / 4], b = codes[count / 2], c = codes[count - count / 4];
    poll->median = MAX(MIN(a, b), MIN(MAX(a, b), c));
    poll->has_lower = MIN(MIN(a, b), c) < poll->median;
    poll->equal_pairs = 0;
}

/* Whether any of the drawn codes differ, but not in the top `bits` bits of their span. */
INLINE bool has_close_codes(const Poll *poll, u32 bits) {
    Code lowest = ~(Code)0, highest = 0, nearest = ~(Code)0;
    for (u32 other = 0; other < POLLED; other++) {
        lowest = MIN(lowest, poll->drawn[other]);
        highest = MAX(highest, poll->drawn[other]);
        VECTOR_LOOP
        for (u32 i = 0; i < POLLED; i++)
            nearest = MIN(nearest, poll->drawn[i] - poll->drawn[other] - 1);
    }
    return nearest < (highest - lowest) >> bits;
}

#endif
