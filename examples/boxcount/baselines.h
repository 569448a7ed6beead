/* The benchmark's sequential counters. */
#ifndef UNISORT_BOXCOUNT_BASELINES_H
#define UNISORT_BOXCOUNT_BASELINES_H

#include "counter.h"

/* `cells` is a cube of 0 and 1 whose side is a power of two up to 1,024, and `scratch` has 8 bytes
 * for each cell. `boxes` gets the counts of the sizes 1, 2, 4, ... up to the side. */
typedef void Baseline(const uint8_t *cells, uint32_t side, void *scratch, uint64_t *boxes);

/* Morton keys of the occupied cells, a radix sort, and one pass over them (Hou and others, 1990).
 */
Baseline count_by_sorting;

/* Each level is the OR of 8 cells of the one below. */
Baseline count_by_pyramid;

#endif
