/* What the files of the CUDA backend share. Most functions are members of its Backend. */
#ifndef UNISORT_BACKEND_CUDA_CUDA_DEVICE_H
#define UNISORT_BACKEND_CUDA_CUDA_DEVICE_H

#include "backend_cuda/driver.h"
#include "core/backend.h"

typedef struct CuDevice {
    Device base;
    CUdevice id;
    CUcontext context;
    bool retains_primary; /* false for an adopted context */
} CuDevice;

/* devices.c */
unisort_status us_cu_enumerate(const unisort_device_info **devices, size_t *count);
unisort_status us_cu_open(size_t index, Device **device);
unisort_status us_cu_adopt(void *context, Device **device);
void us_cu_close(Device *device);

/* Driver calls go between these two, which leave the thread's current context as it was.
 * us_cu_leave() hands `status` on. */
unisort_status us_cu_enter(const Device *device);
unisort_status us_cu_leave(unisort_status status);

/* modules.c, all with the device entered */
unisort_status us_cu_load_kernel(const Device *device, const KernelId *id, const Kernel *sibling,
                                 Kernel **kernel);
void us_cu_free_kernel(Kernel *kernel, bool unload);
unisort_status us_cu_launch(const Command *command, CUstream stream);

#endif
