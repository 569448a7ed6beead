/* Whatever is sorted on chip is sorted as 32-bit words, which min and max order in one instruction.
 *
 * The code of a bare key of up to 32 bits is its own word. Any other key waits in local memory, and
 * its word is a summary that never falls as the key rises, with the key's slot in the low bits. The
 * slot makes the sort stable. Words whose summaries tie are put right by a look at their keys. */
#ifndef UNISORT_KERNELS_WORDS_H
#define UNISORT_KERNELS_WORDS_H

#include "kernels/networks.h"

#define SUMMARISED (STABLE || KEY_BYTES == 8)

/* Summarised keys then wait in the input instead, until the words are sorted. */
#ifndef REREADS_KEYS
#define REREADS_KEYS 0
#endif

/* Fills slots past a range's end. No summary reaches it, and a bare key that does is its like. */
#define PAD_WORD 0xFFFFFFFFu

/* The flags before these are for the counts of bins.h. */
enum { FLAG_MISORDERED = FLAG_COUNT - 2, FLAG_OUT_OF_TURN };

typedef struct Chip {
    LOCAL u64 *scratch;
    LOCAL u32 *flags;
    LOCAL Bounds *bounds; /* of the codes, which only crowded bins need again */
    LOCAL u32 *marks;
    LOCAL u32 *words; /* indexed by padded() slot */
    LOCAL Key *keys;  /* likewise, as carried; from the start of the caller's range */
    KeyOrder order;
    u32 slot_bits;
    GLOBAL const StoredKey *input; /* the range, if REREADS_KEYS */
} Chip;

INLINE Chip chip_in(LOCAL u64 *memory, Layout layout, KeyOrder order, u32 capacity) {
    Chip chip = {IN_LOCAL(u64, memory, layout.scratch),
                 IN_LOCAL(u32, memory, layout.flags),
                 IN_LOCAL(Bounds, memory, layout.bounds),
                 IN_LOCAL(u32, memory, layout.marks),
                 IN_LOCAL(u32, memory, layout.words),
                 IN_LOCAL(Key, memory, layout.keys),
                 order,
                 32 - leading_zeros(capacity - 1)};
    return chip;
}

INLINE void clear_flags(Chip chip) {
    if (item_id() < FLAG_COUNT)
        chip.flags[item_id()] = 0;
}

/* `key` holds the carried keys of slots first_slot(HELD) + k * LANES. */
INLINE void hold_keys(Chip chip, const Key key[HELD]) {
    FOR_EACH (k, HELD)
        chip.keys[padded(first_slot(HELD)) + k * padded(LANES)] = key[k];
}

/* ---- A block is HELD neighbouring words, which start at a multiple of HELD / 2 ---- */

INLINE LOCAL u32 *in_block(Chip chip, u32 first, u32 k) {
    return chip.words + padded(k < HELD / 2 ? first : first + HELD / 2) + k % (HELD / 2);
}

INLINE void read_block(Chip chip, u32 first, u32 word[HELD]) {
    FOR_EACH (k, HELD)
        word[k] = *in_block(chip, first, k);
}

INLINE void write_block(Chip chip, u32 first, const u32 word[HELD]) {
    FOR_EACH (k, HELD)
        *in_block(chip, first, k) = word[k];
}

/* ---- The exact order ---- */

INLINE u32 slot_of(Chip chip, u32 word) {
    return word & ((1u << chip.slot_bits) - 1);
}

INLINE Key code_of(Chip chip, u32 word) {
    return REREADS_KEYS ? order_code(chip.order, chip.input[slot_of(chip, word)])
                        : carried_code(chip.order, chip.keys[padded(slot_of(chip, word))]);
}

INLINE bool summaries_tie(Chip chip, u32 a, u32 b) {
    return (a ^ b) < (1u << chip.slot_bits);
}

/* For words whose summaries tie. */
INLINE bool precedes(Chip chip, u32 a, u32 b) {
    Key code_a = code_of(chip, a), code_b = code_of(chip, b);
    return code_a != code_b ? code_a < code_b : a < b;
}

INLINE void insertion_sort(Chip chip, u32 first, u32 count) {
    NO_UNROLL
    for (u32 next = first + 1; next < first + count; next++) {
        u32 word = chip.words[padded(next)], slot = next;
        NO_UNROLL
        for (; slot > first && precedes(chip, word, chip.words[padded(slot - 1)]); slot--)
            chip.words[padded(slot)] = chip.words[padded(slot - 1)];
        chip.words[padded(slot)] = word;
    }
}

INLINE bool in_order(Chip chip, u32 first, u32 pairs) {
    bool ordered = true;
    NO_UNROLL
    for (u32 slot = first; slot < first + pairs; slot++)
        ordered &= !precedes(chip, chip.words[padded(slot + 1)], chip.words[padded(slot)]);
    return ordered;
}

/* Bit k: word k of the caller's block ties with the next word, and both lie before `end`. */
INLINE u32 find_ties(Chip chip, u32 first, u32 end) {
    if (first + 1 >= end)
        return 0;
    u32 word[HELD + 1], ties = 0;
    read_block(chip, first, word);
    word[HELD] = chip.words[padded(min(first + HELD, end - 1))];
    FOR_EACH (k, HELD)
        ties |= summaries_tie(chip, word[k], word[k + 1]) ? 1u << k : 0;
    return ties & ((1u << min(end - first - 1, (u32)HELD)) - 1);
}

/* Takes sorted words, up to the `end` of the caller's range, to the exact order. A short run of
 * ties is sorted by the work-item in whose block it starts. A long run is usually equal keys, which
 * are in order already, so it is only checked: the result is false if one was not. */
INLINE bool repair_ties(Chip chip, u32 end) {
    u32 first = item_id() * HELD;
    u32 ties = find_ties(chip, first, end);
    chip.marks[item_id()] = ties;
    group_barrier();
    if (ties != 0) {
        u32 earlier = item_id() > 0 ? chip.marks[item_id() - 1] : 0;
        u32 later = item_id() + 1 < group_size() ? chip.marks[item_id() + 1] : 0;
        u32 pairs_before = leading_zeros(~(earlier << HELD));
        do {
            u32 k = trailing_zeros(ties);
            u32 pairs = trailing_zeros(~((ties | later << HELD) >> k));
            u32 own_pairs = min(pairs, HELD - k), before = k == 0 ? pairs_before : 0;
            if (before + pairs >= HELD) {
                if (!in_order(chip, first + k, own_pairs))
                    atomic_or(&chip.flags[FLAG_MISORDERED], 1u);
            } else if (before == 0) {
                insertion_sort(chip, first + k, pairs + 1);
            }
            ties &= ~0u << (k + own_pairs);
        } while (ties != 0);
    }
    group_barrier();
    return !chip.flags[FLAG_MISORDERED];
}

#endif
