/* Running a few tasks side by side. */
#ifndef UNISORT_CORE_THREADS_H
#define UNISORT_CORE_THREADS_H

#include "unisort/unisort.h"

enum { MAX_SIDE_BY_SIDE = 16 };

typedef unisort_status ThreadWork(void *task);

/* Runs `work` on each of `count` tasks of `task_bytes`, and waits for all. The calling thread takes
 * the first, and any whose thread does not start. If some fail, it gets the message of one. */
unisort_status us_side_by_side(ThreadWork *work, void *tasks, size_t task_bytes, size_t count);

/* The cores that the calling thread may use. */
uint32_t us_core_count(void);

#endif
