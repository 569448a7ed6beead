/* Sorts rows or segments of up to NETWORK_LIMIT items, many to a group. Each gets `capacity` slots,
 * a power of two, and so capacity / HELD lanes that run a bitonic network in their registers.
 * Items pass through local memory both ways, so that global accesses coalesce. */
#include "kernels/words.h"

/* An extent in one word, since it is read again for every item. */
enum { LENGTH_BITS = 10 };

typedef struct Member {
    u64 start;  /* of its range, in the array */
    u32 offset; /* within the range */
    bool exists;
} Member;

INLINE Member member_in(SortParams params, LOCAL const u64 *extents, u32 slot) {
    u64 extent = extents[slot >> params.capacity_bits];
    u32 offset = slot & (params.capacity - 1);
    Member member = {extent >> LENGTH_BITS, offset, offset < (extent & ((1u << LENGTH_BITS) - 1))};
    return member;
}

INLINE void stage_keys(SortParams params, Chip chip, LOCAL const u64 *extents, Items in) {
    Key key[HELD];
    bool exists[HELD];
    FOR_EACH (k, HELD) {
        Member member = member_in(params, extents, first_slot(HELD) + k * LANES);
        exists[k] = member.exists;
        key[k] = member.exists ? in.keys[member.start + member.offset] : 0;
    }
    FOR_EACH (k, HELD) {
        u32 slot = padded(first_slot(HELD)) + k * padded(LANES);
        if (SUMMARISED)
            chip.keys[slot] = carried_key(params.order, key[k]);
        else
            chip.words[slot] = exists[k] ? (u32)carried_key(params.order, key[k]) : PAD_WORD;
    }
}

/* Makes the words of the caller's block, of which `mine` exist. A summary is the top of
 * (code - low), so it tells narrow keys apart exactly: then the result is true. */
INLINE bool summarise(Chip chip, u32 lanes, i32 mine, u32 word[HELD]) {
    Key code[HELD];
    Bounds bounds = {~(Key)0, 0};
    FOR_EACH (k, HELD) {
        code[k] = carried_code(chip.order, chip.keys[padded(item_id() * HELD) + k]);
        if ((i32)k < mine) {
            bounds.low = min(bounds.low, code[k]);
            bounds.high = max(bounds.high, code[k]);
        }
    }
    bounds = lanes_bounds(chip.scratch, bounds, lanes);
    u32 room = 31 - chip.slot_bits, dropped = max(bit_width(bounds.high - bounds.low), room) - room;
    u32 first = slot_of(chip, item_id() * HELD);
    FOR_EACH (k, HELD) {
        u32 summary = (u32)((code[k] - bounds.low) >> dropped);
        word[k] = (i32)k < mine ? (summary << chip.slot_bits) + first + k : PAD_WORD;
    }
    return dropped == 0;
}

INLINE void sort_staged(SortParams params, Chip chip, LOCAL const u64 *extents) {
    u32 first = item_id() * HELD, lanes = params.capacity / HELD, word[HELD];
    u32 range_first = first & ~(params.capacity - 1);
    u32 end = range_first + (u32)(extents[first >> params.capacity_bits] % (1u << LENGTH_BITS));
    bool exact = true;
    if (SUMMARISED)
        exact = summarise(chip, lanes, (i32)end - (i32)first, word);
    else
        read_block(chip, first, word);
    sort_across_lanes(chip.words, word, lanes);
    write_block(chip, first, word);
    lanes_barrier();
    if (SUMMARISED) {
        chip.keys += padded(range_first);
        if (!repair_ties(chip, exact ? 0 : end))
            merge_sort_words(chip, params.capacity, group_size() * HELD);
    }
}

INLINE void store_staged(SortParams params, Chip chip, LOCAL const u64 *extents, Arrays arrays) {
    Value value[HELD];
    /* All are read before any is written, since the output may be the input. */
    if (loads_values(params)) {
        FOR_EACH (k, HELD) {
            Member member = member_in(params, extents, first_slot(HELD) + k * LANES);
            u32 word = chip.words[padded(first_slot(HELD)) + k * padded(LANES)];
            value[k] = member.exists ? arrays.in.values[member.start + slot_of(chip, word)] : 0;
        }
        group_barrier_global();
    }
    FOR_EACH (k, HELD) {
        u32 slot = first_slot(HELD) + k * LANES;
        Member member = member_in(params, extents, slot);
        u32 word = chip.words[padded(first_slot(HELD)) + k * padded(LANES)];
        u32 from = slot_of(chip, word);
        if (member.exists && params.stores_keys) {
            Key key = SUMMARISED ? chip.keys[padded(slot - member.offset + from)] : word;
            arrays.out.keys[member.start + member.offset] = final_key(params.order, key);
        }
        if (member.exists && has_values(params)) {
            Value index = first_index(params.ranges, member.start) + from;
            store_final_value(params, arrays.out.values, member.start + member.offset,
                              loads_values(params) ? value[k] : index);
        }
    }
}

KERNEL void sort_short_ranges(SORT_PARAMETERS) {
    Arrays arrays = SORT_ARRAYS;
    Layout layout = network_layout(group_size(), KEY_BYTES, VALUE_BYTES, LANE_OPS);
    Chip chip = chip_in(local_memory, layout, params.order, params.capacity);
    LOCAL u64 *extents = IN_LOCAL(u64, local_memory, layout.extents);
    u32 batch = group_size() * HELD >> params.capacity_bits;
    u64 jobs = job_count(params, arrays);
    for (u64 job = (u64)group_id() * batch; job < jobs; job += (u64)group_count() * batch) {
        Extent extent = {0, 0};
        if (item_id() < batch && job + item_id() < jobs)
            extent = range_extent(params.ranges, arrays, job + item_id());
        extents[item_id()] = extent.start << LENGTH_BITS | extent.length;
        clear_flags(chip);
        group_barrier();
        stage_keys(params, chip, extents, arrays.in);
        group_barrier_global();
        sort_staged(params, chip, extents);
        store_staged(params, chip, extents, arrays);
        group_barrier();
    }
}
