/* Finding, opening and closing OpenCL devices. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend_opencl/opencl.h"
#include "backend_opencl/signals.h"
#include "core/error.h"
#include "core/planner.h"

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, MAX_TEXT_CHARS = 1024 };

static cl_device_id device_ids[MAX_DEVICES];
static unisort_device_info device_infos[MAX_DEVICES];
static size_t device_count;

uint64_t us_cl_device_number(cl_device_id id, cl_device_info property) {
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {.wide = 0};
    size_t bytes = 0;
    if (us_cl.GetDeviceInfo(id, property, sizeof value, &value, &bytes) != CL_SUCCESS)
        return 0;
    return bytes == sizeof value.narrow ? value.narrow : value.wide;
}

static void device_text(cl_device_id id, cl_device_info property, char text[MAX_TEXT_CHARS]) {
    if (us_cl.GetDeviceInfo(id, property, MAX_TEXT_CHARS, text, NULL) != CL_SUCCESS)
        text[0] = '\0';
}

static bool is_usable(cl_device_id id) {
    char language[MAX_TEXT_CHARS];
    device_text(id, CL_DEVICE_OPENCL_C_VERSION, language);
    return strcmp(language, "OpenCL C 1.2") >= 0 && us_cl_device_number(id, CL_DEVICE_AVAILABLE) &&
           us_cl_device_number(id, CL_DEVICE_COMPILER_AVAILABLE) &&
           us_cl_device_number(id, CL_DEVICE_ENDIAN_LITTLE);
}

static unisort_device_info describe(cl_device_id id) {
    /* Accelerators, and simulators that claim every type, get the kernels made for GPUs. */
    uint64_t type = us_cl_device_number(id, CL_DEVICE_TYPE);
    bool is_cpu = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU);
    unisort_device_info info = {
        .size = sizeof info,
        .id = "opencl",
        .kind = is_cpu ? UNISORT_DEVICE_CPU : UNISORT_DEVICE_GPU,
        .compute_units = (uint32_t)us_cl_device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .memory_bytes = us_cl_device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
    };
    char name[MAX_TEXT_CHARS];
    device_text(id, CL_DEVICE_NAME, name);
    memcpy(info.name, name, strnlen(name, sizeof info.name - 1));
    return info;
}

/* Lower is better: GPUs with memory of their own, then integrated ones, then CPUs. */
static int rank_of(cl_device_id id, const unisort_device_info *info) {
    if (info->kind == UNISORT_DEVICE_CPU)
        return 2;
    return us_cl_device_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY) ? 1 : 0;
}

static void insert_by_rank(cl_device_id id) {
    unisort_device_info info = describe(id);
    int rank = rank_of(id, &info);
    size_t at = device_count++;
    for (; at > 0 && rank_of(device_ids[at - 1], &device_infos[at - 1]) > rank; at--) {
        device_ids[at] = device_ids[at - 1];
        device_infos[at] = device_infos[at - 1];
    }
    device_ids[at] = id;
    device_infos[at] = info;
}

/* A broken platform adds nothing, and hides no other. */
static void add_platform(cl_platform_id platform) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (us_cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    for (size_t i = 0; i < us_min(count, MAX_DEVICES) && device_count < MAX_DEVICES; i++) {
        if (is_usable(ids[i]))
            insert_by_rank(ids[i]);
    }
}

static void find_devices(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    us_signals_save();
    if (us_cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        count = 0;
    for (size_t i = 0; i < us_min(count, MAX_PLATFORMS); i++)
        add_platform(platforms[i]);
    us_signals_restore();

    for (size_t i = 0; i < device_count; i++)
        snprintf(device_infos[i].id, sizeof device_infos[i].id, "opencl:%u", (uint8_t)i);
}

static unisort_status start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    US_TRY(us_cl_load());
    pthread_once(&once, find_devices);
    return UNISORT_OK;
}

unisort_status us_cl_enumerate(const unisort_device_info **devices, size_t *count) {
    US_TRY(start());
    if (device_count == 0)
        return US_FAIL(UNISORT_ERROR_NO_DEVICE,
                       "no OpenCL device was found; install your GPU's OpenCL driver or, to run on "
                       "the CPU, the package pocl-opencl-icd (Debian, Ubuntu)");
    *devices = device_infos;
    *count = device_count;
    return UNISORT_OK;
}

/* A sub-device is in no list, and so has no number. */
static unisort_device_info info_of(cl_device_id id) {
    for (size_t i = 0; i < device_count; i++) {
        if (device_ids[i] == id)
            return device_infos[i];
    }
    return describe(id);
}

/* Retains the context and the queue. */
static unisort_status make_device(cl_device_id id, cl_context context, cl_command_queue queue,
                                  Device **result) {
    ClDevice *device = malloc(sizeof *device);
    if (!device)
        return US_NO_HOST_MEMORY();
    *device = (ClDevice){.base.info = info_of(id), .id = id, .context = context, .queue = queue};
    us_cl.RetainContext(context);
    us_cl.RetainCommandQueue(queue);
    us_cl_measure(device);
    *result = &device->base;
    return UNISORT_OK;
}

static unisort_status create_context(cl_device_id id, cl_context *context) {
    cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)us_cl_device_number(id, CL_DEVICE_PLATFORM), 0};
    cl_int error;
    us_signals_save();
    *context = us_cl.CreateContext(properties, 1, &id, NULL, NULL, &error);
    us_signals_restore();
    return us_cl_check(error, "clCreateContext");
}

unisort_status us_cl_open(size_t index, Device **device) {
    US_TRY(start());
    if (index >= device_count)
        return US_FAIL(UNISORT_ERROR_NO_DEVICE, "there is no device opencl:%zu", index);
    cl_device_id id = device_ids[index];
    cl_context context;
    US_TRY(create_context(id, &context));

    cl_int error;
    cl_command_queue queue = us_cl.CreateCommandQueue(context, id, 0, &error);
    unisort_status status = us_cl_check(error, "clCreateCommandQueue");
    if (status == UNISORT_OK) {
        status = make_device(id, context, queue, device);
        us_cl.ReleaseCommandQueue(queue);
    }
    us_cl.ReleaseContext(context);
    return status;
}

unisort_status us_cl_adopt(void *queue, Device **device) {
    if (!queue)
        return US_INVALID("the queue to adopt is NULL");
    US_TRY(start());
    cl_context context;
    cl_device_id id;
    US_TRY(us_cl_inspect_queue(queue, &context, &id));
    if (!is_usable(id))
        return US_FAIL(UNISORT_ERROR_UNSUPPORTED,
                       "the queue's device is not little-endian or cannot compile OpenCL C 1.2");
    return make_device(id, context, queue, device);
}

void us_cl_close(Device *device) {
    ClDevice *cl = (ClDevice *)device;
    for (Kernel *kernel = device->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        us_cl_free_kernel(kernel);
    }
    us_cl.ReleaseCommandQueue(cl->queue);
    us_cl.ReleaseContext(cl->context);
    free(cl);
}
