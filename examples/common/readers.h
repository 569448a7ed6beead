/* What the readers of each format share. Each reader exists if its library does. */
#ifndef UNISORT_EXAMPLES_READERS_H
#define UNISORT_EXAMPLES_READERS_H

#include "image.h"

/* Each is given a blank image, and may leave samples in it when it fails. */
bool read_png(const char *path, Image *image, Failure *failure);
bool read_tiff(const char *path, Image *image, Failure *failure);
bool read_nifti(const char *path, Image *image, Failure *failure);

enum { DEFLATE_RATIO = 1032 }; /* the most that deflate can compress */

/* Refuses a header that promises more than `held` bytes can unpack to. Doubles cannot overflow. */
bool check_promise(double promised, uint64_t held, double ratio, Failure *failure);

uint64_t file_bytes(const char *path);

float widen_half(uint16_t bits);

/* Samples of the image's type, side by side for each pixel: grey or RGB, then perhaps alpha. */
typedef struct Pixels {
    const void *samples;
    uint64_t count;
    unsigned channels; /* 2 to 4 */
    double full;       /* white, and opaque */
    bool premultiplied;
} Pixels;

/* Writes the pixels' greys into the image, from index `first` on. */
void flatten_pixels(const Pixels *pixels, Image *image, uint64_t first);

#endif
