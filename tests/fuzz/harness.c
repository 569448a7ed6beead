#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void check_failed(const char *claim, const char *file, int line) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, claim);
    abort();
}

Verdict refusal(const Failure *failure) {
    CHECK(failure->cause[0] && !strchr(failure->cause, '\n'));
    return (Verdict){.is_read = false};
}

uint64_t digest_more(uint64_t digest, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        digest = (digest + 1 + ((const uint8_t *)bytes)[i]) * 0x9e3779b97f4a7c15;
    return digest;
}

Verdict read_bytes(const uint8_t *bytes, size_t size) {
    const int file = memfd_create("input", 0);
    CHECK(file >= 0 && write(file, bytes, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const Verdict verdict = read_input((Input){path, bytes, size});
    close(file);
    return verdict;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    read_bytes(bytes, size);
    return 0;
}

/* The sanitizer cannot see a read just past a mapped file, so the readers get a copy on the heap.
 */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__wrap_mmap64(void *address, size_t size, int access, int flags, int file, off_t offset) {
    (void)address, (void)access, (void)flags;
    void *copy = malloc(size);
    CHECK(copy && pread(file, copy, size, offset) == (ssize_t)size);
    return copy;
}

int __wrap_munmap(void *copy, size_t size) {
    (void)size;
    free(copy);
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
