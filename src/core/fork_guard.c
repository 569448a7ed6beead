#include "core/fork_guard.h"

#include <stdatomic.h>
#include <unistd.h>

#include "core/error.h"

static _Atomic pid_t owner;

unisort_status us_claim_drivers(void) {
    pid_t self = getpid();
    pid_t found = 0;
    if (atomic_compare_exchange_strong(&owner, &found, self) || found == self)
        return UNISORT_OK;
    return US_FAIL(
        UNISORT_ERROR_FORKED,
        "this process was forked after unisort started the drivers, which do not survive "
        "that; fork before the first call, or start workers with exec (\"spawn\")");
}
