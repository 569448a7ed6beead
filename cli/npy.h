/* Arrays in NumPy's .npy files. */
#ifndef UNISORT_CLI_NPY_H
#define UNISORT_CLI_NPY_H

#include "npy_header.h"

/* The items are in C order and in this machine's byte order, whatever the file's were. */
typedef struct NpyArray {
    NpyHeader header;
    void *items;
} NpyArray;

/* Allocates the items that `array->header` describes, and leaves them unset. */
bool npy_allocate(NpyArray *array, Failure *failure);

/* Harmless on an array that is zeroed, or that failed to load. */
void npy_free(NpyArray *array);

/* Reads a file or pipe that holds exactly one array. "-" is standard input. */
bool npy_load(const char *path, NpyArray *array, Failure *failure);

/* Writes in the byte order that the header names. Errors are left on the stream. */
void npy_write(FILE *file, const NpyArray *array);

/* Checks that the rest of a regular file is exactly the header's array. Other files pass. */
bool npy_check_size(FILE *file, const NpyHeader *header, Failure *failure);

/* Reverses the bytes of each item. `to` may be `from`. */
void npy_swap_bytes(void *to, const void *from, size_t size, uint64_t count);

/* Item `i` of those of `size` bytes, zero-extended. */
static inline uint64_t item_bits(const void *items, size_t size, uint64_t i) {
    switch (size) {
    case 1:
        return ((const uint8_t *)items)[i];
    case 2:
        return ((const uint16_t *)items)[i];
    case 4:
        return ((const uint32_t *)items)[i];
    default:
        return ((const uint64_t *)items)[i];
    }
}

/* Item `i`, zero-extended; and the item of a signed array. */
uint64_t npy_bits(const NpyArray *array, uint64_t i);
int64_t npy_signed(const NpyArray *array, uint64_t i);

#endif
