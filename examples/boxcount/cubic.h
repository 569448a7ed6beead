/* Boxes must be cubes in space, also where voxels are not. */
#ifndef UNISORT_BOXCOUNT_CUBIC_H
#define UNISORT_BOXCOUNT_CUBIC_H

#include "image.h"

/* Where the voxels' sides differ, fills `cubic` with cubes of the shortest side, each with the
 * sample nearest its centre. Otherwise it gets no samples. `stretch` is the longest side over the
 * shortest. */
bool resample_to_cubes(const Image *image, Image *cubic, double *stretch, Failure *failure);

#endif
