/* One measurement, and the forms in which it is shown. */
#ifndef UNISORT_BOXCOUNT_RESULT_H
#define UNISORT_BOXCOUNT_RESULT_H

#include "fit.h"
#include "foreground.h"

typedef struct Result {
    const char *file;
    uint64_t frame; /* from 1; 0 if the file has only one */
    const char *device;
    uint32_t axes;

    bool are_points;
    size_t columns[AXES];

    uint64_t shape[AXES];
    double spacing[AXES];
    bool is_resampled;
    uint64_t counted_shape[AXES];
    Foreground foreground;
    double share;
    double true_dimension; /* of a generated fractal; else 0 */

    bool from_bounds;
    uint32_t shifts;
    Counts counts;
    Counts halvings;
    Fit fit;
} Result;

void print_table(const Result *result);
void print_json(const Result *result);

/* All results go into one plot. */
bool write_plot(const char *path, const Result *results, size_t count, Failure *failure);

#endif
