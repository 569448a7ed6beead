/* Sorts rows that fit on chip, one to a group. The loop that segments need would cost registers. */
#include "kernels/range_sort.h"

KERNEL void sort_rows(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Extent row = {group_id() * params.ranges.row_length, params.ranges.row_length};
    sort_range(params, arrays, local_memory, row);
}
