/* An open device, and what its plans and host calls share. */
#ifndef UNISORT_CORE_CONTEXT_H
#define UNISORT_CORE_CONTEXT_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/backend.h"

struct unisort_context {
    const Backend *backend;
    Device *device;
    Capabilities caps;  /* the device's, unless a test has replaced them */
    size_t piece_bytes; /* see transfer.h */
    bool emulates_gpu;  /* see unisort_context_limits() */
    _Atomic uint64_t random_state;

    pthread_mutex_t kernel_lock; /* guards device->kernels and callers_kernels */
    struct unisort_kernel *callers_kernels;
};

/* `backend` must outlive the context. */
unisort_status us_context_open(const Backend *backend, size_t index, unisort_context **context);

/* Refuses a NULL context, and a forked process. */
unisort_status us_context_check(const unisort_context *context);

/* Builds the kernel's program at its first use. The kernel lasts as long as the context. */
unisort_status us_context_kernel(unisort_context *context, const KernelId *id, Kernel **kernel);

/* In program.c. */
void us_free_callers_kernels(unisort_context *context);

uint32_t us_context_random(unisort_context *context);

#endif
