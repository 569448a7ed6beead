/* Counting occupied boxes on a device. Data stays there between the steps. */
#ifndef UNISORT_BOXCOUNT_COUNTER_H
#define UNISORT_BOXCOUNT_COUNTER_H

#include "counts.h"
#include "device.h"
#include "image.h"
#include "layout.h"

/* Occupied cells on the device. */
typedef struct Shape {
    ListParams list;      /* the bricks or points */
    unisort_buffer cells; /* masks, or coordinates */
    bool is_image;
    uint32_t low[AXES], high[AXES];
    double cell_size;
} Shape;

/* Its memory is kept from one input to the next. */
typedef struct Counter {
    Device device;
    Slab input, masks, cropped, keys, totals, grids, rows, row_counts;
    Shape image; /* the one counted last, uncropped */
} Counter;

/* The samples whose ranks run from `low` to `low + span`; see PackParams. */
typedef struct Selection {
    uint64_t low, span, negative_flip;
} Selection;

/* Points in device memory, with each one's coordinates side by side. */
typedef struct Cloud {
    unisort_buffer coordinates;
    uint64_t count;
    uint32_t axes;             /* 2 or 3 */
    uint32_t coordinate_bytes; /* of a float or a double */
} Cloud;

bool counter_open(Counter *counter, const char *device, Failure *failure);

/* Of the image's first frame. */
bool count_image(Counter *counter, const Image *image, Selection foreground, const Request *request,
                 Counts *counts);

/* Follows count_image with its default sizes. Gives the fit each size's least count over the grids
 * that start at the corners of the bounds, which no margin, flip or quarter turn changes. */
bool try_corners(Counter *counter, Counts *counts);

bool count_points(Counter *counter, Cloud cloud, const Request *request, Counts *counts);

/* ---- What those two share ---- */

uint32_t counter_group_size(const Counter *counter);

/* Fills in the groups and parameters of a kernel that goes through a list. If the list's share is
 * 0, one is chosen. */
bool launch_on_list(Counter *counter, const ListParams *list, Launch launch);
uint32_t list_groups(const ListParams *list);

/* Sorts the shape's Morton keys, and gives the number of their prefixes at each level. The totals
 * must have been cleared. */
bool count_prefixes(Counter *counter, const Shape *shape, uint64_t boxes[MAX_LEVELS + 1]);

Scale scale_of(const Shape *shape, Grid grid, uint64_t boxes);

/* Adds a scale for each size, in cells, with the least count of its shifted grids. */
bool count_grids(Counter *counter, const Shape *shape, const uint32_t *sizes, size_t size_count,
                 uint32_t shifts, Counts *counts);

static inline uint64_t divide_up(uint64_t a, uint64_t b) {
    return (a + b - 1) / b;
}

static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

#endif
