/* A box that a shape only grazes counts as much as a full one, which bends the curve by terms of
 * the outline and of the pixels. An automatic fit therefore takes the mean size of the boxes'
 * contents for theirs. Count times size is then a digital line's length at every scale, and count
 * times size squared is a solid's area but for its corners.
 *
 * It leaves out saturated sizes, and takes a straight run at either end of the rest, or else all of
 * them: a run in the middle is too often luck, and makes the result jump between similar images.
 * The constants were tuned on the kinds of shape in tests/boxcount/accuracy.py, with other seeds.
 */
#include "window.h"

#include <math.h>
#include <string.h>

enum {
    MIN_SCALES = 3,       /* taken even if they are saturated */
    MIN_RUN = 5,          /* fewer sizes often agree by luck */
    ENOUGH_SCALES = 6,    /* above it, a size that is only a little bent can be spared */
    MIN_POINTS_A_BOX = 4, /* with fewer, a sample misses boxes that its shape touches */
    MIN_PIXELS_A_BOX = 2, /* with fewer, boxes show the pixels more than the shape */
    MIN_INNER_SPAN = 4    /* boxes across; fewer show a shape's outline more than its inside */
};

static const Range no_run = {1, 0};
static const double full = 0.99;     /* a share of the boxes over the bounds */
static const double line_like = 1.2; /* a slope */

/* Points or pixels a box. */
static double population(const Counts *counts, size_t index) {
    return (double)counts->distinct / mean_count(counts, index);
}

/* ---- Fitted sizes ---- */

/* The geometric mean of the contents' `count` longest sides. */
static double content_size(const Scale *scale, int count) {
    const double x = scale->sides[X], y = scale->sides[Y], z = scale->sides[Z];
    const double one = fmax(x, fmax(y, z)), two = fmax(x * y, fmax(x * z, y * z));
    return pow(count == 1 ? one : count == 2 ? two : x * y * z, 1.0 / count);
}

/* Specks pull the mean down, so it is raised until a box holds its pixels. */
static void mark_contents(const Counts *counts, int sides, Mark *marks) {
    const double pixel = counts->are_halvings && !counts->is_sample ? counts->scales[0].size : 0;
    for (size_t i = 0; i < counts->length; i++) {
        double size = content_size(&counts->scales[i], sides);
        size = fmax(size, pixel * pow(population(counts, i), 1.0 / counts->axes));
        marks[i] = (Mark){counts->scales[i].size, size, mean_count(counts, i)};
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

/* A solid shape fills its bounds at every size, and that is no saturation. */
static bool hides_gaps(const Scale *scale, const Scale *finest) {
    const double sparse = 0.2, mostly_full = 0.8; /* shares of the bounds' boxes */
    return scale->is_broad && finest->fill < mostly_full &&
           scale->fill >= (finest->fill < sparse ? mostly_full : full);
}

static Range unsaturated(const Counts *counts, Range range) {
    const bool is_scattered = local_slope(&counts->scales[1]) < 0.4; /* the count barely falls */
    const int least = counts->is_sample ? MIN_POINTS_A_BOX : is_scattered * MIN_PIXELS_A_BOX;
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

/* The sizes from the finest on that are solid. The second step speaks for a short first one. */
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
static bool falls_as_thickness(const Mark *mark, const Mark *last) {
    const double steep = 0.5, first_excess = 0.7, decay = 0.55, wobble = 0.06, noise = 0.04;
    const double slope = fitted_slope(last);
    bool falls = fitted_slope(mark) > slope;
    for (; mark < last && fitted_slope(mark) > slope + steep; mark++)
        falls &= fitted_slope(mark + 1) < fitted_slope(mark) + wobble;
    for (double excess = first_excess; mark < last; mark++, excess *= decay)
        falls &= fitted_slope(mark) - slope < excess + noise;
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
    return is_long || falls_as_thickness(&marks[range.first + 1], last) ? run : no_run;
}

/* Sizes at which only the finest detail is solid show its thickness, and leave the range. */
static Range straight_run(const Counts *counts, const Mark *marks, Range *range) {
    const Range solid = solid_run(counts, marks, *range);
    if (is_solid(counts, marks, *range))
        return widened(solid, *range);
    if (length_of((Range){solid.last, range->last}) >= MIN_RUN)
        range->first = solid.last;
    const Range fine = fine_run(marks, *range), coarse = coarse_run(marks, *range);
    return length_of(fine) > length_of(coarse) ? fine : coarse;
}

/* The sizes at which a texture fills its bounds, each box with an equal share. There are none if
 * enough finer ones show a fractal, which is neither a solid nor a line. */
static Range filled_run(const Counts *counts, Mark *marks, Range range, Range run) {
    const double nearly_full = 0.95; /* a carpet's 8 x 8 boxes have 0.94 */
    const Scale *scales = counts->scales, *start = &scales[run.last];
    while (start > &scales[run.first] && start[-1].fill >= nearly_full)
        start--;
    run.first = (size_t)(start - scales);
    if (scales->fill >= nearly_full || !start->is_broad || length_of(run) < MIN_SCALES ||
        (run.first > solid_run(counts, marks, range).last + MIN_SCALES &&
         (length_of(run) < MIN_RUN || local_slope(start - 1) > line_like)))
        return no_run;
    run.first += start->fill < full;
    const double axes = local_slope(start + 1) > 2.05 ? counts->axes : 2; /* it may be one slice */
    const double boxes = marks[start - scales].count / start->fill;
    for (size_t i = run.first; i <= run.last; i++)
        marks[i].fitted_size = start->size * pow(boxes * scales[i].fill / marks[i].count, 1 / axes);
    return run;
}

/* ---- Without a straight run, the ends that bend most are left out ---- */

static Range trim_outline(const Counts *counts, Range range) {
    while (length_of(range) > MIN_SCALES && counts->scales[range.last].span < MIN_INNER_SPAN)
        range.last--;
    return range;
}

/* A thin, rough shape's contents bend its curve about as far as the boxes do, but the other way. So
 * it is fitted between the two, unless the boxes' own sizes give a far straighter line. */
static Range trim_pixels(const Counts *counts, Mark *marks, Range range, bool is_thin) {
    const double bent = 0.015, dense = 0.85; /* lines and triangles bend less; sponges are 0.91 */
    const Line line = regress(marks, range);
    const bool is_rough = is_thin && range.last >= ENOUGH_SCALES && line.standard_error > bent &&
                          line.dimension < dense * counts->axes;
    const double dotted = is_rough ? 0.95 : 0.9; /* of the slope; more would cut into a sponge */
    range = is_rough ? trim_outline(counts, range) : range;
    Mark plain[MAX_SIZES];
    for (size_t i = 0; is_rough && i < counts->length; i++) {
        plain[i] = (Mark){marks[i].size, marks[i].size, marks[i].count};
        marks[i].fitted_size = marks[i].size * pow(marks[i].fitted_size / marks[i].size, 0.45);
    }
    for (; length_of(range) > (is_rough ? MIN_SCALES : ENOUGH_SCALES); range.first++) {
        const Range head = {range.first, range.first + 2}, rest = {range.first + 1, range.last};
        if (population(counts, range.first) >= MIN_PIXELS_A_BOX &&
            regress(marks, head).dimension > dotted * regress(marks, rest).dimension)
            break;
    }
    if (is_rough && 2 * regress(plain, range).standard_error < regress(marks, range).standard_error)
        memcpy(marks, plain, counts->length * sizeof *marks);
    return range;
}

Range choose_window(const Counts *counts, Range limits, Mark *marks, Choice *choice) {
    const double leap = 0.75; /* of the last slope, as where a ring fills its four boxes */
    const Range clear = unsaturated(counts, limits);
    Range range = widened(clear, limits);
    mark_scales(counts, range, marks);
    Range run = counts->is_sample ? no_run : filled_run(counts, marks, range, limits);
    *choice = CHOICE_FILLED;
    if (length_of(run) > 0)
        return run;
    if (length_of(range) >= ENOUGH_SCALES &&
        fitted_slope(&marks[range.last]) > fitted_slope(&marks[range.last - 1]) + leap)
        range.last--;
    if (!counts->is_sample)
        run = straight_run(counts, marks, &range);
    else if (regress(marks, range).dimension < line_like)
        run = coarse_run(marks, range); /* other samples' few sizes would agree by luck */
    else
        range = trim_outline(counts, range);
    *choice = length_of(clear) < MIN_SCALES ? CHOICE_SATURATED
              : length_of(run) > 0          ? CHOICE_STRAIGHT
                                            : CHOICE_UNSATURATED;
    if (length_of(run) > 0 || counts->is_sample || !counts->are_halvings)
        return length_of(run) > 0 ? run : range;
    const bool is_thin = range.first <= clear.first + 1; /* solid for one step at most */
    return trim_pixels(counts, marks, range, is_thin);
}
