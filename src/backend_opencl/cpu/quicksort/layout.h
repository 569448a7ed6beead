/* What the CPU's quicksort keeps in the workspace. Of the regions, `pool` is a spare copy of the
 * items and `surveys` is the Agenda. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_QUICKSORT_LAYOUT_H
#define UNISORT_BACKEND_OPENCL_CPU_QUICKSORT_LAYOUT_H

#include "backend_opencl/cpu/layout.h"

/* A Source of the quicksort's own. */
enum { FROM_SPARE = FROM_INDICES + 1 };

/* In the spare copy, the values follow the keys. */
#define SPARE_VALUES_AT(count, key_bytes) (((count) * (key_bytes) / LINE_BYTES + 1) * LINE_BYTES)

enum Side { BELOW, EQUAL, ABOVE, SIDES };

/* A range, and two codes that none of its own lies outside. */
typedef struct Part {
    Range range;
    u64 low;
    u64 high;
} Part;

/* How the items of a part, or of a stripe of it, lie about its pivot. */
typedef struct Census {
    u64 count[SIDES];
    u64 low;
    u64 high;
    u64 gap_below; /* codes between the pivot and the nearest key */
    u64 gap_above;
} Census;

/* The parts that all workers share, in this round and the next. After it comes a Census for each
 * part and worker. */
typedef struct Agenda {
    u32 count[2];
    Part parts[2][MAX_SHARED];

} Agenda;

#endif
