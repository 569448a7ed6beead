/* Sorting host arrays: all at once if they fit the device (whole.h), and otherwise in chunks
 * (beyond/passes.h). */
#ifndef UNISORT_CORE_HOST_H
#define UNISORT_CORE_HOST_H

#include "unisort/unisort.h"

/* unisort_run_host() on this context. Destroying the context frees all that the calls kept. */
unisort_status us_context_run_host(unisort_context *context, const unisort_problem *problem,
                                   const unisort_arrays *arrays);

#endif
