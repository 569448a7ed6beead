/* Finding, opening and closing CUDA devices. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend_cuda/cuda_device.h"
#include "core/error.h"

enum { MAX_DEVICES = 64 };

static CUdevice device_ids[MAX_DEVICES];
static unisort_device_info device_infos[MAX_DEVICES];
static size_t device_count;

static uint32_t attribute(CUdevice id, CUdevice_attribute which) {
    int value = 0;
    return us_cu.DeviceGetAttribute(&value, which, id) == CUDA_SUCCESS ? (uint32_t)value : 0;
}

static uint32_t arch_of(CUdevice id) {
    return 10 * attribute(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

/* Machine code runs on later chips of its own major version. PTX runs on all later chips, given a
 * driver as new as the compiler. */
static bool has_code_for(uint32_t arch) {
    static const uint32_t compiled[] = {UNISORT_CUDA_ARCHS};
    for (size_t i = 0; i < sizeof compiled / sizeof *compiled; i++) {
        if (compiled[i] / 10 == arch / 10 && compiled[i] <= arch)
            return true;
    }
    int driver_version = 0;
    us_cu.DriverGetVersion(&driver_version);
    return arch >= UNISORT_PTX_ARCH && driver_version >= CUDA_VERSION;
}

static unisort_device_info describe(CUdevice id, int ordinal) {
    unisort_device_info info = {
        .size = sizeof info,
        .kind = UNISORT_DEVICE_GPU,
        .compute_units = attribute(id, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
    };
    snprintf(info.id, sizeof info.id, "cuda:%u", (uint8_t)ordinal);
    us_cu.DeviceGetName(info.name, sizeof info.name - 1, id);
    size_t memory_bytes = 0;
    us_cu.DeviceTotalMem(&memory_bytes, id);
    info.memory_bytes = memory_bytes;
    return info;
}

/* Devices keep CUDA's numbers and its order, which is fastest first. */
static void find_devices(void) {
    int count = 0;
    us_cu.DeviceGetCount(&count);
    for (int ordinal = 0; ordinal < count && ordinal < MAX_DEVICES; ordinal++) {
        CUdevice id;
        if (us_cu.DeviceGet(&id, ordinal) == CUDA_SUCCESS && has_code_for(arch_of(id))) {
            device_ids[device_count] = id;
            device_infos[device_count++] = describe(id, ordinal);
        }
    }
}

static unisort_status start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    US_TRY(us_cu_start());
    pthread_once(&once, find_devices);
    return UNISORT_OK;
}

unisort_status us_cu_enumerate(const unisort_device_info **devices, size_t *count) {
    US_TRY(start());
    if (device_count == 0)
        return US_FAIL(UNISORT_ERROR_NO_DEVICE,
                       "this build has code for none of the CUDA devices; rebuild with "
                       "-Dnvcc_archs=native, or use the device \"opencl\"");
    *devices = device_infos;
    *count = device_count;
    return UNISORT_OK;
}

static unisort_status make_device(size_t index, CUcontext context, bool retains_primary,
                                  Device **result) {
    CuDevice *device = malloc(sizeof *device);
    if (!device)
        return US_NO_HOST_MEMORY();
    CUdevice id = device_ids[index];
    Capabilities caps = {
        .has_lane_ops = true,
        .compute_units = device_infos[index].compute_units,
        .max_group_size = attribute(id, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .local_bytes = attribute(id, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
    };
    *device = (CuDevice){{device_infos[index], caps, NULL}, id, context, retains_primary};
    *result = &device->base;
    return UNISORT_OK;
}

unisort_status us_cu_open(size_t index, Device **device) {
    US_TRY(start());
    if (index >= device_count)
        return US_FAIL(UNISORT_ERROR_NO_DEVICE, "there is no CUDA device at index %zu", index);
    CUcontext context;
    US_TRY(us_cu_check(us_cu.DevicePrimaryCtxRetain(&context, device_ids[index]),
                       "cuDevicePrimaryCtxRetain"));
    unisort_status status = make_device(index, context, true, device);
    if (status != UNISORT_OK)
        us_cu.DevicePrimaryCtxRelease(device_ids[index]);
    return status;
}

static unisort_status push(CUcontext context) {
    return us_cu_check(us_cu.CtxPushCurrent(context), "cuCtxPushCurrent");
}

unisort_status us_cu_enter(const Device *device) {
    return push(((const CuDevice *)device)->context);
}

unisort_status us_cu_leave(unisort_status status) {
    CUcontext popped;
    us_cu.CtxPopCurrent(&popped);
    return status;
}

unisort_status us_cu_adopt(void *context, Device **device) {
    US_TRY(start());
    CUcontext adopted = context;
    if (!adopted)
        US_TRY(us_cu_check(us_cu.CtxGetCurrent(&adopted), "cuCtxGetCurrent"));
    if (!adopted)
        return US_INVALID("this thread has no current CUDA context; call cudaSetDevice() first");

    CUdevice id;
    US_TRY(push(adopted));
    US_TRY(us_cu_leave(us_cu_check(us_cu.CtxGetDevice(&id), "cuCtxGetDevice")));
    for (size_t index = 0; index < device_count; index++) {
        if (device_ids[index] == id)
            return make_device(index, adopted, false, device);
    }
    return US_FAIL(UNISORT_ERROR_UNSUPPORTED,
                   "this build has no code for the context's device; rebuild with -Dnvcc_archs=%u",
                   arch_of(id));
}

void us_cu_close(Device *device) {
    CuDevice *cu = (CuDevice *)device;
    /* If the context is gone, its modules went with it. */
    bool entered = us_cu_enter(device) == UNISORT_OK;
    for (Kernel *kernel = device->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        us_cu_free_kernel(kernel, entered);
    }
    if (entered)
        us_cu_leave(UNISORT_OK);
    if (cu->retains_primary)
        us_cu.DevicePrimaryCtxRelease(cu->id);
    free(cu);
}
