#include "foreground.h"

#include <math.h>
#include <stdio.h>

#include "values.h"

/* A drawing with smoothed edges can have as few as 5 greys. A volume with few values has labels. */
enum { MAX_PICTURE_LABELS = 4 };

static bool is_picture_file(const Image *image) {
    return image->format == FORMAT_PNG || image->format == FORMAT_TIFF;
}

static bool wants_high(const Image *image, Tone tone) {
    return tone == TONE_UNSTATED || (tone == TONE_DARK) == image->high_is_dark;
}

/* Whole numbers are printed in full, since they may be labels. */
static int digits_of(long double value) {
    return value == roundl(value) ? 20 : 7;
}

static bool fail_empty(const Foreground *foreground, Failure *failure) {
    return FAIL(failure, "there is no foreground by the rule: %s", foreground->rule);
}

static bool choose_side(const Image *image, Tone tone, long double threshold, const char *reason,
                        Foreground *foreground, Failure *failure) {
    bool is_high = wants_high(image, tone);
    snprintf(foreground->rule, sizeof foreground->rule, "value %s %.*Lg (%s)",
             is_high ? ">" : "<=", digits_of(threshold), threshold, reason);
    return select_values(image, is_high ? threshold : -INFINITY, is_high ? INFINITY : threshold,
                         &foreground->selection) ||
           fail_empty(foreground, failure);
}

/* A label may be typed as it was printed, to 7 digits. */
static bool choose_label(const Image *image, long double label, Foreground *foreground,
                         Failure *failure) {
    long double slack = fminl(5e-7L * fabsl(label), 0.25L * fabs(image->slope));
    snprintf(foreground->rule, sizeof foreground->rule, "value = %.*Lg (--label)", digits_of(label),
             label);
    return select_values(image, nextafterl(label - slack, -INFINITY), label + slack,
                         &foreground->selection) ||
           fail_empty(foreground, failure);
}

static bool ask_for_label(const Values *values, Failure *failure) {
    char list[256];
    size_t used = 0, shown = 0;
    for (; shown < values->count && used + 32 < sizeof list; shown++)
        used += snprintf(list + used, sizeof list - used, "%s%.*Lg", shown ? ", " : "",
                         digits_of(values->listed[shown]), values->listed[shown]);
    return FAIL(failure,
                "it holds the %zu labels %s%s; choose one with --label, or give --threshold",
                values->count, list, shown < values->count ? ", ..." : "");
}

/* With one value the image is blank or full, and 0 is blank. */
static bool choose_of_two(const Image *image, Tone tone, const Values *values,
                          Foreground *foreground, Failure *failure) {
    bool is_high = wants_high(image, tone);
    if (values->count == 0 || (values->count == 1 && (values->listed[0] == 0) == is_high))
        return FAIL(failure, "there is no foreground: every value is %Lg",
                    values->count ? values->listed[0] : NAN);
    long double value = values->listed[is_high ? values->count - 1 : 0];
    snprintf(foreground->rule, sizeof foreground->rule, "value = %.*Lg (the %s)", digits_of(value),
             value,
             values->count == 1 ? "only one"
             : is_high          ? "higher of two"
                                : "lower of two");
    return select_values(image, nextafterl(value, -INFINITY), value, &foreground->selection) ||
           fail_empty(foreground, failure);
}

bool choose_foreground(const Image *image, Wish wish, Foreground *foreground, Failure *failure) {
    if (wish.has_label)
        return choose_label(image, wish.value, foreground, failure);
    /* The float nearest 0.1 is not above a threshold of 0.1. */
    if (wish.has_threshold && image->slope == 1 && image->intercept == 0)
        wish.value = image->type == UNISORT_F32   ? (float)wish.value
                     : image->type == UNISORT_F64 ? (double)wish.value
                                                  : wish.value;
    if (wish.has_threshold)
        return choose_side(image, wish.tone, wish.value, "--threshold", foreground, failure);

    Values values;
    list_values(image, &values);
    if (values.count <= 2)
        return choose_of_two(image, wish.tone, &values, foreground, failure);
    if (wish.tone == TONE_UNSTATED) {
        if (values.count <= (image->shape[Z] > 1 ? MAX_LISTED_VALUES : MAX_PICTURE_LABELS))
            return ask_for_label(&values, failure);
        if (!is_picture_file(image) && image->shape[Z] == 1 && image->shape[Y] > 1 &&
            smaller(image->shape[X], image->shape[Y]) <= AXES)
            return FAIL(failure,
                        "this looks like a list of points; give --points, or else --threshold");
    }
    long double threshold;
    return otsu_threshold(image, &threshold, failure) &&
           choose_side(image, wish.tone, threshold, "Otsu's threshold", foreground, failure);
}

/* ---- Shape or ground? ---- */

/* The foreground's share of the pixels that lie `depth` in from the edge, over all planes. */
static double ring_share(const Image *image, Selection selection, uint64_t depth) {
    uint64_t width = image->shape[X], height = image->shape[Y], seen = 0, selected = 0;
    if (smaller(width, height) < 2 * depth + 2)
        return 0;
    for (uint64_t z = 0; z < image->shape[Z]; z++) {
        for (uint64_t y = depth; y < height - depth; y++) {
            bool is_side = y > depth && y + 1 < height - depth;
            for (uint64_t x = depth; x < width - depth; x += is_side ? width - 2 * depth - 1 : 1) {
                seen++;
                selected += is_selected(image, selection, (z * height + y) * width + x);
            }
        }
    }
    return (double)selected / (double)seen;
}

/* A ground surrounds the picture, or has most of it and much of its edge. But a porous shape that
 * is cropped to its own outline, as a Sierpinski carpet, has holes straight behind its edge. */
static bool looks_like_ground(const Image *image, Selection selection, double share) {
    double edge = ring_share(image, selection, 0), behind = ring_share(image, selection, 1);
    if (share == 1 || (edge == 1 && behind > 0.5 && behind < 0.75 && share < 0.75))
        return false;
    return edge >= 0.9 || (edge > 0.25 && share > 0.5);
}

bool check_foreground(const Image *image, Wish wish, const Foreground *foreground, double share,
                      Failure *failure) {
    if (share == 0)
        return fail_empty(foreground, failure);
    if (wish.has_label || wish.has_threshold || wish.tone != TONE_UNSTATED ||
        !is_picture_file(image) || !looks_like_ground(image, foreground->selection, share))
        return true;
    const char *ground = image->high_is_dark ? "dark" : "light",
               *shape = image->high_is_dark ? "light" : "dark";
    return FAIL(failure,
                "this looks like a %s shape on a %s ground (%.0f%% is %s); give --foreground %s to "
                "measure that shape, or --foreground %s",
                shape, ground, 100 * share, ground, shape, ground);
}
