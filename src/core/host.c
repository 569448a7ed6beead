#include "core/host.h"

#include <inttypes.h>
#include <string.h>

#include "backend_direct/direct.h"
#include "core/choice.h"
#include "core/descriptor.h"
#include "core/error.h"
#include "core/job.h"
#include "core/kit.h"
#include "core/plan.h"
#include "core/shared_contexts.h"
#include "core/transfer.h"

/* A validated call. The workspace is no operand of it. */
typedef struct Call {
    unisort_problem problem;
    Job job;
    Operands operands;
    void *arrays[SLOT_COUNT];
    bool has_written; /* a GPU's results have begun to replace the caller's arrays */
} Call;

/* ---- Validation ---- */

static unisort_status check_offsets(const char *offsets, const Job *job) {
    uint64_t previous = 0;
    for (uint64_t i = 0; i <= job->segment_count; i++) {
        uint64_t offset;
        memcpy(&offset, offsets + i * sizeof offset, sizeof offset);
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

static unisort_status make_call(const unisort_problem *problem, const unisort_arrays *given,
                                Call *call) {
    *call = (Call){0};
    US_TRY(us_import_problem(problem, &call->problem));
    US_TRY(us_job_make(&call->problem, &call->job));
    unisort_arrays arrays;
    US_TRY(us_import_arrays(given, &arrays));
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
    return arrays.offsets ? check_offsets(call->arrays[SLOT_OFFSETS], &call->job) : UNISORT_OK;
}

/* ---- Running ---- */

static bool can_borrow(const Kit *kit, const Call *call, Slot slot) {
    return kit->context->caps.is_cpu &&
           (uintptr_t)call->arrays[slot] % call->operands.at[slot].alignment == 0;
}

static unisort_status borrow(Kit *kit, const Call *call, Slot slot, unisort_buffer *buffer) {
    Memory memory = {
        .kind = us_slot_is_written(slot) ? MEMORY_BORROWED : MEMORY_BORROWED_CONST,
        .bytes = call->operands.at[slot].bytes,
        .host = call->arrays[slot],
    };
    US_TRY(kit->context->backend->alloc(kit->context->device, &memory));
    kit->borrowed[slot] = memory;
    buffer->memory = memory.handle;
    return UNISORT_OK;
}

static unisort_status own(Kit *kit, Slot slot, uint64_t bytes, unisort_buffer *buffer) {
    US_TRY(us_kit_grow(kit, &kit->owned[slot], MEMORY_DEVICE, bytes));
    buffer->memory = kit->owned[slot].handle;
    return UNISORT_OK;
}

/* Gives an array its buffer. An output shares that with its input if they are one array, or if
 * both need a copy. */
static unisort_status bind_array(Kit *kit, const Call *call, Slot slot, unisort_buffer *buffers) {
    bool borrowed = can_borrow(kit, call, slot);
    if (borrowed)
        US_TRY(borrow(kit, call, slot, &buffers[slot]));
    else
        US_TRY(own(kit, slot, call->operands.at[slot].bytes, &buffers[slot]));

    Slot input = us_slot_input(&call->operands, slot);
    if (input != SLOT_NONE &&
        (call->arrays[input] == call->arrays[slot] || (!borrowed && !can_borrow(kit, call, input))))
        buffers[input] = buffers[slot];
    return UNISORT_OK;
}

static unisort_status bind_arrays(Kit *kit, const Call *call, unisort_buffer *buffers) {
    /* Backwards, because each output follows its input and may settle it. */
    for (Slot slot = SLOT_RUN_COUNT; slot != SLOT_NONE; slot--) {
        if (call->operands.at[slot].bytes > 0 && !buffers[slot].memory)
            US_TRY(bind_array(kit, call, slot, buffers));
    }
    return UNISORT_OK;
}

static unisort_status upload_inputs(Kit *kit, const Call *call, const unisort_buffer *buffers) {
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        if (buffers[slot].memory && !us_slot_is_written(slot) && !can_borrow(kit, call, slot))
            US_TRY(
                us_upload(kit, buffers[slot], call->arrays[slot], call->operands.at[slot].bytes));
    }
    return UNISORT_OK;
}

/* Shrinks the arrays that have an entry for each run to the runs that were found. */
static unisort_status trim_to_runs(Kit *kit, const Job *job, unisort_buffer run_count,
                                   Operands *operands) {
    uint64_t runs;
    US_TRY(us_download(kit, &runs, run_count, sizeof runs));
    US_TRY(kit->context->backend->wait(kit->context->device, kit->stream));
    operands->at[SLOT_KEYS_OUT].bytes = runs * job->key_bytes;
    operands->at[SLOT_COUNTS].bytes = runs * job->count_bytes;
    return UNISORT_OK;
}

/* Borrowed outputs are read too: that copies nothing, but OpenCL promises them only then. */
static unisort_status download_outputs(Kit *kit, const Call *call, const unisort_buffer *buffers) {
    Operands written = call->operands;
    if (call->arrays[SLOT_RUN_COUNT])
        US_TRY(trim_to_runs(kit, &call->job, buffers[SLOT_RUN_COUNT], &written));
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        if (written.at[slot].bytes > 0 && us_slot_is_written(slot))
            US_TRY(us_download(kit, call->arrays[slot], buffers[slot], written.at[slot].bytes));
    }
    return kit->context->backend->wait(kit->context->device, kit->stream);
}

static unisort_status run_with_kit(Kit *kit, Call *call) {
    const unisort_plan *plan;
    US_TRY(us_kit_plan(kit, &call->problem, &plan));

    unisort_buffer buffers[SLOT_COUNT] = {0};
    US_TRY(own(kit, SLOT_WORKSPACE, unisort_plan_workspace_bytes(plan), &buffers[SLOT_WORKSPACE]));
    US_TRY(bind_arrays(kit, call, buffers));
    US_TRY(upload_inputs(kit, call, buffers));
    US_TRY(us_plan_submit(plan, buffers, kit->stream));

    /* If a GPU fails, learn of it before its copy overwrites the caller's array. */
    if (!kit->context->caps.is_cpu)
        US_TRY(kit->context->backend->wait(kit->context->device, kit->stream));
    call->has_written = true;
    return download_outputs(kit, call, buffers);
}

static unisort_status run_call(unisort_context *context, Call *call) {
    if (call->job.task == TASK_SORT && call->job.count == 0)
        return UNISORT_OK;
    Kit *kit;
    US_TRY(us_kit_take(context, &kit));
    unisort_status status = run_with_kit(kit, call);
    if (status == UNISORT_OK)
        us_kit_return(kit);
    else
        us_kit_destroy(kit);
    return status;
}

unisort_status us_context_run_host(unisort_context *context, const unisort_problem *problem,
                                   const unisort_arrays *arrays) {
    US_TRY(us_context_check(context));
    Call call;
    US_TRY(make_call(problem, arrays, &call));
    return run_call(context, &call);
}

/* ---- The public functions ---- */

static unisort_status run_on(const FoundDevice *device, Call *call) {
    FoundDevice runner = *device;
    runner.backend = us_backend_for_host_call(device, &call->job);
    unisort_context *context;
    US_TRY(us_shared_context(&runner, &context));
    return run_call(context, call);
}

unisort_status unisort_run_host(const unisort_problem *problem, const unisort_arrays *arrays,
                                const char *device) {
    Call call;
    US_TRY(make_call(problem, arrays, &call));
    FoundDevice found;
    US_TRY(us_choose_device(device, &call.job, true, &found));
    unisort_status status = run_on(&found, &call);

    /* A GPU has less memory than its host, and other programs may hold it all. */
    bool tries_cpu = status == UNISORT_ERROR_OUT_OF_MEMORY && !call.has_written &&
                     found.info->kind == UNISORT_DEVICE_GPU && us_device_is_auto(device);
    return tries_cpu && us_device_try("cpu", &found) ? run_on(&found, &call) : status;
}

unisort_status unisort_host_device(const unisort_problem *problem, const char *device,
                                   unisort_device_info *info) {
    unisort_problem imported;
    US_TRY(us_import_problem(problem, &imported));
    Job job;
    US_TRY(us_job_make(&imported, &job));
    FoundDevice found;
    US_TRY(us_choose_device(device, &job, false, &found));
    return us_export_device_info(found.info, info);
}

unisort_status unisort_sort(void *keys, uint64_t count, unisort_type type) {
    unisort_problem problem = {.size = sizeof problem, .key_type = type, .count = count};
    unisort_arrays arrays = {.size = sizeof arrays, .keys_in = keys, .keys_out = keys};
    return unisort_run_host(&problem, &arrays, NULL);
}

unisort_status unisort_argsort(const void *keys, uint64_t *indices, uint64_t count,
                               unisort_type type) {
    unisort_problem problem = {
        .size = sizeof problem, .operation = UNISORT_ARGSORT, .key_type = type, .count = count};
    unisort_arrays arrays = {.size = sizeof arrays, .keys_in = keys};
    arrays.indices = indices;
    return unisort_run_host(&problem, &arrays, NULL);
}
