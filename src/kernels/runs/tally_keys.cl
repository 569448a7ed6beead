/* Chooses whether to tally the keys, and counts them. See slices.h. */
#include "kernels/runs/slices.h"

/* ---- Choosing ---- */

/* A Spread as two Bounds, so that group_bounds() can combine it. */
typedef struct Findings {
    Bounds codes;
    Bounds firsts; /* low: the first zero; high: the complement of the first NaN */
} Findings;

INLINE Findings no_findings(void) {
    Findings none = {{~(Key)0, 0}, {~(Key)0, 0}};
    return none;
}

INLINE void widen(Bounds *bounds, Key low, Key high) {
    bounds->low = min(bounds->low, low);
    bounds->high = max(bounds->high, high);
}

INLINE Spread group_spread(LOCAL u64 *scratch, Findings own) {
    Bounds codes = group_bounds(scratch, own.codes);
    group_barrier();
    Bounds firsts = group_bounds(scratch, own.firsts);
    Spread spread = {codes.low, codes.high, firsts.low, (Key)~firsts.high};
    return spread;
}

INLINE void note_key(RunParams params, bool floats, Key key, Findings *found, LOCAL u32 *lengths) {
    KeyOrder order = params.order;
    Key bare = bare_code(order, key), code = floats ? order_code(order, key) : bare;
    widen(&found->codes, code, code);
    if (floats)
        widen(&found->firsts, code == zero_code(order) ? bare : ~(Key)0,
              code == nan_code(order) ? ~bare : 0);
    local_add(&lengths[slice_of(params, code)], 1);
}

/* A group's tiles lie far apart, and a work-item stops once its own keys rule out a table. So keys
 * of a wide range are hardly read. */
KERNEL void survey_keys(RUN_PARAMETERS LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    RunArrays arrays = RUN_ARRAYS;
    LOCAL u32 *lengths = IN_LOCAL(u32, local_memory, widest_layout(group_size(), LANE_OPS).bytes);
    lengths[item_id()] = 0;
    group_barrier();

    Findings found = no_findings();
    for (u64 tile = group_id(); tile < tile_count(params, HELD); tile += group_count()) {
        Key key[HELD];
        i32 reach = reach_of(load_tile(params, arrays, tile, HELD, key), HELD);
        if (are_floats(params.order)) {
            FOR_OWN (k, HELD, reach)
                note_key(params, true, key[k], &found, lengths);
        } else {
            FOR_OWN (k, HELD, reach)
                note_key(params, false, key[k], &found, lengths);
        }
        if (!is_narrow(params, found.codes.low, found.codes.high))
            break;
    }
    Spread spread = group_spread(local_memory, found);
    if (item_id() == 0)
        REGION(Spread, tally.spreads_at)[group_id()] = spread;
    if (lengths[item_id()] != 0 && is_narrow(params, (Key)spread.low, (Key)spread.high))
        atomic_add(&REGION(Slices, tally.slices_at)->lengths[item_id()], lengths[item_id()]);
}

/* One group. */
KERNEL void choose_method(RUN_PARAMETERS LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    RunArrays arrays = RUN_ARRAYS;
    GLOBAL Slices *slices = REGION(Slices, tally.slices_at);
    u32 length = slices->lengths[item_id()];
    Findings found = no_findings();
    for (u32 i = item_id(); i < params.tally.surveys; i += group_size()) {
        Spread spread = REGION(Spread, tally.spreads_at)[i];
        widen(&found.codes, (Key)spread.low, (Key)spread.high);
        widen(&found.firsts, (Key)spread.first_zero, ~(Key)spread.first_nan);
    }
    Choice choice = choice_for(params, group_spread(local_memory, found));
    if (item_id() == 0)
        *REGION(Choice, tally.choice_at) = choice;
    group_barrier();
    slices->starts[item_id()] = slices->cursors[item_id()] =
        group_scan(local_memory, length).before;
}

/* ---- Counting. A code's bin is its low bits, and bins are zero between uses. ---- */

INLINE void count_code(RunParams params, LOCAL u32 *bins, u32 code) {
    local_add(&bins[code & (bin_count(params) - 1)], 1);
}

INLINE void count_input(RunParams params, RunArrays arrays, LOCAL u32 *bins) {
    for (u64 tile = group_id(); tile < tile_count(params, HELD); tile += group_count()) {
        Key key[HELD];
        i32 reach = reach_of(load_tile(params, arrays, tile, HELD, key), HELD);
        FOR_OWN (k, HELD, reach)
            count_code(params, bins, (u32)order_code(params.order, key[k]));
    }
}

/* The middle is read in whole chunks. */
INLINE void count_dealt(RunParams params, RunArrays arrays, LOCAL u32 *bins, u32 start, u32 end) {
    enum { CHUNK_CODES = sizeof(Chunk) / sizeof(u16), CHUNKS = 4 };
    GLOBAL const u16 *codes = REGION(u16, tally.low_bits_at);
    u32 first = (start + CHUNK_CODES - 1) / CHUNK_CODES, stop = max(first, end / CHUNK_CODES);
    if (start + item_id() < min(first * CHUNK_CODES, end))
        count_code(params, bins, codes[start + item_id()]);
    if (stop * CHUNK_CODES + item_id() < end)
        count_code(params, bins, codes[stop * CHUNK_CODES + item_id()]);
    for (u32 at = first + item_id(); at < stop; at += CHUNKS * group_size()) {
        Chunk chunk[CHUNKS];
        FOR_EACH (c, CHUNKS)
            chunk[c] = ((GLOBAL const Chunk *)codes)[min(at + c * group_size(), stop - 1)];
        FOR_EACH (c, CHUNKS) {
            if (at + c * group_size() >= stop)
                continue;
            FOR_EACH (k, CHUNK_CODES)
                count_code(params, bins,
                           (u32)((k < 4 ? chunk[c].low : chunk[c].high) >> k % 4 * 16));
        }
    }
}

/* Moves `count` bins to the table, from that of `first_code` on. */
INLINE void empty_bins(RunParams params, RunArrays arrays, Choice choice, LOCAL u32 *bins,
                       u32 first_code, u32 count) {
    for (u32 i = item_id(); i < count; i += group_size()) {
        LOCAL u32 *bin = &bins[(first_code + i) & (bin_count(params) - 1)];
        if (*bin != 0)
            atomic_add(REGION(u32, tally.table_at) + (first_code + i - (u32)choice.spread.low),
                       *bin);
        *bin = 0;
    }
}

/* The slice that holds a place among the dealt codes: the last that does not start after it. */
INLINE u32 slice_at(RunParams params, GLOBAL const Slices *slices, u32 place) {
    u32 slice = 0;
    for (u32 step = params.tally.slices / 2; step > 0; step /= 2)
        slice += slices->starts[slice + step] <= place ? step : 0;
    return slice;
}

/* Groups take equal shares of the dealt codes, however uneven the slices are. */
KERNEL void tally_slices(RUN_PARAMETERS LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    RunArrays arrays = RUN_ARRAYS;
    GLOBAL const Slices *slices = REGION(Slices, tally.slices_at);
    LOCAL u32 *bins = (LOCAL u32 *)local_memory;
    Choice choice = read_choice(params, arrays);
    if (choice.span == 0)
        return;
    for (u32 i = item_id(); i < bin_count(params); i += group_size())
        bins[i] = 0;

    u32 low = (u32)choice.spread.low, start = (u32)(params.count * group_id() / group_count());
    u32 end = (u32)(params.count * (group_id() + 1) / group_count());
    do {
        u32 stop = end, first_code = low;
        group_barrier();
        if (is_dealt(params, choice)) {
            u32 slice = slice_at(params, slices, start);
            u32 ahead = (slice - slice_of(params, low)) & (params.tally.slices - 1);
            first_code = (low & ~(bin_count(params) - 1)) + ahead * bin_count(params);
            stop = min(end, slices->starts[slice] + slices->lengths[slice]);
            count_dealt(params, arrays, bins, start, stop);
        } else {
            count_input(params, arrays, bins);
        }
        group_barrier();
        empty_bins(params, arrays, choice, bins, first_code, min(choice.span, bin_count(params)));
        start = stop;
    } while (start < end);
}
