/* Building programs and launching their kernels. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend_opencl/opencl.h"
#include "backend_opencl/signals.h"
#include "core/embedded.h"
#include "core/error.h"
#include "core/planner.h"

enum {
    MAX_OPTION_CHARS = 256,
    USUAL_REGISTERS = 64 /* as CUDA's side of the dialect gives a plain KERNEL */
};

typedef struct ClKernel {
    Kernel base;
    cl_program program; /* kept alive by `kernel` */
    cl_kernel kernel;
    pthread_mutex_t lock; /* a cl_kernel holds its arguments until it is enqueued */
} ClKernel;

static unisort_status report_build_log(const ClDevice *device, cl_program program) {
    size_t bytes = 0;
    us_cl.GetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (!log)
        return US_NO_HOST_MEMORY();
    us_cl.GetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    us_set_message("%s could not build a kernel: %s", device->base.info.name, log);
    free(log);
    return UNISORT_ERROR_DEVICE;
}

unisort_status us_cl_build(const ClDevice *device, const unisort_source *source,
                           const char *defines, cl_program *program) {
    char nvidia[MAX_OPTION_CHARS] = "", options[3 * MAX_OPTION_CHARS];
    /* CUDA reads the registers off each kernel; here they are an option of the program. */
    if (device->nvidia_arch)
        snprintf(nvidia, sizeof nvidia, "-DNVIDIA_ARCH=%u -cl-nv-maxrregcount=%u",
                 device->nvidia_arch,
                 source->max_registers ? (unsigned)source->max_registers : USUAL_REGISTERS);
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w -DINTEL_CPU=%d %s %s", device->is_intel_cpu,
             nvidia, defines);

    const char *text = source->opencl;
    cl_int error;
    *program = us_cl.CreateProgramWithSource(device->context, 1, &text, NULL, &error);
    US_TRY(us_cl_check(error, "clCreateProgramWithSource"));
    us_signals_save();
    error = us_cl.BuildProgram(*program, 1, &device->id, options, NULL, NULL);
    us_signals_restore();

    unisort_status status = error == CL_BUILD_PROGRAM_FAILURE
                                ? report_build_log(device, *program)
                                : us_cl_check(error, "clBuildProgram");
    if (status != UNISORT_OK)
        us_cl.ReleaseProgram(*program);
    return status;
}

static unisort_status find_source(const KernelId *id, unisort_source *source) {
    if (id->source) {
        *source = *id->source;
        return UNISORT_OK;
    }
    for (const EmbeddedProgram *program = us_opencl_programs; program->name; program++) {
        if (strcmp(program->name, id->program) == 0) {
            *source =
                (unisort_source){.opencl = program->code, .max_registers = program->max_registers};
            return UNISORT_OK;
        }
    }
    return US_FAIL(UNISORT_ERROR_UNSUPPORTED, "this build has no OpenCL program %s", id->program);
}

static unisort_status build_variant(const ClDevice *device, const KernelId *id,
                                    cl_program *program) {
    unisort_source source;
    US_TRY(find_source(id, &source));

    /* Only tests run GPU programs on a CPU. PoCL's optimiser takes minutes over their barriers,
     * and in version 3.1 gets some of them wrong. */
    bool is_emulated = device->base.caps.is_cpu && id->vector_bytes == 0;
    char defines[MAX_OPTION_CHARS];
    snprintf(defines, sizeof defines,
             "-DKEY_BYTES=%u -DVALUE_BYTES=%u -DPOSITION_BYTES=%u -DVECTOR_BYTES=%u "
             "-DFIXED_LOCAL_KIB=%u -DLANE_OPS=%d%s",
             id->key_bytes, id->value_bytes, id->position_bytes, id->vector_bytes,
             id->fixed_local_kib, id->lane_ops, is_emulated ? " -DEMULATED -cl-opt-disable" : "");
    return us_cl_build(device, &source, defines, program);
}

static uint32_t max_group_size_of(const ClDevice *device, cl_kernel kernel) {
    size_t reported;
    if (device->nvidia_arch || /* the trial has found better */
        us_cl.GetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof reported,
                                     &reported, NULL) != CL_SUCCESS)
        return device->base.caps.max_group_size;
    return (uint32_t)us_min(reported, UINT32_MAX);
}

static unisort_status make_kernel(const ClDevice *device, cl_program program, const char *entry,
                                  Kernel **result) {
    cl_int error;
    cl_kernel created = us_cl.CreateKernel(program, entry, &error);
    if (error != CL_SUCCESS) {
        unisort_status status = us_cl_check(error, "clCreateKernel");
        return US_FAIL(status, "%s: %s", entry, unisort_last_error());
    }
    ClKernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        us_cl.ReleaseKernel(created);
        return US_NO_HOST_MEMORY();
    }
    kernel->base.max_group_size = max_group_size_of(device, created);
    kernel->program = program;
    kernel->kernel = created;
    pthread_mutex_init(&kernel->lock, NULL);
    *result = &kernel->base;
    return UNISORT_OK;
}

unisort_status us_cl_load_kernel(Device *device, const KernelId *id, const Kernel *sibling,
                                 Kernel **kernel) {
    const ClDevice *cl = (ClDevice *)device;
    if (sibling)
        return make_kernel(cl, ((const ClKernel *)sibling)->program, id->entry, kernel);
    cl_program program;
    US_TRY(build_variant(cl, id, &program));
    unisort_status status = make_kernel(cl, program, id->entry, kernel);
    us_cl.ReleaseProgram(program);
    return status;
}

void us_cl_free_kernel(Kernel *kernel) {
    ClKernel *cl = (ClKernel *)kernel;
    us_cl.ReleaseKernel(cl->kernel);
    pthread_mutex_destroy(&cl->lock);
    free(cl);
}

static unisort_status set_argument(cl_kernel kernel, cl_uint *index, size_t bytes,
                                   const void *value) {
    return us_cl_check(us_cl.SetKernelArg(kernel, (*index)++, bytes, value), "clSetKernelArg");
}

static unisort_status enqueue(cl_kernel kernel, const Command *command, cl_command_queue queue) {
    const Step *step = command->step;
    cl_uint index = 0;
    US_TRY(set_argument(kernel, &index, step->param_bytes, command->params));
    for (uint32_t i = 0; i < step->place_count; i++) {
        US_TRY(set_argument(kernel, &index, sizeof(cl_mem), &command->places[i].memory));
        US_TRY(set_argument(kernel, &index, sizeof(cl_ulong), &command->places[i].offset));
    }
    if (step->local_bytes && !step->kernel.fixed_local_kib)
        US_TRY(set_argument(kernel, &index, step->local_bytes, NULL));

    size_t group_size = step->group_size;
    size_t work_items = group_size * step->groups;
    return us_cl_check(
        us_cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, &group_size, 0, NULL, NULL),
        "clEnqueueNDRangeKernel");
}

unisort_status us_cl_launch(const Command *command, cl_command_queue queue) {
    ClKernel *kernel = (ClKernel *)command->kernel;
    pthread_mutex_lock(&kernel->lock);
    unisort_status status = enqueue(kernel->kernel, command, queue);
    pthread_mutex_unlock(&kernel->lock);
    if (status != UNISORT_OK)
        us_set_message("%s: %s", kernel->base.id.entry, unisort_last_error());
    return status;
}
