/* The linker sends calls of NAME to __wrap_NAME, and those of __real_NAME to the original. */
#include <errno.h>
#include <stdio.h>

#include "suite.h"

Spies spies;

// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(malloc) __real_malloc;
__typeof__(calloc) __real_calloc;
__typeof__(posix_memalign) __real_posix_memalign;
__typeof__(free) __real_free;
__typeof__(MPI_Isend) __real_MPI_Isend;
__typeof__(unisort_device_count) __real_unisort_device_count;
__typeof__(unisort_device_get) __real_unisort_device_get;
__typeof__(unisort_run_host) __real_unisort_run_host;

static bool is_due(int *left) {
    return *left > 0 && --*left == 0;
}

static bool grants_block(void) {
    bool grants = !is_due(&spies.allocations_left);
    spies.blocks += grants;
    return grants;
}

void *__wrap_malloc(size_t bytes) {
    return grants_block() ? __real_malloc(bytes) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return grants_block() ? __real_calloc(count, size) : NULL;
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    return grants_block() ? __real_posix_memalign(block, alignment, bytes) : ENOMEM;
}

void __wrap_free(void *block) {
    spies.blocks -= block != NULL;
    __real_free(block);
}

int __wrap_MPI_Isend(const void *from, int count, MPI_Datatype type, int rank, int tag,
                     MPI_Comm comm, MPI_Request *request) {
    if (count > spies.longest_message)
        spies.longest_message = count;
    return __real_MPI_Isend(from, count, type, rank, tag, comm, request);
}

unisort_status __wrap_unisort_device_count(size_t *count) {
    *count = spies.device_count;
    return spies.devices ? UNISORT_OK : __real_unisort_device_count(count);
}

unisort_status __wrap_unisort_device_get(size_t index, unisort_device_info *info) {
    if (!spies.devices)
        return __real_unisort_device_get(index, info);
    *info = spies.devices[index];
    return UNISORT_OK;
}

/* A sort that fails does so at its very end, when it has written all that it could. */
unisort_status __wrap_unisort_run_host(const unisort_problem *problem, const unisort_arrays *arrays,
                                       const char *device) {
    snprintf(spies.sorted_on, sizeof spies.sorted_on, "%s", device);
    unisort_status status =
        __real_unisort_run_host(problem, arrays, spies.devices ? "cpu" : device);
    if (!is_due(&spies.sorts_left))
        return status;
    memset(arrays->keys_out, 0, problem->count * unisort_type_size(problem->key_type));
    __real_unisort_run_host(problem, arrays, "broken"); /* for its message */
    return spies.sort_failure;
}
// NOLINTEND(bugprone-reserved-identifier)
