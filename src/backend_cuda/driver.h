/* The CUDA driver, opened at run time so that the library starts without it. */
#ifndef UNISORT_BACKEND_CUDA_DRIVER_H
#define UNISORT_BACKEND_CUDA_DRIVER_H

#include <cuda.h>
#include <cudaTypedefs.h>

#include "unisort/unisort.h"

/* A name can stand for several signatures. Each is fetched at the version of its typedef. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(CtxGetCurrent, 4000)                                                                         \
    X(CtxGetDevice, 2000)                                                                          \
    X(CtxPopCurrent, 4000)                                                                         \
    X(CtxPushCurrent, 4000)                                                                        \
    X(DeviceGet, 2000)                                                                             \
    X(DeviceGetAttribute, 2000)                                                                    \
    X(DeviceGetCount, 2000)                                                                        \
    X(DeviceGetName, 2000)                                                                         \
    X(DevicePrimaryCtxRelease, 11000)                                                              \
    X(DevicePrimaryCtxRetain, 7000)                                                                \
    X(DeviceTotalMem, 3020)                                                                        \
    X(DriverGetVersion, 2020)                                                                      \
    X(FuncGetAttribute, 2020)                                                                      \
    X(FuncSetAttribute, 9000)                                                                      \
    X(GetErrorString, 6000)                                                                        \
    X(Init, 2000)                                                                                  \
    X(LaunchKernelEx, 11060)                                                                       \
    X(MemAlloc, 3020)                                                                              \
    X(MemFree, 3020)                                                                               \
    X(MemFreeHost, 2000)                                                                           \
    X(MemHostAlloc, 2020)                                                                          \
    X(MemcpyDtoDAsync, 3020)                                                                       \
    X(MemcpyDtoHAsync, 3020)                                                                       \
    X(MemcpyHtoDAsync, 3020)                                                                       \
    X(MemsetD8Async, 3020)                                                                         \
    X(ModuleGetFunction, 2000)                                                                     \
    X(ModuleLoadData, 2000)                                                                        \
    X(ModuleUnload, 2000)                                                                          \
    X(StreamCreate, 2000)                                                                          \
    X(StreamDestroy, 4000)                                                                         \
    X(StreamSynchronize, 2000)

typedef struct CudaApi {
#define DECLARE(name, version) PFN_cu##name##_v##version name;
    CUDA_FUNCTIONS(DECLARE)
#undef DECLARE
} CudaApi;

/* Valid once us_cu_start() has succeeded. */
extern CudaApi us_cu;

unisort_status us_cu_start(void);

/* Turns the result of the driver's function `call` into a status and a message. */
unisort_status us_cu_check(CUresult result, const char *call);

#endif
