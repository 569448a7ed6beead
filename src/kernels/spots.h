/* A key's spot is a number below 2^32 that rises with the key, and with its slot among equals. Bins
 * divide the spots evenly, so the work here is to spread the spots evenly over the keys: first by
 * the keys' bounds, and then, where bins.h finds bins crowded, by the bins' counts. */
#ifndef UNISORT_KERNELS_SPOTS_H
#define UNISORT_KERNELS_SPOTS_H

#include "kernels/words.h"

enum {
    BINS_HELD = 13, /* odd, to avoid bank conflicts; more cost more to scan than they save */
    ROOMY_BIN = HELD / 2 + 1,    /* the fullest bin that two rounds of settling always sort */
    CROWDED_BIN = 2 * HELD + 1,  /* above this, counting again costs less than more rounds */
    MAX_COUNTS = FLAG_MISORDERED /* doubles of both signs need three in the smallest group */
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

/* ---- Another try. `words` holds each bin's first slot ---- */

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

/* What a crowded bin knows of its keys, from one in NAMING_STRIDE. There is one for each LANES
 * slots, since no two crowded bins start within them. */
typedef struct Crowd {
    /* Their highest slot, or for words that are their codes, code. Then the code of that key,
     * unless it is too wide. */
    u32 named;
    u32 slots; /* the complement of their lowest; then MIXED_CROWD, or see span_crowd() */
} Crowd;

enum { NAMING_STRIDE = 4, MIXED_CROWD = 0 };

/* Keys that were not looked at may lie beyond those that were, so the span of slots is doubled.
 * Its first slot goes in the low half, and the share of 2^16 that each slot gets in the high. */
INLINE u32 span_crowd(Crowd crowd, u32 length) {
    if (!STABLE)
        return ~MIXED_CROWD;
    u32 first = min(~crowd.slots, crowd.named), margin = (crowd.named - first) / 2 + 1;
    first -= min(margin, first);
    return 0xFFFF / (min(crowd.named + margin, length) - first) << 16 | first;
}

/* Turns a crowd's samples into what its keys need to know. */
INLINE Crowd judge_crowd(Chip chip, Crowd crowd, u32 length, bool are_equal) {
    u32 other = min(~crowd.slots, crowd.named);
    Key named = SUMMARISED ? code_of(chip, crowd.named) : crowd.named;
    are_equal |= named == (SUMMARISED ? code_of(chip, other) : other);
    Crowd judged = {KEY_BYTES < 8 ? (u32)named : crowd.named,
                    are_equal ? span_crowd(crowd, length) : MIXED_CROWD};
    return judged;
}

/* Argument lane_id() % NAMING_STRIDE. Arrays in registers take only constant indices. */
INLINE u32 pick_by_lane(u32 a, u32 b, u32 c, u32 d) {
    bool is_odd = lane_id() & 1;
    return lane_id() & 2 ? (is_odd ? d : c) : (is_odd ? b : a);
}

INLINE void name_crowds(Chip chip, Binning binning, const Key code[HELD], u32 length,
                        bool are_equal, const u32 spot[HELD]) {
    i32 reach = reach_of(length, HELD);
    LOCAL Crowd *crowds = (LOCAL Crowd *)chip.marks;
    chip.marks[item_id()] = 0;
    group_barrier();
    FOR_EACH (set, HELD / NAMING_STRIDE) {
        u32 k = set * NAMING_STRIDE + lane_id() % NAMING_STRIDE;
        const u32 *spots = spot + set * NAMING_STRIDE;
        const Key *codes = code + set * NAMING_STRIDE;
        u32 own_spot = pick_by_lane(spots[0], spots[1], spots[2], spots[3]);
        u32 own_code = pick_by_lane((u32)codes[0], (u32)codes[1], (u32)codes[2], (u32)codes[3]);
        if ((i32)(k * LANES) >= reach)
            continue;
        u32 bin = bin_of(binning, own_spot), first = chip.words[bin],
            slot = first_slot(HELD) + k * LANES;
        if (chip.words[bin + 1] - first > CROWDED_BIN) {
            atomic_max(&crowds[first / LANES].named, SUMMARISED ? slot : own_code);
            atomic_max(&crowds[first / LANES].slots, SUMMARISED ? ~slot : ~own_code);
        }
    }
    group_barrier();
    if (item_id() < group_size() / 2)
        crowds[item_id()] = judge_crowd(chip, crowds[item_id()], length, are_equal);
    group_barrier();
}

/* Where a key goes among its equals, from 0 to 2^32. Only a stable sort must keep their order. */
INLINE u32 place_in_crowd(Crowd crowd, u32 slot) {
    if (!STABLE)
        return slot * 0x9E3779B1u;
    u32 first = crowd.slots & 0xFFFF;
    return min((max(slot, first) - first) * (crowd.slots >> 16), 0xFFFFu) << 16;
}

/* Stretching cannot part equal keys. So each crowded bin names one of its keys, and deals those
 * that equal it over most of its share. The others go to either side. Unless the keys
 * `are_equal`, a bin whose two outermost samples differ is only stretched. */
INLINE void deal_equal_keys(Chip chip, Binning binning, const Key code[HELD], bool are_equal,
                            u32 spot[HELD]) {
    enum { SIDE_BITS = 4, SIDE = 1 << (32 - SIDE_BITS) };
    u32 length = counted_keys(chip), slot_share = (u32)spots_over(length);
    i32 reach = reach_of(length, HELD);
    name_crowds(chip, binning, code, length, are_equal, spot);
    FOR_EACH (k, HELD) {
        if ((i32)(k * LANES) >= reach)
            continue;
        u32 bin = bin_of(binning, spot[k]), within = within_bin(binning, spot[k]);
        u32 first = chip.words[bin], count = chip.words[bin + 1] - first;
        Crowd crowd = {0, MIXED_CROWD};
        if (count > CROWDED_BIN)
            crowd = ((LOCAL const Crowd *)chip.marks)[first / LANES];
        if (crowd.slots != MIXED_CROWD) {
            u32 slot = as_one_word(first_slot(HELD)) + k * LANES; /* or hoisted, and spilt */
            Key own = SUMMARISED ? code_of(chip, slot) : code[k];
            Key named = KEY_BYTES == 8 ? code_of(chip, crowd.named) : crowd.named;
            within = own == named ? SIDE + multiply_high(place_in_crowd(crowd, slot), 0u - 2 * SIDE)
                                  : (own < named ? 0 : 0u - SIDE) + (within >> SIDE_BITS);
        }
        spot[k] = first * slot_share + multiply_high(within, count * slot_share);
    }
    group_barrier();
}

#endif
