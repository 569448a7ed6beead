/* Sorts the last level's buckets, one to a group. One that outgrew the group is listed for
 * sort_large_buckets. */
#include "kernels/range_sort.h"

KERNEL void sort_buckets(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    GLOBAL const Source *sources = IN_WORKSPACE(Source, arrays, params.from.buckets_at);
    u32 jobs = (u32)job_count(params, arrays);
    Source source = sources[group_id()];
    Source ahead = sources[min(group_id() + params.lookahead, group_count() - 1)];

    if (group_id() >= jobs)
        return;
    Extent bucket = map_bucket(params, arrays, local_memory, source, 0);
    if (bucket.length > params.capacity) {
        GLOBAL Source *overflows = IN_WORKSPACE(Source, arrays, params.overflows_at);
        if (item_id() == 0)
            overflows[take_overflow_entry(params, arrays)] = source;
        return;
    }

    if (group_id() + params.lookahead >= jobs)
        ahead.end_run = 0;
    Run run_ahead = first_own_run(params, arrays, ahead);
    Key key[HELD];
    Value value[HELD] = {0};
    load_piece(params, arrays, local_memory, source, (u32)bucket.length, key, value);
    prefetch_run(params, arrays.in, KEYS | stored_values(params), ahead, run_ahead);
    sort_and_store(params, local_memory, arrays, key, value, (u32)bucket.length, bucket,
                   params.stores_keys);
}
