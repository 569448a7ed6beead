/* A box that a shape only grazes counts as much as a full one, which bends the curve by terms of
 * the outline and of the pixels. An automatic fit therefore takes the mean size of the boxes'
 * contents for theirs. Count times size is then a digital line's length at every scale, and count
 * times size squared is a solid's area but for its corners.
 *
 * It leaves out saturated sizes, and takes a straight run at either end of the rest, or else all of
 * them: a run in the middle is too often luck, and makes the result jump between similar images.
 *
 * The constants were tuned on some 2,000 lines, solids, fractals and chaos games, while crops of a
 * real image kept their dimension. tests/boxcount/accuracy.py measures them on others. */
#include "window.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_SCALES = 3,       /* taken even if they are saturated */
    MIN_RUN = 5,          /* fewer sizes often agree by luck */
    ENOUGH_SCALES = 6,    /* above it, a size that is only a little bent can be spared */
    MIN_POINTS_A_BOX = 4, /* with fewer, a sample misses boxes that its shape touches */
    MIN_DOTS_A_BOX = 32,  /* the same for scattered pixels, whose gaps are not made up for */
    MIN_PIXELS_A_BOX = 2, /* with fewer, boxes show the pixels more than the shape */
    MIN_SAMPLE_SPAN = 4   /* boxes across; fewer show a sample's outline more than its inside */
};

static const Range no_run = {1, 0};

static Range longer(Range a, Range b) {
    return length_of(a) > length_of(b) ? a : b;
}

/* Points or pixels a box. */
static double population(const Counts *counts, size_t index) {
    return (double)counts->distinct / mean_count(counts, index);
}

/* ---- Fitted sizes ---- */

static int longer_first(const void *a, const void *b) {
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* The geometric mean of the contents' `count` longest sides. */
static double content_size(const Scale *scale, int count) {
    double sides[AXES], product = 1;
    memcpy(sides, scale->sides, sizeof sides);
    qsort(sides, AXES, sizeof *sides, longer_first);
    for (int i = 0; i < count; i++)
        product *= sides[i];
    return pow(product, 1.0 / count);
}

static bool has_measured_pixels(const Counts *counts) {
    return counts->are_halvings && !counts->is_sample;
}

/* How many times smaller the contents are than any line's would be. Above 1, they are specks. */
static double speckiness(const Counts *counts, const Scale *scale) {
    return has_measured_pixels(counts) ? scale->size / counts->axes / content_size(scale, 1) : 1;
}

/* Specks pull the mean down, so it is raised to a line's, and until a box holds its pixels. */
static void mark_contents(const Counts *counts, int sides, Mark *marks) {
    const double pixel = has_measured_pixels(counts) ? counts->scales[0].size : 0;
    for (size_t i = 0; i < counts->length; i++) {
        const Scale *scale = &counts->scales[i];
        double size = content_size(scale, sides) * fmax(1, speckiness(counts, scale));
        size = fmax(size, pixel * pow(population(counts, i), 1.0 / counts->axes));
        marks[i] = (Mark){scale->size, size, mean_count(counts, i)};
    }
}

/* A line is measured by its contents' longest side, a surface by two and a solid by three. */
static void mark_scales(const Counts *counts, Range range, Mark *marks) {
    const double nearly = 0.3; /* as far as its outline lowers a solid's first estimate */
    mark_contents(counts, 1, marks);
    double sides = regress(marks, range).dimension + nearly;
    if (sides >= 2)
        mark_contents(counts, (int)fmin(sides, counts->axes), marks);
}

/* ---- Saturation ---- */

static bool is_scattered(const Counts *counts) {
    const double barely_falling = 0.4; /* a local slope */
    bool has_specks = !counts->are_halvings && local_slope(&counts->scales[1]) < barely_falling;
    for (size_t i = 0; i < counts->length; i++)
        has_specks |= speckiness(counts, &counts->scales[i]) > 1;
    return has_specks;
}

/* A solid shape fills its bounds at every size, and that is no saturation. */
static bool hides_gaps(const Scale *scale, const Scale *finest) {
    const double sparse = 0.2, mostly_full = 0.8, full = 0.99; /* shares of the bounds' boxes */
    return scale->is_broad && finest->fill < mostly_full &&
           scale->fill >= (finest->fill < sparse ? mostly_full : full);
}

static Range unsaturated(const Counts *counts, Range range) {
    const int least = counts->is_sample ? MIN_POINTS_A_BOX : is_scattered(counts) * MIN_DOTS_A_BOX;
    while (range.first < range.last && population(counts, range.first) < least)
        range.first++;
    size_t last = range.first;
    while (last < range.last && counts->scales[last].span > 1 &&
           !hides_gaps(&counts->scales[last + 1], &counts->scales[range.first]))
        last++;
    return (Range){range.first, last};
}

static Range widened(Range range, Range limits) {
    while (length_of(range) < MIN_SCALES && range.last < limits.last)
        range.last++;
    while (length_of(range) < MIN_SCALES && range.first > limits.first)
        range.first--;
    return range;
}

/* ---- Straight runs ---- */

static bool is_line_like(const Mark *marks, Range range) {
    return regress(marks, range).dimension < 1.2;
}

/* Whether the slope falls short of that of space by no more than an outline explains. */
static bool is_solid(const Counts *counts, const Mark *marks, Range range) {
    const double outline = 1.75; /* over the boxes across; a square on its tip has the most */
    for (size_t i = range.first + 1; i <= range.last; i++) {
        double span = (double)counts->scales[i].span;
        if ((span >= BROAD_SPAN || i == range.first + 1) &&
            fitted_slope(&marks[i]) < counts->axes - outline / span)
            return false;
    }
    return true;
}

/* The sizes from the finest on at which the shape fills space. The first step may be too short to
 * tell, so the second speaks for it. */
static Range solid_run(const Counts *counts, const Mark *marks, Range range) {
    const double solid = counts->axes - 0.05;
    Range run = {range.first, range.first};
    if (length_of(range) >= MIN_SCALES && fitted_slope(&marks[range.first + 2]) > solid)
        run.last++;
    while (run.last < range.last && fitted_slope(&marks[run.last + 1]) > solid)
        run.last++;
    return run;
}

/* The longest run from the finest size, if it has a third of the range. */
static Range fine_run(const Mark *marks, Range range) {
    const double scatter = 0.08;
    Range run = {range.first, range.first};
    for (double least = INFINITY, greatest = -INFINITY; run.last < range.last; run.last++) {
        least = fmin(least, fitted_slope(&marks[run.last + 1]));
        greatest = fmax(greatest, fitted_slope(&marks[run.last + 1]));
        if (greatest - least >= scatter)
            break;
    }
    return length_of(run) >= MIN_RUN && 3 * (length_of(run) - 1) >= length_of(range) ? run : no_run;
}

/* Where a shape is drawn with some thickness, the slope starts high, and its excess over the last
 * one then about halves with each size. Above `steep` it shrinks more slowly. */
static bool falls_as_thickness(const Mark *mark, const Mark *last, double noise) {
    const double steep = 0.5, first_excess = 0.7, decay = 0.55, wobble = 0.06;
    const double slope = fitted_slope(last);
    bool falls = fitted_slope(mark) > slope;
    for (; mark < last && fitted_slope(mark) > slope + steep; mark++)
        falls &= fitted_slope(mark + 1) < fitted_slope(mark) + wobble;
    for (double excess = first_excess; mark < last; mark++) {
        falls &= fitted_slope(mark) - slope < excess + noise;
        excess *= decay;
    }
    return falls;
}

/* The run up to the coarsest size, if the slope settles there or the run has half of the range. */
static Range coarse_run(const Mark *marks, Range range) {
    const double scatter = 0.02, last_fall = 0.06; /* a size; a small Koch curve's is 0.07 */
    const Mark *last = &marks[range.last];
    const double slope = fitted_slope(last);
    if (length_of(range) <= MIN_SCALES || fabs(fitted_slope(last - 1) - slope) > last_fall ||
        fabs(fitted_slope(last - 2) - slope) > 2 * last_fall)
        return no_run;
    Range run = {range.last + 1 - MIN_SCALES, range.last};
    while (run.first > range.first && fabs(fitted_slope(&marks[run.first]) - slope) < scatter)
        run.first--;
    bool is_long = 2 * length_of(run) + (length_of(run) >= MIN_RUN) > length_of(range);
    /* A longer run is surer, and a few boxes more may bend the sizes just before it. */
    double noise = length_of(run) >= MIN_RUN ? last_fall : scatter;
    return is_long || falls_as_thickness(&marks[range.first + 1], last, noise) ? run : no_run;
}

/* A shape that is solid at fine sizes alone shows there how thickly it is drawn, so those leave the
 * range. A sample's few sizes would agree by luck, unless it has a line's many. */
static Range straight_run(const Counts *counts, const Mark *marks, Range *range) {
    if (counts->is_sample)
        return is_line_like(marks, *range) ? coarse_run(marks, *range) : no_run;
    const Range solid = solid_run(counts, marks, *range);
    if (is_solid(counts, marks, *range))
        return longer(widened(solid, *range), fine_run(marks, *range));
    if (length_of((Range){solid.last, range->last}) >= MIN_RUN)
        range->first = solid.last;
    return longer(fine_run(marks, *range), coarse_run(marks, *range));
}

/* ---- Without a straight run, the ends that bend most are left out ---- */

static Range trim_sample(const Counts *counts, const Mark *marks, Range range) {
    if (is_line_like(marks, range)) /* it has no outline but its ends */
        return range;
    while (length_of(range) > MIN_SCALES && counts->scales[range.last].span < MIN_SAMPLE_SPAN)
        range.last--;
    return range;
}

static Range trim_pixels(const Counts *counts, const Mark *marks, Range range) {
    const double dotted = 0.85; /* of the slope, where pixels do not touch; a sponge keeps 0.88 */
    for (; length_of(range) > ENOUGH_SCALES; range.first++) {
        const Range rest = {range.first + 1, range.last};
        if (population(counts, range.first) >= MIN_PIXELS_A_BOX &&
            fitted_slope(&marks[rest.first]) > dotted * regress(marks, rest).dimension)
            break;
    }
    return range;
}

Range choose_window(const Counts *counts, Range limits, Mark *marks, Choice *choice) {
    const double leap = 0.75; /* of the last slope, as where a ring fills its four boxes */
    const Range clear = unsaturated(counts, limits);
    Range range = widened(clear, limits);
    mark_scales(counts, range, marks);
    if (length_of(range) >= ENOUGH_SCALES &&
        fitted_slope(&marks[range.last]) > fitted_slope(&marks[range.last - 1]) + leap)
        range.last--;
    const Range run = straight_run(counts, marks, &range);
    *choice = length_of(clear) < MIN_SCALES ? CHOICE_SATURATED
              : length_of(run) > 0          ? CHOICE_STRAIGHT
                                            : CHOICE_UNSATURATED;
    if (length_of(run) > 0)
        return run;
    if (counts->is_sample)
        return trim_sample(counts, marks, range);
    return counts->are_halvings ? trim_pixels(counts, marks, range) : range;
}
