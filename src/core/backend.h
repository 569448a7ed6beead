/* What the core asks of a driver. Backends know nothing of sorting and check no rule of the API.
 * Every function may be called from any thread. One that fails sets the message and keeps nothing.
 */
#ifndef UNISORT_CORE_BACKEND_H
#define UNISORT_CORE_BACKEND_H

#include "core/step.h"
#include "unisort/unisort.h"

/* The first member of a backend's own record of a loaded kernel. */
typedef struct Kernel {
    KernelId id;
    uint32_t max_group_size; /* below the device's if the kernel needs many registers */
    struct Kernel *next;
} Kernel;

/* The first member of a backend's own record of an open device. */
typedef struct Device {
    unisort_device_info info;
    Capabilities caps;
    Kernel *kernels; /* newest first; the core links them and close() frees them */
} Device;

typedef enum MemoryKind {
    MEMORY_DEVICE,
    MEMORY_PINNED,        /* host memory that transfers need not stage; alloc() sets `host` */
    MEMORY_BORROWED,      /* the caller's `host` array, which OpenCL kernels use where it lies */
    MEMORY_BORROWED_CONST /* the same, for kernels that only read it */
} MemoryKind;

typedef struct Memory {
    MemoryKind kind;
    uint64_t bytes; /* above 0 */
    void *host;
    void *handle; /* what unisort_buffer.memory holds; set by alloc() */
} Memory;

/* Where a buffer lies, in terms that show overlap and alignment. */
typedef struct Location {
    const void *space; /* buffers in different spaces never overlap */
    uint64_t address;
    uint64_t room; /* bytes from there to the end of the allocation, or more if that is unknown */
} Location;

/* A step, bound to the buffers of one run. */
typedef struct Command {
    const Step *step;
    Kernel *kernel;
    const void *params;                     /* used instead of the step's */
    unisort_buffer places[MAX_STEP_PLACES]; /* the step's offsets included */
} Command;

typedef struct Backend {
    const char *name;

    /* Starts the driver if need be. Lists at least one device, best first, in an array that lasts
     * as long as the process; or fails, and says what to install. */
    unisort_status (*enumerate)(const unisort_device_info **devices, size_t *count);
    unisort_status (*open)(size_t index, Device **device);
    unisort_status (*adopt)(void *native, Device **device);
    void (*close)(Device *device);

    unisort_status (*alloc)(Device *device, Memory *memory);
    void (*free)(Device *device, const Memory *memory);
    unisort_status (*locate)(Device *device, unisort_buffer buffer, Location *location);

    /* `sibling` is a kernel of the same program and widths; if NULL, the program is built. */
    unisort_status (*load)(Device *device, const KernelId *id, const Kernel *sibling,
                           Kernel **kernel);

    /* A stream that is ordered with no other. Closing it waits for its work. */
    unisort_status (*open_stream)(Device *device, unisort_stream *stream);
    void (*close_stream)(Device *device, unisort_stream stream);

    /* These three queue work, and host memory must stay valid until wait(). Reading borrowed
     * memory into its own array copies nothing, and makes the kernels' writes visible. */
    unisort_status (*write)(Device *device, unisort_buffer to, const void *from, uint64_t bytes,
                            unisort_stream stream);
    unisort_status (*read)(Device *device, void *to, unisort_buffer from, uint64_t bytes,
                           unisort_stream stream);
    unisort_status (*submit)(Device *device, const Command *command, unisort_stream stream);
    unisort_status (*wait)(Device *device, unisort_stream stream);
} Backend;

/* Each exists if UNISORT_HAVE_CUDA or UNISORT_HAVE_OPENCL is defined. */
extern const Backend us_backend_cuda;
extern const Backend us_backend_opencl;

#endif
