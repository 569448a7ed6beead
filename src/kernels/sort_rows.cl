/* Sorts rows that fit on chip, one to a group. The loop that segments need would cost registers. */
#include "kernels/range_sort.h"

KERNEL void sort_rows(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    Extent row = row_extent(params.ranges, group_id()),
           first = {(u64)group_id() * params.kept, params.kept};
    sort_range(params, arrays, local_memory, row, params.kept != 0 ? first : row);
}
