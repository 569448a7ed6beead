/* A driver's threads and locks do not survive a fork, so a child that called it would hang. Every
 * entry point that takes a lock or calls a driver passes this guard first. */
#ifndef UNISORT_CORE_FORK_GUARD_H
#define UNISORT_CORE_FORK_GUARD_H

#include "unisort/unisort.h"

/* The first process to call this owns the drivers. Its descendants get UNISORT_ERROR_FORKED. */
unisort_status us_claim_drivers(void);

#endif
