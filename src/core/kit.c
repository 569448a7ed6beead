#include "core/kit.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/plan.h"

enum {
    MAX_IDLE_KITS = 16,
    /* Idle kits keep this share of the device's memory at most, and no more than MAX_KEPT_BYTES. */
    KEPT_SHARE = 16,
};

/* Every kit of the process, the latest to become idle first. Two contexts may share a device. */
static LIST_HEAD(Kits, Kit) kits;
static uint64_t last_ticket;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t claims_changed = PTHREAD_COND_INITIALIZER;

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

/* ---- Taking and returning ---- */

static void unlock_after_change(void) {
    pthread_cond_broadcast(&claims_changed);
    pthread_mutex_unlock(&lock);
}

static Kit *pop_idle(const unisort_context *context) {
    pthread_mutex_lock(&lock);
    Kit *kit = LIST_FIRST(&kits);
    while (kit && !(kit->is_idle && kit->context == context))
        kit = LIST_NEXT(kit, link);
    if (kit)
        kit->is_idle = false;
    pthread_mutex_unlock(&lock);
    return kit;
}

static bool is_neighbour(const Kit *kit, const Kit *other) {
    return other != kit &&
           strcmp(kit->context->device->info.id, other->context->device->info.id) == 0;
}

/* With the lock held. The latest of the kit's idle neighbours keep their memory, up to `room`. */
static void confine_idle(const Kit *kit, uint64_t room) {
    for (Kit *other = LIST_FIRST(&kits); other; other = LIST_NEXT(other, link)) {
        if (!other->is_idle || !is_neighbour(kit, other))
            continue;
        if (other->claimed > room) {
            release_all(other, other->owned);
            other->claimed = 0;
        }
        room -= other->claimed;
    }
}

/* Declines a kit if its context has enough idle ones. */
static bool push_idle(Kit *kit, uint64_t limit) {
    size_t count = 1;
    pthread_mutex_lock(&lock);
    for (const Kit *other = LIST_FIRST(&kits); other; other = LIST_NEXT(other, link))
        count += other->is_idle && other->context == kit->context;
    bool is_kept = kit->is_idle = count <= MAX_IDLE_KITS;
    kit->claimed = owned_bytes(kit);
    if (is_kept)
        confine_idle(kit, limit - kit->claimed);
    LIST_REMOVE(kit, link);
    LIST_INSERT_HEAD(&kits, kit, link);
    unlock_after_change();
    return is_kept;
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
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&kits, *kit, link);
    pthread_mutex_unlock(&lock);
    return UNISORT_OK;
}

void us_kit_return(Kit *kit) {
    kit->lane_cores = 0;
    release_all(kit, kit->borrowed);
    uint64_t limit = us_min(kit->context->device->info.memory_bytes / KEPT_SHARE, MAX_KEPT_BYTES);
    if (owned_bytes(kit) > limit)
        release_all(kit, kit->owned);
    if (!push_idle(kit, limit))
        us_kit_destroy(kit);
}

void us_kit_destroy(Kit *kit) {
    kit->context->backend->close_stream(kit->context->device, kit->stream);
    release_all(kit, kit->borrowed);
    release_all(kit, kit->owned);
    release(kit, &kit->staging);
    for (size_t i = 0; i < KIT_PLANS; i++)
        unisort_plan_destroy(kit->plans[i]);
    pthread_mutex_lock(&lock);
    LIST_REMOVE(kit, link);
    unlock_after_change();
    free(kit);
}

void us_kits_drop(unisort_context *context) {
    for (Kit *kit; (kit = pop_idle(context)) != NULL;)
        us_kit_destroy(kit);
}

/* ---- Staying within a limit ---- */

/* With the lock held. Fails if running calls leave too little, or others have waited longer. */
static bool grant(Kit *kit, uint64_t bytes, uint64_t limit) {
    uint64_t total = bytes;
    for (const Kit *other = LIST_FIRST(&kits); other; other = LIST_NEXT(other, link)) {
        if (!is_neighbour(kit, other) || other->is_idle)
            continue;
        if (other->ticket && (!kit->ticket || other->ticket < kit->ticket))
            return false;
        total += other->claimed;
    }
    if (total > limit)
        return false;
    confine_idle(kit, limit - total);
    kit->claimed = bytes;
    return true;
}

void us_kit_empty(Kit *kit) {
    release_all(kit, kit->owned);
    pthread_mutex_lock(&lock);
    kit->claimed = 0;
    unlock_after_change();
}

/* A kit waits empty-handed, so no two can wait for each other. */
void us_kit_claim(Kit *kit, uint64_t bytes, uint64_t limit) {
    us_kit_empty(kit);
    pthread_mutex_lock(&lock);
    kit->ticket = ++last_ticket;
    while (!grant(kit, bytes, limit))
        pthread_cond_wait(&claims_changed, &lock);
    kit->ticket = 0;
    unlock_after_change();
}

unisort_status us_kit_provide(Kit *kit, const uint64_t bytes[SLOT_COUNT], uint64_t limit) {
    uint64_t least = 0;
    uint64_t with_kept = 0;
    for (Slot slot = SLOT_NONE; slot < SLOT_COUNT; slot++) {
        least += bytes[slot];
        with_kept += us_max(bytes[slot], kit->owned[slot].bytes);
    }
    pthread_mutex_lock(&lock);
    bool keeps = grant(kit, with_kept, limit);
    pthread_mutex_unlock(&lock);
    if (!keeps)
        us_kit_claim(kit, least, limit);

    for (Slot slot = SLOT_NONE; slot < SLOT_COUNT; slot++)
        US_TRY(us_kit_grow(kit, &kit->owned[slot], MEMORY_DEVICE, bytes[slot]));
    return UNISORT_OK;
}

/* ---- Plans and memory ---- */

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
