#include "points.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_COLUMNS = 64 }; /* an array with longer rows is a picture, or lies on its side */

bool column_by_number(const char *name, size_t count, size_t *column) {
    char *end;
    *column = strtoull(name, &end, 10) - 1;
    return !*end && *column < count;
}

/* An array of two or three long rows has a point in each column. */
static bool take_array(Image *array, const Columns *columns, Points *points, Failure *failure) {
    bool is_turned = array->shape[Y] <= AXES && array->shape[X] > AXES;
    uint64_t width = array->shape[is_turned ? Y : X];
    points->count = array->shape[is_turned ? X : Y];
    if (array->shape[Z] > 1 || width < 2 || (width > MAX_COLUMNS && columns->count == 0))
        return FAIL(failure,
                    "points must be an array of several rows, each with 2 or 3 coordinates");
    points->axes = columns->count ? columns->count : width == 2 ? 2 : 3;
    for (uint32_t axis = 0; axis < points->axes; axis++) {
        points->columns[axis] = axis;
        if (columns->count &&
            !column_by_number(columns->names[axis], width, &points->columns[axis]))
            return FAIL(failure, "the columns are 1 to %" PRIu64 ", not '%s'", width,
                        columns->names[axis]);
    }

    if (array->type >= UNISORT_F32 && !is_turned && width <= AXES && columns->count == 0) {
        points->coordinate_bytes = (uint32_t)unisort_type_size(array->type);
        points->coordinates = array->samples;
        array->samples = NULL;
        return true;
    }
    double *to = points->coordinates = calloc(points->count, points->axes * sizeof(double));
    if (!to)
        return FAIL(failure, "not enough memory for the points");
    for (uint64_t i = 0; i < points->count; i++) {
        for (uint32_t axis = 0; axis < points->axes; axis++) {
            size_t column = points->columns[axis];
            *to++ =
                image_sample(array, is_turned ? column * points->count + i : i * width + column);
        }
    }
    return true;
}

bool load_points(const char *path, const Columns *columns, Points *points, Failure *failure) {
    *points = (Points){.coordinate_bytes = sizeof(double)};
    FileFormat format;
    if (!format_of(path, &format, failure))
        return false;
    if (format == FORMAT_UNKNOWN || format == FORMAT_STREAM)
        return read_text_points(path, columns, points, failure);
    if (format != FORMAT_NPY)
        return FAIL(failure, "this is an image or is gzipped; --points takes plain text and .npy");
    Image array;
    bool done = image_load(path, &array, failure) && take_array(&array, columns, points, failure);
    image_free(&array);
    return done;
}
