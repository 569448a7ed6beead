#include "fit.h"

#include <string.h>

static Range within(const Counts *counts, Window window) {
    const double rounding = 1e-5; /* sizes may be typed as they were printed */
    size_t first = 0, end = counts->length;
    while (first < end && counts->scales[first].size < window.least * (1 - rounding))
        first++;
    while (end > first && counts->scales[end - 1].size > window.greatest * (1 + rounding))
        end--;
    return (Range){first, end - 1};
}

bool fit_counts(const Counts *table, const Counts *halvings, Window window, Fit *fit,
                Failure *failure) {
    const Counts *counts = length_of(within(halvings, window)) >= 2 ? halvings : table;
    Range range = within(counts, window);
    if (length_of(range) < 2)
        return FAIL(failure,
                    "a fit needs two sizes, but its window holds %zu of those from %g to %g",
                    length_of(range), table->scales[0].size, table->scales[table->length - 1].size);

    *fit = (Fit){.is_of_halvings = counts->are_halvings};
    if (window.is_automatic)
        range = choose_window(counts, range, fit->marks, &fit->choice);
    /* A shape within one box has the same contents throughout, and so no slope against them. */
    if (fit->marks[range.last].fitted_size <= fit->marks[range.first].fitted_size) {
        fit->choice = CHOICE_GIVEN;
        for (size_t i = range.first; i <= range.last; i++) {
            const Scale *scale = &counts->scales[i];
            fit->marks[i] = (Mark){scale->size, scale->size, mean_count(counts, i)};
        }
    }
    fit->line = regress(fit->marks, range);
    fit->length = length_of(range);
    memmove(fit->marks, fit->marks + range.first, fit->length * sizeof(Mark));
    return true;
}

const Mark *find_bend(const Fit *fit, double slopes[2]) {
    enum { MIN_HALF = 4 };          /* sizes; the slope of fewer is too rough to show a bend */
    const double clear_bend = 0.25; /* exact fractals' halves differ by less */
    size_t middle = (fit->length - 1) / 2;
    if (middle + 1 < MIN_HALF)
        return NULL;
    slopes[0] = regress(fit->marks, (Range){0, middle}).dimension;
    slopes[1] = regress(fit->marks, (Range){middle, fit->length - 1}).dimension;
    return fabs(slopes[0] - slopes[1]) > clear_bend ? &fit->marks[middle] : NULL;
}
