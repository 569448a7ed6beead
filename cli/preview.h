#ifndef UNISORT_CLI_PREVIEW_H
#define UNISORT_CLI_PREVIEW_H

#include "npy.h"

/* Prints the type, the shape and the ends of the first and last rows. */
void preview_print(const NpyArray *array);

#endif
