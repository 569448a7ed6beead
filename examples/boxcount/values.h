/* The values that an image holds, and the samples that stand for a range of them. A value is a
 * sample with the file's slope and intercept applied; long doubles keep 64-bit labels apart. */
#ifndef UNISORT_BOXCOUNT_VALUES_H
#define UNISORT_BOXCOUNT_VALUES_H

#include "counter.h"

enum { MAX_LISTED_VALUES = 32 };

typedef struct Values {
    size_t count;                              /* MAX_LISTED_VALUES + 1 stands for any more */
    long double listed[MAX_LISTED_VALUES + 1]; /* ascending */
} Values;

/* NaN is no value. */
void list_values(const Image *image, Values *values);

/* The highest value of the darker class. It is scikit-image's: whole numbers get a bin each, and
 * others 256 bins over their range. */
bool otsu_threshold(const Image *image, long double *threshold, Failure *failure);

/* The samples with values above `low` and up to `high`. False if the type has no such sample. */
bool select_values(const Image *image, long double low, long double high, Selection *selection);

bool is_selected(const Image *image, Selection selection, uint64_t index);

#endif
