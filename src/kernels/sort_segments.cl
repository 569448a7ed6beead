/* Sorts one list of segments that fit on chip. Only the device knows how long the list is. */
#include "kernels/range_sort.h"

KERNEL void sort_segments(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    u32 jobs = (u32)job_count(params, arrays);
    for (u32 job = group_id(); job < jobs; job += group_count()) {
        Extent segment = range_extent(params.ranges, arrays, job);
        sort_range(params, arrays, local_memory, segment, segment);
        group_barrier();
    }
}
