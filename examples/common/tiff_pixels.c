/* libtiff's RGBA helpers would cut samples to 8 bits, so strips and tiles are unpacked here. */
#include "tiff_pixels.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "npy.h"
#include "readers.h"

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
                    return tiff_damaged(tiff);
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

bool tiff_read_page(const Tiff *tiff, uint64_t page) {
    Image *image = tiff->image;
    const Layout layout = tiff->layout;
    uint64_t count = image->shape[X] * image->shape[Y],
             first = stack_plane(&tiff->stack, page) * count;
    size_t size = unisort_type_size(image->type);
    char *plane = (char *)image->samples + first * size;

    tmsize_t block_bytes =
        TIFFIsTiled(tiff->file) ? TIFFTileSize(tiff->file) : TIFFStripSize(tiff->file);
    uint8_t *block = block_bytes > 0 ? calloc(block_bytes, 1) : NULL;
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

bool tiff_read_run_on_plane(const Tiff *tiff, uint64_t page) {
    size_t size = unisort_type_size(tiff->image->type), bytes = (size_t)page_bytes(&tiff->layout);
    uint8_t *plane = (uint8_t *)tiff->image->samples + stack_plane(&tiff->stack, page) * bytes;
    uint64_t start = TIFFGetStrileOffset(tiff->file, 0) + page * bytes;
    if (pread(TIFFFileno(tiff->file), plane, bytes, (off_t)start) != (ssize_t)bytes)
        return tiff_damaged(tiff);
    if (TIFFIsByteSwapped(tiff->file))
        npy_swap_bytes(plane, plane, size, bytes / size);
    return true;
}
