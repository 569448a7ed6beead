/* The code of a key (kernels/key_order.h), worked out on the host by the kernels' own function. */
#ifndef UNISORT_CORE_HOST_CODE_H
#define UNISORT_CORE_HOST_CODE_H

#include "core/planner.h"

typedef struct Coder {
    KeyOrder order; /* for the key moved to the top of 64 bits */
    uint32_t key_bytes;
} Coder;

Coder us_coder(const Job *job);

/* Keys sort as these numbers do, in which only the bits of `coder->order.mask` can be set. `keys`
 * may have any alignment. */
uint64_t us_code_at(const Coder *coder, const void *keys, uint64_t position);

#endif
