/* TIFF and TIFF stacks, through libtiff. Its RGBA helpers would cut samples to 8 bits, so strips
 * and tiles are unpacked here. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>

#include "readers.h"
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

/* libtiff's handlers are global. An error counts even where the call that met it goes on. */
static _Thread_local char first_error[256];

static void keep_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    if (!first_error[0])
        vsnprintf(first_error, sizeof first_error, format, arguments);
}

static bool damaged(const Tiff *tiff) {
    return FAIL(tiff->failure, "cannot read the TIFF: %s",
                first_error[0] ? first_error : "it is truncated or damaged");
}

static uint16_t short_field(const Tiff *tiff, uint32_t tag, uint16_t otherwise) {
    TIFFGetField(tiff->file, tag, &otherwise);
    return otherwise;
}

static uint32_t long_field(const Tiff *tiff, uint32_t tag, uint32_t otherwise) {
    TIFFGetField(tiff->file, tag, &otherwise);
    return otherwise;
}

/* ---- The pages' headers ---- */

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

static double page_bytes(const Layout *layout) {
    return ceil((double)layout->width * layout->bits / 8) * layout->height * layout->channels;
}

static double best_ratio(uint16_t compression) {
    if (compression == COMPRESSION_NONE)
        return 1;
    if (compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE)
        return DEFLATE_RATIO;
    /* LZW's longest string has under 4,096 bytes. A fax code can spend one bit on a whole row. */
    return compression == COMPRESSION_LZW || compression == COMPRESSION_PACKBITS ? 4096 : 1 << 20;
}

static bool check_page_is_held(const Tiff *tiff) {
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
    return check_promise(promised, held,
                         best_ratio(short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE)),
                         tiff->failure);
}

static bool count_pages(const Tiff *tiff, uint64_t *pages) {
    for (*pages = 0; reach_page(tiff, *pages == 0); ++*pages) {
        Layout layout = layout_of(tiff);
        if (memcmp(&layout, &tiff->layout, sizeof layout) != 0)
            return FAIL(tiff->failure,
                        "page %" PRIu64
                        " differs from the first in size or type; save each in a file of its own",
                        *pages + 1);
        if (!check_page_is_held(tiff))
            return false;
    }
    return !first_error[0] || damaged(tiff);
}

static uint16_t extra_sample_kind(const Tiff *tiff) {
    uint16_t count = 0, *kinds = NULL;
    TIFFGetField(tiff->file, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count == 1 ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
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
    image->high_is_dark = tiff->layout.photometric == PHOTOMETRIC_MINISWHITE;
    return !is_run_on ||
           check_promise(page_bytes(&tiff->layout) * (double)stack.planes,
                         tiff->file_bytes - TIFFGetStrileOffset(tiff->file, 0), 1, tiff->failure);
}

/* ---- Pixels ---- */

/* Packed samples start at the top bit of a byte. */
static uint16_t packed_sample(const uint8_t *row, uint64_t index, unsigned bits) {
    uint16_t sample = 0;
    for (uint64_t bit = index * bits; bit < (index + 1) * bits; bit++)
        sample = (uint16_t)(sample << 1 | (row[bit / 8] >> (7 - bit % 8) & 1));
    return sample;
}

/* The samples go `step` places apart. */
static void unpack_row(const Tiff *tiff, char *to, uint64_t step, const uint8_t *row,
                       uint64_t count) {
    unsigned bits = tiff->layout.bits;
    size_t size = unisort_type_size(tiff->image->type);
    if (bits == 8 * size && step == 1) {
        memcpy(to, row, count * size);
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        if (bits == 8 * size)
            memcpy(to + i * step * size, row + i * size, size);
        else if (size == 4)
            ((float *)to)[i * step] = widen_half(((const uint16_t *)row)[i]);
        else if (size == 2)
            ((uint16_t *)to)[i * step] = packed_sample(row, i, bits);
        else
            to[i * step] = (char)packed_sample(row, i, bits);
    }
}

/* Decodes a page into `to`, with each pixel's channels side by side. A strip is a wide tile. */
static bool read_blocks(const Tiff *tiff, char *to, uint8_t *block) {
    TIFF *file = tiff->file;
    const Layout *layout = &tiff->layout;
    bool is_tiled = TIFFIsTiled(file);
    uint64_t width = long_field(tiff, TIFFTAG_TILEWIDTH, layout->width);
    uint64_t height =
        long_field(tiff, is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, layout->height);
    uint64_t row_bytes = is_tiled ? TIFFTileRowSize64(file) : TIFFScanlineSize64(file);
    unsigned layers =
        short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE ? layout->channels : 1;
    size_t size = unisort_type_size(tiff->image->type);

    uint32_t index = 0;
    for (unsigned layer = 0; layer < layers; layer++) {
        for (uint64_t top = 0; top < layout->height; top += height) {
            for (uint64_t left = 0; left < layout->width; left += width, index++) {
                uint64_t rows = top + height < layout->height ? height : layout->height - top;
                uint64_t columns = left + width < layout->width ? width : layout->width - left;
                tmsize_t got =
                    (is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file, index, block, -1);
                if (got < (tmsize_t)(rows * row_bytes))
                    return damaged(tiff);
                for (uint64_t row = 0; row < rows; row++) {
                    uint64_t pixel = (top + row) * layout->width + left;
                    unpack_row(tiff, to + (pixel * layout->channels + layer) * size, layers,
                               block + row * row_bytes, columns * layout->channels / layers);
                }
            }
        }
    }
    return true;
}

/* In ImageJ a palette only shows the values, so they are kept. Elsewhere it is the picture. */
static bool apply_palette(const Tiff *tiff, uint8_t *plane, uint64_t count) {
    const uint16_t *red, *green, *blue;
    if (tiff->image->type != UNISORT_U8 ||
        !TIFFGetField(tiff->file, TIFFTAG_COLORMAP, &red, &green, &blue))
        return FAIL(tiff->failure, "its palette is missing or too large; save it as grey");
    uint8_t colours[256][3], greys[256];
    unsigned entries = 1u << tiff->layout.bits;
    for (unsigned i = 0; i < entries; i++)
        memcpy(colours[i], (uint8_t[]){red[i] >> 8, green[i] >> 8, blue[i] >> 8}, 3);
    Image palette = {.type = UNISORT_U8, .samples = greys};
    flatten_pixels(&(Pixels){colours, entries, 3, .full = UINT8_MAX}, &palette, 0);
    if (tiff->stack.is_imagej) {
        tiff->image->high_is_dark = greys[0] > greys[entries - 1];
        return true;
    }
    for (uint64_t i = 0; i < count; i++) {
        const uint8_t *colour = colours[plane[i]];
        tiff->image->had_colour |= colour[0] != colour[1] || colour[1] != colour[2];
        plane[i] = greys[plane[i]];
    }
    return true;
}

static bool read_page(const Tiff *tiff, uint64_t page) {
    Image *image = tiff->image;
    const Layout layout = layout_of(tiff);
    uint64_t count = image->shape[X] * image->shape[Y],
             first = stack_plane(&tiff->stack, page) * count;
    size_t size = unisort_type_size(image->type);
    char *plane = (char *)image->samples + first * size;

    tmsize_t block_bytes =
        TIFFIsTiled(tiff->file) ? TIFFTileSize(tiff->file) : TIFFStripSize(tiff->file);
    uint8_t *block = block_bytes > 0 ? malloc(block_bytes) : NULL;
    char *colours = layout.channels > 1 ? calloc(count, layout.channels * size) : NULL;
    bool done = block && (colours || layout.channels == 1)
                    ? read_blocks(tiff, colours ? colours : plane, block)
                    : FAIL(tiff->failure, "not enough memory for a page");
    if (done && colours) {
        int bits = layout.bits - (layout.sample_format == SAMPLEFORMAT_INT);
        double full = layout.sample_format == SAMPLEFORMAT_IEEEFP ? 1 : ldexp(1, bits) - 1;
        flatten_pixels(&(Pixels){colours, count, layout.channels, full,
                                 extra_sample_kind(tiff) == EXTRASAMPLE_ASSOCALPHA},
                       image, first);
    }
    free(colours);
    free(block);
    return done && (layout.photometric != PHOTOMETRIC_PALETTE ||
                    apply_palette(tiff, (uint8_t *)plane, count));
}

static bool read_run_on_plane(const Tiff *tiff, uint64_t page) {
    size_t size = unisort_type_size(tiff->image->type), bytes = (size_t)page_bytes(&tiff->layout);
    uint8_t *plane = (uint8_t *)tiff->image->samples + stack_plane(&tiff->stack, page) * bytes;
    uint64_t start = TIFFGetStrileOffset(tiff->file, 0) + page * bytes;
    if (pread(TIFFFileno(tiff->file), plane, bytes, (off_t)start) != (ssize_t)bytes)
        return damaged(tiff);
    for (size_t at = 0; size > 1 && TIFFIsByteSwapped(tiff->file) && at < bytes; at += size) {
        uint8_t sample[sizeof(uint64_t)];
        memcpy(sample, plane + at, size);
        for (size_t byte = 0; byte < size; byte++)
            plane[at + byte] = sample[size - 1 - byte];
    }
    return true;
}

static bool read_stack(Tiff *tiff) {
    if (!reach_page(tiff, true))
        return damaged(tiff);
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
            return damaged(tiff);
        if (!(page < pages ? read_page(tiff, page) : read_run_on_plane(tiff, page)))
            return false;
    }
    return true;
}

bool read_tiff(const char *path, Image *image, Failure *failure) {
    first_error[0] = '\0';
    TIFFSetErrorHandler(keep_error);
    TIFFSetWarningHandler(NULL);
    Tiff tiff = {TIFFOpen(path, "r"), file_bytes(path), .image = image, .failure = failure};
    if (!tiff.file)
        return damaged(&tiff);
    bool done = read_stack(&tiff);
    TIFFClose(tiff.file);
    return done;
}
