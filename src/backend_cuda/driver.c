#include "backend_cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

#include "core/error.h"

CudaApi us_cu;

static bool is_installed;
static bool is_recent;
static CUresult init_result;

static bool resolve_functions(void *library) {
    /* The bare name keeps its first signature in every driver. */
    PFN_cuGetProcAddress_v11030 get_address =
        (PFN_cuGetProcAddress_v11030)dlsym(library, "cuGetProcAddress");
    if (!get_address)
        return false;
    size_t missing = 0;
#define RESOLVE(name, version)                                                                     \
    get_address("cu" #name, (void **)&us_cu.name, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM);     \
    missing += us_cu.name == NULL;
    CUDA_FUNCTIONS(RESOLVE)
#undef RESOLVE
    return missing == 0;
}

static void start_once(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL); /* libcuda.so may be a stub */
    is_installed = library != NULL;

    /* Machine code runs on any driver of its toolkit's major version, or of a later one. */
    int version = 0;
    is_recent = is_installed && resolve_functions(library) &&
                us_cu.DriverGetVersion(&version) == CUDA_SUCCESS &&
                version / 1000 >= CUDA_VERSION / 1000;
    if (is_recent)
        init_result = us_cu.Init(0);
}

static const char *explain(CUresult result) {
    const char *text = NULL;
    us_cu.GetErrorString(result, &text);
    return text ? text : "unknown error";
}

unisort_status us_cu_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    if (!is_installed)
        return US_FAIL(UNISORT_ERROR_NO_DEVICE,
                       "no CUDA driver (libcuda.so.1) was found; install the package "
                       "nvidia-driver (Debian), or use the device \"auto\"");
    if (!is_recent)
        return US_FAIL(UNISORT_ERROR_NO_DEVICE,
                       "this build needs a driver for CUDA %d; upgrade the NVIDIA driver, or use "
                       "the device \"opencl\"",
                       CUDA_VERSION / 1000);
    if (init_result != CUDA_SUCCESS)
        return US_FAIL(UNISORT_ERROR_NO_DEVICE, "the CUDA driver did not start: %s (error %d)",
                       explain(init_result), (int)init_result);
    return UNISORT_OK;
}

unisort_status us_cu_check(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS)
        return UNISORT_OK;
    unisort_status status =
        result == CUDA_ERROR_OUT_OF_MEMORY ? UNISORT_ERROR_OUT_OF_MEMORY : UNISORT_ERROR_DEVICE;
    return US_FAIL(status, "%s: %s (CUDA error %d)", call, explain(result), (int)result);
}
