/* Argsorts a batch of float rows in device memory, checks the answer and prints the speed. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <unisort/unisort.h>

enum { ROWS = 16384, LENGTH = 1024, COUNT = ROWS * LENGTH, RUNS = 10 };

static float keys[COUNT];
static uint32_t indices[COUNT];

static void check(unisort_status status) {
    if (status != UNISORT_OK) {
        fprintf(stderr, "demo: %s\n", unisort_last_error());
        exit(1);
    }
}

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Orders the indices of one row's keys as a stable sort does. */
static int compare_indices(const void *left, const void *right, void *row) {
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    float a = ((const float *)row)[i], b = ((const float *)row)[j];
    return a != b ? (a > b) - (a < b) : (i > j) - (i < j);
}

static bool agrees_with_qsort(void) {
    for (size_t start = 0; start < COUNT; start += LENGTH) {
        uint32_t expected[LENGTH];
        for (uint32_t i = 0; i < LENGTH; i++)
            expected[i] = i;
        qsort_r(expected, LENGTH, sizeof *expected, compare_indices, keys + start);
        if (memcmp(expected, indices + start, sizeof expected) != 0)
            return false;
    }
    return true;
}

/* Fills `indices`, and returns the milliseconds of one warm run. */
static double argsort_rows(unisort_context *context) {
    unisort_problem problem = {
        .size = sizeof problem,
        .operation = UNISORT_ARGSORT,
        .key_type = UNISORT_F32,
        .count = COUNT,
        .row_length = LENGTH,
        .index_size = sizeof *indices,
    };
    unisort_plan *plan = NULL;
    check(unisort_plan_create(context, &problem, &plan));

    unisort_buffers buffers = {.size = sizeof buffers,
                               .workspace_bytes = unisort_plan_workspace_bytes(plan)};
    check(unisort_buffer_alloc(context, sizeof keys, &buffers.keys_in));
    check(unisort_buffer_alloc(context, sizeof indices, &buffers.indices));
    check(unisort_buffer_alloc(context, buffers.workspace_bytes, &buffers.workspace));
    check(unisort_buffer_write(context, buffers.keys_in, keys, sizeof keys, NULL));

    check(unisort_plan_run(plan, &buffers, NULL));
    check(unisort_wait(context, NULL));
    double start = now_ms();
    for (int run = 0; run < RUNS; run++)
        check(unisort_plan_run(plan, &buffers, NULL));
    check(unisort_wait(context, NULL));
    double ms = (now_ms() - start) / RUNS;

    check(unisort_buffer_read(context, indices, buffers.indices, sizeof indices, NULL));
    unisort_buffer_free(context, buffers.keys_in);
    unisort_buffer_free(context, buffers.indices);
    unisort_buffer_free(context, buffers.workspace);
    unisort_plan_destroy(plan);
    return ms;
}

int main(void) {
    unisort_context *context = NULL;
    unisort_device_info device = {.size = sizeof device};
    check(unisort_context_create(NULL, &context));
    check(unisort_context_device(context, &device));
    printf("Argsort of %d rows of %d floats on %s (%s)\n", ROWS, LENGTH, device.id, device.name);
    fflush(stdout);

    srand48(1);
    for (size_t i = 0; i < COUNT; i++)
        keys[i] = (float)(drand48() - drand48());
    double ms = argsort_rows(context);
    unisort_context_destroy(context);
    printf("%.3f ms, or %.0f million keys a second\n", ms, COUNT / ms / 1e3);

    double start = now_ms();
    if (!agrees_with_qsort()) {
        fprintf(stderr, "demo: the answer differs from qsort's\n");
        return 1;
    }
    printf("The answer equals that of qsort, which took %.0f ms on one core\n", now_ms() - start);
    return 0;
}
