/* The right answers, worked out with nothing in common with the library: keys are decoded to
 * numbers and put in order by a merge sort. */
#ifndef UNISORT_TESTS_REFERENCE_H
#define UNISORT_TESTS_REFERENCE_H

#include <stdint.h>

#include "unisort/unisort.h"

/* For each position of the output, the position in `keys` of the item that belongs there. Offsets
 * that break their rules leave every item in its place. The caller frees the result. */
uint32_t *reference_order(const unisort_problem *problem, const void *keys,
                          const uint64_t *offsets);

#endif
