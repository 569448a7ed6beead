/* unisort/kernels.h, on every device. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <unisort/kernels.h>

extern const unisort_source sample_source;

enum { COUNT = 100003, BYTES = COUNT * sizeof(uint32_t), SKIPPED = 77 };

static unisort_device_info device = {.size = sizeof device};
static unisort_limits limits = {.size = sizeof limits};
static unisort_context *context;
static unisort_buffer keys, total;

#define OK(call) assert_string_equal((call) == UNISORT_OK ? "" : unisort_last_error(), "")

static void refused(unisort_status status, const char *words) {
    assert_int_not_equal(status, UNISORT_OK);
    if (!strstr(unisort_last_error(), words))
        fail_msg("\"%s\" lacks \"%s\"", unisort_last_error(), words);
}

static const unisort_kernel *load(const char *name, uint32_t local_bytes) {
    const unisort_kernel *kernel;
    OK(unisort_kernel_load(context, &sample_source, name, local_bytes, &kernel));
    return kernel;
}

static uint32_t count_in_place(unisort_buffer buffer, uint32_t local_bytes) {
    const unisort_kernel *kernel = load("count_in_place", local_bytes);
    const uint32_t tally[] = {COUNT, local_bytes / sizeof(uint32_t)};
    const unisort_buffer buffers[] = {buffer, {0}, total};
    const unisort_launch launch = {
        sizeof launch, 5, unisort_kernel_max_group_size(kernel), tally, sizeof tally, buffers, 3};
    uint32_t sum;
    OK(unisort_buffer_fill(context, total, 0, sizeof sum, NULL));
    OK(unisort_kernel_launch(kernel, &launch, NULL));
    OK(unisort_buffer_read(context, &sum, total, sizeof sum, NULL));
    return sum;
}

static void kernels_run_in_order_with_a_sort(void **state) {
    (void)state;
    const uint32_t count = COUNT;
    const unisort_launch launch = {sizeof launch, 7, limits.is_cpu ? 1 : 32, &count, sizeof count,
                                   &keys,         1};
    const unisort_problem problem = {
        .size = sizeof problem, .key_type = UNISORT_U32, .count = COUNT};
    unisort_plan *plan;
    OK(unisort_plan_create(context, &problem, &plan));
    unisort_buffers buffers = {sizeof buffers, keys, keys,
                               .workspace_bytes = unisort_plan_workspace_bytes(plan)};
    OK(unisort_buffer_alloc(context, buffers.workspace_bytes, &buffers.workspace));

    OK(unisort_kernel_launch(load("scramble", 0), &launch, NULL));
    assert_in_range(count_in_place(keys, 16), 1, 100);
    OK(unisort_plan_run(plan, &buffers, NULL));
    assert_int_equal(count_in_place(keys, 16), COUNT);
    assert_int_equal(count_in_place(keys, limits.local_bytes), COUNT);
    unisort_buffer_free(context, buffers.workspace);
    unisort_plan_destroy(plan);
}

static void fills_and_copies_keep_to_their_ranges(void **state) {
    (void)state;
    char text[10] = {0};
    OK(unisort_buffer_fill(context, keys, '.', 9, NULL));
    OK(unisort_buffer_fill(context, (unisort_buffer){keys.memory, 1}, 'x', 2, NULL));
    OK(unisort_buffer_copy(context, (unisort_buffer){keys.memory, 5}, keys, 3, NULL));
    OK(unisort_buffer_read(context, text, keys, 9, NULL));
    assert_string_equal(text, ".xx...xx.");
    refused(unisort_buffer_copy(context, (unisort_buffer){keys.memory, 2}, keys, 3, NULL),
            "overlap");
    refused(unisort_buffer_fill(context, (unisort_buffer){0}, 0, 1, NULL), "NULL");
}

/* On a GPU these go through pinned memory, in pieces. */
static void large_arrays_come_back_whole(void **state) {
    (void)state;
    enum { LARGE = 5000011 };
    uint32_t *words = calloc(2, LARGE * sizeof *words);
    assert_non_null(words);
    for (uint32_t i = 0; i < LARGE; i++)
        words[i] = i;
    unisort_buffer buffer;
    OK(unisort_buffer_alloc(context, LARGE * sizeof *words, &buffer));
    OK(unisort_buffer_fill(context, buffer, 1, LARGE * sizeof *words, NULL));
    OK(unisort_buffer_write(context, buffer, words, LARGE * sizeof *words, NULL));
    OK(unisort_buffer_read(context, words + LARGE, buffer, LARGE * sizeof *words, NULL));
    assert_int_equal(memcmp(words, words + LARGE, LARGE * sizeof *words), 0);
    unisort_buffer_free(context, buffer);

    unisort_status borrowed = unisort_buffer_borrow(context, words, BYTES, &buffer);
    assert_int_equal(borrowed,
                     device.kind == UNISORT_DEVICE_CPU ? UNISORT_OK : UNISORT_ERROR_UNSUPPORTED);
    if (borrowed == UNISORT_OK)
        assert_int_equal(count_in_place(buffer, 16), COUNT);
    unisort_buffer_free(context, buffer);
    free(words);
}

static void count_up(void *first, void *piece, uint64_t offset, uint64_t bytes) {
    uint32_t *words = piece;
    for (uint64_t i = 0; i < bytes / sizeof *words; i++)
        words[i] = *(uint32_t *)first + (uint32_t)(offset / sizeof *words + i);
}

/* A CPU makes the large one in place, and stages the small one. */
static void produced_words_keep_to_their_range(void **state) {
    (void)state;
    for (uint32_t count = 1001; count < 2000000; count *= 1500) {
        const uint64_t bytes = count * sizeof count, whole = bytes + 2 * sizeof count;
        uint32_t *words = malloc(whole), first = 1;
        assert_non_null(words);
        unisort_buffer buffer;
        OK(unisort_buffer_alloc(context, whole, &buffer));
        OK(unisort_buffer_fill(context, buffer, 0, whole, NULL));
        const unisort_buffer inside = {buffer.memory, sizeof count};
        OK(unisort_buffer_produce(context, inside, count_up, &first, bytes, NULL));
        OK(unisort_buffer_read(context, words, buffer, whole, NULL));
        for (uint32_t i = 0; i <= count + 1; i++)
            assert_int_equal(words[i], i <= count ? i : 0);
        refused(unisort_buffer_produce(context, inside, NULL, NULL, bytes, NULL), "NULL");
        unisort_buffer_free(context, buffer);
        free(words);
    }
}

static void bad_requests_are_refused(void **state) {
    (void)state;
    const unisort_kernel *kernel;
    refused(unisort_kernel_load(context, &sample_source, "absent", 0, &kernel), "absent");
    assert_null(kernel);
    refused(unisort_kernel_load(context, &sample_source, "count_in_place", limits.local_bytes + 1,
                                &kernel),
            "local memory");
    refused(unisort_kernel_load(context, &(unisort_source){0}, "scramble", 0, &kernel), "size");
    const unisort_source broken = {sizeof broken, .opencl = "KERNEL nonsense"};
    refused(unisort_kernel_load(context, &broken, "scramble", 0, &kernel),
            device.id[0] == 'c' ? "without nvcc" : "could not build");

    kernel = load("scramble", 0);
    assert_ptr_equal(kernel, load("scramble", 0));
    const uint32_t count = COUNT;
    unisort_launch launch = {sizeof launch, 0, 1, &count, sizeof count, &keys, 1};
    OK(unisort_kernel_launch(kernel, &launch, NULL));
    launch.group_size = limits.max_group_size + 1;
    refused(unisort_kernel_launch(kernel, &launch, NULL), "group_size");
    launch.group_size = 1;
    launch.buffer_count = UNISORT_MAX_BUFFERS + 1;
    refused(unisort_kernel_launch(kernel, &launch, NULL), "buffer_count");
    launch.param_bytes = UNISORT_MAX_PARAM_BYTES + 1;
    refused(unisort_kernel_launch(kernel, &launch, NULL), "params");
}

static void a_program_built_without_nvcc_finds_a_device(void **state) {
    (void)state;
    if (device.id[0] == 'c')
        skip();
    const unisort_source text_only = {sizeof text_only, .opencl = sample_source.opencl};
    unisort_context *other;
    const unisort_kernel *kernel;
    OK(unisort_context_create_for(&text_only, "auto", &other));
    OK(unisort_kernel_load(other, &text_only, "scramble", 0, &kernel));
    unisort_context_destroy(other);
}

static int open_device(void **state) {
    (void)state;
    OK(unisort_context_create_for(&sample_source, device.id, &context));
    OK(unisort_context_limits(context, &limits));
    assert_int_equal(limits.is_cpu,
                     device.kind == UNISORT_DEVICE_CPU && !getenv("UNISORT_EMULATE_GPU"));
    OK(unisort_buffer_alloc(context, BYTES, &keys));
    OK(unisort_buffer_alloc(context, sizeof(uint32_t), &total));
    return 0;
}

static int close_device(void **state) {
    (void)state;
    unisort_buffer_free(context, keys);
    unisort_buffer_free(context, total);
    unisort_context_destroy(context);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_run_in_order_with_a_sort),
        cmocka_unit_test(fills_and_copies_keep_to_their_ranges),
        cmocka_unit_test(large_arrays_come_back_whole),
        cmocka_unit_test(produced_words_keep_to_their_range),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(a_program_built_without_nvcc_finds_a_device),
    };
    int failures = 0;
    size_t index = 0;
    for (; unisort_device_get(index, &device) == UNISORT_OK; index++)
        failures += cmocka_run_group_tests_name(device.id, tests, open_device, close_device);
    return index == 0 ? SKIPPED : failures > 0;
}
