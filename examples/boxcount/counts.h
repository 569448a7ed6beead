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

    /* For an automatic fit. These are of the grids from the bounds' corners, if those were tried.
     */
    uint64_t fitted_count;
    double fitted_size; /* that boxes would have if the same number spanned the bounds exactly */
    uint64_t span;      /* boxes across the foreground's longest side */
    double fill;        /* the share of the boxes over the foreground's bounds that count */
} Scale;

typedef struct Counts {
    uint64_t occupied; /* foreground cells, or points; with none there are no scales */
    uint64_t distinct; /* of points that sample a shape: how many can be told apart. Else 0. */
    bool has_tried_corners;
    size_t length;
    Scale scales[MAX_SIZES];
} Counts;

#endif
