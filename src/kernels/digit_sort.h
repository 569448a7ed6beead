/* The on-chip method whose cost does not depend on the keys: a stable radix sort of the words, low
 * digit first. While the words are in registers, their memory holds the counters. */
#ifndef UNISORT_KERNELS_DIGIT_SORT_H
#define UNISORT_KERNELS_DIGIT_SORT_H

#include "kernels/words.h"

/* Counters are u16 [digit][team], so that one scan over them all orders the teams within a digit.
 * Rows of an odd number of words put different digits in different banks. */
INLINE u32 counter_pitch(void) {
    return 2 * ((team_count() + 1) / 2 | 1);
}

INLINE void scan_digit_counters(Chip chip) {
    u32 pairs = MAX_BUCKETS * counter_pitch() / 2,
        stretch = (pairs + group_size() - 1) / group_size();
    u32 first = item_id() * stretch, end = min(first + stretch, pairs), sum = 0;
    LOCAL u16 *counters = (LOCAL u16 *)chip.words;
    for (u32 i = 2 * first; i < 2 * end; i++)
        sum += counters[i];
    sum = (u32)group_scan(chip.scratch, sum).before;
    for (u32 i = 2 * first; i < 2 * end; i++) {
        u32 count = counters[i];
        counters[i] = (u16)sum;
        sum += count;
    }
}

/* Writes the words in the order of their digit at `shift`. Pads have the highest, and stay last. */
INLINE void sort_by_digit(Chip chip, const u32 word[HELD], u32 shift, u32 length) {
    u32 counter_words = MAX_BUCKETS * counter_pitch() / 2;
    LOCAL u16 *counters = (LOCAL u16 *)chip.words + team_id();
    LOCAL u32 *peers = chip.words + counter_words + team_id() * MAX_BUCKETS;
    bool has_words = !LANE_OPS || team_id() * HELD * LANES < length;
    group_barrier();
    for (u32 i = item_id(); i < counter_words + (LANE_OPS ? 0 : team_count() * MAX_BUCKETS);
         i += group_size())
        chip.words[i] = 0;
    group_barrier();
    u32 target[HELD];
    if (has_words) {
        FOR_EACH (k, HELD) {
            u32 digit = word[k] >> shift & (MAX_BUCKETS - 1);
            target[k] = rank_in_team(&counters[digit * counter_pitch()], peers, digit);
        }
    }
    group_barrier();
    scan_digit_counters(chip);
    group_barrier();
    if (has_words) {
        FOR_EACH (k, HELD)
            target[k] += counters[(word[k] >> shift & (MAX_BUCKETS - 1)) * counter_pitch()];
    }
    group_barrier();
    if (has_words) {
        FOR_EACH (k, HELD)
            chip.words[padded(target[k])] = word[k];
    }
    group_barrier();
}

/* `word` comes in as the caller's codes, or for summarised keys as their slots. Above the slot
 * there is then room for two digits at a time. `varying` has the bits in which codes may differ. */
INLINE void digit_sort(Chip chip, u32 word[HELD], u32 length, Key varying) {
    enum { SLOT_ROOM = 32 - 2 * BUCKET_BITS };
    i32 reach = reach_of(length, HELD);
    u32 shift = 0;
    NO_UNROLL
    do {
        FOR_EACH (k, HELD) {
            if ((i32)(k * LANES) >= reach)
                word[k] = PAD_WORD;
            else if (SUMMARISED && shift % SLOT_ROOM == 0)
                word[k] =
                    (u32)(code_of(chip, word[k]) >> shift) << SLOT_ROOM | slot_of(chip, word[k]);
        }
        sort_by_digit(chip, word, SUMMARISED ? SLOT_ROOM + shift % SLOT_ROOM : shift, length);
        FOR_EACH (k, HELD)
            word[k] = chip.words[padded(first_slot(HELD)) + k * padded(LANES)];
        shift += BUCKET_BITS;
    } while (shift < bit_width(varying));
}

#endif
