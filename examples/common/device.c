#include "device.h"

bool device_ok(Device *device, unisort_status status) {
    return status == UNISORT_OK || FAIL(device->failure, "%s", unisort_last_error());
}

bool device_open(Device *device, const unisort_source *source, const char *name, Failure *failure) {
    *device = (Device){.source = source,
                       .info.size = sizeof device->info,
                       .limits.size = sizeof device->limits,
                       .failure = failure};
    return device_ok(device, unisort_context_create_for(source, name, &device->context)) &&
           device_ok(device, unisort_context_device(device->context, &device->info)) &&
           device_ok(device, unisort_context_limits(device->context, &device->limits));
}

void device_close(Device *device) {
    if (!device->context)
        return;
    unisort_wait(device->context, NULL);
    for (size_t i = 0; i < MAX_SLABS; i++)
        unisort_buffer_free(device->context, (unisort_buffer){device->held[i], 0});
    unisort_context_destroy(device->context);
    *device = (Device){0};
}

/* ---- Memory ---- */

static bool replace_held(Device *device, const void *old, void *memory) {
    for (size_t i = 0; i < MAX_SLABS; i++) {
        if (device->held[i] == old) {
            device->held[i] = memory;
            return true;
        }
    }
    return false;
}

static bool hold(Device *device, Slab *slab, uint64_t bytes) {
    slab->bytes = bytes;
    if (replace_held(device, NULL, slab->buffer.memory))
        return true;
    device_release(device, slab);
    return FAIL(device->failure, "more than %d buffers are in use", MAX_SLABS);
}

void device_release(Device *device, Slab *slab) {
    replace_held(device, slab->buffer.memory, NULL);
    unisort_buffer_free(device->context, slab->buffer);
    *slab = (Slab){0};
}

bool device_reserve(Device *device, Slab *slab, uint64_t bytes) {
    bytes = bytes ? bytes : 1;
    if (slab->bytes >= bytes)
        return true;
    device_release(device, slab);
    return device_ok(device, unisort_buffer_alloc(device->context, bytes, &slab->buffer)) &&
           hold(device, slab, bytes);
}

bool device_share(Device *device, Slab *slab, const void *array, uint64_t bytes) {
    if (device->info.kind != UNISORT_DEVICE_CPU || bytes == 0)
        return device_reserve(device, slab, bytes) &&
               device_write(device, slab->buffer, array, bytes);
    device_release(device, slab);
    return device_ok(device, unisort_buffer_borrow(device->context, array, bytes, &slab->buffer)) &&
           hold(device, slab, 0);
}

bool device_write(Device *device, unisort_buffer to, const void *from, uint64_t bytes) {
    return device_ok(device, unisort_buffer_write(device->context, to, from, bytes, NULL));
}

bool device_read(Device *device, void *to, unisort_buffer from, uint64_t bytes) {
    return device_ok(device, unisort_buffer_read(device->context, to, from, bytes, NULL));
}

/* ---- Work ---- */

bool device_fill(Device *device, unisort_buffer to, uint8_t byte, uint64_t bytes) {
    return device_ok(device, unisort_buffer_fill(device->context, to, byte, bytes, NULL));
}

bool device_launch(Device *device, const Launch *launch) {
    const unisort_kernel *kernel;
    if (!device_ok(device, unisort_kernel_load(device->context, device->source, launch->kernel,
                                               launch->local_bytes, &kernel)))
        return false;
    unisort_launch shape = {.size = sizeof shape,
                            .groups = launch->groups,
                            .group_size = launch->group_size,
                            .params = launch->params,
                            .param_bytes = launch->param_bytes,
                            .buffers = launch->buffers,
                            .buffer_count = launch->buffer_count};
    while (shape.group_size > unisort_kernel_max_group_size(kernel))
        shape.group_size /= 2;
    return device_ok(device, unisort_kernel_launch(kernel, &shape, NULL));
}

bool device_solve(Device *device, unisort_problem problem, unisort_buffers buffers) {
    problem.size = sizeof problem;
    unisort_plan *plan;
    if (!device_ok(device, unisort_plan_create(device->context, &problem, &plan)))
        return false;
    buffers.size = sizeof buffers;
    buffers.workspace_bytes = unisort_plan_workspace_bytes(plan);
    bool queued = device_reserve(device, &device->workspace, buffers.workspace_bytes);
    if (buffers.workspace_bytes > 0)
        buffers.workspace = device->workspace.buffer;
    queued = queued && device_ok(device, unisort_plan_run(plan, &buffers, NULL));
    unisort_plan_destroy(plan);
    return queued;
}
