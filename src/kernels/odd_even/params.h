/* The local memory of the GPU's odd-even sort, for the planner and the kernel alike. */
#ifndef UNISORT_KERNELS_ODD_EVEN_PARAMS_H
#define UNISORT_KERNELS_ODD_EVEN_PARAMS_H

#include "kernels/tuning.h"

SHARED_FUNCTION Layout odd_even_layout(u32 threads, u32 key_bytes, u32 value_bytes) {
    u32 slots = padded(threads * HELD), code_bytes = register_bytes(key_bytes);
    Layout layout = {0};
    layout.keys = take_local(&layout, slots * code_bytes);
    layout.words = take_local(&layout, value_bytes > 0 ? slots * 4 : 0);
    layout.windows = take_local(&layout, threads * 16);
    /* Two sets of edges, each with a work-item's first and last item. */
    layout.edges = take_local(&layout, 4 * threads * code_bytes);
    layout.marks = take_local(&layout, value_bytes > 0 ? 4 * threads * 4 : 0);
    return layout;
}

#endif
