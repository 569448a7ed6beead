/* A harness hands a file to one of the readers and checks what comes back. It runs under libFuzzer,
 * or under replay.c in an ordinary build. */
#ifndef UNISORT_TESTS_FUZZ_HARNESS_H
#define UNISORT_TESTS_FUZZ_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#include "failure.h"

typedef struct Input {
    const char *path;
    const uint8_t *bytes; /* what the file holds */
    size_t size;
} Input;

typedef struct Verdict {
    bool is_read;
    /* Of all that was read, where the format tells a whole file from a part of one; else 0. */
    uint64_t digest;
} Verdict;

/* Each harness defines this. */
Verdict read_input(Input input);

/* Puts the bytes in a file, and reads that. */
Verdict read_bytes(const uint8_t *bytes, size_t size);

/* Checks that the failure has a message of one line. */
Verdict refusal(const Failure *failure);

uint64_t digest_more(uint64_t digest, const void *bytes, size_t size);

/* Aborts, which is what libFuzzer looks for. */
#define CHECK(claim) ((claim) ? (void)0 : check_failed(#claim, __FILE__, __LINE__))
_Noreturn void check_failed(const char *claim, const char *file, int line);

#endif
