/* Sorts rows or segments of up to NETWORK_LIMIT items, many to a group. Each gets `capacity` slots,
 * a power of two, and so capacity / HELD lanes that run a bitonic network in their registers.
 * Items pass through local memory both ways, so that global accesses coalesce. */
#include "kernels/words.h"

/* The range that a block of slots belongs to. Slot s holds item s + shift of the array. */
typedef struct __attribute__((aligned(16))) Window {
    u64 shift;
    u32 first;
    u32 end;
} Window;

INLINE Window window_of_item(LOCAL const Window *windows, u32 k) {
    return (windows + first_slot(HELD) / HELD)[k * (LANES / HELD)];
}

/* Empty slots read their range's last key again: that needs no branch, and leaves the bounds alone.
 */
INLINE void stage_ranges(SortParams params, Chip chip, LOCAL const Window *windows, Items in) {
    Key key[HELD];
    FOR_EACH (k, HELD) {
        Window window = window_of_item(windows, k);
        key[k] = in.keys[window.shift + min(first_slot(HELD) + k * LANES, window.end - 1)];
    }
    FOR_EACH (k, HELD) {
        u32 slot = padded(first_slot(HELD)) + k * padded(LANES);
        if (SUMMARISED)
            chip.keys[slot] = carried_key(params.order, key[k]);
        else
            chip.words[slot] = (u32)carried_key(params.order, key[k]);
    }
}

/* Makes the words of the caller's block. A summary is the top of
 * (code - low), so it tells narrow keys apart exactly: then the result is true. */
INLINE bool summarise(Chip chip, u32 lanes, u32 word[HELD]) {
    Key code[HELD];
    Bounds bounds = {~(Key)0, 0};
    FOR_EACH (k, HELD) {
        code[k] = carried_code(chip.order, chip.keys[padded(item_id() * HELD) + k]);
        bounds.low = min(bounds.low, code[k]);
        bounds.high = max(bounds.high, code[k]);
    }
    bounds = lanes_bounds(chip.scratch, bounds, lanes);
    u32 room = 31 - chip.slot_bits, dropped = max(bit_width(bounds.high - bounds.low), room) - room;
    u32 first = slot_of(chip, item_id() * HELD);
    FOR_EACH (k, HELD) {
        u32 summary = (u32)((code[k] - bounds.low) >> dropped);
        word[k] = (summary << chip.slot_bits) + first + k;
    }
    return dropped == 0;
}

INLINE void pad_block(Window window, u32 word[HELD]) {
    i32 reach = (i32)(window.end - item_id() * HELD);
    if (reach < HELD) {
        FOR_EACH (k, HELD)
            word[k] = (i32)k < reach ? word[k] : PAD_WORD;
    }
}

/* For keys that their summaries do not tell apart: the network again for each digit, lowest first.
 * A word is a digit, then its present slot, which keeps the pass stable, then its key's slot. */
INLINE void sort_by_digits(Chip chip, Window window, u32 lanes) {
    u32 digit_bits = 31 - 2 * chip.slot_bits, first = slot_of(chip, item_id() * HELD), word[HELD];
    FOR_EACH (k, HELD)
        word[k] = first + k;
    u32 shift = 0;
    NO_UNROLL
    do {
        FOR_EACH (k, HELD) {
            u32 digit = (u32)(code_of(chip, word[k]) >> shift) & ((1u << digit_bits) - 1);
            word[k] =
                ((digit << chip.slot_bits) + first + k) << chip.slot_bits | slot_of(chip, word[k]);
        }
        pad_block(window, word);
        sort_across_lanes(chip.words, word, lanes);
        shift += digit_bits;
    } while (shift < 8 * KEY_BYTES);
    write_block(chip, item_id() * HELD, word);
    lanes_barrier();
}

INLINE void sort_staged(SortParams params, Chip chip, Window window) {
    u32 first = item_id() * HELD, lanes = params.capacity / HELD, word[HELD];
    bool exact = true;
    if (SUMMARISED)
        exact = summarise(chip, lanes, word);
    else
        read_block(chip, first, word);
    pad_block(window, word);
    sort_across_lanes(chip.words, word, lanes);
    write_block(chip, first, word);
    lanes_barrier();
    if (SUMMARISED) {
        chip.keys += padded(window.first);
        if (!repair_ties(chip, exact ? 0 : window.end))
            sort_by_digits(chip, window, lanes);
    }
}

/* The slot that the caller's sorted item k came from; for an empty slot, its range's last. */
INLINE u32 source_slot(Chip chip, Window window, u32 word) {
    return min(window.first + slot_of(chip, word), window.end - 1);
}

INLINE void store_staged(SortParams params, Chip chip, LOCAL const Window *windows, Arrays arrays,
                         u32 filled) {
    u32 word[HELD];
    Value value[HELD];
    FOR_EACH (k, HELD)
        word[k] = chip.words[padded(first_slot(HELD)) + k * padded(LANES)];
    /* All are read before any is written, since the output may be the input. */
    if (loads_values(params)) {
        FOR_EACH (k, HELD) {
            Window window = window_of_item(windows, k);
            value[k] = arrays.in.values[window.shift + source_slot(chip, window, word[k])];
        }
        group_barrier_global();
    }
    FOR_EACH (k, HELD) {
        Window window = window_of_item(windows, k);
        u32 slot = first_slot(HELD) + k * LANES, from = source_slot(chip, window, word[k]);
        bool exists = slot < min(window.end, filled);
        StoredKey key = final_key(params.order, SUMMARISED ? chip.keys[padded(from)] : word[k]);
        if (!loads_values(params))
            value[k] =
                params.ranges.row_length != 0 ? slot_of(chip, word[k]) : (Value)window.shift + from;
        if (exists && (!STABLE || params.stores_keys))
            arrays.out.keys[window.shift + slot] = key;
        if (exists && has_values(params))
            store_final_value(params, arrays.out.values, window.shift + slot, value[k]);
    }
}

/* The places of missing ranges are taken by the last one again, and not stored. */
KERNEL void sort_short_ranges(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Layout layout = network_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS);
    Chip chip = chip_in(local_memory, layout, params.order, params.capacity);
    LOCAL Window *windows = IN_LOCAL(Window, local_memory, layout.windows);
    u32 batch = group_size() * HELD >> params.capacity_bits;
    u32 member = item_id() * HELD >> params.capacity_bits, first = member << params.capacity_bits;
    u64 jobs = job_count(params, arrays);
    for (u64 job = (u64)group_id() * batch; job < jobs; job += (u64)group_count() * batch) {
        u32 members = (u32)min(jobs - job, (u64)batch);
        Extent extent = range_extent(params.ranges, arrays, job + min(member, members - 1));
        Window window = {extent.start - first, first, first + (u32)extent.length};
        windows[item_id()] = window;
        clear_flags(chip);
        lanes_barrier();
        stage_ranges(params, chip, windows, arrays.in);
        group_barrier_global();
        sort_staged(params, chip, window);
        store_staged(params, chip, windows, arrays, members << params.capacity_bits);
        group_barrier();
    }
}
