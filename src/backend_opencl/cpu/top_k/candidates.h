/* A list of candidates in input order, and cutting it down to its best k in linear time. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TOP_K_CANDIDATES_H
#define UNISORT_BACKEND_OPENCL_CPU_TOP_K_CANDIDATES_H

#include "backend_opencl/cpu/top_k/codes.h"
#include "backend_opencl/cpu/top_k/params.h"

typedef struct Candidates {
    GLOBAL Code *codes;
    GLOBAL u32 *positions;
    GLOBAL Code *spare;
    u32 count;
    u32 dice;
} Candidates;

INLINE void add_candidates(Candidates *list, Codes codes, Vector positions, u32 chosen) {
    keep_codes(list->codes + list->count, codes, chosen);
    list->count += keep_lanes(list->positions + list->count, positions, chosen);
}

/* ---- Comparing each with all, which has no branch to mispredict ---- */

enum {
    /* Up to this many codes, that is quicker than a round of quickselect. */
    FEW_CODES = 4 * LANES,
    /* Ranking this many candidates too many is quicker than cutting them first. */
    RANKED_EXCESS = 2 * LANES,
    MAX_RANKED_CODES = MAX_RANKED + RANKED_EXCESS
};

/* Completes the last vector with codes that are below none. */
INLINE void pad_codes(GLOBAL Code *codes, u32 count) {
    store_code_vector(codes + count, (Code)-1);
}

/* For each lane of `own`, how many codes of a padded list are below it. */
INLINE SignedCodes count_below(GLOBAL const Code *codes, size_t count, Codes own) {
    enum { SUMS = 4 }; /* which need not wait for each other */
    SignedCodes below[SUMS] = {0, 0, 0, 0};
    NO_UNROLL
    for (size_t other = 0; other < count; other += SUMS) {
        UNROLL_FULLY
        for (int i = 0; i < SUMS; i++)
            below[i] -= codes[other + i] < own;
    }
    return (below[0] + below[1]) + (below[2] + below[3]);
}

/* The list's positions in a stable sort by code. */
INLINE void rank_few(const Candidates *list, u32 in_order[MAX_RANKED_CODES]) {
    union {
        Codes vectors[MAX_RANKED_CODES / LANES];
        Code at[MAX_RANKED_CODES];
    } below;
    u8 ties_placed[MAX_RANKED_CODES] = {0};
    pad_codes(list->codes, list->count);
    for (u32 at = 0; at < list->count; at += LANES)
        below.vectors[at / LANES] = CONVERT(
            count_below(list->codes, list->count, load_code_vector(list->codes + at)), CODE_TYPE);
    SCALAR_LOOP
    for (size_t i = 0; i < list->count; i++)
        in_order[below.at[i] + ties_placed[below.at[i]]++] = list->positions[i];
}

/* ---- The code of a given rank, where 0 is the least ---- */

/* It is the greatest code with at most `rank` below it. */
INLINE Code code_among_few(GLOBAL Code *codes, u32 count, u32 rank) {
    Codes greatest = 0;
    pad_codes(codes, count);
    for (u32 at = 0; at < count; at += LANES) {
        Codes own = load_code_vector(codes + at);
        greatest =
            count_below(codes, count, own) <= (SignedKey)rank ? MAX(greatest, own) : greatest;
    }
    return ~least_lane(~greatest);
}

/* The code of a random sample that is likely to lie just past `rank`, seen from the nearer end. */
INLINE Code choose_pivot(GLOBAL const Code *codes, u32 count, u32 rank, GLOBAL Code *sample,
                         u32 *dice) {
    enum { SAMPLES = 16 };
    u32 stride = count / SAMPLES;
    *dice = *dice * 1664525 + 1013904223;
    codes += (u64)*dice * stride >> 32;
    UNROLL_FULLY
    for (size_t i = 0; i < SAMPLES; i++)
        sample[i] = codes[i * stride];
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
        Codes some = load_code_vector(codes + at);
        split.below += popcount(lanes_where(some < pivot) & first_lanes(count - at));
        split.up_to += popcount(lanes_where(some <= pivot) & first_lanes(count - at));
    }
    return split;
}

INLINE void keep_between(GLOBAL const Code *codes, u32 count, Code low, Code high,
                         GLOBAL Code *to) {
    for (u32 at = 0; at < count; at += LANES) {
        Codes some = load_code_vector(codes + at);
        u32 chosen = lanes_where(some - low <= high - low) & first_lanes(count - at);
        keep_codes(to, some, chosen);
        to += popcount(chosen);
    }
}

/* Quickselect, with random pivots, so that no input is slow. It leaves the list as it is. */
FUNCTION Code code_among_many(Candidates list, u32 rank) {
    GLOBAL Code *codes = list.codes;
    u32 count = list.count;
    for (; count > FEW_CODES; codes = list.spare) {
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
    return list->count <= FEW_CODES ? code_among_few(list->codes, list->count, rank)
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
        Codes codes = load_code_vector(list->codes + at);
        u32 present = first_lanes(count - at), ties = lanes_where(codes == border) & present;
        if (RARELY(popcount(ties) > ties_wanted))
            ties = lowest_set(ties, ties_wanted);
        ties_wanted -= popcount(ties);
        add_candidates(list, codes, load_unaligned(list->positions + at),
                       (lanes_where(codes < border) & present) | ties);
    }
    return border;
}

#endif
