/* The process's helper threads. They are woken once for a call, stay awake between its launches,
 * and sleep when it ends. The caller runs every group that no helper has begun, so a helper that is
 * late, missing or busy with another call holds nothing up. */
#ifndef UNISORT_BACKEND_DIRECT_CREW_H
#define UNISORT_BACKEND_DIRECT_CREW_H

#include <stdint.h>

/* One for each bit of a word. */
enum { MAX_CREW_THREADS = 64 };

typedef void GroupWork(void *task, uint32_t group);

/* Returns once all groups are done. The calling thread keeps the crew, if that was free. */
void us_crew_run(uint32_t threads, GroupWork *work, void *task, uint32_t groups);

/* Takes the crew, once it is free. */
void us_crew_await(void);

/* Ends the calling thread's call. */
void us_crew_dismiss(void);

#endif
