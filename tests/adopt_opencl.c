/* Sorting on the caller's own OpenCL queue and buffers. */
#include <CL/cl.h>

#include "support/fixture.h"

enum { MAX_PLATFORMS = 16 };

typedef struct Caller {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} Caller;

static cl_command_queue make_queue(const Caller *caller) {
    cl_command_queue queue = clCreateCommandQueue(caller->context, caller->device, 0, NULL);
    assert_non_null(queue);
    return queue;
}

static int open_caller(void **state) {
    Caller *caller = *state;
    caller->context = clCreateContext(NULL, 1, &caller->device, NULL, NULL, NULL);
    assert_non_null(caller->context);
    caller->queue = make_queue(caller);
    return 0;
}

static int close_caller(void **state) {
    const Caller *caller = *state;
    return clReleaseCommandQueue(caller->queue) || clReleaseContext(caller->context);
}

static unisort_context *adopt(cl_command_queue queue) {
    unisort_context *context = NULL;
    assert_ok(unisort_context_adopt_opencl(queue, &context));
    return context;
}

/* Only OpenCL's own calls move the data, and only the queue's order keeps them apart. */
static void assert_sorts_own_buffers(const Caller *caller, unisort_context *context,
                                     cl_command_queue queue, unisort_stream stream) {
    Case what = pairs_case(LONG_COUNT, 1);
    what.misaligned = true;
    unisort_plan *plan = make_plan(context, &what);
    Trial trial = trial_make(&what, unisort_plan_workspace_bytes(plan));
    for (Array *array = trial.arrays; array < trial.arrays + SLOT_COUNT; array++) {
        if (!array->block)
            continue;
        const size_t bytes = array_block_bytes(array);
        cl_mem memory = clCreateBuffer(caller->context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
        array->on_device.memory = memory;
        assert_false(
            clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, bytes, array->block, 0, NULL, NULL));
    }
    const unisort_buffers buffers = trial_buffers(&trial);
    assert_ok(unisort_plan_run(plan, &buffers, stream));
    for (Array *array = trial.arrays; array < trial.arrays + SLOT_COUNT; array++) {
        if (!array->block)
            continue;
        assert_false(clEnqueueReadBuffer(queue, array->on_device.memory, CL_TRUE, 0,
                                         array_block_bytes(array), array->block, 0, NULL, NULL));
        assert_false(clReleaseMemObject(array->on_device.memory));
    }
    assert_true(trial_is_right(&trial));
    trial_free(&trial);
    unisort_plan_destroy(plan);
}

static void a_null_stream_is_the_adopted_queue(void **state) {
    const Caller *caller = *state;
    unisort_context *context = adopt(caller->queue);
    assert_sorts_own_buffers(caller, context, caller->queue, NULL);
    unisort_context_destroy(context);
    assert_false(clFinish(caller->queue));
}

static void a_run_can_name_another_queue(void **state) {
    const Caller *caller = *state;
    unisort_context *context = adopt(caller->queue);
    cl_command_queue other = make_queue(caller);
    assert_sorts_own_buffers(caller, context, other, other);
    clReleaseCommandQueue(other);
    unisort_context_destroy(context);
}

static void the_adopted_queue_is_retained(void **state) {
    cl_command_queue queue = make_queue(*state);
    unisort_context *context = adopt(queue);
    clReleaseCommandQueue(queue);
    const Case what = pairs_case(1000, 2);
    unisort_plan *plan = make_plan(context, &what);
    assert_true(plan_passes(&what, context, plan, NULL));
    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
}

static void the_context_names_the_queues_device(void **state) {
    const Caller *caller = *state;
    unisort_context *context = adopt(caller->queue);
    unisort_device_info info = {.size = sizeof info};
    char name[sizeof info.name] = "";
    assert_ok(unisort_context_device(context, &info));
    assert_false(clGetDeviceInfo(caller->device, CL_DEVICE_NAME, sizeof name, name, NULL));
    assert_string_equal(info.name, name);
    unisort_context_destroy(context);
}

static void an_out_of_order_queue_is_refused(void **state) {
    const Caller *caller = *state;
    cl_command_queue queue = clCreateCommandQueue(caller->context, caller->device,
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!queue)
        skip();
    unisort_context *context = NULL;
    assert_error(unisort_context_adopt_opencl(queue, &context), UNISORT_ERROR_INVALID, "order");
    assert_error(unisort_context_adopt_opencl(NULL, &context), UNISORT_ERROR_INVALID, "queue");
    clReleaseCommandQueue(queue);
}

#define CALLER_TEST(test)                                                                          \
    cmocka_unit_test_prestate_setup_teardown(test, open_caller, close_caller, &caller)

int main(void) {
    Caller caller = {0};
    const struct CMUnitTest tests[] = {
        CALLER_TEST(a_null_stream_is_the_adopted_queue),
        CALLER_TEST(a_run_can_name_another_queue),
        CALLER_TEST(the_adopted_queue_is_retained),
        CALLER_TEST(the_context_names_the_queues_device),
        CALLER_TEST(an_out_of_order_queue_is_refused),
    };
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    int failures = 0;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &caller.device, NULL) == CL_SUCCESS)
            failures += cmocka_run_group_tests(tests, NULL, NULL);
    return caller.context ? failures != 0 : EXIT_SKIPPED;
}
