#include "core/host.h"

#include <inttypes.h>

#include "backend_direct/direct.h"
#include "core/beyond/passes.h"
#include "core/choice.h"
#include "core/descriptor.h"
#include "core/error.h"
#include "core/job.h"
#include "core/kit.h"
#include "core/memory_limit.h"
#include "core/shared_contexts.h"
#include "core/whole.h"

/* A GPU with less than this free is slower than the CPU. */
enum { SCARCE_BYTES = 64 << 20 };

/* ---- On one device ---- */

static unisort_status refuse_chunks(const unisort_context *context, const Call *call) {
    bool is_limited = call->whole_bytes > call->memory_limit;
    return US_FAIL(
        UNISORT_ERROR_OUT_OF_MEMORY,
        "unique, run lengths and distinct counts cannot work in chunks, and this problem "
        "takes %" PRIu64 " bytes on %s, more than %s",
        call->whole_bytes, context->device->info.id,
        is_limited ? "the memory limit; raise the limit" : "it has; try another device");
}

static bool leaves_it_to_cpu(const Call *call, uint64_t room) {
    FoundDevice cpu;
    return call->may_move_to_cpu && room < SCARCE_BYTES && us_device_try("cpu", &cpu);
}

static uint64_t room_for(const unisort_context *context, const Call *call) {
    return us_min(call->memory_limit, context->device->info.memory_bytes);
}

/* Only trying tells how much memory is free: OpenCL has no way to ask, and others take and free
 * some at any time. So each time that the driver refuses, the call asks for half as much. */
static unisort_status run_call(unisort_context *context, Call *call) {
    uint64_t room = room_for(context, call);
    bool fits;
    call->tried_bytes = call->whole_bytes = 0;
    unisort_status status = us_run_whole(context, call, room, &fits);
    if (!us_can_be_chunked(&call->job))
        return fits ? status : refuse_chunks(context, call);
    if (!fits)
        status = us_run_in_chunks(context, call, room);

    while (status == UNISORT_ERROR_OUT_OF_MEMORY && call->tried_bytes > 0 &&
           !call->may_have_lost_input) {
        room = us_min(room, call->tried_bytes / 2);
        if (leaves_it_to_cpu(call, room))
            break;
        us_kits_drop(context);
        call->tried_bytes = 0;
        status = us_run_in_chunks(context, call, room);
    }
    return status;
}

unisort_status us_context_run_host(unisort_context *context, const unisort_problem *problem,
                                   const unisort_arrays *arrays) {
    US_TRY(us_context_check(context));
    Call call;
    US_TRY(us_call_make(problem, arrays, &call));
    return run_call(context, &call);
}

/* ---- The public functions ---- */

static unisort_status run_on(const FoundDevice *device, Call *call) {
    FoundDevice runner = *device;
    runner.backend = us_backend_for_host_call(device, &call->job);
    unisort_context *context;
    /* Chunks may need programs that are not compiled into the library. */
    if (runner.backend != device->backend) {
        bool fits;
        US_TRY(us_shared_context(&runner, &context));
        unisort_status status = us_run_directly(context, call, room_for(context, call), &fits);
        if (fits && status != UNISORT_ERROR_OUT_OF_MEMORY)
            return status;
    }
    US_TRY(us_shared_context(device, &context));
    return run_call(context, call);
}

static bool find_other_kind(const FoundDevice *device, FoundDevice *other) {
    unisort_device_kind kind = device->info->kind;
    return us_device_try(kind == UNISORT_DEVICE_GPU ? "cpu" : "auto", other) &&
           other->info->kind != kind;
}

unisort_status unisort_run_host(const unisort_problem *problem, const unisort_arrays *arrays,
                                const char *device) {
    Call call;
    US_TRY(us_call_make(problem, arrays, &call));
    FoundDevice found;
    US_TRY(us_choose_device(device, &call.job, call.memory_limit, true, &found));
    call.may_move_to_cpu = found.info->kind == UNISORT_DEVICE_GPU && us_device_is_auto(device);
    unisort_status status = run_on(&found, &call);

    /* Other programs may hold all of a GPU's memory, and a limit may be too low for the CPU. */
    FoundDevice other;
    call.may_move_to_cpu = false;
    bool tries_other = status == UNISORT_ERROR_OUT_OF_MEMORY && !call.may_have_lost_input &&
                       us_device_is_auto(device) && find_other_kind(&found, &other);
    return tries_other ? run_on(&other, &call) : status;
}

unisort_status unisort_host_device(const unisort_problem *problem, const char *device,
                                   unisort_device_info *info) {
    unisort_problem imported;
    US_TRY(us_import_problem(problem, &imported));
    Job job;
    US_TRY(us_job_make(&imported, &job));
    uint64_t memory_limit;
    US_TRY(us_memory_limit(&imported, &memory_limit));
    FoundDevice found;
    US_TRY(us_choose_device(device, &job, memory_limit, false, &found));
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
