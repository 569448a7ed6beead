#include "backend_direct/crew.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A launch is cut into shares of groups. Each belongs to one thread, so that it finds its data in
 * the cache again. The caller is thread 0. */
static struct {
    pthread_mutex_t hired; /* its holder alone writes the plain members */
    uint32_t helpers;
    sem_t bells[MAX_CREW_THREADS];
    _Atomic uint32_t wanted; /* threads below this stay awake */

    GroupWork *work;
    void *task;
    uint32_t groups;
    uint32_t shares;
    _Atomic uint64_t unclaimed; /* a bit for each share */
    _Atomic uint32_t unfinished;
} crew = {.hired = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool has_crew;

static bool run_if_unclaimed(uint32_t share) {
    uint64_t bit = UINT64_C(1) << share;
    if (!(crew.unclaimed & bit) || !(atomic_fetch_and(&crew.unclaimed, ~bit) & bit))
        return false;
    for (uint32_t group = share; group < crew.groups; group += crew.shares)
        crew.work(crew.task, group);
    crew.unfinished--;
    return true;
}

/* Ringing takes microseconds, so each thread rings for only two more. */
static void wake_next(uint32_t thread) {
    for (uint32_t next = 2 * thread + 1; next <= 2 * thread + 2 && next < crew.wanted; next++)
        sem_post(&crew.bells[next]);
}

static void *help(void *bell) {
    uint32_t thread = (uint32_t)((sem_t *)bell - crew.bells);
    for (;;) {
        if (sem_wait(bell) == 0)
            wake_next(thread);
        while (thread < crew.wanted) {
            if (sem_trywait(bell) == 0) /* the next call came before this thread could sleep */
                wake_next(thread);
            if (!run_if_unclaimed(thread))
                sched_yield();
        }
    }
    return NULL;
}

/* The application's signals are for its own threads. */
static bool start_helper(sem_t *bell) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool started = sem_init(bell, 0, 0) == 0 && pthread_create(&thread, NULL, help, bell) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

static bool hire(void) {
    return has_crew = has_crew || pthread_mutex_trylock(&crew.hired) == 0;
}

static void wake(uint32_t threads) {
    while (crew.helpers + 1 < threads && start_helper(&crew.bells[crew.helpers + 1]))
        crew.helpers++;
    if (threads > crew.helpers)
        threads = crew.helpers + 1;
    if (threads > crew.wanted) {
        crew.wanted = threads;
        wake_next(0);
    }
}

void us_crew_run(uint32_t threads, GroupWork *work, void *task, uint32_t groups) {
    uint32_t shares = groups < threads ? groups : threads;
    if (shares <= 1 || !hire()) {
        for (uint32_t group = 0; group < groups; group++)
            work(task, group);
        return;
    }
    crew.work = work;
    crew.task = task;
    crew.groups = groups;
    crew.unfinished = crew.shares = shares;
    crew.unclaimed = UINT64_MAX >> (MAX_CREW_THREADS - shares);
    wake(shares);
    run_if_unclaimed(0);
    for (uint32_t share = shares - 1; share > 0; share--) /* the last are the last to wake */
        run_if_unclaimed(share);
    while (crew.unfinished > 0)
        sched_yield();
}

void us_crew_await(void) {
    has_crew = has_crew || pthread_mutex_lock(&crew.hired) == 0;
}

void us_crew_dismiss(void) {
    if (!has_crew)
        return;
    crew.wanted = 0;
    has_crew = false;
    pthread_mutex_unlock(&crew.hired);
}
