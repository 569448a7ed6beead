/* What is asked of the counter, and what it gives. */
#ifndef UNISORT_BOXCOUNT_COUNTS_H
#define UNISORT_BOXCOUNT_COUNTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_SIZES = 256, MAX_GRIDS_A_SIZE = 4096 };

typedef struct Request {
    size_t size_count;       /* 0 for 1, 2, 4, ... up to one box */
    double sizes[MAX_SIZES]; /* ascending; whole numbers for an image */
    bool from_bounds;        /* grids start at the foreground's corner, as points' always do */
    uint32_t shifts;         /* places of the grid along each axis; 1 for no shifting */
} Request;

typedef struct Scale {
    double size;
    uint64_t count;
    uint64_t span; /* boxes across the foreground's longest side */
    double fill;   /* the share of the boxes over the foreground's bounds that count */
    /* The size that boxes would have if the same number fitted the bounds exactly. */
    double fitted_size;
} Scale;

typedef struct Counts {
    uint64_t occupied; /* foreground cells, or points; with none there are no scales */
    uint64_t distinct; /* of points that sample a shape: how many can be told apart. Else 0. */
    size_t length;
    Scale scales[MAX_SIZES];
} Counts;

#endif
