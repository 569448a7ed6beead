/* Sorting host arrays. A CPU device works on them where they lie. A GPU, or a CPU given a
 * misaligned array, gets a copy and sorts that in place. */
#ifndef UNISORT_CORE_HOST_H
#define UNISORT_CORE_HOST_H

#include "unisort/unisort.h"

/* unisort_run_host() on this context. Destroying the context frees all that the calls kept. */
unisort_status us_context_run_host(unisort_context *context, const unisort_problem *problem,
                                   const unisort_arrays *arrays);

#endif
