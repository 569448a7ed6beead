#include "npy.h"

#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    HUGE_PAGE = 2 << 20,
    CACHE_LINE = 64,
    TILE = 32,         /* a square of this side, read and written, stays in the first cache */
    SWAP_CHUNK = 65536 /* bytes; large enough to make few system calls */
};

static uint64_t data_bytes(const NpyHeader *header) {
    return npy_count(header) * header->item_size;
}

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

bool npy_allocate(NpyArray *array, Failure *failure) {
    size_t bytes = data_bytes(&array->header);
    size_t alignment = bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE;
    array->items = aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
    if (!array->items)
        return FAIL(failure, "not enough memory for an array of %zu bytes", bytes);
    /* Faulting in small pages would take longer than reading the file. */
    if (alignment == HUGE_PAGE)
        madvise(array->items, bytes, MADV_HUGEPAGE);
    return true;
}

void npy_free(NpyArray *array) {
    free(array->items);
    array->items = NULL;
}

static inline void store(void *items, size_t size, uint64_t i, uint64_t bits) {
    switch (size) {
    case 1:
        ((uint8_t *)items)[i] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)items)[i] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)items)[i] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)items)[i] = bits;
    }
}

uint64_t npy_bits(const NpyArray *array, uint64_t i) {
    return item_bits(array->items, array->header.item_size, i);
}

int64_t npy_signed(const NpyArray *array, uint64_t i) {
    uint64_t sign = (uint64_t)1 << (8 * array->header.item_size - 1);
    return (int64_t)((npy_bits(array, i) ^ sign) - sign);
}

void npy_swap_bytes(void *to, const void *from, size_t size, uint64_t count) {
    for (uint64_t i = 0; i < count; i++)
        store(to, size, i, bswap_64(item_bits(from, size, i)) >> (64 - 8 * size));
}

/* ---- Fortran order ---- */

/* The first axis is contiguous in Fortran order and the last in C order. A plane is what those two
 * span at one position on the axes between. */
typedef struct Planes {
    uint64_t rows, columns, count;
    size_t item_size;
} Planes;

static void transpose_plane(char *to, const char *from, Planes planes) {
    for (uint64_t top = 0; top < planes.rows; top += TILE) {
        for (uint64_t left = 0; left < planes.columns; left += TILE) {
            for (uint64_t row = top; row < smaller(top + TILE, planes.rows); row++) {
                for (uint64_t column = left; column < smaller(left + TILE, planes.columns);
                     column++)
                    store(to, planes.item_size, row * planes.count * planes.columns + column,
                          item_bits(from, planes.item_size,
                                    column * planes.count * planes.rows + row));
            }
        }
    }
}

/* The Fortran position of the plane whose C position is `plane`. */
static uint64_t fortran_plane(const uint64_t *shape, int rank, uint64_t plane) {
    uint64_t position = 0;
    for (int axis = rank - 2; axis > 0; axis--) {
        position = position * shape[axis] + plane % shape[axis];
        plane /= shape[axis];
    }
    return position;
}

static bool convert_to_c_order(NpyArray *array, Failure *failure) {
    array->header.fortran_order = false;
    uint64_t count = npy_count(&array->header);
    uint64_t shape[NPY_MAX_RANK]; /* without the axes of length 1, which change nothing */
    int rank = 0;
    for (int axis = 0; axis < array->header.rank; axis++) {
        if (array->header.shape[axis] > 1)
            shape[rank++] = array->header.shape[axis];
    }
    if (rank < 2 || count == 0)
        return true;

    NpyArray converted = {.header = array->header};
    if (!npy_allocate(&converted, failure))
        return false;
    size_t size = array->header.item_size;
    Planes planes = {shape[0], shape[rank - 1], count / shape[0] / shape[rank - 1], size};
    for (uint64_t plane = 0; plane < planes.count; plane++)
        transpose_plane(
            (char *)converted.items + plane * planes.columns * size,
            (char *)array->items + fortran_plane(shape, rank, plane) * planes.rows * size, planes);
    npy_free(array);
    *array = converted;
    return true;
}

/* ---- Files ---- */

static bool truncated(uint64_t promised, uint64_t held, Failure *failure) {
    return FAIL(failure,
                "truncated: the header promises %" PRIu64 " bytes of data, but %" PRIu64 " follow",
                promised, held);
}

/* Ignoring the rest would lose it when the output replaces the input. */
static bool overlong(Failure *failure) {
    return FAIL(failure, "more data follows the array; save each array in a file of its own");
}

bool npy_check_size(FILE *file, const NpyHeader *header, Failure *failure) {
    uint64_t promised = data_bytes(header);
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    uint64_t held = (uint64_t)(status.st_size - ftello(file));
    if (held < promised)
        return truncated(promised, held, failure);
    return held == promised || overlong(failure);
}

static bool read_array(FILE *file, NpyArray *array, Failure *failure) {
    NpyHeader *header = &array->header;
    if (!npy_header_read(file, header, failure))
        return false;
    size_t bytes = data_bytes(header);
    /* A pipe has no size to check, but its memory is touched only as the data arrives. */
    if (!npy_check_size(file, header, failure) || !npy_allocate(array, failure))
        return false;

    size_t held = fread(array->items, 1, bytes, file);
    bool has_more = held == bytes && fgetc(file) != EOF;
    if (ferror(file))
        return FAIL(failure, "%s", strerror(errno));
    if (held < bytes)
        return truncated(bytes, held, failure);
    if (has_more)
        return overlong(failure);

    if (header->swapped)
        npy_swap_bytes(array->items, array->items, header->item_size, npy_count(header));
    return !header->fortran_order || convert_to_c_order(array, failure);
}

bool npy_load(const char *path, NpyArray *array, Failure *failure) {
    *array = (NpyArray){0};
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(path, "rb");
    bool loaded = file ? read_array(file, array, failure) : FAIL(failure, "%s", strerror(errno));
    if (file && !is_stdin)
        fclose(file);
    if (!loaded) {
        failure->subject = is_stdin ? "standard input" : path;
        npy_free(array);
    }
    return loaded;
}

void npy_write(FILE *file, const NpyArray *array) {
    npy_header_write(file, &array->header);
    size_t bytes = data_bytes(&array->header);
    if (!array->header.swapped) {
        fwrite(array->items, 1, bytes, file);
        return;
    }
    uint64_t chunk[SWAP_CHUNK / sizeof(uint64_t)];
    size_t item_size = array->header.item_size;
    for (size_t done = 0; done < bytes && !ferror(file); done += sizeof chunk) {
        size_t size = smaller(sizeof chunk, bytes - done);
        npy_swap_bytes(chunk, (const char *)array->items + done, item_size, size / item_size);
        fwrite(chunk, 1, size, file);
    }
}
