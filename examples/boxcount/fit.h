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
    size_t first, last;     /* the scales that were used */
    bool uses_fitted_sizes; /* as an automatic fit does, so that partial boxes do not bend it */
    bool is_saturated;      /* an automatic fit found too few scales that are not */
    double dimension;
    double standard_error; /* NaN for two sizes */
    double r_squared;
    double log_count_at_1; /* the line's intercept */

    /* A plain fit to all the scales that an automatic one chose among. */
    size_t whole_first, whole_last;
    double whole_dimension;
} Fit;

bool fit_counts(const Counts *counts, Window window, Fit *fit, Failure *failure);

/* The size at which the fit places a scale. */
double size_in_fit(const Fit *fit, const Scale *scale);

/* Between a scale and the one before it. */
double local_slope(const Scale *scale);

#endif
