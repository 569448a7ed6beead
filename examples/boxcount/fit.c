#include "fit.h"

#include <math.h>

/* These were chosen on lines, squares, discs, Koch, Sierpinski and Menger shapes and chaos games of
 * many sizes and offsets, as the values that brought the most within 0.03 or 0.06 of the truth. */
enum {
    MIN_SPAN = 6,         /* boxes across; with fewer, the count says little of the shape */
    MIN_FULL_SPAN = 8,    /* with fewer, even a sponge fills its bounds */
    MIN_POINTS_A_BOX = 4, /* with fewer, a sample misses boxes that its shape touches */
    MIN_SCALES = 3,       /* taken even if they are saturated */
    MIN_STRETCH = 4       /* fewer scales are too easily straight by luck */
};
static const double full = 0.99;          /* of the boxes: the gaps no longer show */
static const double barely_fewer = 0.75;  /* of the boxes at half the size: pixels stand alone */
static const double least_scatter = 0.04; /* in log counts; below it the longer stretch wins */

double size_in_fit(const Fit *fit, const Scale *scale) {
    return fit->uses_fitted_sizes ? scale->fitted_size : scale->size;
}

double local_slope(const Scale *scale) {
    return log((double)scale[-1].count / (double)scale->count) / log(scale->size / scale[-1].size);
}

/* Completes the fit over its scales, and returns a measure of the slope's doubt. That is not finite
 * if all sizes are equal. */
static double regress(const Scale *scales, Fit *fit) {
    const Scale *first = &scales[fit->first], *last = &scales[fit->last];
    double n = (double)(fit->last - fit->first + 1), mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
    for (const Scale *scale = first; scale <= last; scale++) {
        double x = log(size_in_fit(fit, scale) / size_in_fit(fit, first));
        double y = log((double)scale->count / (double)first->count);
        mean_x += x / n;
        mean_y += y / n;
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    xx -= n * mean_x * mean_x;
    xy -= n * mean_x * mean_y;
    yy -= n * mean_y * mean_y;
    double residue = fmax(yy - xy * xy / xx, 0), scatter = residue / fmax(n - 2, 1);
    fit->dimension = 0 - xy / xx;
    fit->standard_error = n > 2 ? sqrt(scatter / xx) : NAN;
    fit->r_squared = yy > 0 ? 1 - residue / yy : 1;
    fit->log_count_at_1 = log((double)first->count) + mean_y +
                          fit->dimension * (log(size_in_fit(fit, first)) + mean_x);
    return (scatter + least_scatter * least_scatter) / xx;
}

static bool is_too_fine(const Counts *counts, const Scale *scale) {
    if (counts->distinct > 0)
        return scale->count * MIN_POINTS_A_BOX > counts->distinct;
    return local_slope(scale + 1) < -log2(barely_fewer);
}

/* A solid shape fills its bounds at every size, and that is no saturation. */
static bool is_too_coarse(const Scale *scale, const Scale *finest) {
    return scale->span < MIN_SPAN ||
           (scale->span >= MIN_FULL_SPAN && scale->fill >= full && finest->fill < full);
}

/* Narrows the fit to the scales that are not saturated. */
static void drop_saturated(const Counts *counts, Fit *fit) {
    const Scale *scales = counts->scales;
    size_t first = fit->first;
    while (first < fit->last && is_too_fine(counts, &scales[first]))
        first++;
    size_t last = first;
    while (last < fit->last && !is_too_coarse(&scales[last + 1], &scales[first]))
        last++;
    fit->is_saturated = last - first + 1 < MIN_SCALES;
    while (last - first + 1 < MIN_SCALES && last < fit->last && scales[last].span > 1)
        last++;
    while (last - first + 1 < MIN_SCALES && first > fit->first)
        first--;
    fit->first = first;
    fit->last = last;
}

/* Takes the stretch of the fit's scales whose slope is the least in doubt, if any has a slope. */
static void take_straightest(const Scale *scales, Fit *fit) {
    const Fit whole = *fit;
    size_t steps =
        whole.last - whole.first < MIN_STRETCH ? whole.last - whole.first : MIN_STRETCH - 1;
    double least_doubt = INFINITY;
    for (size_t first = whole.first; first + steps <= whole.last; first++) {
        for (size_t last = first + steps; last <= whole.last; last++) {
            Fit stretch = {first, last, .uses_fitted_sizes = true,
                           .is_saturated = whole.is_saturated};
            double doubt = regress(scales, &stretch);
            if (doubt < least_doubt) {
                least_doubt = doubt;
                *fit = stretch;
            }
        }
    }
}

bool fit_counts(const Counts *counts, Window window, Fit *fit, Failure *failure) {
    const double rounding = 1e-5; /* sizes may be typed as they were printed */
    const Scale *scales = counts->scales;
    size_t first = 0, end = counts->length;
    while (first < end && scales[first].size < window.least * (1 - rounding))
        first++;
    while (end > first && scales[end - 1].size > window.greatest * (1 + rounding))
        end--;
    if (end - first < 2)
        return FAIL(failure,
                    "a fit needs two sizes, but its window holds %zu of those from %g to %g",
                    end - first, scales[0].size, scales[counts->length - 1].size);

    *fit = (Fit){.first = first, .last = end - 1};
    if (window.is_automatic)
        drop_saturated(counts, fit);
    regress(scales, fit);
    const Fit whole = *fit;
    if (window.is_automatic)
        take_straightest(scales, fit);
    fit->whole_first = whole.first;
    fit->whole_last = whole.last;
    fit->whole_dimension = whole.dimension;
    return true;
}
