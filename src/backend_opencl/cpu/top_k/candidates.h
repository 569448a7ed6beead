/* A list of candidates in input order, and cutting it down to its best k in linear time. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TOP_K_CANDIDATES_H
#define UNISORT_BACKEND_OPENCL_CPU_TOP_K_CANDIDATES_H

#include "backend_opencl/cpu/top_k/codes.h"

typedef struct Candidates {
    GLOBAL Code *codes;
    GLOBAL u32 *positions;
    GLOBAL Code *spare;
    u32 count;
    u32 dice;
} Candidates;

INLINE void add_candidates(Candidates *list, Codes codes, Vector positions, u32 chosen) {
    pack_codes(list->codes + list->count, codes, chosen);
    pack_words(list->positions + list->count, positions, chosen);
    list->count += popcount(chosen);
}

/* ---- The code of a given rank, where 0 is the least ---- */

/* Compares each with all, which has no branch to mispredict. */
INLINE Code code_among_few(GLOBAL const Code *codes, u32 count, u32 rank) {
    Codes least = (Code)-1;
    for (u32 at = 0; at < count; at += LANES) {
        Codes own = padded_from(load_codes(codes + at), count - at, (Code)-1);
        SignedCodes up_to_own = 0;
        SCALAR_LOOP
        for (u32 other = 0; other < count; other++)
            up_to_own -= codes[other] <= own;
        least = up_to_own > (SignedKey)rank ? MIN(least, own) : least;
    }
    return least_lane(least);
}

/* The code of a random sample that is likely to lie just past `rank`, seen from the nearer end.
 * The sample is left behind the codes' end. */
INLINE Code choose_pivot(GLOBAL const Code *codes, u32 count, u32 rank, GLOBAL Code *sample,
                         u32 *dice) {
    enum { SAMPLES = 16 };
    for (int i = 0; i < SAMPLES; i++) {
        *dice = *dice * 1664525 + 1013904223;
        sample[i] = codes[(u64)*dice * count >> 32];
    }
    u32 place = (u32)((u64)rank * SAMPLES / count);
    return code_among_few(sample, SAMPLES, place < SAMPLES / 2 ? place + 1 : place - 1);
}

typedef struct Split {
    u32 below;
    u32 up_to;
} Split;

INLINE Split split_at(GLOBAL const Code *codes, u32 count, Code pivot) {
    Split split = {0, 0};
    for (u32 at = 0; at < count; at += LANES) {
        Codes some = load_codes(codes + at);
        split.below += popcount(lanes_where(some < pivot) & first_lanes(count - at));
        split.up_to += popcount(lanes_where(some <= pivot) & first_lanes(count - at));
    }
    return split;
}

INLINE void keep_between(GLOBAL const Code *codes, u32 count, Code low, Code high,
                         GLOBAL Code *to) {
    for (u32 at = 0; at < count; at += LANES) {
        Codes some = load_codes(codes + at);
        u32 chosen = lanes_where(some - low <= high - low) & first_lanes(count - at);
        pack_codes(to, some, chosen);
        to += popcount(chosen);
    }
}

/* Quickselect, with random pivots, so that no input is slow. It leaves the list as it is. */
FUNCTION Code code_among_many(Candidates list, u32 rank) {
    GLOBAL const Code *codes = list.codes;
    u32 count = list.count;
    for (; count > 3 * LANES; codes = list.spare) {
        Code pivot = choose_pivot(codes, count, rank, list.spare + count, &list.dice);
        Split split = split_at(codes, count, pivot);
        if (split.below <= rank && rank < split.up_to)
            return pivot;
        bool is_below = rank < split.below;
        keep_between(codes, count, is_below ? 0 : pivot + 1, is_below ? pivot - 1 : (Code)-1,
                     list.spare);
        count = is_below ? split.below : count - split.up_to;
        rank -= is_below ? 0 : split.up_to;
    }
    return code_among_few(codes, count, rank);
}

INLINE Code code_of_rank(const Candidates *list, u32 rank) {
    return list->count <= 3 * LANES ? code_among_few(list->codes, list->count, rank)
                                    : code_among_many(*list, rank);
}

/* ---- Cutting ---- */

/* The lowest `count` of the bits. */
INLINE u32 lowest_set(u32 bits, u32 count) {
    u32 rest = bits;
    for (; count > 0; count--)
        rest &= rest - 1;
    return bits ^ rest;
}

/* Keeps the best k of at least k, in their order, and returns the code of the last of them. */
INLINE Code keep_best(Candidates *list, u32 k) {
    Code border = code_of_rank(list, k - 1);
    u32 count = list->count, ties_wanted = k - split_at(list->codes, count, border).below;
    list->count = 0;
    for (u32 at = 0; list->count < k; at += LANES) {
        Codes codes = load_codes(list->codes + at);
        u32 present = first_lanes(count - at), ties = lanes_where(codes == border) & present;
        if (RARELY(popcount(ties) > ties_wanted))
            ties = lowest_set(ties, ties_wanted);
        ties_wanted -= popcount(ties);
        add_candidates(list, codes, load_unaligned(list->positions + at),
                       (lanes_where(codes < border) & present) | ties);
    }
    return border;
}

/* The places that the candidates from `at` on have in a stable sort of the list. */
INLINE Codes places_of(const Candidates *list, u32 at) {
    Codes own = load_codes(list->codes + at), numbers = CONVERT(LANE_NUMBERS + at, CODE_TYPE);
    SignedCodes ahead = 0;
    u32 other = 0;
    SCALAR_LOOP
    for (; other < at; other++)
        ahead -= list->codes[other] <= own;
    for (; other < MIN(at + LANES, list->count); other++)
        ahead -= numbers > other ? list->codes[other] <= own : list->codes[other] < own;
    SCALAR_LOOP
    for (; other < list->count; other++)
        ahead -= list->codes[other] < own;
    return CONVERT(ahead, CODE_TYPE);
}

#endif
