#include "image.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "npy.h"
#include "readers.h"

/* ---- Samples ---- */

#define EACH_TYPE(DO)                                                                              \
    DO(UNISORT_U8, uint8_t)                                                                        \
    DO(UNISORT_U16, uint16_t)                                                                      \
    DO(UNISORT_U32, uint32_t)                                                                      \
    DO(UNISORT_U64, uint64_t)                                                                      \
    DO(UNISORT_I8, int8_t)                                                                         \
    DO(UNISORT_I16, int16_t)                                                                       \
    DO(UNISORT_I32, int32_t)                                                                       \
    DO(UNISORT_I64, int64_t)                                                                       \
    DO(UNISORT_F32, float)                                                                         \
    DO(UNISORT_F64, double)

static inline double load(unisort_type type, const void *samples, uint64_t index) {
    switch (type) {
#define LOAD(name, Type)                                                                           \
    case name:                                                                                     \
        return (double)((const Type *)samples)[index];
        EACH_TYPE(LOAD)
    default:
        return NAN;
    }
}

static inline void store(unisort_type type, void *samples, uint64_t index, double value) {
    if (type != UNISORT_F32 && type != UNISORT_F64)
        value = floor(value + 0.5);
    switch (type) {
#define STORE(name, Type)                                                                          \
    case name:                                                                                     \
        ((Type *)samples)[index] = (Type)value;                                                    \
        break;
        EACH_TYPE(STORE)
    default:
        break;
    }
}

double image_sample(const Image *image, uint64_t index) {
    return load(image->type, image->samples, index);
}

void image_samples(const Image *image, uint64_t first, size_t count, double *samples) {
    switch (image->type) {
#define WIDEN(name, Type)                                                                          \
    case name:                                                                                     \
        for (size_t i = 0; i < count; i++)                                                         \
            samples[i] = load(name, image->samples, first + i);                                    \
        break;
        EACH_TYPE(WIDEN)
    default:
        break;
    }
}

float widen_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                 : exponent == 0 ? ldexpf((float)fraction, -24)
                                 : ldexpf((float)(fraction + 1024), exponent - 25);
    return bits >> 15 ? -size : size;
}

/* ---- Colour and transparency ---- */

/* By ITU-R BT.601, as MATLAB's rgb2gray. */
static double luma_of(const Pixels *pixels, Image *image, uint64_t pixel) {
    uint64_t at = pixel * pixels->channels;
    double red = load(image->type, pixels->samples, at);
    if (pixels->channels < 3)
        return red;
    double green = load(image->type, pixels->samples, at + 1);
    double blue = load(image->type, pixels->samples, at + 2);
    if (red == green && green == blue)
        return red;
    image->had_colour = true;
    return (299 * red + 587 * green + 114 * blue) / 1000;
}

static double opacity_of(const Pixels *pixels, const Image *image, uint64_t pixel) {
    if (pixels->channels % 2 != 0)
        return 1;
    return load(image->type, pixels->samples, (pixel + 1) * pixels->channels - 1) / pixels->full;
}

/* White, as in a viewer, unless all that is drawn is light and would vanish on it. */
static double ground_of(const Pixels *pixels, Image *image) {
    for (uint64_t pixel = 0; pixels->channels % 2 == 0 && pixel < pixels->count; pixel++) {
        if (opacity_of(pixels, image, pixel) > 0.5 &&
            luma_of(pixels, image, pixel) < pixels->full / 2)
            return pixels->full;
    }
    return 0;
}

void flatten_pixels(const Pixels *pixels, Image *image, uint64_t first) {
    double ground = ground_of(pixels, image);
    for (uint64_t pixel = 0; pixel < pixels->count; pixel++) {
        double grey = luma_of(pixels, image, pixel), opacity = opacity_of(pixels, image, pixel);
        if (opacity < 1) {
            image->had_transparency = true;
            grey = (pixels->premultiplied ? grey : grey * opacity) + ground * (1 - opacity);
            grey = fmin(grey, pixels->full);
        }
        store(image->type, image->samples, first + pixel, grey);
    }
}

/* ---- Memory ---- */

bool image_allocate(Image *image, Failure *failure) {
    size_t size = unisort_type_size(image->type);
    double bytes = (double)size * (double)image->frames;
    for (int axis = X; axis < AXES; axis++)
        bytes *= (double)image->shape[axis];
    if (bytes > 0x1p60)
        return FAIL(failure, "an image of %.3g bytes is too large for any memory", bytes);
    NpyArray array = {
        .header = {.item_size = size, .rank = 1, .shape = {image_count(image) * image->frames}}};
    bool allocated = npy_allocate(&array, failure);
    image->samples = array.items;
    return allocated;
}

void image_free(Image *image) {
    free(image->samples);
    image->samples = NULL;
}

void image_keep_frame(Image *image, uint64_t frame) {
    size_t bytes = image_count(image) * unisort_type_size(image->type);
    memmove(image->samples, (char *)image->samples + frame * bytes, bytes);
    image->frames = 1;
}

bool image_no_data_to_nan(Image *image, Failure *failure) {
    uint64_t count = isnan(image->no_data) ? 0 : image_count(image) * image->frames, first = 0;
    while (first < count && image_sample(image, first) != image->no_data)
        first++;
    if (first == count)
        return true;

    Image marked = *image;
    marked.type = UNISORT_F64;
    marked.no_data = NAN;
    if (!image_allocate(&marked, failure))
        return false;
    double *samples = marked.samples;
    image_samples(image, 0, count, samples);
    for (uint64_t i = first; i < count; i++)
        samples[i] = samples[i] == image->no_data ? NAN : samples[i];
    image_free(image);
    *image = marked;
    return true;
}

/* ---- Files ---- */

bool check_promise(double promised, uint64_t held, double ratio, Failure *failure) {
    return promised <= (double)held * ratio ||
           FAIL(failure,
                "truncated: the header promises %.0f bytes of data, which the file's %" PRIu64
                " cannot hold",
                promised, held);
}

uint64_t file_bytes(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static unisort_type type_of(const NpyHeader *header) {
    unisort_type type = header->kind == NPY_FLOAT    ? UNISORT_F32
                        : header->kind == NPY_SIGNED ? UNISORT_I8
                                                     : UNISORT_U8;
    while (unisort_type_size(type) < header->item_size)
        type++;
    return type;
}

/* Axes of length 1 are dropped, and those before the last three become frames. */
static bool read_npy(const char *path, Image *image, Failure *failure) {
    NpyArray array;
    if (!npy_load(path, &array, failure))
        return false;
    int axis = X;
    for (int given = array.header.rank - 1; given >= 0; given--) {
        uint64_t length = array.header.shape[given];
        if (length != 1)
            *(axis < AXES ? &image->shape[axis++] : &image->frames) *= length;
    }
    image->type = type_of(&array.header);
    if (unisort_type_size(image->type) == array.header.item_size) {
        image->samples = array.items;
        return true;
    }
    bool allocated = image_allocate(image, failure);
    for (uint64_t i = 0, count = npy_count(&array.header); allocated && i < count; i++)
        ((float *)image->samples)[i] = widen_half((uint16_t)npy_bits(&array, i));
    npy_free(&array);
    return allocated;
}

typedef struct Reader {
    bool (*read)(const char *path, Image *image, Failure *failure);
    const char *package; /* what to install if there is no reader */
} Reader;

static const Reader readers[] = {
    [FORMAT_STREAM] = {.read = read_npy},
    [FORMAT_NPY] = {.read = read_npy},
#ifdef HAVE_PNG
    [FORMAT_PNG].read = read_png,
#endif
#ifdef HAVE_TIFF
    [FORMAT_TIFF].read = read_tiff,
#endif
#ifdef HAVE_NIFTI
    [FORMAT_NIFTI].read = read_nifti,
#endif
    [FORMAT_PNG].package = "libpng-dev",
    [FORMAT_TIFF].package = "libtiff-dev",
    [FORMAT_NIFTI].package = "libnifti2-dev",
};

static bool read_image(const char *path, Image *image, Failure *failure) {
    if (!format_of(path, &image->format, failure))
        return false;
    if (image->format == FORMAT_UNKNOWN)
        return FAIL(failure, "this is not a PNG, TIFF, NIfTI or .npy file; convert it to one");
    const Reader *reader = &readers[image->format];
    if (!reader->read)
        return FAIL(failure, "this build cannot read the format; install %s and build again",
                    reader->package);
    return reader->read(path, image, failure) &&
           (image_count(image) * image->frames > 0 || FAIL(failure, "the image has no pixels"));
}

bool image_load(const char *path, Image *image, Failure *failure) {
    *image =
        (Image){.shape = {1, 1, 1}, .frames = 1, .slope = 1, .spacing = {1, 1, 1}, .no_data = NAN};
    if (read_image(path, image, failure))
        return true;
    failure->subject = path;
    image_free(image);
    return false;
}
