/* A kit is all that one host call needs besides the context: a stream, memory and plans. A call
 * has its kit to itself, so calls run side by side; idle kits are kept, so the next starts warm. */
#ifndef UNISORT_CORE_KIT_H
#define UNISORT_CORE_KIT_H

#include <sys/queue.h>

#include "core/context.h"

enum { KIT_PLANS = 8 };

typedef struct Kit {
    unisort_context *context;
    unisort_stream stream;
    unisort_plan *plans[KIT_PLANS]; /* most recently used first */
    Memory owned[SLOT_COUNT];       /* the workspace, and the device's copies of arrays */
    Memory borrowed[SLOT_COUNT];    /* the present call's arrays */
    Memory staging;
    uint32_t lane_cores; /* for its transfers, if it is one of several that serve a call; or 0 */

    /* Under the lock of kit.c. */
    bool is_idle;
    uint64_t claimed; /* the device memory that it counts for */
    uint64_t ticket;  /* its place in the queue for memory, or 0 */
    LIST_ENTRY(Kit) link;
} Kit;

unisort_status us_kit_take(unisort_context *context, Kit **kit);

/* Ends a call that succeeded, and so left the stream idle. */
void us_kit_return(Kit *kit);

/* Ends a call that failed. Waits for whatever it had queued. */
void us_kit_destroy(Kit *kit);

/* Destroys the context's idle kits. */
void us_kits_drop(unisort_context *context);

/* Frees the kit's device memory. */
void us_kit_empty(Kit *kit);

/* Empties the kit, and waits its turn until the device's kits can hold `bytes` more and stay within
 * `limit`, which is no less. Idle kits give up what they must. The claim ends with the call. */
void us_kit_claim(Kit *kit, uint64_t bytes, uint64_t limit);

/* Claims and allocates `owned` memories of at least these sizes, whose sum is within `limit`. */
unisort_status us_kit_provide(Kit *kit, const uint64_t bytes[SLOT_COUNT], uint64_t limit);

/* `problem` is valid. The plan belongs to the kit. */
unisort_status us_kit_plan(Kit *kit, const unisort_problem *problem, const unisort_plan **plan);

/* Makes one of the kit's memories at least `bytes` long. Its contents may be lost. */
unisort_status us_kit_grow(Kit *kit, Memory *memory, MemoryKind kind, uint64_t bytes);

#endif
