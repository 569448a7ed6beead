/* Turns offsets into lists of segments by length, so that each list gets a kernel of its size. */
#include "kernels/dialect.h"
#include "kernels/params.h"

#define IN_WORKSPACE(at) ((GLOBAL u32 *)(POINTER(char, workspace) + (at)))

KERNEL void check_offsets(SegmentParams params, BUFFER(offsets), BUFFER(workspace)) {
    start_kernel();
    GLOBAL const u64 *offsets = POINTER(u64, offsets);
    for (u64 i = grid_item(); i < params.segment_count; i += grid_size()) {
        if (offsets[i] > offsets[i + 1] || offsets[i + 1] > params.count)
            atomic_or(IN_WORKSPACE(params.broken_at), 1u);
    }
}

/* One work-item a segment. A group counts on chip, then takes room with one atomic a class. */
KERNEL void list_segments(SegmentParams params, BUFFER(offsets),
                          BUFFER(workspace) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    GLOBAL const u64 *offsets = POINTER(u64, offsets);
    LOCAL u32 *counts = (LOCAL u32 *)local_memory;
    u64 segment = grid_item(), length = 0, list_at = 0;
    if (segment < params.segment_count && !*IN_WORKSPACE(params.broken_at))
        length = offsets[segment + 1] - offsets[segment];
    u32 chosen = MAX_CLASSES;
    UNROLL
    for (u32 c = 0; c < MAX_CLASSES; c++) {
        if (c < params.classes && length > params.limits[c] && length <= params.limits[c + 1]) {
            chosen = c;
            list_at = params.lists_at[c];
        }
    }

    if (item_id() < params.classes)
        counts[item_id()] = 0;
    group_barrier();
    u32 rank = chosen < MAX_CLASSES ? atomic_add(&counts[chosen], 1u) : 0;
    group_barrier();
    if (item_id() < params.classes && counts[item_id()] > 0)
        counts[item_id()] =
            atomic_add(IN_WORKSPACE(params.counts_at) + item_id(), counts[item_id()]);
    group_barrier();
    if (chosen < MAX_CLASSES)
        IN_WORKSPACE(list_at)[counts[chosen] + rank] = (u32)segment;
}

INLINE void copy_bytes(GLOBAL char *to, GLOBAL const char *from, u64 first, u64 end) {
    for (u64 i = first + grid_item(); i < end; i += grid_size())
        to[i] = from[i];
}

/* Items before the first segment and after the last keep their place. */
KERNEL void keep_outsiders(SegmentParams params, BUFFER(offsets), BUFFER(workspace),
                           BUFFER(keys_in), BUFFER(values_in), BUFFER(keys_out),
                           BUFFER(values_out)) {
    start_kernel();
    bool broken = *IN_WORKSPACE(params.broken_at);
    for (u32 side = 0; side < 2; side++) {
        u64 edge = broken ? 0 : POINTER(u64, offsets)[side * params.segment_count];
        u64 first = side ? edge : 0, end = side ? params.count : edge;
        copy_bytes(POINTER(char, keys_out), POINTER(char, keys_in), first * params.key_bytes,
                   end * params.key_bytes);
        if (params.values_in == VALUES_LOADED)
            copy_bytes(POINTER(char, values_out), POINTER(char, values_in),
                       first * params.value_bytes, end * params.value_bytes);
        for (u64 i = first + grid_item(); i < end && params.values_in == VALUES_FROM_POSITION;
             i += grid_size()) {
            if (params.value_bytes == 4)
                POINTER(u32, values_out)[i] = (u32)i;
            else
                POINTER(u64, values_out)[i] = i;
        }
    }
}
