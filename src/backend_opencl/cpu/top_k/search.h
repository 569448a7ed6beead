/* Finds a short list of candidates that holds the best k keys of a stretch of the input.
 *
 * The keys are parted into groups. At least k keys are as good as the k-th best of the groups'
 * least codes, so no worse key is wanted. That bound owes nothing to the order of the keys, and
 * finding it takes no branch that depends on them.
 *
 * In a long stretch, the groups are blocks of neighbours. The best k keys then lie in the best k
 * blocks, ties included, and the other blocks are never read again. In a short one they are
 * columns, whose least codes take no shuffles. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TOP_K_SEARCH_H
#define UNISORT_BACKEND_OPENCL_CPU_TOP_K_SEARCH_H

#include "backend_opencl/cpu/top_k/candidates.h"

enum {
    /* Far enough to cover the wait for memory. The processor's own prefetch stops at each page. */
    PREFETCH_KEYS = 4096 / KEY_BYTES,
    PREFETCH_BLOCKS = 8
};

typedef struct Stretch {
    KeyOrder order;
    GLOBAL const StoredKey *keys;
    u32 count;
    bool ends_input; /* so no vector may be read past its end */
} Stretch;

INLINE Codes whole_vector(const Stretch *stretch, size_t at) {
    return rough_codes(stretch->order, load_keys(stretch->keys + at));
}

/* Rough codes. Those past the end are the worst there is. */
INLINE Codes any_vector(const Stretch *stretch, u32 at) {
    u32 left = stretch->count - at;
    Codes keys = RARELY(stretch->ends_input) ? load_last_keys(stretch->keys + at, left)
                                             : load_keys(stretch->keys + at);
    return padded_from(rough_codes(stretch->order, keys), left, (Code)stretch->order.mask);
}

/* Once the list has k, a later key that ties with the bound cannot be among the best. */
INLINE void consider(Codes codes, u32 at, u32 present, Code bound, u32 k, Candidates *list) {
    u32 below = lanes_where(codes < bound), up_to = lanes_where(codes <= bound);
    add_candidates(list, codes, LANE_NUMBERS + at, (list->count < k ? up_to : below) & present);
}

/* Adds the keys of [from, to) that pass the bound. */
INLINE void collect(const Stretch *stretch, u32 from, u32 to, Code bound, u32 k, Candidates *list) {
    for (; from + LANES <= to; from += LANES)
        consider(tie_codes(stretch->order, whole_vector(stretch, from)), from, first_lanes(LANES),
                 bound, k, list);
    if (from < to)
        consider(tie_codes(stretch->order, any_vector(stretch, from)), from, first_lanes(to - from),
                 bound, k, list);
}

/* ---- By columns ---- */

/* With twice as many columns as k, about 1.4 k random keys pass the bound. */
INLINE Code bound_from_columns(const Stretch *stretch, u32 k, Candidates list) {
    list.count = (2 * k + LANES - 1) / LANES * LANES;
    if (stretch->count < 2 * list.count)
        return (Code)-1;
    for (u32 column = 0; column < list.count; column += LANES) {
        Codes least = (Code)-1;
        for (size_t at = column; at + LANES <= stretch->count; at += list.count) {
            prefetch_vector(stretch->keys + at + PREFETCH_KEYS);
            least = MIN(least, whole_vector(stretch, at));
        }
        store_code_vector(list.codes + column, tie_codes(stretch->order, least));
    }
    return code_of_rank(&list, k - 1);
}

INLINE void search_columns(const Stretch *stretch, u32 k, Candidates *list) {
    Code bound = bound_from_columns(stretch, k, *list);
    list->count = 0;
    collect(stretch, 0, stretch->count, bound, k, list);
}

/* ---- By blocks ---- */

/* The least codes of the LANES blocks from key `first` on. */
INLINE Codes least_of_blocks(const Stretch *stretch, size_t first, u32 block_keys) {
    Codes least[LANES];
    UNROLL_FULLY
    for (int block = 0; block < LANES; block++) {
        size_t at = first + (size_t)block * block_keys, end = at + block_keys;
        least[block] = (Code)-1;
        NO_UNROLL
        do {
            prefetch_vector(stretch->keys + at + PREFETCH_KEYS);
            least[block] = MIN(least[block], whole_vector(stretch, at));
        } while ((at += LANES) < end);
    }
    return least_of_each(least);
}

/* The same where the stretch ends among them. */
INLINE Codes least_of_last_blocks(const Stretch *stretch, u32 at, u32 block_keys) {
    EachCode least = {0};
    for (int block = 0; at < stretch->count; block++) {
        Codes some = (Code)-1;
        for (u32 end = MIN(at + block_keys, stretch->count); at < end; at += LANES)
            some = MIN(some, any_vector(stretch, at));
        least.lane[block] = least_lane(some);
    }
    return least.all;
}

INLINE void list_blocks(const Stretch *stretch, u32 block_keys, Candidates *list) {
    list->count = (stretch->count + block_keys - 1) / block_keys;
    for (u32 block = 0; block < list->count; block += LANES) {
        u32 at = block * block_keys;
        Codes least = at + LANES * block_keys <= stretch->count
                          ? least_of_blocks(stretch, at, block_keys)
                          : least_of_last_blocks(stretch, at, block_keys);
        store_code_vector(list->codes + block, tie_codes(stretch->order, least));
        store_unaligned(list->positions + block, LANE_NUMBERS + block);
    }
}

/* Blocks of about the root of count / k keys make the list of blocks as long as the keys of k. */
FUNCTION u32 search_blocks(Stretch stretch, u32 k, Candidates list, GLOBAL u32 *blocks) {
    u32 block_keys = MAX(1U << (bit_width(stretch.count / k) / 2), (u32)LANES);
    Candidates best = {list.codes, blocks, list.spare, 0, list.dice};
    list_blocks(&stretch, block_keys, &best);
    Code bound = keep_best(&best, k);

    list.count = 0;
    for (u32 i = 0; i < k; i++) {
        prefetch_vector(stretch.keys + blocks[MIN(i + PREFETCH_BLOCKS, k - 1)] * block_keys);
        u32 from = blocks[i] * block_keys;
        collect(&stretch, from, MIN(from + block_keys, stretch.count), bound, k, &list);
    }
    return list.count;
}

INLINE void search(const Stretch *stretch, u32 k, Candidates *list, GLOBAL u32 *blocks) {
    if (stretch->count / MIN_BLOCKED_SHARE >= k && stretch->count >= MIN_BLOCKED_KEYS)
        list->count = search_blocks(*stretch, k, *list, blocks);
    else
        search_columns(stretch, k, list);
}

#endif
