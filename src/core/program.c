/* Programs of the caller, run beside sorts. */
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/descriptor.h"
#include "core/error.h"
#include "core/planner.h"
#include "unisort/kernels.h"

enum {
    KIB = 1024,
    /* An emulated GPU has what OpenCL promises, and groups small enough for a CPU to be quick. */
    EMULATED_GROUP_SIZE = 64,
    EMULATED_LOCAL_BYTES = 32 * KIB
};

_Static_assert((int)UNISORT_MAX_BUFFERS <= (int)MAX_STEP_PLACES &&
                   (int)UNISORT_MAX_PARAM_BYTES <= (int)MAX_PARAM_BYTES,
               "a step must hold a launch");

struct unisort_kernel {
    unisort_context *context;
    Kernel *loaded;
    uint32_t local_bytes;
    uint32_t max_group_size;
    struct unisort_kernel *next;
    unisort_source source; /* the loaded kernel's id points to this, and to the name */
    char name[];
};

static unisort_status import_source(const unisort_source *from, unisort_source *to) {
    US_TRY(us_import_source(from, to));
    return to->opencl ? UNISORT_OK : US_INVALID("unisort_source.opencl is NULL");
}

unisort_status unisort_context_create_for(const unisort_source *source, const char *device,
                                          unisort_context **context) {
    if (context)
        *context = NULL;
    unisort_source imported;
    US_TRY(import_source(source, &imported));
    const char *name = device ? device : getenv("UNISORT_DEVICE");
    bool is_auto = !name || (!device && !*name) || strcmp(name, "auto") == 0;
    return unisort_context_create(is_auto && !imported.fatbin ? "opencl" : device, context);
}

static unisort_limits limits_of(const unisort_context *context) {
    const Capabilities *caps = &context->caps;
    unisort_limits limits = {sizeof limits, caps->is_cpu && !context->emulates_gpu,
                             caps->compute_units, caps->max_group_size, caps->local_bytes};
    if (limits.is_cpu) {
        limits.max_group_size = 1;
    } else if (caps->is_cpu) {
        limits.max_group_size = (uint32_t)us_min(caps->max_group_size, EMULATED_GROUP_SIZE);
        limits.local_bytes = (uint32_t)us_min(caps->local_bytes, EMULATED_LOCAL_BYTES);
    } else if (caps->fixed_local_from != 0) {
        limits.local_bytes = caps->local_bytes / KIB * KIB;
    }
    return limits;
}

unisort_status unisort_context_limits(const unisort_context *context, unisort_limits *limits) {
    US_TRY(us_context_check(context));
    unisort_limits known = limits_of(context);
    return us_export_limits(&known, limits);
}

/* ---- Loading ---- */

static unisort_kernel *find_kernel(unisort_context *context, const unisort_source *source,
                                   const char *name, uint32_t local_bytes) {
    pthread_mutex_lock(&context->kernel_lock);
    unisort_kernel *kernel = context->callers_kernels;
    while (kernel && (kernel->source.opencl != source->opencl ||
                      kernel->local_bytes != local_bytes || strcmp(kernel->name, name) != 0))
        kernel = kernel->next;
    pthread_mutex_unlock(&context->kernel_lock);
    return kernel;
}

static unisort_status load(unisort_kernel *kernel) {
    unisort_context *context = kernel->context;
    const unisort_limits limits = limits_of(context);
    if (kernel->local_bytes > limits.local_bytes)
        return US_FAIL(UNISORT_ERROR_UNSUPPORTED,
                       "%s asks for %u bytes of local memory, but %s has %u", kernel->name,
                       kernel->local_bytes, context->device->info.id, limits.local_bytes);

    KernelId id = {.program = "", .entry = kernel->name, .source = &kernel->source};
    if (limits.is_cpu)
        id.vector_bytes = (uint8_t)context->caps.vector_bytes;
    if (context->caps.fixed_local_from != 0 && kernel->local_bytes > context->caps.fixed_local_from)
        id.fixed_local_kib = (uint8_t)us_div_up(kernel->local_bytes, KIB);
    US_TRY(us_context_kernel(context, &id, &kernel->loaded));
    kernel->max_group_size =
        (uint32_t)us_min(limits.max_group_size, kernel->loaded->max_group_size);

    pthread_mutex_lock(&context->kernel_lock);
    kernel->next = context->callers_kernels;
    context->callers_kernels = kernel;
    pthread_mutex_unlock(&context->kernel_lock);
    return UNISORT_OK;
}

unisort_status unisort_kernel_load(unisort_context *context, const unisort_source *source,
                                   const char *name, uint32_t local_bytes,
                                   const unisort_kernel **kernel) {
    if (!kernel)
        return US_INVALID("the place for the kernel is NULL");
    *kernel = NULL;
    US_TRY(us_context_check(context));
    unisort_source imported;
    US_TRY(import_source(source, &imported));
    if (!name)
        return US_INVALID("the kernel's name is NULL");
    *kernel = find_kernel(context, &imported, name, local_bytes);
    if (*kernel)
        return UNISORT_OK;

    size_t name_bytes = strlen(name) + 1;
    unisort_kernel *made = malloc(sizeof *made + name_bytes);
    if (!made)
        return US_NO_HOST_MEMORY();
    *made = (unisort_kernel){.context = context, .local_bytes = local_bytes, .source = imported};
    memcpy(made->name, name, name_bytes);
    unisort_status status = load(made);
    if (status == UNISORT_OK)
        *kernel = made;
    else
        free(made);
    return status;
}

void us_free_callers_kernels(unisort_context *context) {
    for (unisort_kernel *kernel = context->callers_kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        free(kernel);
    }
}

uint32_t unisort_kernel_max_group_size(const unisort_kernel *kernel) {
    return kernel ? kernel->max_group_size : 0;
}

/* ---- Launching ---- */

static unisort_status check_launch(const unisort_kernel *kernel, const unisort_launch *launch) {
    const unisort_context *context = kernel->context;
    if (launch->group_size == 0 || launch->group_size > kernel->max_group_size)
        return US_INVALID("group_size is %u, but must be from 1 to %u on %s", launch->group_size,
                          kernel->max_group_size, context->device->info.id);
    if (launch->groups > INT32_MAX)
        return US_INVALID("groups is %u, but must be below 2^31", launch->groups);
    if (!launch->params || launch->param_bytes == 0 ||
        launch->param_bytes > UNISORT_MAX_PARAM_BYTES)
        return US_INVALID("params must hold from 1 to %d bytes", UNISORT_MAX_PARAM_BYTES);
    if (launch->buffer_count > UNISORT_MAX_BUFFERS)
        return US_INVALID("buffer_count is %zu, but must be at most %d", launch->buffer_count,
                          UNISORT_MAX_BUFFERS);
    if (launch->buffer_count > 0 && !launch->buffers)
        return US_INVALID("buffers is NULL");
    for (size_t i = 0; i < launch->buffer_count; i++) {
        Location location;
        if (launch->buffers[i].memory)
            US_TRY(context->backend->locate(context->device, launch->buffers[i], &location));
    }
    return UNISORT_OK;
}

unisort_status unisort_kernel_launch(const unisort_kernel *kernel, const unisort_launch *launch,
                                     unisort_stream stream) {
    if (!kernel)
        return US_INVALID("the kernel is NULL");
    const unisort_context *context = kernel->context;
    US_TRY(us_context_check(context));
    unisort_launch given;
    US_TRY(us_import_launch(launch, &given));
    unisort_status status = check_launch(kernel, &given);
    if (status != UNISORT_OK)
        return US_FAIL(status, "%s: %s", kernel->name, unisort_last_error());
    if (given.groups == 0)
        return UNISORT_OK;

    Step step = {
        .kind = STEP_LAUNCH,
        .place_count = (uint32_t)given.buffer_count,
        .kernel = kernel->loaded->id,
        .groups = given.groups,
        .group_size = given.group_size,
        .local_bytes = kernel->local_bytes,
        .param_bytes = (uint32_t)given.param_bytes,
    };
    memcpy(step.params, given.params, given.param_bytes);
    Command command = {.step = &step, .kernel = kernel->loaded, .params = step.params};
    for (size_t i = 0; i < given.buffer_count; i++)
        command.places[i] = given.buffers[i];
    return context->backend->submit(context->device, &command, stream);
}
