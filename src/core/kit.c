#include "core/kit.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/plan.h"

enum {
    MAX_IDLE_KITS = 16,
    /* Idle kits keep this share of the device's memory at most, and no more than MAX_KEPT_BYTES.
     * That covers 2^24 items of any kind, up to which fresh memory costs much beside the sort. */
    KEPT_SHARE = 16,
    MAX_KEPT_BYTES = 512 << 20,
};

static void release(const Kit *kit, Memory *memory) {
    if (memory->handle)
        kit->context->backend->free(kit->context->device, memory);
    *memory = (Memory){0};
}

static void release_all(const Kit *kit, Memory memories[SLOT_COUNT]) {
    for (Slot slot = SLOT_NONE; slot < SLOT_COUNT; slot++)
        release(kit, &memories[slot]);
}

static uint64_t owned_bytes(const Kit *kit) {
    uint64_t bytes = 0;
    for (Slot slot = SLOT_NONE; slot < SLOT_COUNT; slot++)
        bytes += kit->owned[slot].bytes;
    return bytes;
}

static Kit *pop_idle(unisort_context *context) {
    pthread_mutex_lock(&context->kit_lock);
    Kit *kit = context->idle_kits;
    if (kit)
        context->idle_kits = kit->next;
    pthread_mutex_unlock(&context->kit_lock);
    return kit;
}

/* Declines a kit that would take the idle ones past their limits. */
static bool push_idle(Kit *kit) {
    unisort_context *context = kit->context;
    uint64_t limit = us_min(context->device->info.memory_bytes / KEPT_SHARE, MAX_KEPT_BYTES);
    uint64_t bytes = owned_bytes(kit);
    size_t count = 1;

    pthread_mutex_lock(&context->kit_lock);
    for (const Kit *idle = context->idle_kits; idle; idle = idle->next) {
        bytes += owned_bytes(idle);
        count++;
    }
    bool fits = bytes <= limit && count <= MAX_IDLE_KITS;
    if (fits) {
        kit->next = context->idle_kits;
        context->idle_kits = kit;
    }
    pthread_mutex_unlock(&context->kit_lock);
    return fits;
}

unisort_status us_kit_take(unisort_context *context, Kit **kit) {
    *kit = pop_idle(context);
    if (*kit)
        return UNISORT_OK;

    unisort_stream stream;
    US_TRY(context->backend->open_stream(context->device, &stream));
    *kit = calloc(1, sizeof **kit);
    if (!*kit) {
        context->backend->close_stream(context->device, stream);
        return US_NO_HOST_MEMORY();
    }
    (*kit)->context = context;
    (*kit)->stream = stream;
    return UNISORT_OK;
}

void us_kit_return(Kit *kit) {
    release_all(kit, kit->borrowed);
    if (push_idle(kit))
        return;
    release_all(kit, kit->owned);
    if (!push_idle(kit))
        us_kit_destroy(kit);
}

void us_kit_destroy(Kit *kit) {
    kit->context->backend->close_stream(kit->context->device, kit->stream);
    release_all(kit, kit->borrowed);
    release_all(kit, kit->owned);
    release(kit, &kit->staging);
    for (size_t i = 0; i < KIT_PLANS; i++)
        unisort_plan_destroy(kit->plans[i]);
    free(kit);
}

void us_kits_drop(unisort_context *context) {
    for (Kit *kit; (kit = pop_idle(context)) != NULL;)
        us_kit_destroy(kit);
}

/* Padding could only make equal problems differ, which costs a new plan and no more. */
static bool solves(const unisort_plan *plan, const unisort_problem *problem) {
    return plan && memcmp(&plan->problem, problem, sizeof *problem) == 0;
}

unisort_status us_kit_plan(Kit *kit, const unisort_problem *problem, const unisort_plan **plan) {
    size_t at = 0;
    while (at < KIT_PLANS - 1 && !solves(kit->plans[at], problem))
        at++;
    unisort_plan *found = kit->plans[at];
    if (!solves(found, problem)) {
        US_TRY(unisort_plan_create(kit->context, problem, &found));
        unisort_plan_destroy(kit->plans[at]);
    }
    for (; at > 0; at--)
        kit->plans[at] = kit->plans[at - 1];
    kit->plans[0] = found;
    *plan = found;
    return UNISORT_OK;
}

unisort_status us_kit_grow(Kit *kit, Memory *memory, MemoryKind kind, uint64_t bytes) {
    if (memory->bytes >= bytes)
        return UNISORT_OK;
    release(kit, memory);
    Memory larger = {.kind = kind, .bytes = bytes};
    US_TRY(kit->context->backend->alloc(kit->context->device, &larger));
    *memory = larger;
    return UNISORT_OK;
}
