/* Copies the first k items of each sorted range, and marks the places that a short one leaves. */
#include "kernels/top_k/ranges.h"

KERNEL void take_first(TOP_K_PARAMETERS) {
    start_kernel();
    TopKArrays arrays = TOP_K_ARRAYS;
    for (u64 i = grid_item(); i < params.range_count * params.k; i += grid_size()) {
        u64 range = i / params.k, rank = i - range * params.k;
        Extent extent = extent_of(params, arrays, range);
        u64 from = (params.pitch != 0 ? range * params.pitch : extent.start) + rank;
        bool exists = rank < extent.length;
        store_indexed(params, arrays.out, i, exists ? arrays.between.keys[from] : 0,
                      exists ? load_index(params, arrays.between, from) : ~(u64)0);
    }
}
