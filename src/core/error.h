/* Failing with a message that the calling thread can fetch with unisort_last_error(). */
#ifndef UNISORT_CORE_ERROR_H
#define UNISORT_CORE_ERROR_H

#include <stdbool.h>

#include "unisort/unisort.h"

enum { MAX_MESSAGE_CHARS = 1024 };

/* The arguments may quote the previous message. */
void us_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* While muted, the calling thread's message stays as it is: for tries that may well fail. */
void us_mute_messages(bool muted);

/* Keeps the message and evaluates to `status`. */
#define US_FAIL(status, ...) (us_set_message(__VA_ARGS__), (status))

#define US_INVALID(...) US_FAIL(UNISORT_ERROR_INVALID, __VA_ARGS__)

#define US_NO_HOST_MEMORY() US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY, "the host is out of memory")

/* Returns from the calling function if `call` fails. */
#define US_TRY(call)                                                                               \
    do {                                                                                           \
        unisort_status tried = (call);                                                             \
        if (tried != UNISORT_OK)                                                                   \
            return tried;                                                                          \
    } while (0)

#endif
