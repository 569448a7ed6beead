/* Kernels of your own, run beside sorts on the same context, buffers and streams.
 *
 * A program is written once, in the dialect of unisort/dialect.h. unisort-embed turns it into a
 * unisort_source, which serves CUDA, OpenCL GPUs and CPUs. docs/kernels.md has the recipe.
 * As in unisort.h, every function may be called from any thread. */
#ifndef UNISORT_KERNELS_H
#define UNISORT_KERNELS_H

#include "unisort/unisort.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Programs ---- */

/* The code must outlive the contexts that load it. */
typedef struct unisort_source {
    size_t size;            /* sizeof(unisort_source) */
    const char *opencl;     /* the text, with its headers pasted in */
    const void *fatbin;     /* NULL if it was built without nvcc */
    uint64_t max_registers; /* for each work-item, under NVIDIA's OpenCL; 0 means 64 */
} unisort_source;

/* As unisort_context_create(), but "auto" passes over devices that `source` has no code for. */
UNISORT_API unisort_status unisort_context_create_for(const unisort_source *source,
                                                      const char *device,
                                                      unisort_context **context);

typedef struct unisort_limits {
    size_t size;             /* set to sizeof(unisort_limits) before the call */
    uint32_t is_cpu;         /* IS_CPU in the dialect. Then max_group_size is 1. */
    uint32_t compute_units;  /* multiprocessors, or a CPU's threads */
    uint32_t max_group_size; /* work-items */
    uint32_t local_bytes;    /* local memory that one group may use */
} unisort_limits;

/* With UNISORT_EMULATE_GPU=1 in the environment when its context opens, a CPU runs your kernels as
 * a small GPU would, and reports such limits. That is slow, and meant for tests. */
UNISORT_API unisort_status unisort_context_limits(const unisort_context *context,
                                                  unisort_limits *limits);

/* ---- Kernels ---- */

typedef struct unisort_kernel unisort_kernel;

/* The program is built at its first use, and the kernel lasts as long as the context. Each group
 * gets `local_bytes` of local memory, which is above 0 if and only if the kernel's parameters end
 * with LOCAL_MEMORY_PARAMETER. Loading a kernel again is cheap. */
UNISORT_API unisort_status unisort_kernel_load(unisort_context *context,
                                               const unisort_source *source, const char *name,
                                               uint32_t local_bytes, const unisort_kernel **kernel);

/* Below the device's limit if the kernel needs many registers. */
UNISORT_API uint32_t unisort_kernel_max_group_size(const unisort_kernel *kernel);

enum { UNISORT_MAX_BUFFERS = 12, UNISORT_MAX_PARAM_BYTES = 512 };

/* A kernel takes one struct by value, then a BUFFER(name) for each buffer. */
typedef struct unisort_launch {
    size_t size;     /* sizeof(unisort_launch) */
    uint32_t groups; /* below 2^31; 0 launches nothing */
    uint32_t group_size;
    const void *params; /* copied before the call returns */
    size_t param_bytes;
    const unisort_buffer *buffers; /* one that the kernel will not touch may be all zero */
    size_t buffer_count;
} unisort_launch;

/* These three queue work on `stream` in order with sorts, and do not wait for it. */
UNISORT_API unisort_status unisort_kernel_launch(const unisort_kernel *kernel,
                                                 const unisort_launch *launch,
                                                 unisort_stream stream);
UNISORT_API unisort_status unisort_buffer_fill(unisort_context *context, unisort_buffer to,
                                               uint8_t byte, uint64_t bytes, unisort_stream stream);
/* The two ranges must not overlap. */
UNISORT_API unisort_status unisort_buffer_copy(unisort_context *context, unisort_buffer to,
                                               unisort_buffer from, uint64_t bytes,
                                               unisort_stream stream);

/* On a CPU, lets kernels and sorts read a host array where it lies; other devices refuse. The array
 * must stay unchanged until the work is done and unisort_buffer_free() has released the buffer. */
UNISORT_API unisort_status unisort_buffer_borrow(unisort_context *context, const void *array,
                                                 uint64_t bytes, unisort_buffer *buffer);

/* Makes the `bytes` that start `offset` bytes into the data, and puts them at `piece`. */
typedef void unisort_producer(void *user, void *piece, uint64_t offset, uint64_t bytes);

/* As unisort_buffer_write(), for data that the host makes on the way, so that only the result of a
 * conversion crosses the bus. Several threads call `producer` at once, for pieces in any order that
 * start at multiples of 1,024 bytes. `to` must not be borrowed. */
UNISORT_API unisort_status unisort_buffer_produce(unisort_context *context, unisort_buffer to,
                                                  unisort_producer *producer, void *user,
                                                  uint64_t bytes, unisort_stream stream);

#ifdef __cplusplus
}
#endif

#endif
