/* Sorts rows whose words fit on chip, but not their keys as well. Those are read again, into
 * the words' place. */
#define REREADS_KEYS 1
#include "kernels/range_sort.h"

KERNEL void sort_tight_rows(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Extent row = row_extent(params.ranges, group_id());
    sort_range(params, arrays, local_memory, row, row);
}
