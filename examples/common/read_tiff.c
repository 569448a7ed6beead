/* TIFF and TIFF stacks, through libtiff: finding the pages and checking their headers. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "readers.h"
#include "tiff_pixels.h"

enum { MAX_RATIO = 1 << 20 }; /* of compression, where its method has no tighter bound */

/* libtiff's handlers are global. An error counts even where the call that met it goes on. */
static _Thread_local char first_error[256];

static void keep_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    if (!first_error[0])
        vsnprintf(first_error, sizeof first_error, format, arguments);
}

/* The JPEG and fax decoders only warn when they make up the pixels of damaged data. */
static void keep_decoder_warning(const char *module, const char *format, va_list arguments) {
    if (module && (strcmp(module, "JPEGLib") == 0 || strncmp(module, "Fax", 3) == 0))
        keep_error(module, format, arguments);
}

bool tiff_damaged(const Tiff *tiff) {
    return FAIL(tiff->failure, "cannot read the TIFF: %s",
                first_error[0] ? first_error : "it is truncated or damaged");
}

static Layout layout_of(const Tiff *tiff) {
    Layout layout = {long_field(tiff, TIFFTAG_IMAGEWIDTH, 0),
                     long_field(tiff, TIFFTAG_IMAGELENGTH, 0),
                     short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                     short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
                     short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
                     short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)};
    if (layout.photometric == PHOTOMETRIC_YCBCR &&
        short_field(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG) {
        TIFFSetField(tiff->file, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        layout.photometric = PHOTOMETRIC_RGB;
    }
    return layout;
}

/* Passes over thumbnails, the lower levels of pyramids and transparency masks. */
static bool reach_page(const Tiff *tiff, bool is_first) {
    if (!(is_first ? TIFFSetDirectory(tiff->file, 0) : TIFFReadDirectory(tiff->file)))
        return false;
    while (long_field(tiff, TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) {
        if (!TIFFReadDirectory(tiff->file))
            return false;
    }
    return true;
}

static double best_ratio(const Tiff *tiff) {
    uint16_t compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (compression == COMPRESSION_NONE)
        return 1;
    if (compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE)
        return DEFLATE_RATIO;
    /* A fax code can spend one bit on a whole row, but no less. */
    if (compression == COMPRESSION_CCITTFAX3 || compression == COMPRESSION_CCITTFAX4)
        return fmin(long_field(tiff, TIFFTAG_TILEWIDTH, tiff->layout.width) + 7.0, MAX_RATIO);
    /* LZW's longest string has under 4,096 bytes. */
    return compression == COMPRESSION_LZW || compression == COMPRESSION_PACKBITS ? 4096 : MAX_RATIO;
}

/* `least_bytes` adds up what the pages need of the file, since blocks could share their bytes. */
static bool check_page_is_held(const Tiff *tiff, double *least_bytes) {
    TIFF *file = tiff->file;
    uint32_t blocks = TIFFIsTiled(file) ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file);
    uint64_t held = 0;
    for (uint32_t block = 0; block < blocks; block++) {
        uint64_t start = TIFFGetStrileOffset(file, block),
                 bytes = TIFFGetStrileByteCount(file, block);
        if (bytes == 0 || start > tiff->file_bytes || bytes > tiff->file_bytes - start)
            return FAIL(tiff->failure, "truncated: the header promises pixels that the file lacks");
        held += bytes;
    }
    double promised =
        fmax(page_bytes(&tiff->layout), TIFFIsTiled(file) ? (double)TIFFTileSize64(file) : 0);
    double ratio = best_ratio(tiff);
    *least_bytes += promised / ratio;
    return check_promise(promised, held, ratio, tiff->failure) &&
           check_promise(*least_bytes, tiff->file_bytes, 1, tiff->failure);
}

static bool count_pages(const Tiff *tiff, uint64_t *pages) {
    double least_bytes = 0;
    for (*pages = 0; reach_page(tiff, *pages == 0); ++*pages) {
        Layout layout = layout_of(tiff);
        if (memcmp(&layout, &tiff->layout, sizeof layout) != 0)
            return FAIL(tiff->failure,
                        "page %" PRIu64
                        " differs from the first in size or type; save each in a file of its own",
                        *pages + 1);
        if (!check_page_is_held(tiff, &least_bytes))
            return false;
    }
    return !first_error[0] || tiff_damaged(tiff);
}

static bool choose_type(const Tiff *tiff) {
    const Layout *layout = &tiff->layout;
    unsigned colours = layout->photometric == PHOTOMETRIC_RGB ? 3 : 1;
    bool has_alpha = layout->photometric != PHOTOMETRIC_PALETTE &&
                     extra_sample_kind(tiff) != EXTRASAMPLE_UNSPECIFIED;
    if (layout->photometric > PHOTOMETRIC_PALETTE || layout->channels != colours + has_alpha ||
        (layout->channels > 1 && (layout->bits < 8 || layout->bits > 32)))
        return FAIL(tiff->failure, "its pixels are not grey, RGB or a palette's; save one channel");

    bool is_whole = layout->bits == 16 || layout->bits == 32 || layout->bits == 64;
    unisort_type *type = &tiff->image->type;
    if (layout->sample_format == SAMPLEFORMAT_UINT && (is_whole || layout->bits < 16))
        *type = UNISORT_U8;
    else if (layout->sample_format == SAMPLEFORMAT_INT && (is_whole || layout->bits == 8))
        *type = UNISORT_I8;
    else if (layout->sample_format == SAMPLEFORMAT_IEEEFP && is_whole)
        *type = UNISORT_F32;
    else
        return FAIL(tiff->failure,
                    "its kind of %u-bit samples is not supported; save it with 16 bits",
                    layout->bits);
    while (8 * unisort_type_size(*type) < layout->bits)
        ++*type;
    return true;
}

/* GIS tools write it as text. Releases of libtiff that do not know the tag also give its length. */
static double no_data_of(const Tiff *tiff) {
    const TIFFField *field = TIFFFindField(tiff->file, TIFFTAG_GDAL_NODATA, TIFF_ASCII);
    if (!field || tiff->layout.channels > 1 || tiff->layout.photometric == PHOTOMETRIC_PALETTE)
        return NAN;
    const char *text = "";
    uint32_t length = UINT32_MAX;
    if (TIFFFieldPassCount(field))
        TIFFGetField(tiff->file, TIFFTAG_GDAL_NODATA, &length, &text);
    else
        TIFFGetField(tiff->file, TIFFTAG_GDAL_NODATA, &text);
    char number[400], *end; /* holds the lowest double without an exponent */
    snprintf(number, sizeof number, "%.*s", (int)fmin(length, sizeof number), text ? text : "");
    double value = strtod(number, &end);
    return end == number ? NAN : tiff->image->type == UNISORT_F32 ? (float)value : value;
}

static bool describe(Tiff *tiff, uint64_t pages) {
    Image *image = tiff->image;
    float across = 0, down = 0;
    if (TIFFGetField(tiff->file, TIFFTAG_XRESOLUTION, &across) &&
        TIFFGetField(tiff->file, TIFFTAG_YRESOLUTION, &down) && across > 0 && down > 0) {
        image->spacing[X] = 1.0 / across;
        image->spacing[Y] = 1.0 / down;
    }
    const char *description = "";
    TIFFGetField(tiff->file, TIFFTAG_IMAGEDESCRIPTION, &description);
    const Stack stack = tiff->stack = stack_describe(description, pages, image->spacing);

    /* ImageJ writes a large stack as one page, with the other planes' bytes straight after it. */
    bool is_run_on = stack.is_imagej && pages == 1 && !TIFFIsTiled(tiff->file) &&
                     tiff->layout.channels == 1 &&
                     tiff->layout.bits == 8 * unisort_type_size(image->type) &&
                     short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE;
    if ((stack.planes != pages && !is_run_on) || stack.stride == 0 ||
        stack.planes % stack.stride != 0 || stack.planes / stack.stride % stack.slices != 0)
        return FAIL(tiff->failure,
                    "its description announces a stack that its %" PRIu64
                    " pages do not make up; open it in Fiji and save it again",
                    pages);
    image->shape[X] = tiff->layout.width;
    image->shape[Y] = tiff->layout.height;
    image->shape[Z] = stack.slices;
    image->frames = stack.planes / stack.slices;
    image->no_data = no_data_of(tiff);
    image->high_is_dark = tiff->layout.photometric == PHOTOMETRIC_MINISWHITE;
    return !is_run_on ||
           check_promise(page_bytes(&tiff->layout) * (double)stack.planes,
                         tiff->file_bytes - TIFFGetStrileOffset(tiff->file, 0), 1, tiff->failure);
}

static bool read_stack(Tiff *tiff) {
    if (!reach_page(tiff, true))
        return tiff_damaged(tiff);
    first_error[0] = '\0'; /* whatever was wrong with the page, libtiff could mend it */
    tiff->layout = layout_of(tiff);
    if (long_field(tiff, TIFFTAG_IMAGEDEPTH, 1) != 1)
        return FAIL(tiff->failure, "a volume in one page is not supported; save it as a stack");
    uint64_t pages;
    if (!choose_type(tiff) || !count_pages(tiff, &pages) || !reach_page(tiff, true) ||
        !describe(tiff, pages) || !image_allocate(tiff->image, tiff->failure))
        return false;
    for (uint64_t page = 0; page < tiff->stack.planes; page++) {
        if (page > 0 && page < pages && !reach_page(tiff, false))
            return tiff_damaged(tiff);
        layout_of(tiff); /* which tells each page's JPEG decoder to give RGB */
        if (!(page < pages ? tiff_read_page(tiff, page) : tiff_read_run_on_plane(tiff, page)))
            return false;
        if (first_error[0])
            return tiff_damaged(tiff);
    }
    return true;
}

bool read_tiff(const char *path, Image *image, Failure *failure) {
    first_error[0] = '\0';
    TIFFSetErrorHandler(keep_error);
    TIFFSetWarningHandler(keep_decoder_warning);
    Tiff tiff = {TIFFOpen(path, "r"), file_bytes(path), .image = image, .failure = failure};
    if (!tiff.file)
        return tiff_damaged(&tiff);
    bool done = read_stack(&tiff);
    TIFFClose(tiff.file);
    return done;
}
