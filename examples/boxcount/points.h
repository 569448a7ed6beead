/* Point clouds from text tables and .npy files. */
#ifndef UNISORT_BOXCOUNT_POINTS_H
#define UNISORT_BOXCOUNT_POINTS_H

#include "image.h"

/* Names from a header, or numbers from 1. */
typedef struct Columns {
    uint32_t count; /* 2 or 3; 0 to let the file decide */
    const char *names[AXES];
} Columns;

typedef struct Points {
    void *coordinates; /* each point's side by side, for the caller to free */
    uint64_t count;
    uint32_t axes;
    uint32_t coordinate_bytes; /* of a float or a double */
    size_t columns[AXES];      /* that were read, from 0 */
} Points;

bool load_points(const char *path, const Columns *columns, Points *points, Failure *failure);

/* In point_text.c. */
bool read_text_points(const char *path, const Columns *columns, Points *points, Failure *failure);

/* Whether `name` is a number from 1 to `count`, and then that column's index. */
bool column_by_number(const char *name, size_t count, size_t *column);

#endif
