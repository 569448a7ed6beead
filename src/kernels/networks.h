/* Sorting networks on the HELD words in a work-item's registers. All loops unroll, so that every
 * index is a constant. */
#ifndef UNISORT_KERNELS_NETWORKS_H
#define UNISORT_KERNELS_NETWORKS_H

#include "kernels/group.h"

INLINE void order_pair(u32 word[HELD], u32 i, u32 j) {
    u32 low = min(word[i], word[j]);
    word[j] = max(word[i], word[j]);
    word[i] = low;
}

/* Batcher's odd-even merge of each pair of neighbouring sorted runs of `run` words. */
INLINE void merge_held_runs(u32 word[HELD], u32 run) {
    FOR_EACH (level, HELD_BITS) {
        u32 gap = run >> level;
        FOR_EACH (i, HELD) {
            u32 within = i & (2 * run - 1);
            if (level == 0 ? within < run : (i & gap) != 0 && within + gap < 2 * run)
                order_pair(word, i, i + gap);
        }
    }
}

INLINE void sort_held(u32 word[HELD]) {
    FOR_EACH (level, HELD_BITS)
        merge_held_runs(word, 1u << level);
}

INLINE void sort_held_bitonic(u32 word[HELD]) {
    FOR_EACH (level, HELD_BITS) {
        u32 gap = HELD / 2 >> level;
        FOR_EACH (i, HELD) {
            if ((i & gap) == 0)
                order_pair(word, i, i + gap);
        }
    }
}

INLINE u32 keep_half(u32 mine, u32 theirs, bool upper) {
    return upper ? max(mine, theirs) : min(mine, theirs);
}

/* Bitonic sort across each aligned set of `width` lanes, a power of two up to LANES. A merge starts
 * against the mirror image of the other half, so that all runs ascend. */
INLINE void sort_across_lanes(LOCAL u32 *words, u32 word[HELD], u32 width) {
    sort_held(word);
    for (u32 run = 1; run < width; run *= 2) {
        u32 theirs[HELD];
        lanes_exchange(words, word, theirs, 2 * run - 1);
        FOR_EACH (k, HELD)
            word[k] = keep_half(word[k], theirs[HELD - 1 - k], lane_id() & run);
        for (u32 gap = run / 2; gap > 0; gap /= 2) {
            lanes_exchange(words, word, theirs, gap);
            FOR_EACH (k, HELD)
                word[k] = keep_half(word[k], theirs[k], lane_id() & gap);
        }
        sort_held_bitonic(word);
    }
}

#endif
