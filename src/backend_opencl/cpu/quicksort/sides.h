/* A stable three-way partition at the midpoint of a part's codes, in two passes: one counts the
 * sides and finds their bounds, and one moves the items between the spare copy and the output. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_QUICKSORT_SIDES_H
#define UNISORT_BACKEND_OPENCL_CPU_QUICKSORT_SIDES_H

#include "backend_opencl/cpu/compress.h"
#include "backend_opencl/cpu/load.h"
#include "backend_opencl/cpu/quicksort/layout.h"

/* Keys and values, in the form that the output has. */
typedef struct Columns {
    GLOBAL StoredKey *keys;
    GLOBAL char *values;
} Columns;

INLINE Columns columns_from(const Worker *worker, Columns columns, u64 item) {
    return (Columns){columns.keys + item, columns.values + item * value_size(worker)};
}

INLINE Columns columns_of(const Worker *worker, const Range *range) {
    Columns all = {worker->keys_out, worker->values_out};
    if (range->source == FROM_INPUT)
        all = (Columns){(GLOBAL StoredKey *)worker->keys_in, (GLOBAL char *)worker->values_in};
    else if (range->source == FROM_SPARE)
        all = (Columns){SHARED(StoredKey, worker, pool),
                        SHARED(char, worker, pool) + SPARE_VALUES_AT(worker->job.count, KEY_BYTES)};
    return columns_from(worker, all, range->begin);
}

FUNCTION void copy_column(GLOBAL void *to, GLOBAL const void *from, size_t bytes) {
    size_t whole = bytes - bytes % sizeof(Vector);
    copy_vectors(to, from, whole);
    NO_UNROLL
    for (size_t i = whole; i < bytes; i++)
        ((GLOBAL char *)to)[i] = ((GLOBAL const char *)from)[i];
}

/* Bounds are not known yet. A first census finds them, and moves nothing if the keys lie on one
 * side of its pivot. */
INLINE Part part_of(const Worker *worker, Range range) {
    return (Part){range, 0, worker->job.order.mask};
}

INLINE Code pivot_of(const Part *part) {
    return (Code)(part->low + (part->high - part->low) / 2);
}

INLINE Code code_of(KeyOrder order, bool is_bare, StoredKey key) {
    return is_bare ? bare_code(order, key) : order_code(order, key);
}

/* ---- Counting ---- */

/* Gaps from the wrong side wrap round, to more than any from the right one. */
INLINE Census census_of(GLOBAL const StoredKey *keys, size_t count, KeyOrder order, bool is_bare,
                        Code pivot) {
    Code below = 0, above = 0, low = ~(Code)0, high = 0, gap_below = low, gap_above = low;
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++) {
        Code code = code_of(order, is_bare, keys[i]);
        Code under = pivot - 1 - code, over = code - 1 - pivot;
        below += code < pivot;
        above += code > pivot;
        low = MIN(low, code);
        high = MAX(high, code);
        gap_below = MIN(gap_below, under);
        gap_above = MIN(gap_above, over);
    }
    return (Census){{below, count - below - above, above}, low, high, gap_below, gap_above};
}

INLINE void add_census(Census *sum, Census more) {
    for (u32 side = 0; side < SIDES; side++)
        sum->count[side] += more.count[side];
    sum->low = MIN(sum->low, more.low);
    sum->high = MAX(sum->high, more.high);
    sum->gap_below = MIN(sum->gap_below, more.gap_below);
    sum->gap_above = MIN(sum->gap_above, more.gap_above);
}

FUNCTION void take_census(const Worker *worker, const Part *part, Stripe stripe, Census *census) {
    enum { MOST_KEYS = 1 << 30 }; /* that a Code can count */
    GLOBAL const StoredKey *keys = columns_of(worker, &part->range).keys;
    KeyOrder order = worker->job.order;
    *census = (Census){{0}, ~0UL, 0, ~0UL, ~0UL};
    for (u64 at = stripe.from; at < stripe.to; at += MOST_KEYS) {
        size_t count = MIN(stripe.to - at, (u64)MOST_KEYS);
        add_census(census, is_bare(worker)
                               ? census_of(keys + at, count, order, true, pivot_of(part))
                               : census_of(keys + at, count, order, false, pivot_of(part)));
    }
}

/* The sides of a part once it is moved. Returns false if it need not be, as one side has it all. */
FUNCTION bool find_sides(const Part *part, const Census *census, Part sides[SIDES]) {
    u64 pivot = pivot_of(part), count = part->range.count;
    bool moves = MAX(MAX(census->count[BELOW], census->count[ABOVE]), census->count[EQUAL]) < count;
    Range range = part->range;
    if (moves)
        range.source = range.source == FROM_SPARE ? FROM_OUTPUT : FROM_SPARE;
    sides[BELOW] = (Part){range, census->low, pivot - 1 - census->gap_below};
    sides[EQUAL] = (Part){range, pivot, pivot};
    sides[ABOVE] = (Part){range, pivot + 1 + census->gap_above, census->high};
    for (u32 side = 0; side < SIDES; range.begin += census->count[side++]) {
        sides[side].range.begin = range.begin;
        sides[side].range.count = census->count[side];
    }
    return moves;
}

/* ---- Moving ---- */

enum {
    /* Items move this many vectors at a time: few enough for loads and stores to overlap. */
    STEP_VECTORS = 16,
    STEP_ITEMS = STEP_VECTORS * LANES
};

/* The items of a step that go to one side: a bit for each, a vector's worth to a word. */
typedef struct Choice {
    u32 bits[STEP_VECTORS];
    u32 count;
} Choice;

/* `keys` has STEP_ITEMS to read, of which `count` matter. */
INLINE void choose_sides(GLOBAL const StoredKey *keys, size_t count, KeyOrder order, bool is_bare,
                         Code pivot, Choice choices[SIDES]) {
    u32 below_count = 0, above_count = 0;
    NO_UNROLL
    for (size_t v = 0; v < STEP_VECTORS; v++) {
        Lanes below, above;
        VECTOR_LOOP
        for (size_t i = 0; i < LANES; i++) {
            Code code = code_of(order, is_bare, keys[v * LANES + i]);
            below.lanes[i] = code < pivot;
            above.lanes[i] = code > pivot;
        }
        u32 present = (1U << MIN(count - MIN(count, v * LANES), (size_t)LANES)) - 1;
        u32 below_bits = present & bits_of(below.vector != 0);
        u32 above_bits = present & bits_of(above.vector != 0);
        choices[BELOW].bits[v] = below_bits;
        choices[EQUAL].bits[v] = present ^ below_bits ^ above_bits;
        choices[ABOVE].bits[v] = above_bits;
        below_count += popcount(below_bits);
        above_count += popcount(above_bits);
    }
    choices[BELOW].count = below_count;
    choices[EQUAL].count = (u32)count - below_count - above_count;
    choices[ABOVE].count = above_count;
}

/* Through registers, so that the compiler moves the bytes together. */
INLINE void copy_entry(GLOBAL char *to, GLOBAL const char *from, size_t bytes) {
    char held[MAX(sizeof(u64), VALUE_BYTES)];
    UNROLL_FULLY
    for (size_t i = 0; i < bytes; i++)
        held[i] = from[i];
    UNROLL_FULLY
    for (size_t i = 0; i < bytes; i++)
        to[i] = held[i];
}

/* Copies the chosen entries of `bytes` each. Vectors read and write LANES entries, so they serve
 * only while as many are still to come, of the side's `room` in all. */
INLINE void keep_entries_of(GLOBAL char *to, GLOBAL const char *from, size_t bytes,
                            const Choice *choice, u64 room) {
    size_t v = 0;
    for (; (bytes == 4 || bytes == 8) && v < STEP_VECTORS && room >= LANES; v++) {
        GLOBAL const Vector *entries = (GLOBAL const Vector *)(from + v * LANES * bytes);
        Vector first = load_unaligned(entries), last = load_unaligned(entries + (bytes == 8));
        u32 bits = choice->bits[v];
        if (bytes == 4)
            keep_lanes(to, first, bits);
        else
            keep_wide_lanes(to + bytes * keep_wide_lanes(to, first, bits % (1 << LANES / 2)), last,
                            bits >> LANES / 2);
        to += bytes * popcount(bits);
        room -= popcount(bits);
    }
    for (; v < STEP_VECTORS; v++) {
        NO_UNROLL
        for (u32 bits = choice->bits[v]; bits; bits &= bits - 1, to += bytes)
            copy_entry(to, from + (v * LANES + highest_bit(bits & -bits)) * bytes, bytes);
    }
}

/* Appends the chosen items to a side, of which `rest` is still to be written. */
INLINE void keep_items(const Worker *worker, Range *rest, Columns from, const Choice *choice) {
    Columns to = columns_of(worker, rest);
    keep_entries_of((GLOBAL char *)to.keys, (GLOBAL char *)from.keys, KEY_BYTES, choice,
                    rest->count);
    if (VALUE_BYTES == 4 && value_size(worker) == 8)
        keep_entries_of(to.values, from.values, 8, choice, rest->count);
    else if (VALUE_BYTES > 0)
        keep_entries_of(to.values, from.values, VALUE_BYTES, choice, rest->count);
    rest->begin += choice->count;
    rest->count -= choice->count;
}

/* Makes up a step's indices, from `first` on. */
INLINE GLOBAL char *count_from(const Worker *worker, u64 first) {
    GLOBAL u32 *narrow = OWN(u32, worker, words);
    GLOBAL u64 *wide = OWN(u64, worker, words);
    bool is_narrow = worker->job.index_bytes == 4;
    VECTOR_LOOP
    for (size_t i = 0; i < STEP_ITEMS; i++) {
        if (is_narrow)
            narrow[i] = (u32)(first + i);
        else
            wide[i] = first + i;
    }
    return (GLOBAL char *)narrow;
}

/* `sides` are the places of the stripe's own items. */
FUNCTION void move_stripe(const Worker *worker, const Part *part, Stripe stripe,
                          const Part sides[SIDES]) {
    Range range = part->range;
    Range rests[SIDES] = {sides[BELOW].range, sides[EQUAL].range, sides[ABOVE].range};
    for (u64 at = stripe.from; at < stripe.to; at += STEP_ITEMS) {
        size_t count = MIN(stripe.to - at, (u64)STEP_ITEMS);
        Columns from = columns_from(worker, columns_of(worker, &range), at);
        if (makes_indices(worker) && range.source == FROM_INPUT)
            from.values = count_from(worker, range.begin - range.origin + at);
        if (count < STEP_ITEMS) {
            copy_column(OWN(char, worker, chunks), from.keys, count * KEY_BYTES);
            from.keys = OWN(StoredKey, worker, chunks);
        }
        Choice choices[SIDES];
        if (is_bare(worker))
            choose_sides(from.keys, count, worker->job.order, true, pivot_of(part), choices);
        else
            choose_sides(from.keys, count, worker->job.order, false, pivot_of(part), choices);
        NO_UNROLL
        for (u32 side = 0; side < SIDES; side++) {
            if (choices[side].count > 0)
                keep_items(worker, &rests[side], from, &choices[side]);
        }
    }
}

/* Leaves a stripe of a range where the other CPU kernels can read it. */
FUNCTION void leave_spare(const Worker *worker, Range *range, Stripe stripe) {
    if (range->source != FROM_SPARE)
        return;
    Columns from = columns_from(worker, columns_of(worker, range), stripe.from);
    range->source = FROM_OUTPUT;
    Columns to = columns_from(worker, columns_of(worker, range), stripe.from);
    copy_column(to.keys, from.keys, (stripe.to - stripe.from) * KEY_BYTES);
    copy_column(to.values, from.values, (stripe.to - stripe.from) * value_size(worker));
}

#endif
