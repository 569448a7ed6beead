/* The dimension: the slope of log count against log size, by least squares. */
#ifndef UNISORT_BOXCOUNT_FIT_H
#define UNISORT_BOXCOUNT_FIT_H

#include "counts.h"
#include "failure.h"

/* The sizes to fit. An automatic window lies within them. */
typedef struct Window {
    bool is_automatic;
    double least, greatest;
} Window;

typedef struct Fit {
    size_t first, last; /* the scales that were used */
    bool is_automatic;  /* it takes their fitted sizes and counts, and the first at half weight */
    bool is_straight;   /* it found a run of sizes whose local slopes agree */
    bool is_saturated;  /* it found too few sizes that are not */
    double dimension;
    double standard_error; /* NaN for two sizes */
    double r_squared;
    double log_count_at_1; /* the line's intercept */
} Fit;

/* A scale as a fit sees it. */
typedef struct Mark {
    double size;
    uint64_t count;
    double weight; /* 0 outside the fit */
} Mark;

bool fit_counts(const Counts *counts, Window window, Fit *fit, Failure *failure);

Mark mark_of(const Fit *fit, const Scale *scales, size_t index);

/* Whether the fit's finer and coarser halves have clearly different slopes, and then those. */
bool is_bent(const Fit *fit, const Scale *scales, Fit halves[2]);

/* Between a scale and the one before it. */
double local_slope(const Scale *scale);

#endif
