/* Pictures and volumes from PNG, TIFF, NIfTI and .npy files, as one grey sample a pixel. */
#ifndef UNISORT_EXAMPLES_IMAGE_H
#define UNISORT_EXAMPLES_IMAGE_H

#include <unisort/unisort.h>

#include "format.h"

enum { X, Y, Z, AXES };

typedef struct Image {
    FileFormat format;
    /* X is the axis that runs fastest in memory: a picture's columns, NIfTI's i and NumPy's last.
     * A picture has one plane along Z. */
    uint64_t shape[AXES];
    uint64_t frames;   /* whole volumes, one after another: a file's times and channels */
    unisort_type type; /* as stored, but bool and fewer than 8 bits are U8, and F16 is F32 */
    void *samples;     /* in this machine's byte order, aligned to 64 bytes */

    double slope, intercept; /* a sample stands for slope * sample + intercept */
    double spacing[AXES];    /* a voxel's sides in any one unit; 1 where the file does not say */
    double no_data;          /* the sample that marks a missing pixel; NaN if there is none */
    bool high_is_dark;       /* the file asks that higher samples be shown darker */
    /* Either of these means that pixels which differed may now be equal. */
    bool had_colour;       /* turned into luma */
    bool had_transparency; /* laid on a plain ground */
} Image;

/* The format is told by the file's contents. `failure` names the file. */
bool image_load(const char *path, Image *image, Failure *failure);

/* Harmless on an image that is zeroed, or that failed to load. */
void image_free(Image *image);

/* Drops all frames but one, which is counted from 0. */
void image_keep_frame(Image *image, uint64_t frame);

/* If some pixels have no data, makes the samples doubles, and those pixels NaN. */
bool image_no_data_to_nan(Image *image, Failure *failure);

/* Of one frame. */
static inline uint64_t image_count(const Image *image) {
    return image->shape[X] * image->shape[Y] * image->shape[Z];
}

/* As stored, without slope and intercept. */
double image_sample(const Image *image, uint64_t index);

/* Likewise, and quicker for many. */
void image_samples(const Image *image, uint64_t first, size_t count, double *samples);

/* Makes room for the samples that `shape`, `frames` and `type` describe, and leaves them unset. */
bool image_allocate(Image *image, Failure *failure);

#endif
