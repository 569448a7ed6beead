/* unisort-mutualinfo: the mutual information of two images or volumes. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "joint.h"
#include "report.h"
#include "stopwatch.h"

extern const unisort_source joint_source;

enum { DEFAULT_BINS = 256, SHAPE_CHARS = 96 };

static const char help[] =
    "Usage: unisort-mutualinfo A B [OPTION...]\n"
    "\n"
    "Measures the mutual information of two images or volumes of the same shape\n"
    "(PNG, TIFF, NIfTI or .npy), in bits. 8-bit data gets one bin for each value,\n"
    "and other data 256 bins over its range. NaN and no-data pixels are left out.\n"
    "\n"
    "  --bins N      N bins over the range of each image, as in scikit-image\n"
    "  --exact       one bin for each value, as for labels\n"
    "  --mask M      use only the pixels at which the image M is not 0\n";

typedef struct Options {
    const char *mask;
    u32 bins;
    bool is_exact;
} Options;

/* ---- The command line ---- */

static bool take_option(void *own, int code, Failure *failure) {
    Options *options = own;
    if (code == 'b')
        return option_number("--bins", MAX_BINS, &options->bins, failure);
    if (code == 'm')
        options->mask = optarg;
    else
        options->is_exact = true;
    return true;
}

static bool check_options(const void *own, const Arguments *arguments, Failure *failure) {
    const Options *options = own;
    if (arguments->file_count != IMAGES)
        return FAIL(failure, "name two images; see --help");
    return !(options->bins && options->is_exact) ||
           FAIL(failure, "give --bins or --exact, not both");
}

/* ---- Input ---- */

static const char *shape_of(const Image *image, char text[SHAPE_CHARS]) {
    const u64 sides[] = {image->shape[X], image->shape[Y], image->shape[Z], image->frames};
    int axes = image->frames > 1 ? 4 : image->shape[Z] > 1 ? 3 : 2, length = 0;
    for (int axis = 0; axis < axes; axis++)
        length += sprintf(text + length, "%s%" PRIu64, axis > 0 ? " x " : "", sides[axis]);
    return text;
}

/* Some tools give a NIfTI volume to NumPy as [i, j, k] and others as [k, j, i]. Only the shape
 * can tell which. */
static bool order_is_unclear(const Image *one, const Image *other) {
    u64 slowest = one->shape[one->shape[Z] > 1 ? Z : Y];
    return one->format == FORMAT_NIFTI && other->format == FORMAT_NPY && one->shape[X] == slowest;
}

/* As a volume is that went from NIfTI to NumPy through nibabel. */
static bool seems_transposed(const Image *one, const Image *other) {
    int last = one->shape[Z] > 1 ? Z : Y;
    return (one->format == FORMAT_NPY || other->format == FORMAT_NPY) &&
           image_count(one) == image_count(other) && one->shape[X] == other->shape[last] &&
           one->shape[last] == other->shape[X];
}

static bool load_like(const char *path, const Image *first, bool has_labels, Image *image,
                      Failure *failure) {
    char own[SHAPE_CHARS], wanted[SHAPE_CHARS];
    if (!image_load(path, image, failure))
        return false;
    failure->subject = path;
    if (strcmp(shape_of(image, own), shape_of(first, wanted)) != 0)
        return FAIL(failure, "its shape is %s, but the first image's is %s%s", own, wanted,
                    seems_transposed(first, image) ? "; transpose the .npy array" : "");
    if (order_is_unclear(first, image) || order_is_unclear(image, first))
        return FAIL(failure, "with equal sides, the axes of a NIfTI file and a .npy file may be in "
                             "either order; save both in one format");
    if (image_count(image) * image->frames > UINT32_MAX)
        return FAIL(failure, "has more than %u pixels", UINT32_MAX);
    if (has_labels && (image->had_colour || image->had_transparency))
        return FAIL(failure, "has colour or transparency, and in grey some of its labels may fall "
                             "together; save the labels as grey values");
    return true;
}

/* Turns the mask's samples into one byte a pixel, where they lie. */
static const u8 *flatten_mask(Image *mask, u32 pixels) {
    u8 *bytes = mask->samples;
    if (mask->type == UNISORT_U8 && mask->intercept == 0 && isnan(mask->no_data))
        return bytes;
    for (u32 pixel = 0; pixel < pixels; pixel++) {
        double sample = image_sample(mask, pixel);
        bytes[pixel] = sample != mask->no_data && fabs(sample * mask->slope + mask->intercept) > 0;
    }
    return bytes;
}

/* Takes the pixels that have a file's no-data value out of the mask, which is made if need be. */
static bool mask_no_data(Comparison *comparison, Image *mask, Failure *failure) {
    const Image *images = comparison->images;
    if (isnan(images[A].no_data) && isnan(images[B].no_data))
        return true;
    if (!comparison->mask) {
        *mask = (Image){.shape = {comparison->pixels, 1, 1}, .frames = 1, .type = UNISORT_U8};
        if (!image_allocate(mask, failure))
            return false;
        comparison->mask = memset(mask->samples, 1, comparison->pixels);
    }
    u8 *is_inside = mask->samples;
    for (const Image *image = images; image < images + IMAGES; image++) {
        for (u32 pixel = 0; pixel < comparison->pixels; pixel++) {
            if (is_inside[pixel] && image_sample(image, pixel) == image->no_data) {
                is_inside[pixel] = 0;
                comparison->no_data_pixels++;
            }
        }
    }
    return true;
}

static bool load(char *const paths[IMAGES], const Options *options, Comparison *comparison,
                 Image *mask, Failure *failure) {
    Image *images = comparison->images;
    for (int image = A; image < IMAGES; image++) {
        if (!load_like(paths[image], images, options->is_exact, &images[image], failure))
            return false;
        bool is_exact = options->is_exact || unisort_type_size(images[image].type) == 1;
        comparison->bins[image] = options->bins ? options->bins : is_exact ? 0 : DEFAULT_BINS;
    }
    comparison->pixels = (u32)(image_count(images) * images->frames);
    if (options->mask && !load_like(options->mask, images, true, mask, failure))
        return false;
    comparison->mask = options->mask ? flatten_mask(mask, comparison->pixels) : NULL;
    failure->subject = NULL;
    return mask_no_data(comparison, mask, failure);
}

/* ---- Output ---- */

typedef struct Figure {
    const char *key, *label, *unit;
    double value;
} Figure;

enum { FIGURES = 6 };

/* Two constant images agree as well as any can, so their ratios are those of equal images. */
static void list_figures(const Result *result, Figure figures[FIGURES]) {
    double a = result->entropies[A], b = result->entropies[B], joint = result->entropies[JOINT];
    double mutual = fmax(0, fmin(a + b - joint, fmin(a, b))); /* but for rounding, it lies there */
    const Figure list[FIGURES] = {
        {"entropy_a", "H(A)", " bits", a},
        {"entropy_b", "H(B)", " bits", b},
        {"joint_entropy", "H(A,B)", " bits", joint},
        {"mi_bits", "Mutual information", " bits", mutual},
        {"nmi_studholme", "(H(A)+H(B))/H(A,B)", "", joint > 0 ? 1 + mutual / joint : 2},
        {"nmi_arithmetic", "2MI/(H(A)+H(B))", "", joint > 0 ? 2 * mutual / (a + b) : 1},
    };
    memcpy(figures, list, sizeof list);
}

static void print_table(const Comparison *comparison, const Result *result) {
    Figure figures[FIGURES];
    list_figures(result, figures);
    for (const Figure *figure = figures; figure < figures + FIGURES; figure++)
        printf("%-20s%.9f%s\n", figure->label, figure->value, figure->unit);
    for (int image = A; image < IMAGES; image++) {
        const Edges *edges = &result->edges[image];
        printf("%-20s", image == A ? "Bins of A" : "Bins of B");
        if (edges->bins > 0)
            printf("%u from %.9g to %.9g", edges->bins, edges->low, edges->high);
        else
            printf("one for each value");
        const Image *source = &comparison->images[image];
        printf("%s\n", source->had_colour || source->had_transparency ? ", turned to grey" : "");
    }
    printf("%-20s%u of %u; %u left out as NaN\n", "Pixels", result->pixels, comparison->pixels,
           result->nan_pixels);
}

#ifdef HAVE_JSON
static json_object *bins_as_json(const Image *image, const Edges *edges) {
    json_object *bins = json_object_new_object();
    json_object_object_add(bins, "rule", json_text(edges->bins > 0 ? "range" : "exact"));
    if (edges->bins > 0) {
        json_object_object_add(bins, "count", json_object_new_uint64(edges->bins));
        json_object_object_add(bins, "low", json_number(edges->low));
        json_object_object_add(bins, "high", json_number(edges->high));
    }
    json_object_object_add(bins, "turned_to_grey",
                           json_object_new_boolean(image->had_colour || image->had_transparency));
    return bins;
}

static void print_json(const Comparison *comparison, const Result *result) {
    Figure figures[FIGURES];
    list_figures(result, figures);
    json_object *object = json_object_new_object();
    for (const Figure *figure = figures; figure < figures + FIGURES; figure++)
        json_object_object_add(object, figure->key, json_number(figure->value));
    json_object_object_add(object, "unit", json_text("bits"));
    for (int image = A; image < IMAGES; image++)
        json_object_object_add(object, image == A ? "bins_a" : "bins_b",
                               bins_as_json(&comparison->images[image], &result->edges[image]));
    json_object_object_add(object, "pixels", json_object_new_uint64(result->pixels));
    json_object_object_add(object, "nan_pixels", json_object_new_uint64(result->nan_pixels));
    json_print(object);
}
#else
#define print_json print_table
#endif

/* ---- The program ---- */

static bool run(const void *options, const Arguments *arguments, Failure *failure) {
    Comparison comparison = {0};
    Image mask = {0};
    Device device = {0};
    Joint joint = {.device = &device};
    Result result = {0};
    bool is_measured = load(arguments->files, options, &comparison, &mask, failure) &&
                       device_open(&device, &joint_source, arguments->device, failure);
    Stopwatch watch = {.runs = arguments->timed_runs};
    while (is_measured && stopwatch_lap(&watch))
        is_measured = joint_measure(&joint, &comparison, &result);
    if (is_measured)
        (arguments->wants_json ? print_json : print_table)(&comparison, &result);
    device_close(&device);
    image_free(&comparison.images[A]);
    image_free(&comparison.images[B]);
    image_free(&mask);
    return is_measured;
}

int main(int argc, char **argv) {
    static const struct option names[] = {
        {"bins", required_argument, NULL, 'b'},
        {"exact", no_argument, NULL, 'e'},
        {"mask", required_argument, NULL, 'm'},
        SHARED_OPTIONS,
    };
    const Command command = {help, "h", names, take_option, check_options, run};
    return command_main(&command, &(Options){0}, argc, argv);
}
