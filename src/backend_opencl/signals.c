#include "backend_opencl/signals.h"

#include <pthread.h>
#include <signal.h>

enum { STANDARD_SIGNALS = 32 }; /* the real-time ones above are left alone by LLVM */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction saved_actions[STANDARD_SIGNALS];
static stack_t saved_stack;

void us_signals_save(void) {
    pthread_mutex_lock(&lock);
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &saved_actions[number]);
    sigaltstack(NULL, &saved_stack);
}

void us_signals_restore(void) {
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 &&
            now.sa_handler != saved_actions[number].sa_handler)
            sigaction(number, &saved_actions[number], NULL);
    }
    sigaltstack(&saved_stack, NULL);
    pthread_mutex_unlock(&lock);
}
