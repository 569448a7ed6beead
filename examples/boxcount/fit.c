/* An automatic fit leaves out saturated sizes. It then takes the longest straight run near the fine
 * end, or else all that remain: a straight run among coarse sizes is too often luck, and makes the
 * result jump between similar images.
 *
 * The constants brought the most of some 4,000 lines, solids, fractals and chaos games within 0.03
 * or 0.06 of the truth, while crops of real images kept their dimension. tests/boxcount/accuracy.py
 * measures them again. */
#include "fit.h"

#include <math.h>

typedef struct Rule {
    uint64_t min_span; /* boxes across the shape */
    size_t min_run;    /* sizes */
    double max_spread; /* of a straight run's local slopes */
} Rule;

/* Pixels flatten the curve's fine end about as much as the outline steepens its coarse end, so
 * lines and small shapes keep both. Large shapes and points do better without the coarse end. */
static const Rule for_pixels = {2, 5, 0.1}, for_large_shapes = {4, 5, 0.1},
                  for_points = {6, 4, 0.05};
static const double line_like = 1.2; /* a dimension */

enum {
    LARGE_SPAN = 256,     /* above it, 7 sizes remain without the coarse end */
    MIN_SCALES = 3,       /* taken even if they are saturated */
    MIN_POINTS_A_BOX = 4, /* with fewer, a sample misses boxes that its shape touches */
    MIN_FULL_SPAN = 8,    /* with fewer, even a sponge fills its bounds */
    MIN_FULL_COUNT = 4,   /* with fewer, even a line does */
    RUN_STARTS = 4,       /* enough to pass over details that are drawn 8 pixels wide */
    MIN_HALF = 4          /* sizes; the slope of fewer is too rough to show a bend */
};
static const double barely_fewer = 0.75; /* of the boxes at half the size: pixels stand alone */
static const double sparse = 0.2, mostly_full = 0.8, full = 0.99; /* shares of the bounds' boxes */
static const double first_weight = 0.5; /* pixels, or a lack of points, bend the finest size most */
static const double clear_bend = 0.25;  /* exact fractals' halves differ by less */

Mark mark_of(const Fit *fit, const Scale *scales, size_t index) {
    const Scale *scale = &scales[index];
    bool is_inside = index >= fit->first && index <= fit->last;
    if (!is_inside || !fit->is_automatic)
        return (Mark){scale->size, scale->count, is_inside};
    return (Mark){scale->fitted_size, scale->fitted_count, index == fit->first ? first_weight : 1};
}

double local_slope(const Scale *scale) {
    return log((double)scale[-1].count / (double)scale->count) / log(scale->size / scale[-1].size);
}

static double fitted_slope(const Scale *scale) {
    return log((double)scale[-1].fitted_count / (double)scale->fitted_count) /
           log(scale->fitted_size / scale[-1].fitted_size);
}

/* Completes the fit over its scales. */
static void regress(const Scale *scales, Fit *fit) {
    const Mark origin = mark_of(fit, scales, fit->first);
    double total = 0, sum_x = 0, sum_y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = fit->first; i <= fit->last; i++) {
        Mark mark = mark_of(fit, scales, i);
        double x = log(mark.size / origin.size), y = log((double)mark.count / (double)origin.count);
        total += mark.weight;
        sum_x += mark.weight * x;
        sum_y += mark.weight * y;
        xx += mark.weight * x * x;
        xy += mark.weight * x * y;
        yy += mark.weight * y * y;
    }
    xx -= sum_x * sum_x / total;
    xy -= sum_x * sum_y / total;
    yy -= sum_y * sum_y / total;
    double residue = fmax(yy - xy * xy / xx, 0), freedom = (double)(fit->last - fit->first - 1);
    fit->dimension = 0 - xy / xx;
    fit->standard_error = freedom > 0 ? sqrt(residue / freedom / xx) : NAN;
    fit->r_squared = yy > 0 ? 1 - residue / yy : 1;
    fit->log_count_at_1 = log((double)origin.count) + sum_y / total +
                          fit->dimension * (log(origin.size) + sum_x / total);
}

/* ---- The automatic window ---- */

static bool is_too_fine(const Counts *counts, const Scale *scale) {
    if (counts->distinct > 0)
        return scale->fitted_count * MIN_POINTS_A_BOX > counts->distinct;
    return (double)scale[1].fitted_count / (double)scale->fitted_count >
           pow(barely_fewer, log2(scale[1].size / scale->size));
}

/* A solid shape fills its bounds at every size, and that is no saturation. */
static bool hides_gaps(const Scale *scale, const Scale *finest) {
    if (finest->fill < sparse)
        return scale->fill >= mostly_full && scale->fitted_count >= MIN_FULL_COUNT;
    return finest->fill < full && scale->fill >= full && scale->span >= MIN_FULL_SPAN;
}

static void drop_saturated(const Counts *counts, Rule rule, Fit *fit) {
    const Scale *scales = counts->scales;
    size_t first = fit->first;
    while (first < fit->last && is_too_fine(counts, &scales[first]))
        first++;
    size_t last = first;
    while (last < fit->last && scales[last + 1].span >= rule.min_span &&
           !hides_gaps(&scales[last + 1], &scales[first]))
        last++;
    fit->is_saturated = last - first + 1 < MIN_SCALES;
    while (last - first + 1 < MIN_SCALES && last < fit->last && scales[last].span > 1)
        last++;
    while (last - first + 1 < MIN_SCALES && first > fit->first)
        first--;
    fit->first = first;
    fit->last = last;
}

static double slope_spread(const Scale *run, size_t length) {
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 1; i < length; i++) {
        least = fmin(least, fitted_slope(&run[i]));
        greatest = fmax(greatest, fitted_slope(&run[i]));
    }
    return fabs(greatest - least);
}

/* Of equally long runs the straightest wins. */
static void take_straight_run(const Scale *scales, Rule rule, Fit *fit) {
    const size_t begin = fit->first, end = fit->last + 1;
    for (size_t length = end - begin; length >= rule.min_run && !fit->is_straight; length--) {
        for (size_t first = begin; first < begin + RUN_STARTS && first + length <= end; first++) {
            double spread = slope_spread(&scales[first], length);
            if (spread < rule.max_spread) {
                rule.max_spread = spread;
                fit->is_straight = true;
                fit->first = first;
                fit->last = first + length - 1;
            }
        }
    }
}

static void narrow(const Counts *counts, Rule rule, Fit *fit) {
    drop_saturated(counts, rule, fit);
    take_straight_run(counts->scales, rule, fit);
    /* A shape within one box has the same fitted size throughout, and so no slope. */
    fit->is_automatic =
        counts->scales[fit->last].fitted_size > counts->scales[fit->first].fitted_size;
}

static Rule choose_rule(const Counts *counts, Fit trial) {
    if (counts->distinct > 0)
        return for_points;
    trial.is_automatic = true;
    drop_saturated(counts, for_pixels, &trial);
    regress(counts->scales, &trial);
    bool is_large = counts->scales[trial.first].span > LARGE_SPAN;
    return is_large && trial.dimension > line_like ? for_large_shapes : for_pixels;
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
        narrow(counts, choose_rule(counts, *fit), fit);
    regress(scales, fit);
    return true;
}

bool is_bent(const Fit *fit, const Scale *scales, Fit halves[2]) {
    size_t middle = (fit->first + fit->last) / 2;
    if (middle - fit->first + 1 < MIN_HALF)
        return false;
    halves[0] = halves[1] = *fit;
    halves[0].last = halves[1].first = middle;
    regress(scales, &halves[0]);
    regress(scales, &halves[1]);
    return fabs(halves[0].dimension - halves[1].dimension) > clear_bend;
}
