/* Kernel helpers: keys of boxes, and sums that groups share. */
#ifndef UNISORT_BOXCOUNT_KEYS_H
#define UNISORT_BOXCOUNT_KEYS_H

#include <unisort/dialect.h>

#include "layout.h"

/* A group's items lie together, which suits a CPU, and its work-items take turns. */
#define FOR_EACH(i, list)                                                                          \
    for (u64 i = group_id() * (list).share + item_id(),                                            \
             end = min((list).count, (group_id() + 1) * (list).share);                             \
         i < end; i += group_size())

INLINE u64 spread_bits(u64 bits, u32 axes) {
    if (axes == 2) {
        bits = (bits | bits << 16) & 0x0000ffff0000ffffUL;
        bits = (bits | bits << 8) & 0x00ff00ff00ff00ffUL;
        bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0fUL;
        bits = (bits | bits << 2) & 0x3333333333333333UL;
        return (bits | bits << 1) & 0x5555555555555555UL;
    }
    bits = (bits | bits << 32) & 0x001f00000000ffffUL;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffUL;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fUL;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3UL;
    return (bits | bits << 2) & 0x1249249249249249UL;
}

/* The axes' bits take turns, so a box of any power-of-two size is a prefix. In 2D, z is 0. */
INLINE u64 morton_key(u32 x, u32 y, u32 z, u32 axes) {
    return spread_bits(x, axes) | spread_bits(y, axes) << 1 | spread_bits(z, axes) << 2;
}

INLINE u32 morton_coordinate(u64 key, u32 axis, u32 axes) {
    u32 coordinate = 0, bit = 0;
    for (key = axis < axes ? key >> axis : 0; key != 0; key >>= axes)
        coordinate |= (u32)(key & 1) << bit++;
    return coordinate;
}

/* Where only one size matters, the axes' bits need not take turns. */
INLINE u64 plain_key(u32 x, u32 y, u32 z, u32 axes) {
    return x | (y | (u64)z << AXIS_BITS(axes)) << AXIS_BITS(axes);
}

/* Not every device has 64-bit atomics. */
INLINE void add_to_total(GLOBAL u64 *total, u64 value) {
    GLOBAL u32 *halves = (GLOBAL u32 *)total;
    u32 low = (u32)value, carry = low != 0 && atomic_add(&halves[0], low) > ~low;
    if (carry || value >> 32)
        atomic_add(&halves[1], (u32)(value >> 32) + carry);
}

INLINE void clear_together(LOCAL u32 *words, u32 count) {
    for (u32 i = item_id(); i < count; i += group_size())
        words[i] = 0;
    group_barrier();
}

/* All of a group call this. `words` has room for one Sums. */
INLINE void add_sums(GLOBAL Sums *total, Sums own, LOCAL u32 *words) {
    clear_together(words, 2 * SUM_COUNT);
    UNROLL
    for (u32 k = 0; k < SUM_COUNT; k++) {
        u32 low = (u32)own.of[k], carry = local_add(&words[2 * k], low) > ~low;
        local_add(&words[2 * k + 1], (u32)(own.of[k] >> 32) + carry);
    }
    group_barrier();
    for (u32 k = item_id(); k < SUM_COUNT; k += group_size())
        add_to_total(&total->of[k], words[2 * k] | (u64)words[2 * k + 1] << 32);
    group_barrier();
}

#endif
