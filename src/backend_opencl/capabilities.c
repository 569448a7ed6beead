/* What an OpenCL device can run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <CL/cl_ext.h>

#include "backend_opencl/opencl.h"
#include "core/planner.h"

enum {
    KIB = 1024,
    MAX_GROUP_SIZE = 1024,
    PORTABLE_GROUP_SIZE = 256,
    PORTABLE_LOCAL_BYTES = 32 * KIB, /* all that OpenCL promises */
    MIN_VECTOR_BYTES = 16,
    MAX_VECTOR_BYTES = 64,
    FIRST_ARCH_WITH_LANE_OPS = 70, /* the first that has PTX's match instruction */
    NVIDIA_SPARE_BYTES = KIB,      /* the driver adds some local memory of its own */
};

/* ---- NVIDIA runs far larger groups than it reports, but no document promises so ---- */

/* Writes both ends of local memory, and has other work-items read them back. The driver refuses
 * more than it reports as an argument, but takes it as an array. */
static const char trial_source[] =
    "__kernel void trial(__global uint *matches) {\n"
    "    __local uint shared[words];\n"
    "    uint item = get_local_id(0), other = get_local_size(0) - 1 - item;\n"
    "    shared[item] = item;\n"
    "    shared[words - 1 - item] = ~item;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (shared[other] == other && shared[words - 1 - other] == ~other)\n"
    "        atomic_inc(matches);\n"
    "}\n";

static bool run_trial(const ClDevice *device, cl_kernel kernel) {
    const size_t group_size = MAX_GROUP_SIZE;
    /* A queue of its own, so that a failure leaves the caller's alone. */
    cl_command_queue queue = us_cl.CreateCommandQueue(device->context, device->id, 0, NULL);
    if (!queue)
        return false;
    cl_uint matches = 0;

    cl_mem counter =
        us_cl.CreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, sizeof matches, &matches, NULL);
    bool ran = counter && us_cl.SetKernelArg(kernel, 0, sizeof(cl_mem), &counter) == CL_SUCCESS &&
               us_cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &group_size, &group_size, 0, NULL,
                                          NULL) == CL_SUCCESS &&
               us_cl.EnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof matches, &matches, 0,
                                       NULL, NULL) == CL_SUCCESS;
    if (counter)
        us_cl.ReleaseMemObject(counter);
    us_cl.ReleaseCommandQueue(queue);
    return ran && matches == group_size;
}

/* The shared memory that CUDA documents for one block. */
static uint32_t documented_local_kib(uint32_t arch) {
    if (arch >= 90 && arch < 120)
        return 227;
    if (arch == 80 || arch == 87)
        return 163;
    if (arch >= 80)
        return 99;
    return arch == 75 ? 64 : arch >= 70 ? 96 : 48;
}

static bool passes_trial(const ClDevice *device, uint32_t local_bytes) {
    char size[32];
    snprintf(size, sizeof size, "-Dwords=%zu", local_bytes / sizeof(cl_uint));
    cl_program program;
    if (us_cl_build(device, &(unisort_source){.opencl = trial_source}, size, &program) !=
        UNISORT_OK)
        return false;
    cl_kernel trial = us_cl.CreateKernel(program, "trial", NULL);
    bool passed = trial && run_trial(device, trial);
    if (trial)
        us_cl.ReleaseKernel(trial);
    us_cl.ReleaseProgram(program);
    return passed;
}

static void measure_nvidia(ClDevice *device) {
    Capabilities *caps = &device->base.caps;
    caps->has_lane_ops = device->nvidia_arch >= FIRST_ARCH_WITH_LANE_OPS;
    caps->max_group_size = PORTABLE_GROUP_SIZE; /* what it reports for every kernel */
    caps->local_bytes -= NVIDIA_SPARE_BYTES;
    caps->fixed_local_from = caps->local_bytes;

    static const uint32_t sizes_kib[] = {227, 163, 99, 96, 64, 48};
    for (size_t i = 0; i < sizeof sizes_kib / sizeof *sizes_kib; i++) {
        uint32_t local_bytes = sizes_kib[i] * KIB - NVIDIA_SPARE_BYTES;
        if (sizes_kib[i] <= documented_local_kib(device->nvidia_arch) &&
            passes_trial(device, local_bytes)) {
            caps->max_group_size = MAX_GROUP_SIZE;
            caps->local_bytes = local_bytes;
            return;
        }
    }
}

/* ---- Every device ---- */

static uint32_t number_up_to(const ClDevice *device, cl_device_info property, uint32_t limit) {
    return (uint32_t)us_min(us_cl_device_number(device->id, property), limit);
}

static uint32_t vector_bytes_of(const ClDevice *device) {
    uint64_t native = 4 * us_cl_device_number(device->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT);
    return (uint32_t)us_max(MIN_VECTOR_BYTES, us_min(native, MAX_VECTOR_BYTES));
}

static bool host_is_intel(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

static bool wants_portable(void) {
    const char *value = getenv("UNISORT_PORTABLE");
    return value && strcmp(value, "1") == 0;
}

void us_cl_measure(ClDevice *device) {
    Capabilities *caps = &device->base.caps;
    *caps = (Capabilities){
        .is_cpu = device->base.info.kind == UNISORT_DEVICE_CPU,
        .compute_units = (uint32_t)us_max(device->base.info.compute_units, 1),
        .max_group_size = number_up_to(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, MAX_GROUP_SIZE),
        .local_bytes = number_up_to(device, CL_DEVICE_LOCAL_MEM_SIZE, UINT32_MAX),
    };
    if (caps->is_cpu) {
        caps->vector_bytes = vector_bytes_of(device);
        device->is_intel_cpu = host_is_intel();
        return;
    }

    device->nvidia_arch =
        10 * number_up_to(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, UINT16_MAX) +
        number_up_to(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 9);
    if (wants_portable()) {
        caps->max_group_size = (uint32_t)us_min(caps->max_group_size, PORTABLE_GROUP_SIZE);
        caps->local_bytes = (uint32_t)us_min(caps->local_bytes, PORTABLE_LOCAL_BYTES);
    } else if (device->nvidia_arch) {
        measure_nvidia(device);
    }
}
