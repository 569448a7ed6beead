/* Wide words never tie, so they are the quicker way where narrow ones would tie often. Neighbouring
 * ranges tend to be alike: once a worker has met many ties, it keeps to wide words for a while. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_WIDE_H
#define UNISORT_BACKEND_OPENCL_CPU_WIDE_H

#include "backend_opencl/cpu/batch.h"

enum {
    /* Narrow words that tie again and again take up to five times as long as wide ones. */
    WIDE_TURNS = 64,
    /* Up to this length, a wide network on bare keys beats narrow words even if those never tie. */
    ALWAYS_WIDE = 1024,
    /* And up to this one, wide words beat narrow ones whose ties are of equal keys. */
    WIDE_IF_TIED = !HAS_WIDE_MINIMUM ? 0
                   : KEY_BYTES == 8  ? 4096
                                     : 256
};

INLINE void expect_ties(Worker *worker) {
    worker->wide_turns = WIDE_TURNS;
}

INLINE bool takes_wide_turn(Worker *worker) {
    if (worker->wide_turns == 0)
        return false;
    worker->wide_turns--;
    return true;
}

/* ---- Bare keys ---- */

#define CODE_WIDTH (KEY_BYTES == 8 ? WIDE : NARROW)

/* Decides whether the networks are to sort the codes themselves, as words of CODE_WIDTH. */
INLINE bool sorts_by_code(Worker *worker, const Batch *batch) {
    if (KEY_BYTES <= 4 || !is_bare(worker))
        return is_bare(worker);
    bool is_short = batch->count > 1 || batch->all.count <= ALWAYS_WIDE;
    return (HAS_WIDE_MINIMUM && is_short) || takes_wide_turn(worker);
}

/* ---- 32-bit codes, each paired with a tag ---- */

INLINE bool sorts_by_pairs(Worker *worker) {
    return HAS_WIDE_PAIRS && takes_wide_turn(worker);
}

/* Leaves the bits of `tags` that are under `mask` in `sorted`, in the order of their codes. */
FUNCTION void sort_pairs(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                         GLOBAL const u32 *tags, u32 mask, GLOBAL u32 *sorted) {
    GLOBAL Vector *pairs = OWN(Vector, worker, pairs);
    size_t count = batch->all.count;
    for (size_t i = 0; i * LANES < count; i++) {
        Vector low = load_unaligned(tags + i * LANES) & mask,
               high = load_unaligned(codes + i * LANES);
        SHUFFLE(low, high, INTERLEAVED);
        pairs[2 * i] = low;
        pairs[2 * i + 1] = high;
    }
    sort_each_range(worker, batch, (GLOBAL u32 *)pairs, WIDE);
    for (size_t i = 0; i * LANES < count; i++)
        store_unaligned(sorted + i * LANES, PICK(pairs[2 * i], pairs[2 * i + 1], EVERY_OTHER, 0));
}

#endif
