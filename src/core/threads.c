#include "core/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#include "core/error.h"

typedef struct Thread {
    ThreadWork *work;
    void *task;
    pthread_t id;
    bool has_started;
    unisort_status status;
    char message[MAX_MESSAGE_CHARS]; /* a thread's own message ends with it */
} Thread;

static void *run_thread(void *argument) {
    Thread *thread = argument;
    thread->status = thread->work(thread->task);
    if (thread->status != UNISORT_OK)
        (void)snprintf(thread->message, sizeof thread->message, "%s", unisort_last_error());
    return NULL;
}

unisort_status us_side_by_side(ThreadWork *work, void *tasks, size_t task_bytes, size_t count) {
    Thread threads[MAX_SIDE_BY_SIDE];
    for (size_t i = 0; i < count; i++) {
        Thread *thread = &threads[i];
        thread->work = work;
        thread->task = (char *)tasks + i * task_bytes;
        thread->has_started = i > 0 && pthread_create(&thread->id, NULL, run_thread, thread) == 0;
    }

    unisort_status status = UNISORT_OK;
    for (Thread *thread = threads; thread < threads + count; thread++) {
        if (thread->has_started)
            pthread_join(thread->id, NULL);
        else
            run_thread(thread);
        if (thread->status != UNISORT_OK && status == UNISORT_OK)
            status = US_FAIL(thread->status, "%s", thread->message);
    }
    return status;
}

uint32_t us_core_count(void) {
    cpu_set_t cores;
    bool fits_set = sched_getaffinity(0, sizeof cores, &cores) == 0;
    return fits_set ? (uint32_t)CPU_COUNT(&cores) : CPU_SETSIZE;
}
