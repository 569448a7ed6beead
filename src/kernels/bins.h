/* One group sorts one range of up to HELD keys a work-item, in local memory.
 *
 * Each key gets a spot between 0 and 2^32 that rises with it. The spots are counted into about one
 * bin a key and scattered, which leaves every word within a few slots of its place, and small
 * networks settle the rest. Where bins are crowded, the counts stretch the spots apart for another
 * try, and equal keys are dealt out by slot. Keys that defeat that too are sorted digit by digit.
 */
#ifndef UNISORT_KERNELS_BINS_H
#define UNISORT_KERNELS_BINS_H

#include "kernels/digit_sort.h"

enum {
    BINS_HELD = HELD - 1,       /* odd, so that work-items scan their own with no bank conflicts */
    ROOMY_BIN = HELD / 2 + 1,   /* the fullest bin that two rounds of settling always sort */
    CROWDED_BIN = 2 * HELD + 1, /* above this, counting again costs less than more rounds */
    MAX_COUNTS = FLAG_COUNT - 1 /* doubles of both signs need three in the smallest group */
};

/* A spot's summary is multiply_high(spot, scale), and its bin is the summary's top. */
typedef struct Binning {
    u32 scale;
    u32 fraction_bits;
    bool exact; /* different keys have different summaries */
} Binning;

/* Just under 2^32 / count, so that no rounding can push a spot past the last bin. */
INLINE float spots_over(u32 count) {
    return quick_divide(4294900000.0f, (float)count);
}

INLINE Binning binning_up_to(Chip chip, u32 last_spot) {
    Binning binning;
    binning.exact = false;
    binning.fraction_bits = SUMMARISED ? 32 - 2 * chip.slot_bits : 0;
    float summaries = (float)(group_size() * BINS_HELD << binning.fraction_bits);
    binning.scale = (u32)(summaries * spots_over(last_spot));
    return binning;
}

INLINE u32 summary_of(Binning binning, u32 spot) {
    return multiply_high(spot, binning.scale);
}

INLINE u32 bin_of(Binning binning, u32 spot) {
    return summary_of(binning, spot) >> binning.fraction_bits;
}

/* How far into its bin a spot lies, from 0 to 2^32. */
INLINE u32 within_bin(Binning binning, u32 spot) {
    return (u32)((u64)spot * binning.scale >> binning.fraction_bits);
}

INLINE Bounds find_bounds(Chip chip, const Key code[HELD], i32 reach) {
    Bounds bounds = {~(Key)0, 0};
    FOR_OWN (k, HELD, reach) {
        bounds.low = min(bounds.low, code[k]);
        bounds.high = max(bounds.high, code[k]);
    }
    return group_bounds(chip.scratch, bounds);
}

/* A spot is the top of (code - low), followed by the slot's share of the range where the codes
 * leave room for it, which spreads equal keys over many bins. */
INLINE Binning find_spots(Chip chip, const Key code[HELD], Bounds bounds, u32 length,
                          u32 spot[HELD]) {
    u32 width = bit_width(bounds.high - bounds.low);
    u32 dropped = KEY_BYTES == 8 ? max(width, 32u) - 32 : 0, kept = width - dropped;
    u32 span = (u32)((bounds.high - bounds.low) >> dropped);
    Binning binning = binning_up_to(chip, (u32)(((u64)span << 32 | ~0u) >> kept));

    /* Where a code has two summaries to spare, they are left as a gap before the next code. */
    float gap = quick_divide(2.0f * (float)((u64)1 << kept), (float)binning.scale);
    binning.exact = SUMMARISED && gap < 1;
    u32 slot_share = (u32)(spots_over(max(length, 1u)) * (binning.exact ? 1 - gap : 1));
    FOR_EACH (k, HELD) {
        u64 top = (u32)((code[k] - bounds.low) >> dropped);
        spot[k] = (u32)((top << 32 | (first_slot(HELD) + k * LANES) * slot_share) >> kept);
    }
    return binning;
}

/* Leaves each bin's first slot in `words`. Returns the fullest bin's count, or 0 if it is roomy. */
INLINE u32 count_bins(Chip chip, Binning binning, const u32 spot[HELD], i32 reach, u32 attempt) {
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
        atomic_max(&chip.flags[attempt], fullest);
    u32 slot = (u32)group_scan(chip.scratch, sum).before;
    FOR_EACH (k, BINS_HELD) {
        own_bins[k] = slot;
        slot += count[k];
    }
    if (item_id() == group_size() - 1)
        own_bins[BINS_HELD] = slot;
    group_barrier();
    return chip.flags[attempt];
}

/* The range's length. Read from the counts, it keeps the compiler from preparing for another try
 * before the first, which would cost registers. */
INLINE u32 counted_keys(Chip chip) {
    return chip.words[group_size() * BINS_HELD];
}

/* Gives each bin a share of the spots that matches its share of the keys. */
INLINE void stretch_spots(Chip chip, Binning binning, i32 reach, u32 spot[HELD]) {
    u32 slot_share = (u32)spots_over(counted_keys(chip));
    FOR_OWN (k, HELD, reach) {
        u32 bin = bin_of(binning, spot[k]);
        u32 start = chip.words[bin] * slot_share, end = chip.words[bin + 1] * slot_share;
        spot[k] = start + multiply_high(within_bin(binning, spot[k]), end - start);
    }
    group_barrier();
}

/* Stretching cannot part equal keys. So each crowded bin names one of its keys, and deals those
 * that equal it over most of its share by slot. The others go to either side. */
INLINE void deal_equal_keys(Chip chip, Binning binning, const Key code[HELD], u32 spot[HELD]) {
    enum { NAMING_STRIDE = 4, SIDE_BITS = 4 };
    LOCAL u32 *named = chip.marks; /* by first slot / LANES, which no two crowded bins share */
    u32 length = counted_keys(chip);
    i32 reach = reach_of(length, HELD);
    named[item_id()] = 0;
    group_barrier();
    FOR_EACH (i, HELD / NAMING_STRIDE) {
        u32 k = i * NAMING_STRIDE, bin = (i32)(k * LANES) < reach ? bin_of(binning, spot[k]) : 0;
        if ((i32)(k * LANES) < reach && chip.words[bin + 1] - chip.words[bin] > CROWDED_BIN)
            atomic_max(&named[chip.words[bin] / LANES],
                       SUMMARISED ? first_slot(HELD) + k * LANES : (u32)code[k]);
    }
    group_barrier();
    u32 slot_share = (u32)spots_over(length);
    FOR_EACH (k, HELD) {
        if ((i32)(k * LANES) >= reach)
            continue;
        u32 bin = bin_of(binning, spot[k]);
        u32 first = chip.words[bin], count = chip.words[bin + 1] - first;
        u32 within = within_bin(binning, spot[k]), slot = first_slot(HELD) + k * LANES;
        if (count > CROWDED_BIN) {
            Key own = SUMMARISED ? code_of(chip, slot) : code[k];
            Key pivot = SUMMARISED ? code_of(chip, named[first / LANES]) : named[first / LANES];
            u32 side = 1u << (32 - SIDE_BITS);
            within = own == pivot ? side + multiply_high(slot * slot_share, 0 - 2 * side)
                                  : (own < pivot ? 0 : 0 - side) + (within >> SIDE_BITS);
        }
        spot[k] = first * slot_share + multiply_high(within, count * slot_share);
    }
    group_barrier();
}

/* Writes each word into its bin, and pads the range by a block. */
INLINE void scatter_words(Chip chip, Binning binning, const Key code[HELD], const u32 spot[HELD],
                          u32 length) {
    i32 reach = reach_of(length, HELD);
    u32 target[HELD];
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

/* `key` holds the carried keys of slots first_slot(HELD) + k * LANES. Afterwards the first `length`
 * words are in the exact order. Nothing may still be reading the chip's flags or keys. */
INLINE void sort_on_chip(Chip chip, const Key key[HELD], u32 length) {
    i32 reach = reach_of(length, HELD);
    Key code[HELD];
    FOR_EACH (k, HELD) {
        if (SUMMARISED)
            chip.keys[padded(first_slot(HELD)) + k * padded(LANES)] = key[k];
        code[k] = carried_code(chip.order, key[k]);
    }
    clear_flags(chip);

    u32 spot[HELD], fullest = length;
    Bounds bounds = find_bounds(chip, code, reach);
    Binning binning = find_spots(chip, code, bounds, length, spot);

    NO_UNROLL
    for (u32 attempt = 0;; attempt++) {
        u32 before = fullest;
        fullest = count_bins(chip, binning, spot, reach, attempt);
        if (fullest <= CROWDED_BIN || attempt + 1 == MAX_COUNTS)
            break;
        /* A bin that a stretch has not thinned out holds equal keys. */
        if (rarely(attempt > 0 && (2 * fullest > before || attempt + 2 == MAX_COUNTS)))
            deal_equal_keys(chip, binning, code, spot);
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
    if (rarely(!sorted)) {
        FOR_EACH (k, HELD)
            spot[k] = SUMMARISED ? first_slot(HELD) + k * LANES : (u32)code[k];
        digit_sort(chip, spot, length, bounds.low ^ bounds.high);
    }
}

#endif
