#include "core/whole.h"

#include "core/error.h"
#include "core/kit.h"
#include "core/plan.h"
#include "core/transfer.h"

/* Where the arrays of a call will lie. */
typedef struct Binding {
    Slot home[SLOT_COUNT];      /* the slot whose buffer each uses */
    uint64_t owned[SLOT_COUNT]; /* the bytes of the device's own memory that each takes */
    uint64_t owned_bytes;
} Binding;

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

/* An input shares the buffer of its output if they are one array, or if both need a copy. */
static Binding binding_of(const Kit *kit, const Call *call) {
    Binding binding = {0};
    /* Backwards, because each output follows its input and may settle it. */
    for (Slot slot = SLOT_RUN_COUNT; slot != SLOT_NONE; slot--) {
        if (call->operands.at[slot].bytes == 0 || binding.home[slot] != SLOT_NONE)
            continue;
        bool borrowed = can_borrow(kit, call, slot);
        binding.home[slot] = slot;
        binding.owned[slot] = borrowed ? 0 : call->operands.at[slot].bytes;
        binding.owned_bytes += binding.owned[slot];

        Slot input = us_slot_input(&call->operands, slot);
        if (input != SLOT_NONE && (call->arrays[input] == call->arrays[slot] ||
                                   (!borrowed && !can_borrow(kit, call, input))))
            binding.home[input] = slot;
    }
    return binding;
}

static unisort_status bind_arrays(Kit *kit, const Call *call, const Binding *binding,
                                  unisort_buffer *buffers) {
    US_TRY(us_kit_provide(kit, binding->owned, call->memory_limit));
    for (Slot slot = SLOT_WORKSPACE; slot != SLOT_NONE; slot--) {
        if (binding->owned[slot] > 0)
            buffers[slot].memory = kit->owned[slot].handle;
        else if (binding->home[slot] == slot)
            US_TRY(borrow(kit, call, slot, &buffers[slot]));
        else
            buffers[slot] = buffers[binding->home[slot]];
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

static unisort_status run_with_kit(Kit *kit, Call *call, const unisort_plan *plan,
                                   const Binding *binding) {
    call->tried_bytes = plan->schedule.workspace_bytes;
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++)
        call->tried_bytes += call->operands.at[slot].bytes;

    unisort_buffer buffers[SLOT_COUNT] = {0};
    US_TRY(bind_arrays(kit, call, binding, buffers));
    US_TRY(upload_inputs(kit, call, buffers));
    bool is_cpu = kit->context->caps.is_cpu;
    call->may_have_lost_input = is_cpu && us_call_is_in_place(call);
    US_TRY(us_plan_submit(plan, buffers, kit->stream));

    /* If a GPU fails, learn of it before its copy overwrites the caller's array. */
    if (!is_cpu)
        US_TRY(kit->context->backend->wait(kit->context->device, kit->stream));
    call->may_have_lost_input = us_call_is_in_place(call);
    return download_outputs(kit, call, buffers);
}

static unisort_status run_if_it_fits(Kit *kit, Call *call, uint64_t room, bool *fits) {
    /* The arrays alone may settle it, before any kernel is built. */
    Binding binding = binding_of(kit, call);
    if (binding.owned_bytes > room && us_can_be_chunked(&call->job)) {
        *fits = false;
        return UNISORT_OK;
    }
    const unisort_plan *plan;
    US_TRY(us_kit_plan(kit, &call->problem, &plan));
    binding.owned[SLOT_WORKSPACE] = plan->schedule.workspace_bytes;
    call->whole_bytes = binding.owned_bytes + plan->schedule.workspace_bytes;
    *fits = call->whole_bytes <= room;
    return *fits ? run_with_kit(kit, call, plan, &binding) : UNISORT_OK;
}

unisort_status us_run_whole(unisort_context *context, Call *call, uint64_t room, bool *fits) {
    *fits = true;
    if (call->job.task == TASK_SORT && call->job.count == 0)
        return UNISORT_OK;
    Kit *kit;
    US_TRY(us_kit_take(context, &kit));
    unisort_status status = run_if_it_fits(kit, call, room, fits);
    if (status == UNISORT_OK)
        us_kit_return(kit);
    else
        us_kit_destroy(kit);
    return status;
}
