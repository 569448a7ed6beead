/* Counts keys whose codes lie close together in a table, which takes the place of their sort.
 *
 *     survey_keys      finds the lowest and the highest code of each strip
 *     choose_method    decides; the later kernels do nothing if the codes lie too far apart
 *     tally_strips     counts each strip in a table of its own; mark_runs adds them up */
#include "backend_opencl/cpu/runs/blocks.h"

INLINE Spread no_spread(void) {
    return (Spread){~(Key)0, 0, ~(Key)0, ~(Key)0};
}

INLINE Spread join(Spread a, Spread b) {
    return (Spread){MIN(a.low, b.low), MAX(a.high, b.high), MIN(a.first_zero, b.first_zero),
                    MIN(a.first_nan, b.first_nan)};
}

INLINE Spread spread_of(KeyOrder order, bool floats, GLOBAL const StoredKey *keys, size_t count) {
    Key low = ~(Key)0, high = 0, first_zero = low, first_nan = low;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++) {
        Key bare = bare_code(order, keys[i]), code = floats ? order_code(order, keys[i]) : bare;
        low = min(low, code);
        high = max(high, code);
        first_zero = min(first_zero, floats && code == zero_code(order) ? bare : ~(Key)0);
        first_nan = min(first_nan, floats && code == nan_code(order) ? bare : ~(Key)0);
    }
    return (Spread){low, high, first_zero, first_nan};
}

/* It stops once the keys rule out a table. The last key is seen first, for the sake of sorted ones.
 */
KERNEL void survey_keys(RUN_PARAMETERS) {
    RunArrays arrays = RUN_ARRAYS;
    Stretch strip = own_strip(params, params.count);
    Spread spread = no_spread();
    spread.low = spread.high = order_code(params.order, arrays.keys[params.count - 1]);
    for (u64 at = strip.start; at < strip.end; at += BLOCK_ITEMS) {
        GLOBAL const StoredKey *keys = arrays.keys + at;
        size_t count = block_at(strip, at);
        spread =
            join(spread, are_floats(params.order) ? spread_of(params.order, true, keys, count)
                                                  : spread_of(params.order, false, keys, count));
        if (!is_narrow(params, (Key)spread.low, (Key)spread.high))
            break;
    }
    REGION(Spread, tally.spreads_at)[group_id()] = spread;
}

/* One worker. */
KERNEL void choose_method(RUN_PARAMETERS) {
    RunArrays arrays = RUN_ARRAYS;
    Spread spread = no_spread();
    for (u32 i = 0; i < params.tally.surveys; i++)
        spread = join(spread, REGION(Spread, tally.spreads_at)[i]);
    *REGION(Choice, tally.choice_at) = choice_for(params, spread);
}

/* Counts are kept in bytes, four times as many of which fit the cache, and carry into the table. */
KERNEL void tally_strips(RUN_PARAMETERS) {
    RunArrays arrays = RUN_ARRAYS;
    Choice choice = read_choice(params, arrays);
    if (choice.span == 0)
        return;
    size_t own = (size_t)group_id() * params.tally.max_span;
    GLOBAL u32 *table = REGION(u32, tally.table_at) + own;
    GLOBAL u8 *low_bits = REGION(u8, tally.low_bits_at) + own;
    VECTOR_LOOP
    for (size_t slot = 0; slot < choice.span; slot++)
        table[slot] = low_bits[slot] = 0;

    Stretch strip = own_strip(params, params.count);
    for (u64 at = strip.start; at < strip.end; at += BLOCK_ITEMS) {
        u32 slots[BLOCK_ITEMS];
        size_t count = block_at(strip, at);
        find_slots(params.order, choice, arrays.keys + at, count, slots);
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++) {
            u32 slot = slots[i];
            if (RARELY(++low_bits[slot] == 0))
                table[slot] += 1 << 8;
        }
    }
    VECTOR_LOOP
    for (size_t slot = 0; slot < choice.span; slot++)
        table[slot] += low_bits[slot];
}
