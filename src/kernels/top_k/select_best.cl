/* One group finds the best k keys of a range of any length, and writes them in their input order
 * for a stable sort to finish.
 *
 * It reads the range once, and lists the keys whose codes are within a limit. Whenever the list is
 * full it is trimmed to the best k, and only lower codes than theirs pass from then on: so masses
 * of equal keys cost nothing. A sample gives the first limit, which makes one trim the usual number
 * even on sorted keys. If that limit lets fewer than k through, the range is read again without.
 *
 * Long ranges take two launches: one picks from each piece, and the next from those picks. */
#include "kernels/runs.h"
#include "kernels/top_k/shortlist.h"

enum {
    SAMPLED_SHARE = 16, /* a sample is at most one key in so many */
    LEAST_SAMPLE = 256,
    CLUSTER = 8 /* neighbours that are sampled together, since memory is read by the sector */
};

/* The positions that are still to be read. */
typedef struct Stream {
    u32 next;
    u32 end;
} Stream;

/* ---- Listing ---- */

/* `limit` is on bare codes, which take fewer steps. */
INLINE u32 passing_in_block(Shortlist list, Stream stream, u32 first, Key limit) {
    u32 mask = block_mask((i32)(stream.next - first), (i32)(stream.end - first)), passing = 0;
    Key key[HELD];
    load_block(list.keys + first, mask, key);
    if (LANE_OPS && first + list_capacity() < stream.end &&
        first * KEY_BYTES % LINE_BYTES < HELD * KEY_BYTES)
        prefetch_line((GLOBAL const char *)(list.keys + first + list_capacity()));
    FOR_EACH (k, HELD)
        passing |= (bare_code(list.order, key[k]) & (Key)list.order.mask) <= limit ? 1u << k : 0;
    return passing & mask;
}

/* Adds to the `listed` positions until the list is full or the stream ends. Returns their count. */
INLINE u32 list_passing(Shortlist list, Stream *stream, Key limit, u32 listed) {
    do {
        u32 tile = stream->next / HELD * HELD, first = tile + item_id() * HELD;
        u32 passing = passing_in_block(list, *stream, first, limit);
        Scan scan = group_scan(list.scratch, count_ones(passing));
        for (u32 slot = listed + scan.before; passing != 0 && slot < list_capacity(); slot++) {
            list.positions[padded(slot)] = first + trailing_zeros(passing);
            passing &= passing - 1;
        }
        listed += scan.total;
        stream->next = tile + list_capacity();
        group_barrier();
    } while (listed < list_capacity() && stream->next < stream->end);
    if (listed > list_capacity())
        stream->next = list.positions[padded(list_capacity() - 1)] + 1;
    return min(listed, list_capacity());
}

/* Lists `count` positions: a cluster from each of as many equal stretches of the stream as that
 * makes. A count of the stream's length lists it all. */
INLINE void list_spread(Shortlist list, Stream stream, u32 count) {
    u32 stretch = max((stream.end - stream.next) / max(count, 1u), 1u);
    FOR_OWN (k, HELD, reach_of(count, HELD)) {
        u32 slot = first_slot(HELD) + k * LANES, cluster = slot / CLUSTER;
        u32 place = cluster * stretch + multiply_high(cluster * cluster * 0x9E3779B1u, stretch);
        *own_entry(list, k) = stream.next + place * CLUSTER + slot % CLUSTER;
    }
}

/* ---- Selecting ---- */

/* Those of the best k that the sample can be expected to hold, four deviations more, and the two
 * clusters that sorted keys may need. The sample's own best k are always enough. */
INLINE u32 safe_rank(u32 k, u32 samples, u32 length) {
    float expected = quick_divide((float)k * (float)samples, (float)length);
    return min((u32)(expected + 4 * sqrt(expected)) + 2 * CLUSTER, k);
}

/* Leaves the positions of the best k on the list, or all if there are fewer. */
INLINE void select_positions(Shortlist list, Stream whole, u32 k) {
    u32 length = whole.end - whole.next;
    bool is_sample = length > list_capacity();
    u32 samples = max(length / SAMPLED_SHARE / CLUSTER * CLUSTER, (u32)LEAST_SAMPLE);
    u32 listed = is_sample ? min(samples, list_capacity()) : length;
    list_spread(list, whole, listed);
    if (LANE_OPS && is_sample) /* memory would idle meanwhile */
        prefetch_bytes(list.keys, min(whole.end, 2 * list_capacity()) * KEY_BYTES, item_id(),
                       group_size());
    Stream stream = {whole.end, whole.end};
    for (;;) {
        Key code[HELD];
        load_listed(list, reach_of(listed, HELD), code);
        u32 wanted = is_sample ? safe_rank(k, listed, length) : k;
        Border border = find_border(list, code, listed, wanted, is_sample ? wanted / 4 : 0);
        trim_list(list, code, is_sample ? 0 : listed, border);

        bool starts_over = is_sample || listed < min(k, length);
        if (!starts_over && (stream.next >= stream.end || border.high == first_code(list.order)))
            break;
        Key limit = is_sample ? border.high : starts_over ? ~(Key)0 : border.high - 1;
        stream.next = starts_over ? whole.next : stream.next;
        listed = list_passing(list, &stream, bare_limit(list.order, limit), starts_over ? 0 : k);
        is_sample = false;
    }
}

/* ---- A group's work ---- */

typedef struct Work {
    Extent extent; /* in the input, or among the pieces' picks */
    bool reads_picks;
    u64 first_index; /* of the input's extent */
} Work;

/* The segment that holds the item, or one next to it. */
INLINE u64 segment_near(TopKParams params, TopKArrays arrays, u64 item) {
    u64 found = 0;
    for (u64 left = params.range_count; left > 1; left -= left / 2)
        found += arrays.offsets[found + left / 2] <= item ? left / 2 : 0;
    return found;
}

/* A segment's pieces are numbered from its start over the piece length. No two segments' numbers
 * overlap, and piece p belongs to the segment that holds the last item before p + 1 piece lengths.
 */
INLINE u64 first_piece(TopKParams params, u64 range, Extent extent) {
    return params.row_length != 0 ? range * (params.row_length / params.piece_length)
                                  : extent.start / params.piece_length;
}

/* It is empty if no range has the piece. */
INLINE Work work_of_piece(TopKParams params, TopKArrays arrays, u64 piece) {
    u64 range = params.row_length != 0
                    ? piece / (params.row_length / params.piece_length)
                    : segment_near(params, arrays, (piece + 1) * params.piece_length - 1);
    Extent extent = extent_of(params, arrays, range);
    u64 pieces = extent.length / params.piece_length;
    u64 number = piece - first_piece(params, range, extent), skip = number * params.piece_length;
    Work work = {{0, 0}, false, 0};
    if (pieces > 1 && number < pieces) {
        work.extent.start = extent.start + skip;
        work.extent.length = number + 1 < pieces ? params.piece_length : extent.length - skip;
        work.first_index = params.row_length != 0 ? skip : work.extent.start;
    }
    return work;
}

INLINE Work work_of_range(TopKParams params, TopKArrays arrays, u64 range) {
    Extent extent = extent_of(params, arrays, range);
    Work work = {extent, extent.length / 2 >= params.piece_length,
                 params.row_length != 0 ? 0 : extent.start};
    if (work.reads_picks) {
        work.extent.start = first_piece(params, range, extent) * params.k;
        work.extent.length = extent.length / params.piece_length * params.k;
    }
    return work;
}

/* All loads come first, so that they overlap. A short segment's spare places are padded. */
INLINE void store_picks(TopKParams params, TopKArrays arrays, Work work, Shortlist list,
                        u32 first) {
    enum { PICKS_HELD = HELD / 2 };
    StoredKey key[PICKS_HELD];
    u64 index[PICKS_HELD];
    if (item_id() >= params.k)
        return;
    FOR_EACH (k, PICKS_HELD) {
        u32 pick = item_id() + k * group_size();
        key[k] = last_key(params.order);
        index[k] = 0;
        if (pick < min(params.k, work.extent.length)) {
            u32 position = list.positions[padded(pick)] - first;
            key[k] = list.keys[first + position];
            index[k] = work.reads_picks
                           ? load_index(params, arrays.between, work.extent.start + position)
                           : work.first_index + position;
        }
    }
    FOR_EACH (k, PICKS_HELD) {
        u32 pick = item_id() + k * group_size();
        if (pick < params.k)
            store_indexed(params, arrays.out, group_id() * params.k + pick, key[k], index[k]);
    }
}

KERNEL void select_best(TOP_K_PARAMETERS LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    TopKArrays arrays = TOP_K_ARRAYS;
    Work work = params.of_pieces ? work_of_piece(params, arrays, group_id())
                                 : work_of_range(params, arrays, group_id());
    if (params.of_pieces && work.extent.length == 0)
        return;

    /* Positions count from a boundary, so that blocks are read in the widest accesses. */
    GLOBAL const StoredKey *keys =
        (work.reads_picks ? arrays.between.keys : arrays.keys) + work.extent.start;
    u32 first = keys_past_boundary(keys), length = (u32)work.extent.length;
    Layout layout = select_layout(group_size(), KEY_BYTES, LANE_OPS);
    Shortlist list = {IN_LOCAL(u64, local_memory, layout.scratch),
                      IN_LOCAL(u32, local_memory, layout.flags),
                      IN_LOCAL(u32, local_memory, layout.words),
                      IN_LOCAL(u32, local_memory, layout.counters),
                      keys - first,
                      params.order};
    Stream whole = {first, first + length};
    select_positions(list, whole, (u32)params.k);
    store_picks(params, arrays, work, list, first);
}
