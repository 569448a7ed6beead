/* PNG, through libpng. Samples stay as they are stored: no gamma is applied. */
#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "readers.h"

static void stop(png_structp png, const char *message) {
    failure_set(png_get_error_ptr(png), "cannot read the PNG: %s", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, const char *message) {
    (void)png, (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t size) {
    if (fread(to, 1, size, png_get_io_ptr(png)) != size)
        png_error(png, "it is truncated");
}

/* libpng would give the first frame and drop the rest. */
static int refuse_animation(png_structp png, png_unknown_chunkp chunk) {
    if (strcmp((const char *)chunk->name, "acTL") == 0)
        png_error(png, "it is animated; save the frames as a TIFF stack");
    return 1;
}

static bool read_header(png_structp png, png_infop info, uint64_t held, Image *image) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_read_user_chunk_fn(png, NULL, refuse_animation);
    png_read_info(png, info);
    image->shape[X] = png_get_image_width(png, info);
    image->shape[Y] = png_get_image_height(png, info);
    image->type = png_get_bit_depth(png, info) == 16 ? UNISORT_U16 : UNISORT_U8;
    png_uint_32 across = 0, down = 0;
    if (png_get_pHYs(png, info, &across, &down, NULL) && across && down)
        image->spacing[Y] = (double)across / down;
    return check_promise((double)png_get_rowbytes(png, info) * (double)image->shape[Y], held,
                         DEFLATE_RATIO, png_get_error_ptr(png));
}

/* `colours` receives memory that the caller frees, since an error jumps out of here. */
static bool read_pixels(png_structp png, png_infop info, Image *image, void *volatile *colours) {
    Failure *failure = png_get_error_ptr(png);
    png_set_expand(png);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!image_allocate(image, failure))
        return false;

    unsigned channels = png_get_channels(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    if (channels > 1)
        *colours = calloc(image->shape[Y], row_bytes);
    png_bytep rows = channels > 1 ? *colours : image->samples;
    if (!rows)
        return FAIL(failure, "not enough memory for the picture's colours");
    for (int pass = 0; pass < passes; pass++) {
        for (uint64_t y = 0; y < image->shape[Y]; y++)
            png_read_row(png, rows + y * row_bytes, NULL);
    }
    png_read_end(png, NULL);
    if (channels > 1)
        flatten_pixels(&(Pixels){rows, image_count(image), channels,
                                 .full = image->type == UNISORT_U16 ? UINT16_MAX : UINT8_MAX},
                       image, 0);
    return true;
}

static bool decode(png_structp png, png_infop info, uint64_t held, Image *image,
                   void *volatile *colours) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_header(png, info, held, image) && read_pixels(png, info, image, colours);
}

bool read_png(const char *path, Image *image, Failure *failure) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(failure, "%s", strerror(errno));
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, failure, stop, ignore);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, file, read_bytes);
    void *volatile colours = NULL;
    bool done = info ? decode(png, info, file_bytes(path), image, &colours)
                     : FAIL(failure, "libpng could not start");
    free(colours);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return done;
}
