/* A straight line through log counts against log sizes, by least squares. */
#ifndef UNISORT_BOXCOUNT_LINE_H
#define UNISORT_BOXCOUNT_LINE_H

#include <stddef.h>

/* A scale as a fit sees it. */
typedef struct Mark {
    double size;
    double fitted_size; /* in an automatic fit, corrected for what the boxes hold */
    double count;       /* the mean, if there are several grids */
} Mark;

typedef struct Line {
    double dimension;      /* minus the slope */
    double standard_error; /* NaN for two sizes */
    double r_squared;
    double log_count_at_1; /* the intercept */
} Line;

/* The marks from `first` to `last`. */
typedef struct Range {
    size_t first, last;
} Range;

static inline size_t length_of(Range range) {
    return range.last - range.first + 1;
}

Line regress(const Mark *marks, Range range);

/* Between a mark and the one before it. */
double fitted_slope(const Mark *mark);

#endif
