/* A real backend that fails at its Nth call and keeps account of what it has handed out. The
 * library's own allocations count as calls too: link with --wrap for malloc, calloc and realloc. */
#ifndef UNISORT_TESTS_FAULTY_H
#define UNISORT_TESTS_FAULTY_H

#include "core/backend.h"

typedef struct Ledger {
    unsigned calls;
    unisort_status injected; /* UNISORT_OK until a call has been made to fail */
    int devices;
    int memories;
    uint64_t bytes; /* of the device's own memory, for host calls */
    uint64_t peak_bytes;
    int streams;
    int busy_streams; /* with work that nobody has waited for */
} Ledger;

/* Starts a new ledger. Call number `failing_call`, counted from 1, fails; so do all later ones if
 * `stays_broken`. */
const Backend *faulty_backend(const Backend *real, unsigned failing_call, bool stays_broken);

/* Counts the calls afresh, and keeps the rest of the ledger. */
void faulty_restart(unsigned failing_call);

/* The device then has only this much memory, and allows only this much in one buffer. */
void faulty_shrink(uint64_t free_bytes, uint64_t buffer_bytes);

void faulty_forget_peak(void);

/* Calls count, and can fail, only while armed. */
void faulty_arm(bool armed);

Ledger faulty_ledger(void);

#endif
