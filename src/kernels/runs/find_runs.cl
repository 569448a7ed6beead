/* Finds runs on a GPU, in the two passes of marks.h. A group goes through its strip a tile at a
 * time, and a tile has one word of marks for each work-item. An empty strip has one empty tile. */
#include "kernels/group.h"
#include "kernels/runs/layout.h"
#include "kernels/runs/marks.h"

/* Loads that a work-item has in flight: as many as its registers take. */
enum { MARK_BATCH = KEY_BYTES == 8 ? 8 : 16, WRITE_BATCH = MARK_BATCH / 2 };

INLINE u32 tile_items(Stretch rest) {
    return (u32)min(rest.end - rest.start, (u64)group_size() * WORD_MARKS);
}

INLINE MarkLayout own_layout(void) {
    return mark_layout(group_size(), LANE_OPS);
}

/* ---- Marking. Work-items take turns to read items, and hand over a byte for each. ---- */

/* `from` is 1 where the tile's first key has none before it, and is compared with itself. */
INLINE void flag_keys(KeyOrder order, bool floats, GLOBAL const StoredKey *keys, i32 from, i32 last,
                      LOCAL u8 *flags) {
    i32 slot = (i32)first_slot(WORD_MARKS), end = slot + WORD_MARKS * LANES;
    NO_UNROLL
    for (; slot < end && slot + (MARK_BATCH - 1) * LANES <= last; slot += MARK_BATCH * LANES) {
        Key key[MARK_BATCH], previous[MARK_BATCH];
        FOR_EACH (k, MARK_BATCH) {
            key[k] = (keys + slot)[k * LANES];
            previous[k] = (keys + slot - 1)[k == 0 && slot < from ? 1 : k * LANES];
        }
        FOR_EACH (k, MARK_BATCH)
            (flags + slot)[k * LANES] = keys_differ(order, floats, key[k], previous[k]);
    }
    for (; slot < end; slot += LANES)
        flags[slot] =
            slot <= last && keys_differ(order, floats, keys[slot], keys[max(slot, from) - 1]);
}

INLINE void flag_slots(GLOBAL const u32 *table, u32 length, LOCAL u8 *flags) {
    FOR_EACH (k, WORD_MARKS) {
        u32 slot = first_slot(WORD_MARKS);
        bool exists = (i32)(k * LANES) < reach_of(length, WORD_MARKS);
        (flags + slot)[k * LANES] = (exists ? (table + slot)[k * LANES] : 0) != 0;
    }
}

/* One product brings the low bits of eight bytes together. */
INLINE u32 pack_flags(LOCAL const u64 *flags) {
    u32 marks = 0;
    FOR_EACH (part, WORD_MARKS / 8)
        marks |= (u32)(flags[part] * 0x0102040810204080 >> 56) << 8 * part;
    return marks;
}

KERNEL void mark_runs(RUN_PARAMETERS LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    RunArrays arrays = RUN_ARRAYS;
    LOCAL u8 *flags = IN_LOCAL(u8, local_memory, own_layout().slots);
    LOCAL u32 *last_marked = IN_LOCAL(u32, local_memory, own_layout().latest);
    Choice choice = read_choice(params, arrays);
    Stretch strip = own_strip(params, item_count(params, choice)), rest = strip;
    if (item_id() == 0)
        *last_marked = 0;

    u32 marked = 0, last = 0;
    do {
        u32 length = tile_items(rest);
        GLOBAL const StoredKey *keys = arrays.keys + rest.start;
        i32 from = rest.start == 0;
        if (choice.span != 0)
            flag_slots(REGION(u32, tally.table_at) + rest.start, length, flags);
        else if (are_floats(params.order))
            flag_keys(params.order, true, keys, from, (i32)length - 1, flags);
        else
            flag_keys(params.order, false, keys, from, (i32)length - 1, flags);
        group_barrier();

        u64 first = rest.start + item_id() * WORD_MARKS;
        u32 marks = pack_flags((LOCAL const u64 *)(flags + item_id() * WORD_MARKS));
        marks |= first == 0 && choice.span == 0;
        Scan scan = group_scan(local_memory, count_ones(marks));
        MarkWord word = {marks, marked + (u32)scan.before};
        if (length > 0)
            REGION(MarkWord, words_at)[first / WORD_MARKS] = word;
        last = marks != 0 ? (u32)(first - strip.start) + highest_bit(marks) : last;
        marked += (u32)scan.total;
        rest.start += length;
    } while (rest.start < rest.end);

    local_max(last_marked, last);
    group_barrier();
    Strip summary = {marked, *last_marked, 0};
    if (item_id() == 0)
        REGION(Strip, strips_at)[group_id()] = summary;
}

/* ---- Writing ---- */

INLINE Progress progress_before_strip(RunParams params, RunArrays arrays, LOCAL u64 *memory,
                                      u64 items) {
    GLOBAL const Strip *strips = REGION(Strip, strips_at);
    LOCAL u32 *latest_strip = IN_LOCAL(u32, memory, own_layout().latest);
    u64 runs = 0;
    u32 latest = 0;
    if (item_id() == 0)
        *latest_strip = 0;
    for (u32 strip = item_id(); strip < group_id(); strip += group_size()) {
        runs += strips[strip].marks;
        latest = strips[strip].marks != 0 ? strip : latest;
    }
    runs = group_scan(memory, runs).total;
    local_max(latest_strip, latest);
    group_barrier();
    latest = *latest_strip;
    Progress progress = {runs, latest * strip_length(params, items) + strips[latest].last};
    return progress;
}

/* Lists the slots at which the tile's runs start. `words` count from the strip's start. */
INLINE void list_starts(LOCAL const MarkWord *words, LOCAL u16 *starts) {
    u32 earlier = words[0].before + 1;
    FOR_EACH (k, WORD_MARKS) {
        MarkWord word = words[team_id() * LANES + k];
        if (word.marks >> lane_id() & 1)
            starts[marks_through(word, lane_id()) - earlier] =
                (u16)(first_slot(WORD_MARKS) + k * LANES);
    }
}

/* A run ends where the next starts, so the tile's last is left for a later tile to measure. Teams
 * take runs from a multiple of LANES on, and so write whole lines. */
INLINE void write_started_runs(RunParams params, RunArrays arrays, LOCAL const u16 *starts,
                               i32 count, u64 tile_start, Progress progress) {
    if (count == 0)
        return;
    if (item_id() == 0 && progress.runs > 0)
        store_number(arrays.counts, params.count_bytes, progress.runs - 1,
                     tile_start + starts[0] - progress.latest);
    for (i32 team_first = (i32)(team_id() * LANES * WRITE_BATCH - progress.runs % LANES);
         team_first < count; team_first += (i32)group_size() * WRITE_BATCH) {
        i32 first = team_first + (i32)lane_id();
        StoredKey key[WRITE_BATCH];
        FOR_EACH (k, WRITE_BATCH)
            key[k] =
                (arrays.keys + tile_start)[starts[min(max(first + (i32)k * LANES, 0), count - 1)]];
        FOR_EACH (k, WRITE_BATCH) {
            i32 i = first + (i32)k * LANES;
            if ((u32)i < (u32)count)
                (arrays.keys_out + progress.runs + first)[k * LANES] = key[k];
            if ((u32)i < (u32)count - 1)
                store_number(arrays.counts, params.count_bytes, progress.runs + first + k * LANES,
                             starts[i + 1] - starts[i]);
        }
    }
}

KERNEL void write_runs(RUN_PARAMETERS LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    RunArrays arrays = RUN_ARRAYS;
    LOCAL MarkWord *words = IN_LOCAL(MarkWord, local_memory, own_layout().words);
    LOCAL u16 *starts = IN_LOCAL(u16, local_memory, own_layout().slots);
    Choice choice = read_choice(params, arrays);
    u64 items = item_count(params, choice);
    Stretch rest = own_strip(params, items);

    Progress progress = progress_before_strip(params, arrays, local_memory, items);
    if (item_id() == 0)
        REGION(Strip, strips_at)[group_id()].runs_before = progress.runs;
    do {
        u32 length = tile_items(rest);
        MarkWord word = {0, 0};
        if (length > 0)
            word = REGION(MarkWord, words_at)[rest.start / WORD_MARKS + item_id()];
        words[item_id()] = word;
        group_barrier();
        u32 count = marks_through(words[group_size() - 1], WORD_MARKS - 1) - words[0].before;
        list_starts(words, starts);
        group_barrier();

        if (choice.span == 0)
            write_started_runs(params, arrays, starts, (i32)count, rest.start, progress);
        else
            for (u32 i = item_id(); i < count; i += group_size())
                write_tallied_run(params, arrays, choice.spread, (u32)rest.start + starts[i],
                                  progress.runs + i);
        progress.runs += count;
        progress.latest = count > 0 ? rest.start + starts[count - 1] : progress.latest;
        rest.start += length;
    } while (rest.start < rest.end);

    if (grid_item() == grid_size() - 1)
        finish_runs(params, arrays, choice, progress);
}

/* One work-item a range. */
KERNEL void count_distinct(RUN_PARAMETERS) {
    start_kernel();
    RunArrays arrays = RUN_ARRAYS;
    count_distinct_in(params, arrays, grid_item(), params.range_count, grid_size());
}
