/* A stable partition of codes round a pivot, a vector at a time. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_PARTITION_H
#define UNISORT_BACKEND_OPENCL_CPU_PARTITION_H

#include "backend_opencl/cpu/compress.h"
#include "backend_opencl/cpu/worker.h"

/* Codes, and unless the keys are bare, a tag for each that says which item it stands for. Both
 * arrays have room for PARTITION_OVERRUN more. */
typedef struct Tagged {
    GLOBAL Code *codes;
    GLOBAL u32 *tags;
} Tagged;

INLINE Tagged skip(Tagged list, long count) {
    return (Tagged){list.codes + count, list.tags + count};
}

INLINE u32 in_whole_vectors(u32 count) {
    return (count + LANES - 1) / LANES * LANES;
}

enum {
    CODE_VECTORS = sizeof(Code) / sizeof(u32),
    CODE_LANES = LANES / CODE_VECTORS,
    /* Two such armfuls fit the registers. */
    HANDFULS = (VECTOR_BYTES == 64 ? 4 : 2) / CODE_VECTORS,
    ARMFUL = HANDFULS * LANES
};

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

/* A choice of a handful's entries: a bit for each, in one word for each vector of codes. */
typedef struct Choice {
    u32 bits[CODE_VECTORS];
} Choice;

/* Those of the `present` entries whose codes are below `limit`. */
INLINE Choice entries_below(const Handful *handful, Code limit, u32 present) {
    Choice below;
    UNROLL_FULLY
    for (int i = 0; i < CODE_VECTORS; i++)
        below.bits[i] = present >> i * CODE_LANES &
                        (KEY_BYTES == 8 ? wide_lanes_below(handful->codes[i], limit)
                                        : lanes_below(handful->codes[i], (u32)limit));
    return below;
}

/* Writes the chosen entries or the others, and returns the number chosen. */
INLINE size_t keep_entries(Tagged to, const Handful *handful, Choice choice, bool others,
                           bool has_tags) {
    size_t chosen = 0;
    u32 all_bits = 0;
    UNROLL_FULLY
    for (int i = 0; i < CODE_VECTORS; i++) {
        u32 bits = others ? ~choice.bits[i] % (1 << CODE_LANES) : choice.bits[i];
        GLOBAL Code *codes = to.codes + (others ? i * CODE_LANES - chosen : chosen);
        if (KEY_BYTES == 8)
            keep_wide_lanes(codes, handful->codes[i], bits);
        else
            keep_lanes(codes, handful->codes[i], bits);
        chosen += popcount(choice.bits[i]);
        all_bits |= bits << i * CODE_LANES;
    }
    if (has_tags)
        keep_lanes(to.tags, handful->tags, all_bits);
    return chosen;
}

enum {
    /* An errand for every 2 KiB of codes keeps the memory busy without holding a partition up. */
    ERRAND_SPACING = 2048 / sizeof(Code),
    /* The room for the lower half may be in another core's cache. */
    LOWER_AHEAD = 256
};

typedef struct Armful {
    Handful handfuls[HANDFULS];
} Armful;

INLINE Armful take_armful(Tagged list, bool has_tags) {
    Armful armful;
    UNROLL_FULLY
    for (int i = 0; i < HANDFULS; i++)
        armful.handfuls[i] = take_handful(skip(list, i * LANES), has_tags);
    return armful;
}

/* Only entries with a bit in `present` count as lower. Stores that follow each other in memory are
 * quicker than stores that alternate. */
INLINE size_t part_armful(const Armful *armful, u64 present, Code pivot, Tagged lower, Tagged upper,
                          bool has_tags) {
    const Handful *handfuls = armful->handfuls;
    Choice below[HANDFULS];
    UNROLL_FULLY
    for (int i = 0; i < HANDFULS; i++)
        below[i] = entries_below(&handfuls[i], pivot, (u32)(present >> i * LANES));
    size_t moved = 0;
    UNROLL_FULLY
    for (int i = 0; i < HANDFULS; i++)
        moved += keep_entries(skip(lower, moved), &handfuls[i], below[i], false, has_tags);
    UNROLL_FULLY
    for (int i = 0; i < HANDFULS; i++)
        upper = skip(upper, LANES - keep_entries(upper, &handfuls[i], below[i], true, has_tags));
    return moved;
}

/* Half an armful, to be written. */
INLINE void prefetch_entries(Tagged list, bool has_tags) {
    UNROLL_FULLY
    for (int at = 0; at < ARMFUL / 2; at += LINE_BYTES / sizeof(Code))
        PREFETCH_TO_WRITE(list.codes + at);
    UNROLL_FULLY
    for (int at = 0; at < ARMFUL / 2; at += LINE_BYTES / sizeof(u32))
        if (has_tags)
            PREFETCH_TO_WRITE(list.tags + at);
}

/* Each armful is loaded before the last is stored. A processor that has seen these loads depend on
 * these stores makes them wait for the stores' addresses, which halves the speed. */
INLINE size_t partition_entries(Tagged list, size_t count, Code pivot, Tagged lower, Tagged upper,
                                bool has_tags, Errands *errands) {
    size_t moved = 0, at = 0;
    Armful armful = take_armful(list, has_tags);
    NO_UNROLL
    for (; at + ARMFUL <= count; at += ARMFUL) {
        Armful next = take_armful(skip(list, at + ARMFUL), has_tags);
        prefetch_entries(skip(lower, moved + LOWER_AHEAD), has_tags);
        moved += part_armful(&armful, ~0UL, pivot, skip(lower, moved), skip(upper, at - moved),
                             has_tags);
        armful = next;
        if (errands && at % ERRAND_SPACING == 0)
            run_errand(errands);
    }
    return moved + part_armful(&armful, (1UL << (count - at)) - 1, pivot, skip(lower, moved),
                               skip(upper, at - moved), has_tags);
}

/* Moves the entries below `pivot` to `lower` and the others to `upper`, either of which may be the
 * list itself. Returns the number below. Bare keys run the `errands`, if there are any: that is for
 * where no network follows, which would hide them better. */
FUNCTION size_t partition(const Worker *worker, const Tagged *list, size_t count, Code pivot,
                          const Tagged *lower, const Tagged *upper, Errands *errands) {
    return is_bare(worker) ? partition_entries(*list, count, pivot, *lower, *upper, false, errands)
                           : partition_entries(*list, count, pivot, *lower, *upper, true, 0);
}

#endif
