/* The cause of a failure, carried up to the one place that prints it. */
#ifndef UNISORT_CLI_FAILURE_H
#define UNISORT_CLI_FAILURE_H

#include <stdbool.h>

typedef struct Failure {
    const char *subject; /* the file at fault, or NULL */
    char cause[512];     /* one line */
} Failure;

__attribute__((format(printf, 2, 3))) void failure_set(Failure *failure, const char *format, ...);

/* Records a cause and is false: `return FAIL(failure, "...")`. */
#define FAIL(...) (failure_set(__VA_ARGS__), false)

#endif
