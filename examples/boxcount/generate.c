#include "generate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const Fractal fractals[] = {
    {"sierpinski", 1024, 2, 2, 3},
    {"carpet", 729, 2, 3, 8},
    {"menger", 243, 3, 3, 20},
};

const Fractal *find_fractal(const char *name) {
    for (size_t i = 0; i < sizeof fractals / sizeof *fractals; i++) {
        if (strcmp(name, fractals[i].name) == 0)
            return &fractals[i];
    }
    return NULL;
}

double fractal_dimension(const Fractal *fractal) {
    return log(fractal->parts) / log(fractal->base);
}

/* A bit for each digit that is 1. */
static uint32_t ones_of(uint64_t number, uint32_t base) {
    uint32_t ones = 0;
    for (int digit = 0; number > 0; digit++, number /= base)
        ones |= (uint32_t)(number % base == 1) << digit;
    return ones;
}

/* All three leave out the cells in which two coordinates have a 1 in the same digit. */
bool draw_fractal(const Fractal *fractal, uint64_t side, Image *image, Failure *failure) {
    *image = (Image){FORMAT_NPY,  {side, side, fractal->axes == 3 ? side : 1},
                     .frames = 1, .type = UNISORT_U8,
                     .slope = 1,  .spacing = {1, 1, 1}};
    uint32_t *ones = calloc(side, sizeof *ones);
    bool done = ones ? image_allocate(image, failure) : FAIL(failure, "not enough memory");
    for (uint64_t i = 0; done && i < side; i++)
        ones[i] = ones_of(i, fractal->base);
    uint8_t *cell = image->samples;
    for (uint64_t z = 0; done && z < image->shape[Z]; z++) {
        for (uint64_t y = 0; y < side; y++) {
            for (uint64_t x = 0; x < side; x++)
                *cell++ = ((ones[x] & (ones[y] | ones[z])) | (ones[y] & ones[z])) == 0;
        }
    }
    free(ones);
    return done;
}
