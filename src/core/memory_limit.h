/* The caller's cap on device memory. kit.h holds calls to it. */
#ifndef UNISORT_CORE_MEMORY_LIMIT_H
#define UNISORT_CORE_MEMORY_LIMIT_H

#include "unisort/unisort.h"

#define US_NO_LIMIT UINT64_MAX

/* The problem's, or else the environment's, or else US_NO_LIMIT. */
unisort_status us_memory_limit(const unisort_problem *problem, uint64_t *bytes);

#endif
