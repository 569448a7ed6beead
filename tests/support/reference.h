/* The right answers, worked out with nothing in common with the library: keys are decoded to
 * numbers and put in order by a merge sort. */
#ifndef UNISORT_TESTS_REFERENCE_H
#define UNISORT_TESTS_REFERENCE_H

#include "support/basics.h"

/* Whether the offsets, if there are any, keep their rules. */
bool reference_accepts(const unisort_problem *problem, const uint64_t *offsets);

/* Where each row or segment starts, and where the last ends. Offsets that break their rules make
 * every segment empty. */
List reference_bounds(const unisort_problem *problem, const uint64_t *offsets);

/* For each position of the output, the position in `keys` of the item that belongs there. Run
 * lengths leave every item in its place. The caller frees the result. */
uint32_t *reference_order(const unisort_problem *problem, const void *keys,
                          const uint64_t *offsets);

/* Whether the keys at two positions belong in one run. */
bool reference_ties(const unisort_problem *problem, const void *keys, uint64_t a, uint64_t b);

#endif
