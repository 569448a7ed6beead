/* From samples to the masks that layout.h describes. The host's threads do this on the way to the
 * device, since they read samples faster than a bus carries them, and masks are 8 to 64 times
 * smaller. */
#include <string.h>

#include "counter.h"

#if defined(__x86_64__) && defined(__GLIBC__)
#define FOR_WIDE_VECTORS __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define FOR_WIDE_VECTORS
#endif

enum { PAGE_BYTES = 4096, CACHE_LINE_BYTES = 64 };

typedef struct Packing {
    const Image *image;
    Selection foreground;
    Volume volume;
} Packing;

/* One byte from each column of 8 samples. No bit moves sideways, so a whole vector of columns is
 * done at once. A strip of fewer rows reads its last one again, and masks the surplus off. */
#define PACK_COLUMNS(Sample)                                                                       \
    case sizeof(Sample):                                                                           \
        for (uint64_t x = 0; x < count; x++) {                                                     \
            uint8_t column = 0;                                                                    \
            for (uint64_t y = 0; y < BRICK; y++) {                                                 \
                Sample rank = ((const Sample *)strip)[smaller(y, rows - 1) * width + x];           \
                if (sizeof rank >= sizeof(float) && rank >> (8 * sizeof rank - 1))                 \
                    rank ^= (Sample)chosen.negative_flip;                                          \
                column |= (Sample)(rank - (Sample)chosen.low) <= (Sample)chosen.span ? 1 << y : 0; \
            }                                                                                      \
            columns[x] = column & (uint8_t)((1 << rows) - 1);                                      \
        }                                                                                          \
        break;

FOR_WIDE_VECTORS static void pack_columns(uint8_t *restrict columns, uint64_t count,
                                          const void *restrict strip, size_t sample_bytes,
                                          uint64_t width, uint64_t rows, Selection chosen) {
    switch (sample_bytes) {
        PACK_COLUMNS(uint8_t)
        PACK_COLUMNS(uint16_t)
        PACK_COLUMNS(uint32_t)
    default:
        PACK_COLUMNS(uint64_t)
    }
}

/* A processor cannot foresee 8 streams within a page, so the samples after a strip of short rows
 * are asked for in order. That saves a third of the time. */
static void fetch_next_strip(const char *strip, uint64_t row_bytes, const char *end) {
    const uint64_t bytes = BRICK * row_bytes, ahead = larger(bytes, PAGE_BYTES);
    if (row_bytes >= PAGE_BYTES || ahead + bytes > (uint64_t)(end - strip))
        return;
    for (uint64_t at = ahead; at < ahead + bytes; at += CACHE_LINE_BYTES)
        __builtin_prefetch(strip + at, 0, 3);
}

/* A piece may start and end anywhere in a strip. */
static void pack_piece(void *user, void *piece, uint64_t offset, uint64_t bytes) {
    const Packing *packing = user;
    const Volume volume = packing->volume;
    const size_t size = unisort_type_size(packing->image->type);
    const char *samples = packing->image->samples;
    const char *end = samples + image_count(packing->image) * size;
    const uint64_t width = volume.shape[X], padded_width = (uint64_t)volume.bricks[X] * BRICK;
    uint64_t x = offset % padded_width, y = offset / padded_width % volume.bricks[Y] * BRICK;
    uint64_t z = offset / padded_width / volume.bricks[Y];
    for (uint8_t *columns = piece; bytes > 0; x = 0) {
        const char *strip = samples + (z * volume.shape[Y] + y) * width * size;
        uint64_t length = smaller(bytes, padded_width - x), inside = smaller(length, width - x);
        fetch_next_strip(strip, width * size, end);
        pack_columns(columns, inside, strip + x * size, size, width,
                     smaller(BRICK, volume.shape[Y] - y), packing->foreground);
        memset(columns + inside, 0, length - inside);
        columns += length;
        bytes -= length;
        y = y + BRICK < volume.shape[Y] ? y + BRICK : 0;
        z += y == 0;
    }
}

bool pack_image(Counter *counter, const Image *image, Selection foreground, Volume volume) {
    Device *device = &counter->device;
    uint64_t bytes = (uint64_t)volume.bricks[X] * volume.bricks[Y] * volume.shape[Z] * sizeof(u64);
    return device_reserve(device, &counter->masks, bytes) &&
           device_ok(device,
                     unisort_buffer_produce(device->context, counter->masks.buffer, pack_piece,
                                            &(Packing){image, foreground, volume}, bytes, NULL));
}
