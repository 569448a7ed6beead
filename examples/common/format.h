/* Telling a file's format from its first bytes. */
#ifndef UNISORT_EXAMPLES_FORMAT_H
#define UNISORT_EXAMPLES_FORMAT_H

#include "failure.h"

typedef enum FileFormat {
    FORMAT_UNKNOWN, /* perhaps text */
    FORMAT_STREAM,  /* a pipe or "-", which can be read only once */
    FORMAT_NPY,
    FORMAT_PNG,
    FORMAT_TIFF,
    FORMAT_NIFTI
} FileFormat;

/* A well-known format that no reader takes is refused by name, with a way to convert it. */
bool format_of(const char *path, FileFormat *format, Failure *failure);

#endif
