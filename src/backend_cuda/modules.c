/* Loading the embedded fatbins and launching their kernels. */
#include <stdlib.h>
#include <string.h>

#include "backend_cuda/cuda_device.h"
#include "core/embedded.h"
#include "core/error.h"
#include "unisort/kernels.h"

typedef struct CuKernel {
    Kernel base;
    CUmodule module;
    bool owns_module; /* the first kernel of each module does */
    CUfunction function;
    bool awaits_inputs; /* so it may be launched while the kernel before it still runs */
} CuKernel;

static unisort_status load_module(const KernelId *id, CUmodule *module) {
    if (id->source && !id->source->fatbin)
        return US_FAIL(UNISORT_ERROR_UNSUPPORTED,
                       "this program was built without nvcc; use the device \"opencl\"");
    if (id->source)
        return us_cu_check(us_cu.ModuleLoadData(module, id->source->fatbin), "cuModuleLoadData");
    for (const EmbeddedProgram *program = us_cuda_programs; program->name; program++) {
        if (program->key_bytes == id->key_bytes && program->value_bytes == id->value_bytes &&
            program->position_bytes == id->position_bytes &&
            strcmp(program->name, id->program) == 0)
            return us_cu_check(us_cu.ModuleLoadData(module, program->code), "cuModuleLoadData");
    }
    return US_FAIL(UNISORT_ERROR_UNSUPPORTED,
                   "this build has no CUDA program %s for %u-byte keys and %u-byte values",
                   id->program, id->key_bytes, id->value_bytes);
}

static unisort_status function_attribute(CUfunction function, CUfunction_attribute which,
                                         int *value) {
    return us_cu_check(us_cu.FuncGetAttribute(value, which, function), "cuFuncGetAttribute");
}

static unisort_status resolve(const Device *device, const KernelId *id, CuKernel *kernel) {
    US_TRY(us_cu_check(us_cu.ModuleGetFunction(&kernel->function, kernel->module, id->entry),
                       id->entry));
    int max_threads;
    int static_bytes;
    US_TRY(function_attribute(kernel->function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                              &max_threads));
    US_TRY(
        function_attribute(kernel->function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &static_bytes));
    int source_arch;
    US_TRY(function_attribute(kernel->function, CU_FUNC_ATTRIBUTE_PTX_VERSION, &source_arch));
    /* See start_kernel() in the dialect. A caller's kernel that left it out would race unseen. */
    kernel->awaits_inputs = source_arch >= 90 && !id->source;
    kernel->base.max_group_size = (uint32_t)max_threads;

    /* Shared memory above 48 KiB has to be asked for. A launch still takes only what it names. */
    int dynamic_bytes = (int)device->caps.local_bytes - static_bytes;
    return us_cu_check(us_cu.FuncSetAttribute(kernel->function,
                                              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                              dynamic_bytes),
                       "cuFuncSetAttribute");
}

unisort_status us_cu_load_kernel(const Device *device, const KernelId *id, const Kernel *sibling,
                                 Kernel **kernel) {
    CuKernel *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return US_NO_HOST_MEMORY();
    unisort_status status = UNISORT_OK;
    if (sibling) {
        loaded->module = ((const CuKernel *)sibling)->module;
    } else {
        status = load_module(id, &loaded->module);
        loaded->owns_module = status == UNISORT_OK;
    }
    if (status == UNISORT_OK)
        status = resolve(device, id, loaded);

    if (status == UNISORT_OK)
        *kernel = &loaded->base;
    else
        us_cu_free_kernel(&loaded->base, true);
    return status;
}

void us_cu_free_kernel(Kernel *kernel, bool unload) {
    CuKernel *cu = (CuKernel *)kernel;
    if (unload && cu->owns_module)
        us_cu.ModuleUnload(cu->module);
    free(cu);
}

unisort_status us_cu_launch(const Command *command, CUstream stream) {
    const Step *step = command->step;
    const CuKernel *kernel = (const CuKernel *)command->kernel;

    /* The driver copies the values before it returns, also into a graph under capture. */
    void *arguments[1 + 2 * MAX_STEP_PLACES] = {(void *)command->params};
    for (uint32_t i = 0; i < MAX_STEP_PLACES; i++) {
        arguments[1 + 2 * i] = (void *)&command->places[i].memory;
        arguments[2 + 2 * i] = (void *)&command->places[i].offset;
    }
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {step->groups,
                             1,
                             1,
                             step->group_size,
                             1,
                             1,
                             step->local_bytes,
                             stream,
                             &overlap,
                             .numAttrs = kernel->awaits_inputs};
    return us_cu_check(us_cu.LaunchKernelEx(&config, kernel->function, arguments, NULL),
                       step->kernel.entry);
}
