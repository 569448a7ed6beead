/* The on-chip method whose cost hardly depends on the keys: a stable radix sort of the words, low
 * digit first. While the words are in registers, their memory holds the counters.
 *
 * Whole teams take part. Their slots past the range's end count as copies of its highest key. */
#ifndef UNISORT_KERNELS_DIGIT_SORT_H
#define UNISORT_KERNELS_DIGIT_SORT_H

#include "kernels/tickets.h"
#include "kernels/words.h"

enum {
    COUNTERS_HELD = MAX_BUCKETS / LANES,
    SLOT_ROOM = 32 - 2 * BUCKET_BITS /* a summarised key's word has two digits above its slot */
};

typedef struct Digits {
    Bounds bounds;
    u32 length;
    u32 slots; /* of the teams that take part */
} Digits;

/* Digits are those of a code's distance from the lowest. */
INLINE Key distance_of(Chip chip, Digits digits, u32 word) {
    if (!SUMMARISED)
        return word - digits.bounds.low;
    u32 slot = slot_of(chip, word);
    Key code = code_of(chip, REREADS_KEYS ? min(slot, digits.length - 1) : slot);
    return (slot < digits.length ? code : digits.bounds.high) - digits.bounds.low;
}

INLINE void scan_digit_counters(Chip chip, LOCAL u32 *own_counters) {
    u32 before[COUNTERS_HELD], sum = 0;
    FOR_EACH (k, COUNTERS_HELD) {
        before[k] = sum;
        sum += own_counters[k];
    }
    sum = (u32)group_scan(chip.scratch, sum).before;
    FOR_EACH (k, COUNTERS_HELD)
        own_counters[k] = sum + before[k];
}

/* Counters are [digit][team], so that one scan over them all orders the teams within a digit. */
INLINE void sort_by_digit(Chip chip, Digits digits, u32 shift, bool in_turn) {
    LOCAL u32 *counters = chip.words, *peers = counters + padded(group_size() * COUNTERS_HELD);
    u32 own = padded(item_id() * COUNTERS_HELD), word[HELD], ticket[HELD];
    bool takes_part = !LANE_OPS || first_slot(HELD) < digits.slots;
    FOR_EACH (k, HELD)
        word[k] = (chip.words + padded(first_slot(HELD)))[k * padded(LANES)];
    if (SUMMARISED && shift % SLOT_ROOM == 0 && takes_part) {
        FOR_EACH (k, HELD)
            word[k] = (u32)(distance_of(chip, digits, word[k]) >> shift) << SLOT_ROOM |
                      slot_of(chip, word[k]);
    }
    group_barrier();
    FOR_EACH (k, COUNTERS_HELD) {
        (counters + own)[k] = 0;
        if (!LANE_OPS)
            (peers + own)[k] = 0;
    }
    group_barrier();
    FOR_EACH (k, HELD) {
        u32 digit = SUMMARISED ? word[k] >> (SLOT_ROOM + shift % SLOT_ROOM)
                               : (u32)distance_of(chip, digits, word[k]) >> shift;
        ticket[k] = padded(digit % MAX_BUCKETS * team_count() + team_id());
    }
    if (takes_part)
        take_tickets(counters, peers, in_turn, HELD, ticket);
    group_barrier();
    scan_digit_counters(chip, counters + own);
    group_barrier();
    if (takes_part) {
        FOR_EACH (k, HELD)
            ticket[k] = slot_for(counters, ticket[k]);
    }
    group_barrier();
    if (takes_part) {
        FOR_EACH (k, HELD)
            chip.words[padded(ticket[k])] = word[k];
    }
    group_barrier();
}

/* Whether the words came out in the exact order. Up to two digits, the words alone show it. */
INLINE bool digits_ascend(Chip chip, Digits digits, u32 width) {
    bool ascend = true;
    NO_UNROLL
    for (u32 first = item_id(); first < digits.slots; first += BATCH * group_size()) {
        FOR_EACH (k, BATCH) {
            u32 slot = min(first + k * group_size(), digits.slots - 2);
            u32 word = chip.words[padded(slot)], next = chip.words[padded(slot + 1)];
            Key low = 0, high = 0;
            if (SUMMARISED && width > SLOT_ROOM) {
                low = distance_of(chip, digits, word);
                high = distance_of(chip, digits, next);
            }
            ascend &= low != high ? low < high : word <= next;
        }
    }
    if (!ascend)
        atomic_or(&chip.flags[FLAG_OUT_OF_TURN], 1u);
    group_barrier();
    return !chip.flags[FLAG_OUT_OF_TURN];
}

/* `code` has the caller's codes, which summarised keys do not need. */
INLINE void digit_sort(Chip chip, const Key code[HELD], u32 length, Bounds bounds) {
    enum { TEAM_SLOTS = HELD * LANES };
    u32 teams = LANE_OPS ? (length + TEAM_SLOTS - 1) / TEAM_SLOTS : team_count();
    Digits digits = {bounds, length, teams * TEAM_SLOTS};
    LOCAL u32 *own = chip.words + padded(first_slot(HELD));
    u32 width = bit_width(bounds.high - bounds.low), attempt = 0;
    FOR_EACH (k, HELD) {
        if (!SUMMARISED)
            own[k * padded(LANES)] =
                (u32)((i32)(k * LANES) < reach_of(length, HELD) ? code[k] : bounds.high);
    }
    NO_UNROLL
    do {
        FOR_EACH (k, HELD) {
            if (SUMMARISED)
                own[k * padded(LANES)] = as_one_word(first_slot(HELD)) + k * LANES;
        }
        u32 shift = 0;
        NO_UNROLL
        do {
            sort_by_digit(chip, digits, shift, attempt > 0);
            shift += BUCKET_BITS;
        } while (shift < width);
    } while (!digits_ascend(chip, digits, width) && attempt++ == 0);
}

#endif
