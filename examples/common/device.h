/* A device with one program on it, and the memory that its work needs. Everything is queued on the
 * default stream. A function that fails says why in the Failure that device_open() was given. */
#ifndef UNISORT_EXAMPLES_DEVICE_H
#define UNISORT_EXAMPLES_DEVICE_H

#include <unisort/kernels.h>

#include "failure.h"

enum { MAX_SLABS = 48 };

/* Device memory that is kept from one use to the next. It starts out as all zero. */
typedef struct Slab {
    unisort_buffer buffer;
    uint64_t bytes; /* 0 while it is a borrowed array */
} Slab;

typedef struct Device {
    unisort_context *context;
    const unisort_source *source;
    unisort_device_info info;
    unisort_limits limits;
    Failure *failure;
    Slab workspace;
    void *held[MAX_SLABS]; /* the slabs' memory, for device_close() */
} Device;

typedef struct Launch {
    const char *kernel;
    uint32_t groups;
    uint32_t group_size; /* halved until the kernel can run it */
    uint32_t local_bytes;
    const void *params;
    size_t param_bytes;
    size_t buffer_count;
    unisort_buffer buffers[UNISORT_MAX_BUFFERS];
} Launch;

/* Within a Launch's braces. */
#define PARAMS(value) .params = &(value), .param_bytes = sizeof(value)
#define BUFFERS(...)                                                                               \
    .buffers = {__VA_ARGS__},                                                                      \
    .buffer_count = sizeof((unisort_buffer[]){__VA_ARGS__}) / sizeof(unisort_buffer)

/* `name` is as for unisort_context_create(). Close the device even if this fails. */
bool device_open(Device *device, const unisort_source *source, const char *name, Failure *failure);
void device_close(Device *device);

/* Whether a call of the library succeeded. */
bool device_ok(Device *device, unisort_status status);

/* Makes the slab at least `bytes` long. Its contents are lost if it grows. */
bool device_reserve(Device *device, Slab *slab, uint64_t bytes);

/* Lets kernels read a host array: where it lies on a CPU, and as a copy elsewhere. The array must
 * stay as it is until their results have been read. */
bool device_share(Device *device, Slab *slab, const void *array, uint64_t bytes);

void device_release(Device *device, Slab *slab);

bool device_fill(Device *device, unisort_buffer to, uint8_t byte, uint64_t bytes);
bool device_launch(Device *device, const Launch *launch);

/* Plans and queues a problem. The structs' sizes and the workspace are filled in. */
bool device_solve(Device *device, unisort_problem problem, unisort_buffers buffers);

/* Both return when all work so far is done. */
bool device_write(Device *device, unisort_buffer to, const void *from, uint64_t bytes);
bool device_read(Device *device, void *to, unisort_buffer from, uint64_t bytes);

static inline unisort_buffer buffer_at(unisort_buffer buffer, uint64_t offset) {
    return (unisort_buffer){buffer.memory, buffer.offset + offset};
}

#endif
