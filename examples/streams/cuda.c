/* A CUDA runtime program sorts its own buffer on its own stream. */
#include <stdio.h>
#include <stdlib.h>

#include <cuda_runtime_api.h>
#include <unisort/unisort.h>

enum { COUNT = 1000000, EXIT_NO_DEVICE = 77 };

static void check_cuda(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

static void check(unisort_status status) {
    if (status != UNISORT_OK) {
        fprintf(stderr, "%s\n", unisort_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    if (cudaSetDevice(0) != cudaSuccess) {
        fprintf(stderr, "there is no CUDA device\n");
        return EXIT_NO_DEVICE;
    }
    static int keys[COUNT];
    for (int i = 0; i < COUNT; i++)
        keys[i] = (int)(i * 7919LL % COUNT); /* 0 to COUNT - 1, shuffled */

    /* Once: a context on the runtime's current device, a plan and memory. */
    unisort_context *context;
    unisort_plan *plan;
    unisort_problem problem = {.size = sizeof problem, .key_type = UNISORT_I32, .count = COUNT};
    check(unisort_context_adopt_cuda(NULL, &context));
    check(unisort_plan_create(context, &problem, &plan));

    cudaStream_t stream;
    void *device_keys;
    void *workspace;
    uint64_t workspace_bytes = unisort_plan_workspace_bytes(plan);
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check_cuda(cudaMalloc(&device_keys, sizeof keys));
    check_cuda(cudaMalloc(&workspace, workspace_bytes));

    /* As often as needed: the sort is queued between the copies, like any kernel. */
    unisort_buffers buffers = {.size = sizeof buffers,
                               .keys_in.memory = device_keys,
                               .keys_out.memory = device_keys,
                               .workspace.memory = workspace,
                               .workspace_bytes = workspace_bytes};
    check_cuda(cudaMemcpyAsync(device_keys, keys, sizeof keys, cudaMemcpyHostToDevice, stream));
    check(unisort_plan_run(plan, &buffers, stream));
    check_cuda(cudaMemcpyAsync(keys, device_keys, sizeof keys, cudaMemcpyDeviceToHost, stream));
    check_cuda(cudaStreamSynchronize(stream));

    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
    check_cuda(cudaFree(workspace));
    check_cuda(cudaFree(device_keys));
    check_cuda(cudaStreamDestroy(stream));

    int in_place = 0;
    for (int i = 0; i < COUNT; i++)
        in_place += keys[i] == i;
    printf("%d of %d keys are in their place\n", in_place, COUNT);
    return in_place == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
