/* The dimension: the slope of log count against log size, by least squares. */
#ifndef UNISORT_BOXCOUNT_FIT_H
#define UNISORT_BOXCOUNT_FIT_H

#include "failure.h"
#include "window.h"

/* The sizes to fit. An automatic window lies within them. */
typedef struct Window {
    bool is_automatic;
    double least, greatest;
} Window;

typedef struct Fit {
    Choice choice;
    bool is_of_halvings; /* and not of the table's counts */
    size_t length;
    Mark marks[MAX_SIZES];
    Line line;
} Fit;

/* An automatic fit takes the `halvings`, if there are any. */
bool fit_counts(const Counts *table, const Counts *halvings, Window window, Fit *fit,
                Failure *failure);

/* If the fit's finer and coarser halves have clearly different slopes, gives those and the mark
 * that both share. Otherwise NULL. */
const Mark *find_bend(const Fit *fit, double slopes[2]);

#endif
