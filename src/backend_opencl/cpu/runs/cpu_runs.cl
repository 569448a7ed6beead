/* Finds runs on a CPU, in the two passes of kernels/runs/marks.h. Each worker has one strip. */
#include "backend_opencl/cpu/offsets.h"
#include "backend_opencl/cpu/runs/blocks.h"
#include "backend_opencl/cpu/vectors.h"

INLINE u32 lowest_bit(u32 bits) {
    return 31 - leading_zeros(bits & (0 - bits));
}

/* ---- Marking ---- */

/* A flag is all ones or 0. */
typedef union Flags {
    Truths vectors[BLOCK_ITEMS / LANES];
    i32 items[BLOCK_ITEMS];
} Flags;

INLINE void flag_keys(KeyOrder order, bool floats, GLOBAL const StoredKey *keys, size_t from,
                      size_t count, Flags *flags) {
    VECTOR_LOOP
    for (size_t i = from; i < count; i++)
        flags->items[i] = -(i32)keys_differ(order, floats, keys[i], keys[i - 1]);
}

/* The workers' tables are added up into the first on the way. */
INLINE void flag_slots(TallyParams tally, GLOBAL u32 *slots, size_t count, Flags *flags) {
    for (size_t table = 1; table < tally.tables; table++) {
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            slots[i] += slots[table * tally.max_span + i];
    }
    VECTOR_LOOP
    for (size_t i = 0; i < count; i++)
        flags->items[i] = -(slots[i] != 0);
}

INLINE u32 pack_flags(const Flags *flags, u32 word) {
    u32 marks = 0;
    UNROLL_FULLY
    for (u32 part = 0; part < WORD_MARKS / LANES; part++)
        marks |= bits_of(flags->vectors[word * (WORD_MARKS / LANES) + part]) << part * LANES;
    return marks;
}

KERNEL void mark_runs(RUN_PARAMETERS) {
    RunArrays arrays = RUN_ARRAYS;
    Choice choice = read_choice(params, arrays);
    Stretch strip = own_strip(params, item_count(params, choice));
    Strip summary = {0};
    for (u64 at = strip.start; at < strip.end; at += BLOCK_ITEMS) {
        size_t count = block_at(strip, at);
        Flags flags;
        flags.items[0] = -1; /* the array's first key starts a run */
        if (choice.span != 0)
            flag_slots(params.tally, REGION(u32, tally.table_at) + at, count, &flags);
        else if (are_floats(params.order))
            flag_keys(params.order, true, arrays.keys + at, at == 0, count, &flags);
        else
            flag_keys(params.order, false, arrays.keys + at, at == 0, count, &flags);
        for (size_t i = count; i % WORD_MARKS != 0; i++)
            flags.items[i] = 0;

        for (u32 first = 0; first < count; first += WORD_MARKS) {
            MarkWord word = {pack_flags(&flags, first / WORD_MARKS), summary.marks};
            REGION(MarkWord, words_at)[(at + first) / WORD_MARKS] = word;
            summary.marks += count_ones(word.marks);
            u32 last = (u32)(at - strip.start) + first + highest_bit(word.marks | 1);
            summary.last = word.marks != 0 ? last : summary.last;
        }
    }
    REGION(Strip, strips_at)[group_id()] = summary;
}

/* ---- Writing ---- */

/* The start of a run gives its key, and the length of the run before it. `count_bytes` is a
 * constant. Keys that are all distinct are copied a word at a time. */
INLINE Progress write_started_runs(RunArrays arrays, u32 count_bytes, u64 first, u32 marks,
                                   Progress progress) {
    if (marks == ~0u && progress.latest + 1 == first) {
        VECTOR_LOOP
        for (size_t i = 0; i < WORD_MARKS; i++) {
            arrays.keys_out[progress.runs + i] = arrays.keys[first + i];
            store_number(arrays.counts, count_bytes, progress.runs - 1 + i, 1);
        }
        return (Progress){progress.runs + WORD_MARKS, first + WORD_MARKS - 1};
    }
    for (; marks != 0; marks &= marks - 1) {
        u64 start = first + lowest_bit(marks);
        arrays.keys_out[progress.runs] = arrays.keys[start];
        if (progress.runs > 0)
            store_number(arrays.counts, count_bytes, progress.runs - 1, start - progress.latest);
        progress = (Progress){progress.runs + 1, start};
    }
    return progress;
}

INLINE Progress write_word(RunParams params, RunArrays arrays, Choice choice, u64 first, u32 marks,
                           Progress progress) {
    if (choice.span != 0) {
        for (; marks != 0; marks &= marks - 1)
            write_tallied_run(params, arrays, choice.spread, (u32)first + lowest_bit(marks),
                              progress.runs++);
        return progress;
    }
    if (params.count_bytes == 8)
        return write_started_runs(arrays, 8, first, marks, progress);
    if (params.count_bytes == 4)
        return write_started_runs(arrays, 4, first, marks, progress);
    return write_started_runs(arrays, 0, first, marks, progress);
}

KERNEL void write_runs(RUN_PARAMETERS) {
    RunArrays arrays = RUN_ARRAYS;
    Choice choice = read_choice(params, arrays);
    u64 items = item_count(params, choice);
    Stretch strip = own_strip(params, items);
    Progress progress = {0, 0};
    for (u32 i = 0; i < group_id(); i++) {
        GLOBAL const Strip *earlier = REGION(Strip, strips_at) + i;
        progress.runs += earlier->marks;
        if (earlier->marks != 0)
            progress.latest = i * strip_length(params, items) + earlier->last;
    }
    REGION(Strip, strips_at)[group_id()].runs_before = progress.runs;
    for (u64 first = strip.start; first < strip.end; first += WORD_MARKS)
        progress = write_word(params, arrays, choice, first,
                              REGION(MarkWord, words_at)[first / WORD_MARKS].marks, progress);
    if (group_id() == group_count() - 1)
        finish_runs(params, arrays, choice, progress);
}

/* ---- The inverse. `keys` are the caller's. ---- */

INLINE void look_up_runs(RunParams params, RunArrays arrays, Choice choice, Stretch strip) {
    GLOBAL const u32 *table = REGION(u32, tally.table_at);
    for (u64 at = strip.start; at < strip.end; at += BLOCK_ITEMS) {
        u32 slots[BLOCK_ITEMS];
        size_t count = block_at(strip, at);
        find_slots(params.order, choice, arrays.keys + at, count, slots);
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            store_number(arrays.inverse, params.index_bytes, at + i, table[slots[i]]);
    }
}

/* The writes land all over the array, so their lines are asked for well ahead. */
INLINE void number_runs(RunParams params, RunArrays arrays, Stretch strip) {
    enum { AHEAD = 64 };
    GLOBAL const MarkWord *words = REGION(MarkWord, words_at);
    u64 runs = REGION(Strip, strips_at)[group_id()].runs_before;
    for (u64 i = strip.start; i < strip.end; i++) {
        u64 later = source_of(params, arrays, MIN(i + AHEAD, strip.end - 1));
        PREFETCH_TO_WRITE(arrays.inverse + later * params.index_bytes);
        runs += words[i / WORD_MARKS].marks >> i % WORD_MARKS & 1;
        store_number(arrays.inverse, params.index_bytes, source_of(params, arrays, i), runs - 1);
    }
}

KERNEL void write_inverse(RUN_PARAMETERS) {
    RunArrays arrays = RUN_ARRAYS;
    Choice choice = read_choice(params, arrays);
    if (choice.span != 0)
        look_up_runs(params, arrays, choice, own_strip(params, params.count));
    else
        number_runs(params, arrays, own_strip(params, params.count));
}

/* ---- Rows and segments ---- */

/* One worker. */
KERNEL void check_offsets(RUN_PARAMETERS) {
    RunArrays arrays = RUN_ARRAYS;
    Shape shape = {params.count, params.row_length, params.range_count, arrays.offsets};
    *REGION(u32, broken_at) = !shape_is_valid(shape);
}

KERNEL void count_distinct(RUN_PARAMETERS) {
    RunArrays arrays = RUN_ARRAYS;
    Stretch ranges = own_strip(params, params.range_count);
    count_distinct_in(params, arrays, ranges.start, ranges.end, 1);
}
