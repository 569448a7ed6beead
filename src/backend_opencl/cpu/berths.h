/* A huge sort borrows its output for a share of its blocks, since a fresh copy of the items would
 * cost memory and page faults. The widest output is cut into berths, each with room for a block. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_BERTHS_H
#define UNISORT_BACKEND_OPENCL_CPU_BERTHS_H

#include "backend_opencl/cpu/worker.h"

#ifndef IS_HUGE
#define IS_HUGE 0
#endif

enum {
    BLOCK_ITEMS = BLOCK_ITEMS_FOR(KEY_BYTES + VALUE_BYTES),
    BLOCK_BYTES = BLOCK_ITEMS * sizeof(Item)
};

/* Lists of blocks number the berths first, and then the blocks of the pool. */
INLINE u32 berth_count(const Worker *worker) {
    return IS_HUGE ? worker->job.berths : 0;
}

INLINE GLOBAL char *lent_output(const Worker *worker) {
    return worker->job.lent_bytes == value_size(worker) ? worker->values_out
                                                        : (GLOBAL char *)worker->keys_out;
}

/* Berths lie a whole number of blocks from the pool, so that one kind of cursor serves both. The
 * first starts this far before the output, and is used only if that is 0. */
INLINE u32 find_berth_skew(const Worker *worker) {
    size_t output = (size_t)lent_output(worker), pool = (size_t)SHARED(Item, worker, pool);
    return (output % BLOCK_BYTES + BLOCK_BYTES - pool % BLOCK_BYTES) % BLOCK_BYTES;
}

INLINE GLOBAL Item *block_at(const Worker *worker, size_t number) {
    if (number >= berth_count(worker))
        return SHARED(Item, worker, pool) + (number - berth_count(worker)) * BLOCK_ITEMS;
    return (GLOBAL Item *)(lent_output(worker) + (number * BLOCK_BYTES - worker->berth_skew));
}

/* The number of berths that end before the item at `position`. */
INLINE u32 berths_before(const Worker *worker, u64 position) {
    return (u32)((position * worker->job.lent_bytes + worker->berth_skew) / BLOCK_BYTES);
}

/* The first that starts at that item or later. */
INLINE u32 berth_from(const Worker *worker, u64 position) {
    u64 byte = position * worker->job.lent_bytes + worker->berth_skew;
    return (u32)((byte + BLOCK_BYTES - 1) / BLOCK_BYTES);
}

/* The berths that start in a stripe of a range, and end within the range. */
INLINE Stripe berths_of(const Worker *worker, const Range *range, Stripe stripe) {
    return (Stripe){berth_from(worker, range->begin + stripe.from),
                    MIN(berth_from(worker, range->begin + stripe.to),
                        berths_before(worker, range->begin + range->count))};
}

#endif
