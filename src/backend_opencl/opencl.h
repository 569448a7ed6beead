/* What the files of the OpenCL backend share. Most functions are members of its Backend. */
#ifndef UNISORT_BACKEND_OPENCL_OPENCL_H
#define UNISORT_BACKEND_OPENCL_OPENCL_H

#include "backend_opencl/loader.h"
#include "core/backend.h"
#include "unisort/kernels.h"

typedef struct ClDevice {
    Device base;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue; /* what a NULL stream means */
    uint32_t nvidia_arch;   /* the compute capability, such as 90; 0 for other vendors */
    bool is_intel_cpu;
} ClDevice;

/* devices.c */
unisort_status us_cl_enumerate(const unisort_device_info **devices, size_t *count);
unisort_status us_cl_open(size_t index, Device **device);
unisort_status us_cl_adopt(void *queue, Device **device);
void us_cl_close(Device *device);

/* A fixed-size property of at most 64 bits, or 0 if the device does not have it. */
uint64_t us_cl_device_number(cl_device_id id, cl_device_info property);

/* capabilities.c: sets the device's `caps`, `nvidia_arch` and `is_intel_cpu`. */
void us_cl_measure(ClDevice *device);

/* memory.c */
unisort_status us_cl_alloc(Device *device, Memory *memory);
void us_cl_free(Device *device, const Memory *memory);
unisort_status us_cl_locate(Device *device, unisort_buffer buffer, Location *location);

/* programs.c */
unisort_status us_cl_build(const ClDevice *device, const unisort_source *source,
                           const char *defines, cl_program *program);
unisort_status us_cl_load_kernel(Device *device, const KernelId *id, const Kernel *sibling,
                                 Kernel **kernel);
void us_cl_free_kernel(Kernel *kernel);
unisort_status us_cl_launch(const Command *command, cl_command_queue queue);

/* backend.c */
/* Refuses what is not an in-order queue, and tells where one runs. */
unisort_status us_cl_inspect_queue(cl_command_queue queue, cl_context *context, cl_device_id *id);

#endif
