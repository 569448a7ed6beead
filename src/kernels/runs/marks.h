/* What the GPU's and the CPU's kernels for runs share.
 *
 * Runs are found in two passes over strips of items. The first marks the items that start a run,
 * and counts them. The second then knows each run's number, and reads only marks and marked items.
 * The items are keys, or the slots of a table in which the keys were tallied. */
#ifndef UNISORT_KERNELS_RUNS_MARKS_H
#define UNISORT_KERNELS_RUNS_MARKS_H

#include "kernels/keys.h"
#include "kernels/runs/params.h"

/* `keys` are the caller's until they are sorted, and afterwards the sorted ones. */
typedef struct RunArrays {
    GLOBAL const StoredKey *keys;
    GLOBAL StoredKey *keys_out;
    GLOBAL char *counts;
    GLOBAL char *inverse;
    GLOBAL u64 *run_count;
    GLOBAL const u64 *offsets;
    GLOBAL char *workspace;
} RunArrays;

#define RUN_PARAMETERS                                                                             \
    RunParams params, BUFFER(keys), BUFFER(keys_out), BUFFER(counts), BUFFER(inverse),             \
        BUFFER(run_count), BUFFER(offsets), BUFFER(workspace)

#define RUN_ARRAYS                                                                                 \
    {                                                                                              \
        POINTER(StoredKey, keys), POINTER(StoredKey, keys_out), POINTER(char, counts),             \
            POINTER(char, inverse), POINTER(u64, run_count), POINTER(u64, offsets),                \
            POINTER(char, workspace)                                                               \
    }

#define REGION(type, at) ((GLOBAL type *)(arrays.workspace + params.at))

/* Indices and counts have 4 or 8 bytes; with 0, nothing is stored. */
INLINE void store_number(GLOBAL char *numbers, u32 bytes, u64 at, u64 number) {
    if (bytes == 8)
        ((GLOBAL u64 *)numbers)[at] = number;
    else if (bytes == 4)
        ((GLOBAL u32 *)numbers)[at] = (u32)number;
}

/* Where the key that is now at `item` lay in the input. */
INLINE u64 source_of(RunParams params, RunArrays arrays, u64 item) {
    if (params.source_bytes == 0)
        return item;
    return params.source_bytes == 4 ? REGION(u32, sources_at)[item] : REGION(u64, sources_at)[item];
}

/* Integers tie where their compared bits agree, which is quicker to see than their codes. */
INLINE bool are_floats(KeyOrder order) {
    return order.ties_zeros != 0;
}

INLINE bool keys_differ(KeyOrder order, bool floats, Key a, Key b) {
    return floats ? order_code(order, a) != order_code(order, b) : ((a ^ b) & (Key)order.mask) != 0;
}

/* ---- Tallied keys ---- */

INLINE Choice read_choice(RunParams params, RunArrays arrays) {
    Choice sorted = {0};
    return params.tally.max_span != 0 ? *REGION(Choice, tally.choice_at) : sorted;
}

INLINE Key zero_code(KeyOrder order) {
    return (Key)((order.minus_zero + 1) ^ order.reverse);
}

INLINE Key nan_code(KeyOrder order) {
    return (Key)(order.ceiling ^ order.reverse);
}

INLINE u32 slot_of(KeyOrder order, Choice choice, Key key) {
    return (u32)order_code(order, key) - (u32)choice.spread.low;
}

/* The key that stands for a slot. */
INLINE StoredKey key_in_slot(KeyOrder order, Spread spread, u32 slot) {
    Key code = (Key)spread.low + slot;
    if (!are_floats(order))
        return (StoredKey)key_of_code(order, code);
    u64 bare = code == zero_code(order)  ? spread.first_zero
               : code == nan_code(order) ? spread.first_nan
                                         : code;
    return (StoredKey)key_of_code(order, (Key)bare);
}

/* Whether a table has room for these codes. */
INLINE bool is_narrow(RunParams params, Key low, Key high) {
    return high - low < params.tally.max_span;
}

INLINE Choice choice_for(RunParams params, Spread spread) {
    bool narrow = is_narrow(params, (Key)spread.low, (Key)spread.high);
    Choice choice = {narrow ? (u32)(spread.high - spread.low) + 1 : 0, 0, spread};
    return choice;
}

/* Writes the run of a slot that is not empty, and leaves its number in the table. */
INLINE void write_tallied_run(RunParams params, RunArrays arrays, Spread spread, u32 slot,
                              u64 run) {
    GLOBAL u32 *entry = REGION(u32, tally.table_at) + slot;
    arrays.keys_out[run] = key_in_slot(params.order, spread, slot);
    store_number(arrays.counts, params.count_bytes, run, *entry);
    if (params.index_bytes != 0)
        *entry = (u32)run;
}

/* ---- Strips ---- */

typedef struct Stretch {
    u64 start;
    u64 end;
} Stretch;

INLINE u64 strip_length(RunParams params, u64 items) {
    return ((items - 1) / ((u64)params.strips * params.strip_step) + 1) * params.strip_step;
}

/* The last strips may have no items. */
INLINE Stretch own_strip(RunParams params, u64 items) {
    u64 length = strip_length(params, items), start = group_id() * length;
    Stretch strip = {min(start, items), min(start + length, items)};
    return strip;
}

INLINE u64 item_count(RunParams params, Choice choice) {
    return choice.span != 0 ? choice.span : params.count;
}

/* The marks of an item's strip, up to and including its own. */
INLINE u32 marks_through(MarkWord word, u32 bit) {
    return word.before + count_ones(word.marks << (WORD_MARKS - 1 - bit));
}

INLINE u32 marks_up_to(RunParams params, RunArrays arrays, u64 item) {
    return marks_through(REGION(MarkWord, words_at)[item / WORD_MARKS], item % WORD_MARKS);
}

/* The runs that have started, and where the latest did. */
typedef struct Progress {
    u64 runs;
    u64 latest;
} Progress;

/* No later start gives the last run its length. */
INLINE void finish_runs(RunParams params, RunArrays arrays, Choice choice, Progress progress) {
    *arrays.run_count = progress.runs;
    if (choice.span == 0)
        store_number(arrays.counts, params.count_bytes, progress.runs - 1,
                     params.count - progress.latest);
}

/* ---- Distinct keys in a sorted range: its first, and every later one that is marked ---- */

INLINE u64 distinct_between(RunParams params, RunArrays arrays, u64 strip_items, u64 first,
                            u64 last) {
    u64 distinct = (u64)1 + marks_up_to(params, arrays, last) - marks_up_to(params, arrays, first);
    u64 strip = first / strip_items;
    for (u64 end = (strip + 1) * strip_items; end <= last; end += strip_items)
        distinct += REGION(Strip, strips_at)[strip++].marks;
    return distinct;
}

/* Ranges from `first` to `end`, `step` apart. Offsets that break their rules make all empty. */
INLINE void count_distinct_in(RunParams params, RunArrays arrays, u64 first, u64 end, u64 step) {
    u64 strip_items = strip_length(params, params.count), length = params.row_length;
    bool broken = length == 0 && *REGION(u32, broken_at);
    for (u64 range = first; range < end; range += step) {
        u64 start = length != 0 ? range * length : arrays.offsets[range];
        u64 stop = length != 0 ? start + length : arrays.offsets[range + 1];
        bool empty = broken || start == stop;
        store_number(arrays.counts, params.count_bytes, range,
                     empty ? 0 : distinct_between(params, arrays, strip_items, start, stop - 1));
    }
}

#endif
