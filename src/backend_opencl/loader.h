/* The OpenCL ICD loader, opened at run time so that the library starts without it. */
#ifndef UNISORT_BACKEND_OPENCL_LOADER_H
#define UNISORT_BACKEND_OPENCL_LOADER_H

#include <CL/cl.h>

#include "unisort/unisort.h"

#define OPENCL_FUNCTIONS(X)                                                                        \
    X(BuildProgram)                                                                                \
    X(CreateBuffer)                                                                                \
    X(CreateCommandQueue)                                                                          \
    X(CreateContext)                                                                               \
    X(CreateKernel)                                                                                \
    X(CreateProgramWithSource)                                                                     \
    X(EnqueueCopyBuffer)                                                                           \
    X(EnqueueFillBuffer)                                                                           \
    X(EnqueueMapBuffer)                                                                            \
    X(EnqueueNDRangeKernel)                                                                        \
    X(EnqueueReadBuffer)                                                                           \
    X(EnqueueUnmapMemObject)                                                                       \
    X(EnqueueWriteBuffer)                                                                          \
    X(Finish)                                                                                      \
    X(Flush)                                                                                       \
    X(GetCommandQueueInfo)                                                                         \
    X(GetDeviceIDs)                                                                                \
    X(GetDeviceInfo)                                                                               \
    X(GetKernelWorkGroupInfo)                                                                      \
    X(GetMemObjectInfo)                                                                            \
    X(GetPlatformIDs)                                                                              \
    X(GetProgramBuildInfo)                                                                         \
    X(ReleaseCommandQueue)                                                                         \
    X(ReleaseContext)                                                                              \
    X(ReleaseKernel)                                                                               \
    X(ReleaseMemObject)                                                                            \
    X(ReleaseProgram)                                                                              \
    X(RetainCommandQueue)                                                                          \
    X(RetainContext)                                                                               \
    X(SetKernelArg)                                                                                \
    X(SetMemObjectDestructorCallback)

typedef struct OpenclApi {
#define DECLARE(name) __typeof__(&cl##name) name; /* NOLINT(bugprone-macro-parentheses) */
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
} OpenclApi;

/* Valid once us_cl_load() has succeeded. */
extern OpenclApi us_cl;

unisort_status us_cl_load(void);

/* Turns the result of the OpenCL function `call` into a status and a message. */
unisort_status us_cl_check(cl_int error, const char *call);

#endif
