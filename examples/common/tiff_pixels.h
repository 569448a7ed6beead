/* An open TIFF, and the decoding of its pages. */
#ifndef UNISORT_EXAMPLES_TIFF_PIXELS_H
#define UNISORT_EXAMPLES_TIFF_PIXELS_H

#include <math.h>
#include <tiffio.h>

#include "tiff_stack.h"

/* What all pages of a stack must agree on. */
typedef struct Layout {
    uint32_t width, height;
    uint16_t bits, channels, sample_format, photometric;
} Layout;

typedef struct Tiff {
    TIFF *file;
    uint64_t file_bytes;
    Layout layout;
    Stack stack;
    Image *image;
    Failure *failure;
} Tiff;

/* Decodes the current page, which is the stack's `page`, into the image. */
bool tiff_read_page(const Tiff *tiff, uint64_t page);

/* For a plane that has no page, but follows the first one's bytes. */
bool tiff_read_run_on_plane(const Tiff *tiff, uint64_t page);

/* Fails with what libtiff has reported. */
bool tiff_damaged(const Tiff *tiff);

static inline uint16_t short_field(const Tiff *tiff, uint32_t tag, uint16_t otherwise) {
    TIFFGetField(tiff->file, tag, &otherwise);
    return otherwise;
}

static inline uint32_t long_field(const Tiff *tiff, uint32_t tag, uint32_t otherwise) {
    TIFFGetField(tiff->file, tag, &otherwise);
    return otherwise;
}

static inline uint16_t extra_sample_kind(const Tiff *tiff) {
    uint16_t count = 0, *kinds = NULL;
    TIFFGetField(tiff->file, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count == 1 ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
}

static inline double page_bytes(const Layout *layout) {
    return ceil((double)layout->width * layout->bits / 8) * layout->height * layout->channels;
}

#endif
