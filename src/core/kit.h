/* A kit is all that one host call needs besides the context: a stream, memory and plans. A call
 * has its kit to itself, so calls run side by side; idle kits are kept, so the next starts warm. */
#ifndef UNISORT_CORE_KIT_H
#define UNISORT_CORE_KIT_H

#include "core/context.h"

enum { KIT_PLANS = 8 };

typedef struct Kit {
    unisort_context *context;
    unisort_stream stream;
    unisort_plan *plans[KIT_PLANS]; /* most recently used first */
    Memory owned[SLOT_COUNT];       /* the workspace, and the device's copies of arrays */
    Memory borrowed[SLOT_COUNT];    /* the present call's arrays */
    Memory staging;
    struct Kit *next;
} Kit;

unisort_status us_kit_take(unisort_context *context, Kit **kit);

/* Ends a call that succeeded, and so left the stream idle. */
void us_kit_return(Kit *kit);

/* Ends a call that failed. Waits for whatever it had queued. */
void us_kit_destroy(Kit *kit);

/* Destroys the context's idle kits. */
void us_kits_drop(unisort_context *context);

/* `problem` is valid. The plan belongs to the kit. */
unisort_status us_kit_plan(Kit *kit, const unisort_problem *problem, const unisort_plan **plan);

/* Makes one of the kit's memories at least `bytes` long. Its contents may be lost. */
unisort_status us_kit_grow(Kit *kit, Memory *memory, MemoryKind kind, uint64_t bytes);

#endif
