#include "core/call.h"

#include <inttypes.h>
#include <string.h>

#include "core/descriptor.h"
#include "core/error.h"
#include "core/job.h"
#include "core/memory_limit.h"

uint64_t us_call_offset(const Call *call, uint64_t index) {
    uint64_t offset;
    memcpy(&offset, (const char *)call->arrays[SLOT_OFFSETS] + index * sizeof offset,
           sizeof offset);
    return offset;
}

bool us_call_is_in_place(const Call *call) {
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        Slot input = us_slot_input(&call->operands, slot);
        if (call->arrays[slot] && call->arrays[slot] == call->arrays[input])
            return true;
    }
    return false;
}

static unisort_status check_offsets(const Call *call) {
    const Job *job = &call->job;
    uint64_t previous = 0;
    for (uint64_t i = 0; i <= job->segment_count; i++) {
        uint64_t offset = us_call_offset(call, i);
        if (offset < previous)
            return US_INVALID("offsets must not decrease, but offsets[%" PRIu64 "] is %" PRIu64
                              " after %" PRIu64,
                              i, offset, previous);
        if (offset > job->count)
            return US_INVALID("offsets[%" PRIu64 "] is %" PRIu64 ", above the count of %" PRIu64, i,
                              offset, job->count);
        previous = offset;
    }
    return UNISORT_OK;
}

unisort_status us_call_make(const unisort_problem *problem, const unisort_arrays *given,
                            Call *call) {
    *call = (Call){0};
    US_TRY(us_import_problem(problem, &call->problem));
    US_TRY(us_job_make(&call->problem, &call->job));
    US_TRY(us_memory_limit(&call->problem, &call->memory_limit));
    unisort_arrays arrays;
    US_TRY(us_import_arrays(given, &arrays));
    call->progress = arrays.progress;
    call->progress_context = arrays.progress_context;
    call->operands = us_operands(&call->job, 0);
    call->arrays[SLOT_KEYS_IN] = (void *)arrays.keys_in;
    call->arrays[SLOT_KEYS_OUT] = arrays.keys_out;
    call->arrays[SLOT_VALUES_IN] = (void *)arrays.values_in;
    call->arrays[SLOT_VALUES_OUT] = arrays.values_out;
    call->arrays[SLOT_INDICES] = arrays.indices;
    call->arrays[SLOT_OFFSETS] = (void *)arrays.offsets;
    call->arrays[SLOT_COUNTS] = arrays.counts;
    call->arrays[SLOT_RUN_COUNT] = arrays.run_count;

    Location locations[SLOT_COUNT] = {0};
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        US_TRY(us_check_presence(&call->operands, slot, call->arrays[slot]));
        uintptr_t address = (uintptr_t)call->arrays[slot];
        locations[slot] = (Location){.address = address, .room = UINTPTR_MAX - address};
    }
    US_TRY(us_check_locations(&call->operands, locations));
    return arrays.offsets ? check_offsets(call) : UNISORT_OK;
}
