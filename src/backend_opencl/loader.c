#include "backend_opencl/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

#include "core/error.h"

OpenclApi us_cl;

static bool is_loaded;

static void load_once(void) {
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return;
    size_t missing = 0;
#define RESOLVE(name)                                                                              \
    us_cl.name = (__typeof__(us_cl.name))dlsym(library, "cl" #name);                               \
    missing += us_cl.name == NULL;
    OPENCL_FUNCTIONS(RESOLVE)
#undef RESOLVE
    is_loaded = missing == 0;
}

unisort_status us_cl_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    if (!is_loaded)
        return US_FAIL(
            UNISORT_ERROR_NO_DEVICE,
            "no OpenCL 1.2 loader (libOpenCL.so.1) was found; install the packages "
            "ocl-icd-libopencl1 and, to run on the CPU, pocl-opencl-icd (Debian, Ubuntu)");
    return UNISORT_OK;
}

unisort_status us_cl_check(cl_int error, const char *call) {
    switch (error) {
    case CL_SUCCESS:
        return UNISORT_OK;
    case CL_OUT_OF_HOST_MEMORY:
        return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY, "%s: the host is out of memory", call);
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY, "%s: the device is out of memory", call);
    case CL_INVALID_COMMAND_QUEUE:
        return US_FAIL(UNISORT_ERROR_DEVICE, "%s: the queue is not valid, or has failed", call);
    default:
        return US_FAIL(UNISORT_ERROR_DEVICE, "%s failed with OpenCL error %d", call, error);
    }
}
