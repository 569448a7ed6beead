#include "core/beyond/lane.h"

#include <string.h>

#include "core/beyond/sizing.h"
#include "core/error.h"
#include "core/plan.h"
#include "core/transfer.h"

static Items items_of(const Lane *lane, Spot spot) {
    return us_items_at(&lane->call->job, lane->stores[spot.store], spot.item);
}

/* ---- Indices, at any alignment ---- */

/* Inlined for each size, so that the copies become plain moves. */
static inline void add_to_each(char *indices, size_t size, uint64_t count, uint64_t base) {
    uint64_t over = UINT64_MAX >> (64 - 8 * size); /* a place of top-k that stays empty */
    for (char *at = indices; at < indices + count * size; at += size) {
        uint64_t index = 0;
        memcpy(&index, at, size);
        index += index == over ? 0 : base;
        memcpy(at, &index, size);
    }
}

static void rebase(const Job *job, char *indices, uint64_t count, uint64_t base) {
    if (job->payload != PAYLOAD_INDICES || base == 0)
        return;
    if (job->value_bytes == 4)
        add_to_each(indices, 4, count, base);
    else
        add_to_each(indices, 8, count, base);
}

static void number(const Job *job, char *indices, uint64_t count, uint64_t first) {
    for (uint64_t index = first; index < first + count; index++, indices += job->value_bytes)
        memcpy(indices, &index, job->value_bytes);
}

static void fill_places_over(const Lane *lane, const Chunk *chunk, uint64_t count) {
    const Job *job = &lane->call->job;
    Items over = items_of(lane, (Spot){STORE_OUTPUT, (chunk->first_range + 1) * job->k - count});
    memset(over.keys, 0, count * job->key_bytes);
    memset(over.values, UINT8_MAX, count * job->value_bytes);
}

/* ---- On the host ---- */

void us_run_errand_on_host(const Lane *lane, const Errand *errand) {
    const Job *job = &lane->call->job;
    Items from = items_of(lane, errand->from);
    Items to = items_of(lane, errand->to);
    if (errand->kind == ERRAND_MERGE) {
        Stretch stretches[MAX_FAN_IN];
        us_find_stretches(job, errand, from, stretches);
        us_merge_stretches(job, to, from, stretches, errand->run_count);
        return;
    }
    us_copy_items(job, to, from, errand->problem.count);
    if (to.values && !from.values)
        number(job, to.values, errand->problem.count, errand->from.item);
}

/* ---- On the device ---- */

static unisort_status upload_array(Kit *kit, unisort_buffer to, const char *array, uint32_t size,
                                   const Stretch *stretches, size_t count) {
    if (!to.memory)
        return UNISORT_OK;
    Span spans[MAX_FAN_IN];
    for (size_t i = 0; i < count; i++)
        spans[i] = (Span){array + stretches[i].begin * size, stretches[i].count * size};
    return us_upload_spans(kit, to, spans, count);
}

static unisort_status upload_items(const Lane *lane, const Errand *errand,
                                   const unisort_buffer *buffers) {
    const Job *job = &lane->call->job;
    Items from = items_of(lane, errand->from);
    Stretch stretches[MAX_FAN_IN] = {{0, errand->problem.count}};
    size_t count = errand->kind == ERRAND_MERGE ? errand->run_count : 1;
    if (errand->kind == ERRAND_MERGE)
        us_find_stretches(job, errand, from, stretches);
    US_TRY(upload_array(lane->kit, buffers[SLOT_KEYS_IN], from.keys, job->key_bytes, stretches,
                        count));
    return upload_array(lane->kit, buffers[SLOT_VALUES_IN], from.values, job->value_bytes,
                        stretches, count);
}

static unisort_status upload_offsets(const Lane *lane, const Chunk *group, unisort_buffer to) {
    for (uint64_t i = 0; i <= group->ranges; i++)
        lane->offsets[i] = us_call_offset(lane->call, group->first_range + i) - group->begin;
    return us_upload(lane->kit, to, lane->offsets, (group->ranges + 1) * sizeof *lane->offsets);
}

static unisort_status wait_for(const Kit *kit) {
    return kit->context->backend->wait(kit->context->device, kit->stream);
}

static unisort_status download_items(const Lane *lane, const Errand *errand,
                                     const Operands *operands, const unisort_buffer *buffers) {
    const Job *job = &lane->call->job;
    Items to = items_of(lane, errand->to);
    if (to.keys && buffers[SLOT_KEYS_OUT].memory)
        US_TRY(us_download(lane->kit, to.keys, buffers[SLOT_KEYS_OUT],
                           operands->at[SLOT_KEYS_OUT].bytes));
    Slot values = buffers[SLOT_INDICES].memory ? SLOT_INDICES : SLOT_VALUES_OUT;
    if (!buffers[values].memory)
        return wait_for(lane->kit);

    uint64_t bytes = operands->at[values].bytes;
    US_TRY(us_download(lane->kit, to.values, buffers[values], bytes));
    US_TRY(wait_for(lane->kit));
    rebase(job, to.values, bytes / job->value_bytes, errand->index_base);
    return UNISORT_OK;
}

static unisort_status run_on_device(const Lane *lane, const Chunk *chunk, const Errand *errand) {
    Kit *kit = lane->kit;
    const unisort_plan *plan;
    US_TRY(us_kit_plan(kit, &errand->problem, &plan));
    uint64_t offsets[SLOT_COUNT];
    us_lay_out(&plan->operands, offsets);
    unisort_buffer buffers[SLOT_COUNT] = {0};
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        if (plan->operands.at[slot].bytes > 0)
            buffers[slot] = (unisort_buffer){kit->owned[LANE_SLOT].handle, offsets[slot]};
    }

    US_TRY(upload_items(lane, errand, buffers));
    if (buffers[SLOT_OFFSETS].memory)
        US_TRY(upload_offsets(lane, chunk, buffers[SLOT_OFFSETS]));
    US_TRY(us_plan_submit(plan, buffers, kit->stream));
    return download_items(lane, errand, &plan->operands, buffers);
}

unisort_status us_run_errand(const Lane *lane, const Chunk *chunk, const Errand *errand) {
    if (errand->kind == ERRAND_COPY) {
        us_run_errand_on_host(lane, errand);
        return UNISORT_OK;
    }
    if (errand->places_over > 0)
        fill_places_over(lane, chunk, errand->places_over);
    unisort_status status = run_on_device(lane, chunk, errand);
    if (status != UNISORT_OK) {
        us_mute_messages(true);
        (void)wait_for(lane->kit);
        us_mute_messages(false);
    }
    return status;
}
