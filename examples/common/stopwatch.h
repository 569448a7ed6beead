/* The option --time: `while (stopwatch_lap(&watch)) work();` */
#ifndef UNISORT_EXAMPLES_STOPWATCH_H
#define UNISORT_EXAMPLES_STOPWATCH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

typedef struct Stopwatch {
    uint32_t runs; /* 0 asks for one run and no times */
    uint32_t started;
    struct timespec start;
} Stopwatch;

/* Prints the time of the run that has ended on standard error, and says whether another is due. */
static inline bool stopwatch_lap(Stopwatch *watch) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (watch->runs > 0 && watch->started > 0)
        fprintf(stderr, "run %u: %.3f ms\n", watch->started,
                (double)(now.tv_sec - watch->start.tv_sec) * 1e3 +
                    (double)(now.tv_nsec - watch->start.tv_nsec) * 1e-6);
    clock_gettime(CLOCK_MONOTONIC, &watch->start);
    return watch->started++ < (watch->runs > 0 ? watch->runs : 1);
}

#endif
