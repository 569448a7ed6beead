/* A stable partition of codes round a pivot, a vector at a time. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_PARTITION_H
#define UNISORT_BACKEND_OPENCL_CPU_PARTITION_H

#include "backend_opencl/cpu/compress.h"
#include "backend_opencl/cpu/worker.h"

/* Codes, and unless the keys are bare, a tag for each that says which item it stands for. Both
 * arrays have room for a vector more. */
typedef struct Tagged {
    GLOBAL Code *codes;
    GLOBAL u32 *tags;
} Tagged;

INLINE Tagged skip(Tagged list, size_t count) {
    return (Tagged){list.codes + count, list.tags + count};
}

enum { CODE_VECTORS = sizeof(Code) / sizeof(u32), ALL_LANES = (1 << LANES) - 1 };

/* LANES entries of a list, in registers. */
typedef struct Handful {
    Vector codes[CODE_VECTORS];
    Vector tags;
} Handful;

INLINE Handful take_handful(Tagged list, bool has_tags) {
    Handful handful;
    UNROLL_FULLY
    for (int i = 0; i < CODE_VECTORS; i++)
        handful.codes[i] = load_unaligned((GLOBAL const Vector *)list.codes + i);
    handful.tags = has_tags ? load_unaligned(list.tags) : 0;
    return handful;
}

/* A bit for each entry whose code is below `limit`. */
INLINE u32 entries_below(const Handful *handful, Code limit) {
#if KEY_BYTES == 8
    return wide_lanes_below(handful->codes[0], limit) | wide_lanes_below(handful->codes[1], limit)
                                                            << LANES / 2;
#else
    return lanes_below(handful->codes[0], limit);
#endif
}

/* Writes the entries whose bits are set, and returns their number. */
INLINE size_t keep_entries(Tagged to, const Handful *handful, u32 bits, bool has_tags) {
    if (has_tags)
        keep_lanes(to.tags, handful->tags, bits);
#if KEY_BYTES == 8
    size_t kept = keep_wide_lanes(to.codes, handful->codes[0], bits % (1 << LANES / 2));
    return kept + keep_wide_lanes(to.codes + kept, handful->codes[1], bits >> LANES / 2);
#else
    return keep_lanes(to.codes, handful->codes[0], bits);
#endif
}

INLINE size_t partition_entries(Tagged list, size_t count, Code pivot, Tagged lower,
                                bool has_tags) {
    size_t moved = 0, at = 0;
    NO_UNROLL
    for (; at + 4 * LANES <= count; at += 4 * LANES) {
        Handful h[4];
        u32 b[4];
        UNROLL_FULLY
        for (int k = 0; k < 4; k++) {
            h[k] = take_handful(skip(list, at + k * LANES), has_tags);
            b[k] = entries_below(&h[k], pivot);
        }
        UNROLL_FULLY
        for (int k = 0; k < 4; k++) {
            keep_entries(skip(list, at + k * LANES - moved), &h[k], b[k] ^ ALL_LANES, has_tags);
            moved += keep_entries(skip(lower, moved), &h[k], b[k], has_tags);
        }
    }
    NO_UNROLL
    for (; at + LANES <= count; at += LANES) {
        Handful handful = take_handful(skip(list, at), has_tags);
        u32 below = entries_below(&handful, pivot);
        keep_entries(skip(list, at - moved), &handful, below ^ ALL_LANES, has_tags);
        moved += keep_entries(skip(lower, moved), &handful, below, has_tags);
    }
    Handful last = take_handful(skip(list, at), has_tags);
    u32 below = entries_below(&last, pivot);
    keep_entries(skip(list, at - moved), &last, below ^ ALL_LANES, has_tags);
    return moved + keep_entries(skip(lower, moved), &last, below % (1 << (count - at)), has_tags);
}

/* Moves the entries below `pivot` to `lower` and returns their number. The others close up. */
FUNCTION size_t partition(const Worker *worker, const Tagged *list, size_t count, Code pivot,
                          const Tagged *lower) {
    return is_bare(worker) ? partition_entries(*list, count, pivot, *lower, false)
                           : partition_entries(*list, count, pivot, *lower, true);
}

/* ---- Pivots ---- */

/* Sets each rank to the number of codes in the sample that are below its own. */
INLINE void rank_sample(const Code *sample, u32 count, Code *ranks) {
    VECTOR_LOOP
    for (u32 i = 0; i < count; i++)
        ranks[i] = 0;
    for (u32 other = 0; other < count; other++) {
        VECTOR_LOOP
        for (u32 i = 0; i < count; i++)
            ranks[i] += sample[other] < sample[i];
    }
}

/* The number of the sample whose rank is nearest to `wanted`. Of two, the higher rank wins. */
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

#endif
