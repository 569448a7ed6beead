#include "cubic.h"

#include <math.h>
#include <string.h>

static const double equal_sides = 1.001; /* files round their resolutions */
static const double max_bytes = 0x1p33;

static uint64_t nearest(const Image *image, const Image *cubic, int axis, uint64_t place) {
    return (uint64_t)(((double)place + 0.5) * (double)image->shape[axis] /
                      (double)cubic->shape[axis]);
}

static void resample(const Image *image, const Image *cubic) {
    size_t size = unisort_type_size(image->type);
    char *to = cubic->samples;
    for (uint64_t z = 0; z < cubic->shape[Z]; z++) {
        for (uint64_t y = 0; y < cubic->shape[Y]; y++, to += cubic->shape[X] * size) {
            uint64_t row =
                nearest(image, cubic, Z, z) * image->shape[Y] + nearest(image, cubic, Y, y);
            const char *from = (const char *)image->samples + row * image->shape[X] * size;
            if (cubic->shape[X] == image->shape[X]) {
                memcpy(to, from, cubic->shape[X] * size);
                continue;
            }
            for (uint64_t x = 0; x < cubic->shape[X]; x++)
                memcpy(to + x * size, from + nearest(image, cubic, X, x) * size, size);
        }
    }
}

bool resample_to_cubes(const Image *image, Image *cubic, double *stretch, Failure *failure) {
    double shortest = INFINITY, longest = 0;
    for (int axis = X; axis < AXES; axis++) {
        if (image->shape[axis] > 1) {
            shortest = fmin(shortest, image->spacing[axis]);
            longest = fmax(longest, image->spacing[axis]);
        }
    }
    *cubic = *image;
    cubic->samples = NULL;
    *stretch = longest > shortest * equal_sides ? longest / shortest : 1;
    if (*stretch == 1)
        return true;

    double sides[AXES], bytes = (double)unisort_type_size(image->type);
    for (int axis = X; axis < AXES; axis++) {
        double length = (double)image->shape[axis];
        sides[axis] = length > 1 ? round(length * image->spacing[axis] / shortest) : 1;
        bytes *= sides[axis];
    }
    if (!(bytes <= max_bytes))
        return FAIL(
            failure,
            "its voxels of %g x %g x %g would take over 8 GiB as cubes; give the true sides "
            "with --spacing, or resample it",
            image->spacing[X], image->spacing[Y], image->spacing[Z]);
    for (int axis = X; axis < AXES; axis++)
        cubic->shape[axis] = (uint64_t)sides[axis];
    if (!image_allocate(cubic, failure))
        return false;
    resample(image, cubic);
    return true;
}
