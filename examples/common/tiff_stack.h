/* How a TIFF's pages form a stack, as ImageJ, OME and tifffile write it into the description. */
#ifndef UNISORT_EXAMPLES_TIFF_STACK_H
#define UNISORT_EXAMPLES_TIFF_STACK_H

#include "image.h"

typedef struct Stack {
    bool is_imagej;
    uint64_t planes; /* in all frames */
    uint64_t slices; /* along Z */
    uint64_t stride; /* pages from one slice to the next; above 1 where channels take turns */
} Stack;

/* The stack that a description announces, or else one of all the `pages`. `spacing` comes with the
 * page's own X and Y, and is completed. */
Stack stack_describe(const char *description, uint64_t pages, double spacing[AXES]);

/* A page's place among the planes of an Image. */
uint64_t stack_plane(const Stack *stack, uint64_t page);

#endif
