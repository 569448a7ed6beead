/* Sorting in the caller's own CUDA context, memory, stream and graph. */
#include <dlfcn.h>

#include "support/fixture.h"

/* The driver's functions under their versioned names, whose signatures never change. Each returns
 * 0 for success. */
static struct {
    int (*cuInit)(unsigned flags);
    int (*cuDeviceGet)(int *device, int ordinal);
    int (*cuCtxCreate_v2)(void **context, unsigned flags, int device);
    int (*cuCtxDestroy_v2)(void *context);
    int (*cuCtxGetCurrent)(void **context);
    int (*cuCtxSetCurrent)(void *context);
    int (*cuMemAlloc_v2)(void **memory, size_t bytes);
    int (*cuStreamCreate)(void **stream, unsigned flags);
    int (*cuStreamBeginCapture_v2)(void *stream, int mode);
    int (*cuStreamEndCapture)(void *stream, void **graph);
    int (*cuGraphInstantiateWithFlags)(void **executable, void *graph, unsigned long long flags);
    int (*cuGraphLaunch)(void *executable, void *stream);
    int (*cuGraphExecDestroy)(void *executable);
    int (*cuGraphDestroy)(void *graph);
} cuda;

enum { STREAM_NON_BLOCKING = 1, CAPTURE_MODE_GLOBAL = 0, REPLAYS = 3 };

#define LOAD(name) (*(void **)&cuda.name = dlsym(driver, #name))

static bool load_driver(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    return driver && LOAD(cuInit) && LOAD(cuDeviceGet) && LOAD(cuCtxCreate_v2) &&
           LOAD(cuCtxDestroy_v2) && LOAD(cuCtxGetCurrent) && LOAD(cuCtxSetCurrent) &&
           LOAD(cuMemAlloc_v2) && LOAD(cuStreamCreate) && LOAD(cuStreamBeginCapture_v2) &&
           LOAD(cuStreamEndCapture) && LOAD(cuGraphInstantiateWithFlags) && LOAD(cuGraphLaunch) &&
           LOAD(cuGraphExecDestroy) && LOAD(cuGraphDestroy) && cuda.cuInit(0) == 0;
}

/* Not the primary context. Destroying it frees the stream and all memory too. */
static struct {
    void *context;
    void *stream;
    unisort_context *adopted;
} caller;

static int open_caller(void **state) {
    (void)state;
    int device = 0;
    assert_false(cuda.cuDeviceGet(&device, 0));
    assert_false(cuda.cuCtxCreate_v2(&caller.context, 0, device));
    assert_false(cuda.cuStreamCreate(&caller.stream, STREAM_NON_BLOCKING));
    assert_ok(unisort_context_adopt_cuda(NULL, &caller.adopted));
    return 0;
}

static int close_caller(void **state) {
    (void)state;
    unisort_context_destroy(caller.adopted);
    return cuda.cuCtxDestroy_v2(caller.context);
}

static Trial trial_in_own_memory(const Case *what, const unisort_plan *plan) {
    Trial trial = trial_make(what, unisort_plan_workspace_bytes(plan));
    for (Array *array = trial.arrays; array < trial.arrays + SLOT_COUNT; array++)
        if (array->block)
            assert_false(cuda.cuMemAlloc_v2(&array->on_device.memory, array_block_bytes(array)));
    return trial;
}

static void *current_context(void) {
    void *context = NULL;
    assert_false(cuda.cuCtxGetCurrent(&context));
    return context;
}

/* ---- Contexts and streams ---- */

static void sorts_own_memory_on_own_stream(void **state) {
    (void)state;
    const Case what = pairs_case(LONG_COUNT, 1);
    unisort_plan *plan = make_plan(caller.adopted, &what);
    Trial trial = trial_in_own_memory(&what, plan);
    assert_true(trial_passes(&trial, caller.adopted, plan, caller.stream));
    trial_free(&trial);
    unisort_plan_destroy(plan);
}

static void an_adopted_context_need_not_be_current(void **state) {
    (void)state;
    unisort_context *context = NULL;
    assert_false(cuda.cuCtxSetCurrent(NULL));
    assert_int_not_equal(unisort_context_adopt_cuda(NULL, &context), UNISORT_OK);
    assert_ok(unisort_context_adopt_cuda(caller.context, &context));
    const Case what = pairs_case(LONG_COUNT, 2);
    unisort_plan *plan = make_plan(context, &what);
    assert_true(plan_passes(&what, context, plan, caller.stream));
    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
    assert_null(current_context());
    assert_false(cuda.cuCtxSetCurrent(caller.context));
}

static void host_calls_leave_the_current_context_alone(void **state) {
    (void)state;
    const Case what = pairs_case(LONG_COUNT, 3);
    assert_true(host_call_passes(&what, "cuda"));
    assert_ptr_equal(current_context(), caller.context);
}

/* ---- Graphs ---- */

/* In the global mode, any allocation or wait fails the capture. */
static void *capture(const unisort_plan *plan, const Trial *trial) {
    const unisort_buffers buffers = trial_buffers(trial);
    void *graph = NULL;
    void *executable = NULL;
    assert_false(cuda.cuStreamBeginCapture_v2(caller.stream, CAPTURE_MODE_GLOBAL));
    const unisort_status status = unisort_plan_run(plan, &buffers, caller.stream);
    const int ended = cuda.cuStreamEndCapture(caller.stream, &graph);
    assert_ok(status);
    assert_false(ended);
    assert_false(cuda.cuGraphInstantiateWithFlags(&executable, graph, 0));
    assert_false(cuda.cuGraphDestroy(graph));
    return executable;
}

/* The cases are of one problem, and differ in their keys and offsets. */
static void assert_replays(const Case cases[REPLAYS]) {
    unisort_plan *plan = make_plan(caller.adopted, &cases[0]);
    Trial captured = trial_in_own_memory(&cases[0], plan);
    void *executable = capture(plan, &captured);
    for (size_t i = 0; i < REPLAYS; i++) {
        Trial trial = trial_make(&cases[i], unisort_plan_workspace_bytes(plan));
        for (Slot slot = 0; slot < SLOT_COUNT; slot++)
            trial.arrays[slot].on_device = captured.arrays[slot].on_device;
        assert_ok(trial_upload(&trial, caller.adopted, caller.stream));
        assert_false(cuda.cuGraphLaunch(executable, caller.stream));
        assert_ok(trial_download(&trial, caller.adopted, caller.stream));
        assert_true(trial_is_right(&trial));
        trial_free(&trial);
    }
    assert_false(cuda.cuGraphExecDestroy(executable));
    trial_free(&captured);
    unisort_plan_destroy(plan);
}

static void a_graph_replays_on_new_keys(void **state) {
    (void)state;
    const uint64_t row_lengths[] = {0, 100, 3000, LONG_COUNT};
    const Distribution distributions[REPLAYS] = {DIST_RANDOM, DIST_TWO_VALUED, DIST_CLUSTERS};
    for (size_t shape = 0; shape < LENGTH_OF(row_lengths); shape++) {
        Case cases[REPLAYS];
        for (size_t i = 0; i < REPLAYS; i++) {
            cases[i] = pairs_case(4 * LONG_COUNT, i);
            cases[i].problem.row_length = row_lengths[shape];
            cases[i].distribution = distributions[i];
        }
        assert_replays(cases);
    }
}

/* The keys decide the number of runs and the depth of a quicksort, so no plan may ask for them. */
static void a_graph_replays_every_other_task(void **state) {
    (void)state;
    const Distribution distributions[REPLAYS] = {DIST_ZIPF, DIST_CONSTANT, DIST_SORTED};
    for (OtherTask task = 0; task < OTHER_TASKS; task++) {
        Case cases[REPLAYS];
        for (size_t i = 0; i < REPLAYS; i++) {
            cases[i] = other_case(task, 2 * LONG_COUNT, i);
            cases[i].distribution = distributions[i];
        }
        assert_replays(cases);
    }
}

/* First 501 segments of 3 1 2, then segments long enough to need every other method. */
static void a_graph_replays_on_new_segments(void **state) {
    (void)state;
    enum { SEGMENTS = 501 };
    uint64_t offsets[REPLAYS][SEGMENTS + 1];
    for (uint64_t i = 0; i <= SEGMENTS; i++) {
        offsets[0][i] = 3 * i;
        offsets[1][i] = i * i;
        offsets[2][i] = i < SEGMENTS / 2 ? i : LONG_COUNT;
    }
    Case cases[REPLAYS];
    for (size_t i = 0; i < REPLAYS; i++) {
        cases[i] = pairs_case(LONG_COUNT, i);
        cases[i].problem.key_type = UNISORT_I32;
        cases[i].problem.segment_count = SEGMENTS;
        cases[i].offsets = offsets[i];
    }
    cases[0].pattern = (uint64_t[]){3, 1, 2};
    cases[0].pattern_length = 3;
    assert_replays(cases);

    for (size_t task = 0; task < 2; task++) {
        for (size_t i = 0; i < REPLAYS; i++) {
            cases[i].problem.operation = task ? UNISORT_TOP_K : UNISORT_COUNT_DISTINCT;
            cases[i].problem.k = 5;
        }
        assert_replays(cases);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_own_memory_on_own_stream),
        cmocka_unit_test(host_calls_leave_the_current_context_alone),
        cmocka_unit_test(a_graph_replays_on_new_keys),
        cmocka_unit_test(a_graph_replays_every_other_task),
        cmocka_unit_test(a_graph_replays_on_new_segments),
        cmocka_unit_test(an_adopted_context_need_not_be_current),
    };
    if (!load_driver())
        return EXIT_SKIPPED;
    return cmocka_run_group_tests(tests, open_caller, close_caller);
}
