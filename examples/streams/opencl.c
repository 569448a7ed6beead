/* An OpenCL program argsorts the rows of its own cl_mem on its own queue. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <CL/cl.h>
#include <unisort/unisort.h>

enum { ROWS = 2, LENGTH = 4, COUNT = ROWS * LENGTH, MAX_PLATFORMS = 16, EXIT_NO_DEVICE = 77 };

static void require(int holds, const char *cause) {
    if (!holds) {
        fprintf(stderr, "%s\n", cause);
        exit(EXIT_FAILURE);
    }
}

static void check(unisort_status status) {
    require(status == UNISORT_OK, unisort_last_error());
}

static cl_device_id first_device(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            return device;
    }
    fprintf(stderr, "there is no OpenCL device\n");
    exit(EXIT_NO_DEVICE);
}

static cl_mem create_buffer(cl_context cl, size_t bytes, void *contents) {
    cl_mem buffer = clCreateBuffer(cl, contents ? CL_MEM_COPY_HOST_PTR : 0, bytes, contents, NULL);
    require(buffer != NULL, "clCreateBuffer failed");
    return buffer;
}

int main(void) {
    float scores[COUNT] = {0.5f, -2, 7, 0.5f, 3, 2, 1, 0};
    const cl_uint expected[COUNT] = {1, 0, 3, 2, 3, 2, 1, 0};
    cl_uint order[COUNT];

    cl_device_id device = first_device();
    cl_context cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    require(cl != NULL, "clCreateContext failed");
    cl_command_queue queue = clCreateCommandQueue(cl, device, 0, NULL);
    require(queue != NULL, "clCreateCommandQueue failed");

    /* Once: a context on the queue's device, a plan and memory. */
    unisort_context *context;
    unisort_plan *plan;
    unisort_problem problem = {.size = sizeof problem,
                               .operation = UNISORT_ARGSORT,
                               .key_type = UNISORT_F32,
                               .count = COUNT,
                               .row_length = LENGTH,
                               .index_size = sizeof *order};
    check(unisort_context_adopt_opencl(queue, &context));
    check(unisort_plan_create(context, &problem, &plan));

    unisort_buffers buffers = {.size = sizeof buffers,
                               .keys_in.memory = create_buffer(cl, sizeof scores, scores),
                               .indices.memory = create_buffer(cl, sizeof order, NULL),
                               .workspace_bytes = unisort_plan_workspace_bytes(plan)};
    if (buffers.workspace_bytes > 0) /* OpenCL has no empty buffers */
        buffers.workspace.memory = create_buffer(cl, buffers.workspace_bytes, NULL);

    /* As often as needed: the sort is queued before the read, like any kernel. */
    check(unisort_plan_run(plan, &buffers, queue));
    require(clEnqueueReadBuffer(queue, buffers.indices.memory, CL_TRUE, 0, sizeof order, order, 0,
                                NULL, NULL) == CL_SUCCESS,
            "clEnqueueReadBuffer failed");

    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
    if (buffers.workspace.memory)
        clReleaseMemObject(buffers.workspace.memory);
    clReleaseMemObject(buffers.indices.memory);
    clReleaseMemObject(buffers.keys_in.memory);
    clReleaseCommandQueue(queue);
    clReleaseContext(cl);

    for (int i = 0; i < COUNT; i++)
        printf("%u%c", order[i], (i + 1) % LENGTH ? ' ' : '\n');
    return memcmp(order, expected, sizeof order) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
