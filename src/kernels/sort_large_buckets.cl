/* Sorts the buckets that sort_buckets left, in the largest groups. One that outgrew even those is
 * sorted in pieces, and listed for merge_pieces. */
#include "kernels/range_sort.h"

KERNEL void sort_large_buckets(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    u32 jobs = (u32)job_count(params, arrays);
    for (u32 job = group_id(); job < jobs; job += group_count()) {
        Source source = IN_WORKSPACE(Source, arrays, params.from.buckets_at)[job];

        Extent bucket;
        Position done = 0;
        do {
            bucket = map_bucket(params, arrays, local_memory, source, done);
            Extent piece = {bucket.start + done, min(bucket.length - done, (u64)params.capacity)};
            Key key[HELD];
            Value value[HELD] = {0};
            load_piece(params, arrays, local_memory, source, (u32)piece.length, key, value);
            sort_and_store(params, local_memory, arrays, key, value, (u32)piece.length, piece,
                           params.stores_keys || bucket.length > params.capacity);
            group_barrier();
            done += piece.length;
        } while (done < bucket.length);
        GLOBAL Extent *overflows = IN_WORKSPACE(Extent, arrays, params.overflows_at);
        if (bucket.length > params.capacity && item_id() == 0)
            overflows[take_overflow_entry(params, arrays)] = bucket;
    }
}
