#include "core/beyond/chunks.h"

#include <stdlib.h>

#include "core/error.h"

enum {
    /* Cutting a run takes some 3,000 probes, which this many items from it outweigh. */
    ITEMS_A_RUN = 32768,
    MIN_FAN_IN = 8,
    /* Offsets and lists take device memory too, even those of empty segments. */
    ITEMS_A_SEGMENT = 8
};

static uint64_t fan_in_for(uint64_t chunk_items) {
    return us_min(us_max(chunk_items / ITEMS_A_RUN, MIN_FAN_IN), MAX_FAN_IN);
}

uint32_t us_merges_for(uint64_t length, uint64_t chunk_items) {
    uint32_t merges = 0;
    for (uint64_t run = chunk_items; run < length; run *= fan_in_for(chunk_items))
        merges++;
    return merges;
}

static uint64_t range_begin(const Call *call, uint64_t range) {
    return call->job.segment_count ? us_call_offset(call, range) : range * call->job.row_length;
}

uint64_t us_longest_range(const Call *call) {
    uint64_t longest = call->job.row_length;
    for (uint64_t range = 0; range < call->job.segment_count; range++)
        longest = us_max(longest, range_begin(call, range + 1) - range_begin(call, range));
    return longest;
}

Division us_division(const Call *call, uint64_t chunk_items) {
    bool is_in_place = us_call_is_in_place(call);
    return (Division){.call = call,
                      .chunk_items = chunk_items,
                      .fan_in = fan_in_for(chunk_items),
                      .kept = call->job.task == TASK_TOP_K ? call->job.k : UINT64_MAX,
                      .is_in_place = is_in_place,
                      .passes = is_in_place ? 2 : 1};
}

static unisort_status add_chunk(Division *division, Chunk chunk) {
    size_t count = division->chunk_count;
    if ((count & (count - 1)) == 0) { /* the array doubles at each power of two */
        Chunk *chunks = realloc(division->chunks, us_max(2 * count, 1) * sizeof *chunks);
        if (!chunks)
            return US_NO_HOST_MEMORY();
        division->chunks = chunks;
    }
    division->chunks[division->chunk_count++] = chunk;
    return UNISORT_OK;
}

static unisort_status add_gap(Division *division, uint64_t begin, uint64_t end) {
    for (; division->call->job.task == TASK_SORT && begin < end; begin += division->chunk_items) {
        uint64_t count = us_min(end - begin, division->chunk_items);
        US_TRY(add_chunk(division, (Chunk){.kind = CHUNK_GAP, .begin = begin, .count = count}));
    }
    return UNISORT_OK;
}

static unisort_status add_group(Division *division, uint64_t first, uint64_t ranges) {
    uint64_t begin = range_begin(division->call, first);
    Chunk group = {.kind = CHUNK_GROUP,
                   .begin = begin,
                   .count = range_begin(division->call, first + ranges) - begin,
                   .first_range = first,
                   .ranges = ranges,
                   .scratch_at = division->scratch_items};
    division->scratch_items += division->is_in_place ? group.count : 0;
    division->most_ranges = us_max(division->most_ranges, ranges);
    return add_chunk(division, group);
}

/* Even an empty range gets a part, as top-k has its places to fill. */
static unisort_status add_parts(Division *division, uint64_t range) {
    uint64_t begin = range_begin(division->call, range);
    uint64_t end = range_begin(division->call, range + 1);
    uint32_t merges = us_merges_for(end - begin, division->chunk_items);
    division->passes = (uint32_t)us_max(division->passes, 1 + merges);
    Chunk part = {.kind = CHUNK_PART,
                  .begin = begin,
                  .first_range = range,
                  .range_begin = begin,
                  .range_length = end - begin,
                  .scratch_at = division->scratch_items};
    do {
        part.count = us_min(end - part.begin, division->chunk_items);
        US_TRY(add_chunk(division, part));
        division->scratch_items += merges > 0 ? us_min(part.count, division->kept) : 0;
        part.begin += part.count;
    } while (part.begin < end);
    return UNISORT_OK;
}

/* How many ranges from `first` on fit in one chunk, results included. */
static uint64_t ranges_that_fit(const Division *division, uint64_t first) {
    const Call *call = division->call;
    uint64_t least_items = us_max(call->job.segment_count ? ITEMS_A_SEGMENT : 1, call->job.k);
    uint64_t end = range_begin(call, first) + division->chunk_items;
    uint64_t low = 0;
    uint64_t high = us_min(us_range_count(&call->job) - first, division->chunk_items / least_items);
    while (low < high) {
        uint64_t middle = high - (high - low) / 2;
        if (range_begin(call, first + middle) <= end)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

unisort_status us_list_chunks(Division *division) {
    const Call *call = division->call;
    uint64_t ranges = us_range_count(&call->job);
    US_TRY(add_gap(division, 0, range_begin(call, 0)));
    for (uint64_t range = 0; range < ranges;) {
        uint64_t grouped = ranges_that_fit(division, range);
        US_TRY(grouped > 0 ? add_group(division, range, grouped) : add_parts(division, range));
        range += us_max(grouped, 1);
    }
    return add_gap(division, range_begin(call, ranges), call->job.count);
}
