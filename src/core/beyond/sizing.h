/* How many lanes share the device's memory, and how long a chunk each can take. */
#ifndef UNISORT_CORE_BEYOND_SIZING_H
#define UNISORT_CORE_BEYOND_SIZING_H

#include "core/beyond/chunks.h"
#include "core/kit.h"

typedef struct Sizes {
    uint32_t lanes;
    uint64_t lane_bytes; /* enough for every errand */
    uint64_t work;       /* the items of all errands */
} Sizes;

/* Puts the operands end to end, an output over its input, and returns the bytes they take. */
uint64_t us_lay_out(const Operands *operands, uint64_t offsets[SLOT_COUNT]);

/* Divides the call so that all lanes together take at most `room`, and loads the kernels of every
 * errand. The caller frees the chunks, also after a failure. */
unisort_status us_divide(Kit *kit, const Call *call, uint64_t room, Division *division,
                         Sizes *sizes);

#endif
