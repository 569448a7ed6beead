#include "progress.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 5, UNKNOWN = -1 };

static struct {
    pthread_mutex_t lock;
    const char *activity; /* NULL while hidden */
    int percent;
    int width; /* of the text on the terminal */
} line = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* With spaces, which every terminal understands. */
static void replace_text(const char *text, int width) {
    fprintf(stderr, "\r%-*s\r", line.width, text);
    line.width = width;
}

static bool is_in_background(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void draw(unsigned seconds) {
    char share[16] = "";
    if (line.percent != UNKNOWN)
        snprintf(share, sizeof share, ", %d%%", line.percent);
    char text[64];
    int width = snprintf(text, sizeof text, "unisort: %s%s (%u s)", line.activity, share, seconds);
    replace_text(text, width);
}

/* It has a thread, since reading, writing and a sort that fits its device never report. */
static void *tick(void *unused) {
    for (unsigned ticks = 1;; ticks++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_A_SECOND}, NULL);
        pthread_mutex_lock(&line.lock);
        if (line.activity && ticks >= TICKS_A_SECOND && !is_in_background())
            draw(ticks / TICKS_A_SECOND);
        pthread_mutex_unlock(&line.lock);
    }
    return unused;
}

/* The thread takes no signals, so their handlers never run beside the code that they interrupt. */
static void start_ticking(void) {
    if (!isatty(STDERR_FILENO))
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, tick, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void progress_show(const char *activity) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_ticking);
    pthread_mutex_lock(&line.lock);
    line.activity = activity;
    line.percent = UNKNOWN;
    pthread_mutex_unlock(&line.lock);
}

int progress_report(void *unused, double done) {
    (void)unused;
    pthread_mutex_lock(&line.lock);
    line.percent = (int)(100 * done);
    pthread_mutex_unlock(&line.lock);
    return 0;
}

void progress_hide(void) {
    pthread_mutex_lock(&line.lock);
    line.activity = NULL;
    if (line.width > 0)
        replace_text("", 0);
    pthread_mutex_unlock(&line.lock);
}
