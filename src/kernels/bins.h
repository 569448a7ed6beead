/* One group sorts one range of up to HELD keys a work-item, in local memory.
 *
 * The keys' spots are counted into about one bin a key and scattered, which leaves every word
 * within a few slots of its place, and small networks settle the rest. Where bins are crowded, the
 * spots are spread for another try if that looks promising. Otherwise the keys are sorted digit by
 * digit. */
#ifndef UNISORT_KERNELS_BINS_H
#define UNISORT_KERNELS_BINS_H

#include "kernels/digit_sort.h"
#include "kernels/spots.h"

/* How the fullest bin stands among its neighbours: like them, as where floats crowd; above them all
 * together; or alone, so that its keys may well be equal. */
enum Standing { AMONG_PEERS, SPIKE, ALONE, STANDINGS = 4 };

typedef struct Fullest {
    u32 count; /* 0 if the bin is roomy */
    u32 standing;
} Fullest;

/* The compiler would otherwise keep each slot's test from phase to phase, and spill for it. */
INLINE i32 fresh_reach(u32 length) {
    return (i32)as_one_word((u32)reach_of(length, HELD));
}

/* Leaves each bin's first slot in `words`. */
INLINE Fullest count_bins(Chip chip, Binning binning, const u32 spot[HELD], u32 length,
                          u32 attempt) {
    i32 reach = fresh_reach(length);
    LOCAL u32 *own_bins = chip.words + item_id() * BINS_HELD;
    FOR_EACH (k, BINS_HELD)
        own_bins[k] = 0;
    group_barrier();
    FOR_OWN (k, HELD, reach)
        atomic_add(&chip.words[bin_of(binning, spot[k])], 1u);
    group_barrier();
    u32 count[BINS_HELD], sum = 0, fullest = 0;
    FOR_EACH (k, BINS_HELD) {
        count[k] = own_bins[k];
        sum += count[k];
        fullest = max(fullest, count[k]);
    }
    if (fullest > ROOMY_BIN)
        atomic_max(&chip.flags[attempt],
                   fullest * STANDINGS + (fullest == sum                        ? ALONE
                                          : 2 * fullest > sum + 2 * CROWDED_BIN ? SPIKE
                                                                                : AMONG_PEERS));
    u32 slot = (u32)group_scan(chip.scratch, sum).before;
    FOR_EACH (k, BINS_HELD) {
        own_bins[k] = slot;
        slot += count[k];
    }
    if (item_id() == group_size() - 1)
        own_bins[BINS_HELD] = slot;
    group_barrier();
    Fullest of_all = {chip.flags[attempt] / STANDINGS, chip.flags[attempt] % STANDINGS};
    return of_all;
}

/* Writes each word into its bin, and pads the range by a block. */
INLINE void scatter_words(Chip chip, Binning binning, const Key code[HELD], const u32 spot[HELD],
                          u32 length) {
    i32 reach = fresh_reach(length);
    /* If left undefined, it would hold registers all round the loop of a caller. */
    u32 target[HELD] = {0};
    FOR_OWN (k, HELD, reach)
        target[k] = atomic_add(&chip.words[bin_of(binning, spot[k])], 1u);
    group_barrier();
    FOR_OWN (k, HELD, reach) {
        u32 word = summary_of(binning, spot[k]) << chip.slot_bits | (first_slot(HELD) + k * LANES);
        chip.words[padded(target[k])] = SUMMARISED ? word : (u32)code[k];
    }
    if (item_id() < HELD && length + item_id() < group_size() * HELD)
        chip.words[padded(length + item_id())] = PAD_WORD;
    group_barrier();
}

/* Odd-even transposition on half blocks: a bin that touches n of them is sorted after n rounds. */
INLINE void settle_bins(Chip chip, u32 length, u32 fullest) {
    u32 rounds = 1 + (max(fullest, (u32)ROOMY_BIN) + HELD / 2 - 2) / (HELD / 2);
    u32 word[HELD];
    if (item_id() * HELD < length) {
        read_block(chip, item_id() * HELD, word);
        sort_held(word);
        write_block(chip, item_id() * HELD, word);
    }
    group_barrier();
    u32 round = 1;
    NO_UNROLL
    do {
        u32 first = item_id() * HELD + round % 2 * (HELD / 2);
        if (first + HELD / 2 < length) {
            read_block(chip, first, word);
            merge_held_runs(word, HELD / 2);
            write_block(chip, first, word);
        }
        group_barrier();
    } while (++round < rounds);
}

/* Whether another try is likely to cost less than four passes by digits: where a stretch will thin
 * the bins, or one value makes the crowd, as zeros and NaNs do. */
INLINE bool is_promising(Fullest found, u32 before, u32 attempt) {
    return found.standing == AMONG_PEERS
               ? 2 * found.count <= before
               : found.standing == ALONE && attempt == 0 && 3 * found.count >= before;
}

/* `key` holds the carried keys of slots first_slot(HELD) + k * LANES. Afterwards the first `length`
 * words are in the exact order. Nothing may still be reading the chip's flags or keys. */
INLINE void sort_on_chip(Chip chip, const Key key[HELD], u32 length) {
    i32 reach = reach_of(length, HELD);
    Key code[HELD];
    if (SUMMARISED && !REREADS_KEYS)
        hold_keys(chip, key);
    carried_codes(chip.order, key, code, HELD);
    clear_flags(chip);

    u32 spot[HELD], fullest = length;
    Bounds bounds = find_bounds(chip.scratch, code, reach);
    if (item_id() == 0)
        *chip.bounds = bounds;
    Binning binning = find_spots(chip, code, bounds, length, spot);

    NO_UNROLL
    for (u32 attempt = 0;; attempt++) {
        u32 before = fullest;
        Fullest found = count_bins(chip, binning, spot, length, attempt);
        fullest = found.count;
        if (fullest <= CROWDED_BIN || attempt + 1 == MAX_COUNTS ||
            (attempt > 1 && fullest >= before))
            break;
        bool is_narrow = KEY_BYTES < 8 || bit_width(chip.bounds->high - chip.bounds->low) <= 32;
        if (is_narrow && !is_promising(found, before, attempt))
            break;
        /* A bin that a stretch has not thinned out holds equal keys. */
        bool are_equal = attempt > 0 && (2 * fullest > before || attempt + 2 == MAX_COUNTS);
        if (are_equal || found.standing == ALONE)
            deal_equal_keys(chip, binning, code, are_equal, spot);
        else
            stretch_spots(chip, binning, reach, spot);
        binning = binning_up_to(chip, ~0u);
    }

    bool sorted = fullest <= CROWDED_BIN;
    if (sorted) {
        scatter_words(chip, binning, code, spot, length);
        settle_bins(chip, length, fullest);
        if (!SUMMARISED || (LANE_OPS && binning.exact))
            return;
        sorted = repair_ties(chip, binning.exact ? 0 : length);
    }
    if (!sorted)
        digit_sort(chip, code, length, *chip.bounds);
}

#endif
