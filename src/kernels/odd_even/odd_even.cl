/* Odd-even transposition sort of rows or segments, many to a group. Each gets `capacity` slots, so
 * rows lie end to end with no padding. A work-item holds HELD neighbouring slots in its registers,
 * whichever ranges they belong to, and swaps its end items with its neighbours through local
 * memory. `capacity` phases sort every range, and as equal keys never swap, the sort is stable. */
#include "kernels/group.h"
#include "kernels/odd_even/params.h"

/* The ranges that a group sorts at one time. */
typedef struct Batch {
    u32 capacity;
    u32 inverse; /* 2^31 / capacity, rounded up */
    u32 slots;   /* of all its ranges */
    bool of_rows;
    u64 start;             /* rows: of the first */
    LOCAL Extent *extents; /* segments */
    LOCAL Key *keys;       /* by padded() slot, as carried */
    LOCAL u32 *sources;    /* likewise: the slot that each item came from */
    LOCAL Key *edge_codes;
    LOCAL u32 *edge_sources;
} Batch;

typedef struct Block {
    Key code[HELD];
    u32 source[HELD];
    u32 links; /* bit k: slot k - 1 and slot k are in one range; k runs up to HELD */
} Block;

INLINE u32 member_of(Batch batch, u32 slot) {
    return multiply_high(2 * slot, batch.inverse);
}

INLINE u32 within_range(Batch batch, u32 slot) {
    return slot - member_of(batch, slot) * batch.capacity;
}

INLINE bool holds_item(Batch batch, u32 slot) {
    return slot < batch.slots &&
           (batch.of_rows ||
            within_range(batch, slot) < batch.extents[member_of(batch, slot)].length);
}

/* Where in the array a slot's item lies. */
INLINE u64 place_of(Batch batch, u32 slot) {
    return batch.of_rows ? batch.start + slot
                         : batch.extents[member_of(batch, slot)].start + within_range(batch, slot);
}

/* ---- Phases ---- */

INLINE u32 find_links(Batch batch) {
    u32 links = ~0u, within = within_range(batch, item_id() * HELD);
    NO_UNROLL
    for (u32 k = within > 0 ? batch.capacity - within : 0; k <= HELD; k += batch.capacity)
        links &= ~(1u << k);
    return item_id() == group_size() - 1 ? links & ~(1u << HELD) : links;
}

/* Orders each pair that ends at slot `first`, first + 2 and so on. */
INLINE void order_pairs(Block *block, u32 first) {
    FOR_EACH (pair, (HELD + 1 - first) / 2) {
        u32 k = first + 2 * pair, source = block->source[k];
        Key code = block->code[k];
        bool swaps = (block->links >> k & 1) & (block->code[k - 1] > code);
        block->code[k] = swaps ? block->code[k - 1] : code;
        block->code[k - 1] = swaps ? code : block->code[k - 1];
        block->source[k] = swaps ? block->source[k - 1] : source;
        block->source[k - 1] = swaps ? source : block->source[k - 1];
    }
}

INLINE void show_edge(Batch batch, u32 edge, const Block *block, u32 k) {
    batch.edge_codes[edge] = block->code[k];
    if (STABLE)
        batch.edge_sources[edge] = block->source[k];
}

INLINE void take_edge(Batch batch, u32 edge, Block *block, u32 k) {
    block->code[k] = batch.edge_codes[edge];
    if (STABLE)
        block->source[k] = batch.edge_sources[edge];
}

/* The pairs that straddle two blocks. Two sets of edges take turns, which saves a barrier. */
INLINE void order_edges(Batch batch, Block *block, u32 set) {
    u32 first = 2 * set * group_size() + item_id(), last = first + group_size();
    show_edge(batch, first, block, 0);
    show_edge(batch, last, block, HELD - 1);
    group_barrier();
    if (block->links & 1 && batch.edge_codes[last - 1] > block->code[0])
        take_edge(batch, last - 1, block, 0);
    if (block->links >> HELD & 1 && block->code[HELD - 1] > batch.edge_codes[first + 1])
        take_edge(batch, first + 1, block, HELD - 1);
}

/* Empty slots have the highest code, and stay at the end of their range. */
INLINE void sort_staged(Batch batch, KeyOrder order) {
    u32 first = item_id() * HELD;
    Block block;
    block.links = find_links(batch);
    FOR_EACH (k, HELD) {
        block.code[k] = carried_code(order, batch.keys[padded(first) + k]);
        block.source[k] = first + k;
    }
    if (!batch.of_rows) {
        FOR_EACH (k, HELD)
            block.code[k] = holds_item(batch, first + k) ? block.code[k] : ~(Key)0;
    }
    u32 round = 0;
    NO_UNROLL
    do {
        order_pairs(&block, 1);
        order_pairs(&block, 2);
        order_edges(batch, &block, round % 2);
    } while (2 * ++round < batch.capacity);
    FOR_EACH (k, HELD) {
        if (STABLE)
            batch.sources[padded(first) + k] = block.source[k];
        else
            batch.keys[padded(first) + k] = block.code[k];
    }
}

/* ---- Items pass through local memory both ways, so that global accesses coalesce ---- */

/* A bit for each of the caller's slots that holds an item. */
INLINE u32 find_items(Batch batch) {
    i32 reach = reach_of(batch.slots, HELD);
    u32 items = (1u << min((u32)max(reach + LANES - 1, 0) / LANES, (u32)HELD)) - 1;
    if (!batch.of_rows) {
        FOR_EACH (k, HELD)
            items &= holds_item(batch, first_slot(HELD) + k * LANES) ? ~0u : ~(1u << k);
    }
    return items;
}

/* Loops over the slots that find_items() gave. The body is compiled once for rows, whose places
 * then cost nothing to work out, and once for segments. */
#define FOR_ITEMS(k, batch, items)                                                                 \
    FOR_EACH (shape, 2)                                                                            \
        if ((batch).of_rows == (shape == 1))                                                       \
            FOR_EACH (k, HELD)                                                                     \
                if ((items) >> k & 1)

INLINE void stage_keys(Batch batch, u32 items, KeyOrder order, Items in) {
    Key key[HELD] = {0};
    FOR_ITEMS (k, batch, items)
        key[k] = in.keys[place_of(batch, first_slot(HELD) + k * LANES)];
    FOR_EACH (k, HELD)
        batch.keys[padded(first_slot(HELD)) + k * padded(LANES)] = carried_key(order, key[k]);
}

INLINE u32 source_of(Batch batch, u32 k) {
    return batch.sources[padded(first_slot(HELD)) + k * padded(LANES)];
}

INLINE void store_keys(Batch batch, u32 items, KeyOrder order, Items out) {
    FOR_ITEMS (k, batch, items) {
        u32 from =
            STABLE ? padded(source_of(batch, k)) : padded(first_slot(HELD)) + k * padded(LANES);
        out.keys[place_of(batch, first_slot(HELD) + k * LANES)] =
            final_key(order, batch.keys[from]);
    }
}

/* All are read before any is written, since the output may be the input. */
INLINE void store_values(Batch batch, u32 items, SortParams params, Arrays arrays) {
    Value value[HELD] = {0};
    FOR_ITEMS (k, batch, loads_values(params) ? items : 0)
        value[k] = arrays.in.values[place_of(batch, source_of(batch, k))];
    FOR_ITEMS (k, batch, loads_values(params) ? 0 : items)
        value[k] = (Value)(batch.of_rows ? within_range(batch, source_of(batch, k))
                                         : place_of(batch, source_of(batch, k)));
    group_barrier_global();
    FOR_ITEMS (k, batch, has_values(params) ? items : 0)
        store_final_value(params, arrays.out.values, place_of(batch, first_slot(HELD) + k * LANES),
                          value[k]);
}

INLINE Batch batch_in(LOCAL u64 *memory, SortParams params) {
    Layout layout = odd_even_layout(group_size(), KEY_BYTES, VALUE_BYTES);
    Batch batch = {params.capacity,
                   0x7FFFFFFF / params.capacity + 1,
                   0,
                   params.ranges.row_length != 0,
                   0,
                   IN_LOCAL(Extent, memory, layout.windows),
                   IN_LOCAL(Key, memory, layout.keys),
                   IN_LOCAL(u32, memory, layout.words),
                   IN_LOCAL(Key, memory, layout.edges),
                   IN_LOCAL(u32, memory, layout.marks)};
    return batch;
}

/* Segments get at least HELD slots, so that there is a work-item for each. */
KERNEL_WITH_REGISTERS(TILE_REGISTERS) void odd_even(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Batch batch = batch_in(local_memory, params);
    u32 most = member_of(batch, group_size() * HELD);
    u64 jobs = job_count(params, arrays);
    for (u64 job = (u64)group_id() * most; job < jobs; job += (u64)group_count() * most) {
        u32 members = (u32)min(jobs - job, (u64)most);
        batch.slots = members * batch.capacity;
        batch.start = job * batch.capacity;
        if (!batch.of_rows && item_id() < members)
            batch.extents[item_id()] = range_extent(params.ranges, arrays, job + item_id());
        group_barrier();
        u32 items = find_items(batch);
        stage_keys(batch, items, params.order, arrays.in);
        group_barrier_global();
        sort_staged(batch, params.order);
        group_barrier();
        store_keys(batch, params.stores_keys ? items : 0, params.order, arrays.out);
        if (STABLE)
            store_values(batch, items, params, arrays);
        group_barrier();
    }
}
