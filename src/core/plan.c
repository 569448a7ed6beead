#include "core/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/descriptor.h"
#include "core/error.h"
#include "core/job.h"

/* ---- Making a plan ---- */

static void clear_steps(unisort_plan *plan) {
    us_schedule_free(&plan->schedule);
    free(plan->kernels);
    plan->kernels = NULL;
}

/* Lowers `group_limit` to what a kernel allows, if its step asks for more. */
static unisort_status load_kernels(unisort_plan *plan, uint32_t *group_limit) {
    const Schedule *schedule = &plan->schedule;
    plan->kernels = calloc(us_max(schedule->step_count, 1), sizeof(Kernel *));
    if (!plan->kernels)
        return US_NO_HOST_MEMORY();
    for (size_t i = 0; i < schedule->step_count; i++) {
        const Step *step = &schedule->steps[i];
        if (step->kind != STEP_LAUNCH)
            continue;
        US_TRY(us_context_kernel(plan->context, &step->kernel, &plan->kernels[i]));
        if (step->group_size > plan->kernels[i]->max_group_size)
            *group_limit = (uint32_t)us_min(*group_limit, plan->kernels[i]->max_group_size);
    }
    return UNISORT_OK;
}

/* A kernel's own limit on the group size is known only once it is built. Where that is below the
 * device's, plan again for smaller groups. */
static unisort_status choose_steps(unisort_plan *plan, const Job *job) {
    for (Capabilities caps = plan->context->caps; caps.max_group_size > 0;
         caps.max_group_size /= 2) {
        uint32_t group_limit = UINT32_MAX;
        clear_steps(plan);
        US_TRY(us_schedule_make(job, &caps, &plan->schedule));
        US_TRY(load_kernels(plan, &group_limit));
        if (group_limit == UINT32_MAX)
            return UNISORT_OK;
    }
    return US_FAIL(UNISORT_ERROR_UNSUPPORTED,
                   "%s cannot run groups as large as this problem needs; try another device",
                   plan->context->device->info.name);
}

static unisort_status fill_plan(unisort_plan *plan, const Job *job) {
    US_TRY(choose_steps(plan, job));
    plan->operands = us_operands(job, plan->schedule.workspace_bytes);
    plan->description = us_describe(plan);
    return plan->description ? UNISORT_OK : US_NO_HOST_MEMORY();
}

unisort_status unisort_plan_create(unisort_context *context, const unisort_problem *problem,
                                   unisort_plan **plan) {
    if (!plan)
        return US_INVALID("the place for the new plan is NULL");
    *plan = NULL;
    US_TRY(us_context_check(context));
    unisort_problem imported;
    US_TRY(us_import_problem(problem, &imported));
    Job job;
    US_TRY(us_job_make(&imported, &job));

    unisort_plan *made = calloc(1, sizeof *made);
    if (!made)
        return US_NO_HOST_MEMORY();
    made->context = context;
    made->problem = imported;
    unisort_status status = fill_plan(made, &job);
    if (status == UNISORT_OK)
        *plan = made;
    else
        unisort_plan_destroy(made);
    return status;
}

void unisort_plan_destroy(unisort_plan *plan) {
    if (!plan)
        return;
    clear_steps(plan);
    free(plan->description);
    free(plan);
}

uint64_t unisort_plan_workspace_bytes(const unisort_plan *plan) {
    return plan ? plan->schedule.workspace_bytes : 0;
}

const char *unisort_plan_describe(const unisort_plan *plan) {
    return plan ? plan->description : "";
}

/* ---- Running a plan ---- */

static unisort_buffer resolve(Place place, const unisort_buffer *buffers) {
    if (place.slot == SLOT_NONE)
        return (unisort_buffer){0};
    return (unisort_buffer){buffers[place.slot].memory, buffers[place.slot].offset + place.offset};
}

static bool copies_onto_itself(const Command *command) {
    const unisort_buffer *places = command->places;
    return command->step->kind == STEP_COPY && places[0].memory == places[1].memory &&
           places[0].offset == places[1].offset;
}

unisort_status us_plan_submit(const unisort_plan *plan, const unisort_buffer buffers[SLOT_COUNT],
                              unisort_stream stream) {
    unisort_context *context = plan->context;
    uint32_t seed = us_context_random(context); /* the steps of one run agree on it */
    _Alignas(8) unsigned char seeded_params[MAX_PARAM_BYTES];

    for (size_t i = 0; i < plan->schedule.step_count; i++) {
        const Step *step = &plan->schedule.steps[i];
        Command command = {.step = step, .kernel = plan->kernels[i], .params = step->params};
        for (uint32_t place = 0; place < step->place_count; place++)
            command.places[place] = resolve(step->places[place], buffers);
        if (step->seeded) {
            memcpy(seeded_params, step->params, step->param_bytes);
            memcpy(seeded_params, &seed, sizeof seed);
            command.params = seeded_params;
        }
        if (!copies_onto_itself(&command))
            US_TRY(context->backend->submit(context->device, &command, stream));
    }
    return UNISORT_OK;
}

static unisort_status locate_operand(const unisort_plan *plan, Slot slot, unisort_buffer buffer,
                                     Location *location) {
    const Operand *operand = &plan->operands.at[slot];
    US_TRY(us_check_presence(&plan->operands, slot, buffer.memory));
    if (operand->bytes == 0)
        return UNISORT_OK;
    unisort_status status = plan->context->backend->locate(plan->context->device, buffer, location);
    if (status != UNISORT_OK)
        return US_FAIL(status, "%s: %s", us_slot_name(slot), unisort_last_error());
    if (location->address % operand->alignment != 0)
        return US_INVALID("%s must be aligned to %u bytes", us_slot_name(slot), operand->alignment);
    return UNISORT_OK;
}

unisort_status unisort_plan_run(const unisort_plan *plan, const unisort_buffers *buffers,
                                unisort_stream stream) {
    if (!plan)
        return US_INVALID("the plan is NULL");
    US_TRY(us_context_check(plan->context));
    unisort_buffers imported;
    US_TRY(us_import_buffers(buffers, &imported));
    buffers = &imported;
    if (buffers->workspace_bytes < plan->schedule.workspace_bytes)
        return US_INVALID("workspace_bytes is %" PRIu64 ", but the plan needs %" PRIu64,
                          buffers->workspace_bytes, plan->schedule.workspace_bytes);

    unisort_buffer given[SLOT_COUNT] = {
        [SLOT_KEYS_IN] = buffers->keys_in,     [SLOT_KEYS_OUT] = buffers->keys_out,
        [SLOT_VALUES_IN] = buffers->values_in, [SLOT_VALUES_OUT] = buffers->values_out,
        [SLOT_INDICES] = buffers->indices,     [SLOT_OFFSETS] = buffers->offsets,
        [SLOT_COUNTS] = buffers->counts,       [SLOT_RUN_COUNT] = buffers->run_count,
        [SLOT_WORKSPACE] = buffers->workspace,
    };
    Location locations[SLOT_COUNT] = {0};
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++)
        US_TRY(locate_operand(plan, slot, given[slot], &locations[slot]));
    US_TRY(us_check_locations(&plan->operands, locations));

    /* One place can go by two names, such as a buffer and its sub-buffer. */
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        Slot input = us_slot_input(&plan->operands, slot);
        if (input != SLOT_NONE && given[slot].memory &&
            us_same_location(&locations[slot], &locations[input]))
            given[input] = given[slot];
    }
    return us_plan_submit(plan, given, stream);
}
