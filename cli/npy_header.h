/* The header of a .npy file: the type, order and shape of the array that follows it. */
#ifndef UNISORT_CLI_NPY_HEADER_H
#define UNISORT_CLI_NPY_HEADER_H

#include <stdint.h>
#include <stdio.h>

#include "failure.h"

enum { NPY_MAX_RANK = 64 }; /* NumPy's own limit */

typedef enum NpyKind {
    NPY_BOOL = 'b',
    NPY_SIGNED = 'i',
    NPY_UNSIGNED = 'u',
    NPY_FLOAT = 'f'
} NpyKind;

typedef struct NpyHeader {
    NpyKind kind;
    size_t item_size;
    bool swapped; /* the file's byte order is not this machine's */
    bool fortran_order;
    int rank;
    uint64_t shape[NPY_MAX_RANK];
} NpyHeader;

/* The number of items. For a header that was read, 8 bytes for each do not overflow. */
uint64_t npy_count(const NpyHeader *header);

/* The length of the last axis; 1 if there is none. */
uint64_t npy_row_length(const NpyHeader *header);

/* Reads format versions 1 to 3, and leaves `file` at the first item. */
bool npy_header_read(FILE *file, NpyHeader *header, Failure *failure);

/* Writes version 1. Errors are left on the stream. */
void npy_header_write(FILE *file, const NpyHeader *header);

/* Writes the shape as a Python tuple. */
enum { NPY_SHAPE_TEXT_SIZE = NPY_MAX_RANK * sizeof "18446744073709551615, " };
void npy_shape_text(const NpyHeader *header, char text[NPY_SHAPE_TEXT_SIZE]);

#endif
