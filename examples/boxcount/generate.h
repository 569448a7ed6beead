/* Fractals whose dimension is known. */
#ifndef UNISORT_BOXCOUNT_GENERATE_H
#define UNISORT_BOXCOUNT_GENERATE_H

#include "image.h"

typedef struct Fractal {
    const char *name;
    uint64_t side; /* by default */
    int axes;
    uint32_t base;  /* each level cuts a side into this many parts */
    uint32_t parts; /* that are kept */
} Fractal;

/* "sierpinski", "carpet" or "menger"; NULL for any other name. */
const Fractal *find_fractal(const char *name);

double fractal_dimension(const Fractal *fractal);

/* Of 0 and 1. A side that is no power of the base cuts a larger one off. */
bool draw_fractal(const Fractal *fractal, uint64_t side, Image *image, Failure *failure);

#endif
