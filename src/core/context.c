#include "core/context.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/descriptor.h"
#include "core/devices.h"
#include "core/error.h"
#include "core/fork_guard.h"
#include "core/kit.h"
#include "core/seams.h"
#include "core/transfer.h"

/* Takes the device over, even if it fails. */
static unisort_status wrap_device(const Backend *backend, Device *device,
                                  unisort_context **result) {
    unisort_context *context = calloc(1, sizeof *context);
    if (!context) {
        backend->close(device);
        return US_NO_HOST_MEMORY();
    }
    context->backend = backend;
    context->device = device;
    context->caps = device->caps;
    context->piece_bytes = DEFAULT_PIECE_BYTES;
    const char *emulate = getenv("UNISORT_EMULATE_GPU");
    context->emulates_gpu = emulate && strcmp(emulate, "1") == 0;
    pthread_mutex_init(&context->kernel_lock, NULL);

    /* Seeds steer only the speed, so a kernel without getentropy() is no reason to fail. */
    uint64_t entropy;
    atomic_init(&context->random_state, getentropy(&entropy, sizeof entropy) == 0 ? entropy : 0);
    *result = context;
    return UNISORT_OK;
}

static unisort_status clear_result(unisort_context **context) {
    if (!context)
        return US_INVALID("the place for the new context is NULL");
    *context = NULL;
    return UNISORT_OK;
}

unisort_status us_context_open(const Backend *backend, size_t index, unisort_context **context) {
    US_TRY(clear_result(context));
    US_TRY(us_claim_drivers());
    Device *device;
    US_TRY(backend->open(index, &device));
    return wrap_device(backend, device, context);
}

unisort_status unisort_context_create(const char *device, unisort_context **context) {
    US_TRY(clear_result(context));
    const Backend *backend;
    size_t index;
    US_TRY(us_device_find(device, &backend, &index));
    return us_context_open(backend, index, context);
}

static unisort_status adopt(const char *backend_name, void *native, unisort_context **context) {
    US_TRY(clear_result(context));
    const Backend *backend;
    US_TRY(us_backend_find(backend_name, &backend));
    US_TRY(us_claim_drivers());
    Device *device;
    US_TRY(backend->adopt(native, &device));
    return wrap_device(backend, device, context);
}

unisort_status unisort_context_adopt_cuda(void *cu_context, unisort_context **context) {
    return adopt("cuda", cu_context, context);
}

unisort_status unisort_context_adopt_opencl(void *queue, unisort_context **context) {
    return adopt("opencl", queue, context);
}

unisort_status unisort_context_device(const unisort_context *context, unisort_device_info *info) {
    if (!context)
        return US_INVALID("the context is NULL");
    return us_export_device_info(&context->device->info, info);
}

unisort_status us_context_check(const unisort_context *context) {
    return context ? us_claim_drivers() : US_INVALID("the context is NULL");
}

void unisort_context_destroy(unisort_context *context) {
    if (!context || us_claim_drivers() != UNISORT_OK)
        return;
    us_kits_drop(context);
    context->backend->close(context->device);
    us_free_callers_kernels(context);
    pthread_mutex_destroy(&context->kernel_lock);
    free(context);
}

static const char *callers_text(const KernelId *id) {
    return id->source ? id->source->opencl : NULL;
}

static bool same_program(const KernelId *a, const KernelId *b) {
    return a->key_bytes == b->key_bytes && a->value_bytes == b->value_bytes &&
           a->position_bytes == b->position_bytes && a->fixed_local_kib == b->fixed_local_kib &&
           a->vector_bytes == b->vector_bytes && a->lane_ops == b->lane_ops &&
           callers_text(a) == callers_text(b) && strcmp(a->program, b->program) == 0;
}

static unisort_status find_or_load(unisort_context *context, const KernelId *id, Kernel **kernel) {
    Device *device = context->device;
    const Kernel *sibling = NULL;
    for (Kernel *loaded = device->kernels; loaded; loaded = loaded->next) {
        if (!same_program(&loaded->id, id))
            continue;
        if (strcmp(loaded->id.entry, id->entry) == 0) {
            *kernel = loaded;
            return UNISORT_OK;
        }
        sibling = loaded;
    }
    US_TRY(context->backend->load(device, id, sibling, kernel));
    (*kernel)->id = *id;
    (*kernel)->next = device->kernels;
    device->kernels = *kernel;
    return UNISORT_OK;
}

unisort_status us_context_kernel(unisort_context *context, const KernelId *id, Kernel **kernel) {
    pthread_mutex_lock(&context->kernel_lock);
    unisort_status status = find_or_load(context, id, kernel);
    pthread_mutex_unlock(&context->kernel_lock);
    return status;
}

/* SplitMix64, whose state is a counter that threads can share. */
uint32_t us_context_random(unisort_context *context) {
    uint64_t bits = atomic_fetch_add(&context->random_state, UINT64_C(0x9E3779B97F4A7C15));
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return (uint32_t)(bits >> 32);
}

Capabilities us_context_capabilities(const unisort_context *context) {
    return context->caps;
}

void us_context_set_capabilities(unisort_context *context, const Capabilities *caps) {
    us_kits_drop(context);
    context->caps = *caps;
}

void us_context_set_piece_bytes(unisort_context *context, size_t bytes) {
    context->piece_bytes = bytes;
}
