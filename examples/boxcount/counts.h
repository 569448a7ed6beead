/* What is asked of the counter, and what it gives. */
#ifndef UNISORT_BOXCOUNT_COUNTS_H
#define UNISORT_BOXCOUNT_COUNTS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "image.h"

enum { MAX_SIZES = 256, MAX_GRIDS_A_SIZE = 4096 };

enum { BROAD_SPAN = 8 }; /* boxes across; with fewer, even a sponge fills its bounds */

typedef struct Request {
    size_t size_count;       /* 0 for 1, 2, 4, ... up to one box */
    double sizes[MAX_SIZES]; /* ascending; whole numbers for an image */
    bool from_bounds;        /* grids start at the foreground's corner, as points' always do */
    uint32_t shifts;         /* places of the grid along each axis; 1 for no shifting */
} Request;

typedef struct Scale {
    double size;
    uint64_t count;

    /* For an automatic fit. */
    double sides[AXES]; /* the means of the boxes' contents, or else of their parts of the bounds */
    double fill;        /* the share of the boxes over the foreground's bounds that count */
    uint64_t span;      /* boxes across the foreground's longest side */
    bool is_broad;      /* two sides have BROAD_SPAN or more */
} Scale;

typedef struct Counts {
    uint32_t axes;
    uint32_t grids;    /* each count is the sum over so many */
    uint64_t occupied; /* foreground cells, or points; with none there are no scales */
    uint64_t distinct; /* how many of them can be told apart */
    bool is_sample;    /* they are points that lie apart, and not pixels */
    bool are_halvings; /* whose boxes' contents have been measured */
    size_t length;
    Scale scales[MAX_SIZES];
} Counts;

static inline double mean_count(const Counts *counts, size_t index) {
    return (double)counts->scales[index].count / counts->grids;
}

/* Between a scale and the one before it. */
static inline double local_slope(const Scale *scale) {
    return log((double)scale[-1].count / (double)scale->count) / log(scale->size / scale[-1].size);
}

#endif
