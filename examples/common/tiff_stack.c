#include "tiff_stack.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *after(const char *text, const char *key) {
    const char *found = strstr(text, key);
    return found ? found + strlen(key) : "";
}

static double number_after(const char *text, const char *key, double otherwise) {
    double number = fabs(strtod(after(text, key), NULL));
    return number > 0 && number < 0x1p40 ? number : otherwise;
}

static uint64_t count_after(const char *text, const char *key, uint64_t otherwise) {
    return (uint64_t)ceil(number_after(text, key, (double)otherwise));
}

/* OME and ImageJ let each axis have its own unit. The usual one is the micrometre. */
static double micrometres(const char *unit, double otherwise) {
    static const struct {
        const char *name;
        double size;
    } units[] = {{"nm", 1e-3}, {"mm", 1e3}, {"cm", 1e4}, {"m\"", 1e6}, {"m\n", 1e6}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strncmp(unit, units[i].name, 2) == 0)
            return units[i].size;
    }
    return *unit ? 1 : otherwise;
}

/* Channels take turns fastest, then slices, then times. */
static Stack imagej_stack(const char *text, uint64_t pages, double spacing[AXES]) {
    Stack stack = {true, count_after(text, "\nimages=", pages), 0,
                   count_after(text, "\nchannels=", 1)};
    uint64_t rest = stack.planes / stack.stride / count_after(text, "\nframes=", 1);
    stack.slices = count_after(text, "\nslices=", rest ? rest : 1);

    /* ImageJ leaves out a spacing of 1. */
    const char *unit = after(text, "\nunit=");
    double scale = micrometres(unit, 1);
    spacing[Y] *= micrometres(after(text, "\nyunit="), scale) / scale;
    spacing[Z] = number_after(text, "\nspacing=", *unit ? 1 : spacing[Z]) *
                 micrometres(after(text, "\nzunit="), scale) / scale;
    return stack;
}

static Stack ome_stack(const char *text, uint64_t pages, double spacing[AXES]) {
    static const char *const keys[AXES][2] = {{" PhysicalSizeX=\"", " PhysicalSizeXUnit=\""},
                                              {" PhysicalSizeY=\"", " PhysicalSizeYUnit=\""},
                                              {" PhysicalSizeZ=\"", " PhysicalSizeZUnit=\""}};
    for (int axis = X; axis < AXES && *after(text, keys[X][0]); axis++) {
        double side = number_after(text, keys[axis][0], 0);
        spacing[axis] = side > 0 ? side * micrometres(after(text, keys[axis][1]), 1) : spacing[X];
    }
    Stack stack = {false, pages, count_after(text, " SizeZ=\"", pages), 1};
    uint64_t channels =
        count_after(text, " SizeC=\"", 1) / count_after(text, " SamplesPerPixel=\"", 1);
    uint64_t times = count_after(text, " SizeT=\"", 1);
    for (const char *axis = after(text, "DimensionOrder=\"XY"); *axis == 'C' || *axis == 'T';
         axis++)
        stack.stride *= *axis == 'T' ? times : channels;
    return stack;
}

/* {"shape": [...]}, whose first lengths multiply to the pages. The last of those is Z. */
static Stack shaped_stack(const char *text, uint64_t pages) {
    Stack stack = {false, 1, 1, 1};
    char *rest = (char *)after(text, "\"shape\": [");
    for (uint64_t length; stack.planes < pages && (length = strtoull(rest, &rest, 10)) > 0;
         rest += *rest == ',') {
        stack.planes *= length;
        stack.slices = length;
    }
    stack.planes += *after(text, "\"truncated\": true") != '\0'; /* more follow, without pages */
    return stack.planes >= pages ? stack : (Stack){false, pages, pages, 1};
}

Stack stack_describe(const char *description, uint64_t pages, double spacing[AXES]) {
    spacing[Z] = spacing[X];
    if (strncmp(description, "ImageJ=", 7) == 0 || strncmp(description, "SCIFIO=", 7) == 0)
        return imagej_stack(description, pages, spacing);
    if (strstr(description, "<OME"))
        return ome_stack(description, pages, spacing);
    return shaped_stack(description, pages);
}

uint64_t stack_plane(const Stack *stack, uint64_t page) {
    uint64_t turn = page % stack->stride, slice = page / stack->stride % stack->slices;
    uint64_t frame = page / stack->stride / stack->slices * stack->stride + turn;
    return frame * stack->slices + slice;
}
