/* A group's shortlist: the positions of up to HELD keys a work-item, in rising order. Trimming it
 * to its best keeps that order, so equal keys are told apart without ever comparing positions. */
#ifndef UNISORT_KERNELS_TOP_K_SHORTLIST_H
#define UNISORT_KERNELS_TOP_K_SHORTLIST_H

#include "kernels/top_k/ranges.h"

/* While the list is trimmed, a position has one of these above it if its key may stay. */
enum { POSITION_BITS = 30, BELOW_BORDER = 1, ON_BORDER = 2 };

typedef struct Shortlist {
    LOCAL u64 *scratch;
    LOCAL u32 *flags;
    LOCAL u32 *positions; /* indexed by padded() slot */
    LOCAL u32 *bins;
    GLOBAL const StoredKey *keys; /* at position 0 */
    KeyOrder order;
} Shortlist;

/* The best keys are those with codes below `low`, and the first `wanted` of the `inside` that have
 * codes from there to `high`. */
typedef struct Border {
    Key low;
    Key high;
    u32 wanted;
    u32 inside;
} Border;

INLINE u32 list_capacity(void) {
    return group_size() * HELD;
}

INLINE LOCAL u32 *own_entry(Shortlist list, u32 k) {
    return list.positions + padded(first_slot(HELD)) + k * padded(LANES);
}

INLINE void load_listed(Shortlist list, i32 reach, Key code[HELD]) {
    Key key[HELD] = {0};
    FOR_OWN (k, HELD, reach)
        key[k] = list.keys[*own_entry(list, k)];
    if (reach > 0)
        carried_codes(list.order, key, code, HELD);
}

/* Counts the codes inside the border into bins, and shrinks it to the bin of the last one wanted.
 */
INLINE Border narrow_border(Shortlist list, const Key code[HELD], i32 reach, Border border) {
    u32 counting = min(group_size(), (u32)MOST_COUNTING);
    u32 bin_bits = highest_bit(counting * BORDER_BINS_HELD);
    Key span = border.high - border.low;
    u32 shift = max(bit_width(span), bin_bits) - bin_bits;
    LOCAL u32 *own_bins = list.bins + item_id() * BORDER_BINS_HELD;
    if (item_id() < counting) {
        FOR_EACH (k, BORDER_BINS_HELD)
            own_bins[k] = 0;
    }
    group_barrier();
    FOR_OWN (k, HELD, reach) {
        if (code[k] - border.low <= span)
            atomic_add(&list.bins[(u32)((code[k] - border.low) >> shift)], 1u);
    }
    group_barrier();
    u32 sum = 0;
    if (item_id() < counting) {
        FOR_EACH (k, BORDER_BINS_HELD)
            sum += own_bins[k];
    }
    u32 before = group_scan(list.scratch, sum).before;
    if (before < border.wanted && border.wanted <= before + sum) {
        u32 k = 0;
        for (; before + own_bins[k] < border.wanted; k++)
            before += own_bins[k];
        list.flags[0] = item_id() * BORDER_BINS_HELD + k;
        list.flags[1] = border.wanted - before;
        list.flags[2] = own_bins[k];
    }
    group_barrier();
    Key low = border.low + ((Key)list.flags[0] << shift);
    Border bin = {low, low + min((Key)(border.high - low), (Key)(((Key)1 << shift) - 1)),
                  list.flags[1], list.flags[2]};
    return bin;
}

/* The border of the best `wanted` of the `listed` keys, or of up to `slack` more. */
INLINE Border find_border(Shortlist list, const Key code[HELD], u32 listed, u32 wanted, u32 slack) {
    i32 reach = reach_of(listed, HELD);
    Bounds bounds = find_bounds(list.scratch, code, reach);
    Border border = {bounds.low, bounds.high, min(wanted, listed), listed};
    while (border.low < border.high && border.wanted + slack < border.inside)
        border = narrow_border(list, code, reach, border);
    return border;
}

INLINE void trim_list(Shortlist list, const Key code[HELD], u32 listed, Border border) {
    FOR_OWN (k, HELD, reach_of(listed, HELD)) {
        u32 side = code[k] < border.low ? BELOW_BORDER : code[k] <= border.high ? ON_BORDER : 0;
        *own_entry(list, k) |= side << POSITION_BITS;
    }
    group_barrier();

    /* One scan serves both sides: the low half counts BELOW_BORDER, and the high half ON_BORDER. */
    u32 entry[HELD], sides = 0, first = item_id() * HELD;
    if (first < listed) {
        FOR_EACH (k, HELD) {
            entry[k] = first + k < listed ? list.positions[padded(first) + k] : 0;
            sides += (entry[k] >> POSITION_BITS & BELOW_BORDER) + (entry[k] >> 31 << 16);
        }
    }
    u32 before = group_scan(list.scratch, sides).before;
    u32 on_border = min(before >> 16, border.wanted), slot = (before & 0xFFFF) + on_border;
    if (sides != 0) {
        FOR_EACH (k, HELD) {
            u32 side = entry[k] >> POSITION_BITS;
            on_border += side == ON_BORDER;
            if (side == BELOW_BORDER || (side == ON_BORDER && on_border <= border.wanted))
                list.positions[padded(slot++)] = entry[k] % (1u << POSITION_BITS);
        }
    }
    group_barrier();
}

#endif
