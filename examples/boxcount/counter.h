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

/* Of points. */
typedef struct Bounds {
    double low[AXES], high[AXES];
    double extent; /* the longest side */
    bool are_whole;
} Bounds;

/* Its memory is kept from one input to the next. */
typedef struct Counter {
    Device device;
    Slab input, masks, cropped, keys, totals, grids, rows, row_counts, sums;
    Shape counted; /* the last, uncropped */
    Bounds bounds; /* of the points counted last */
} Counter;

/* A sample is selected if its rank is at most `span` above `low`, with wrap-around. The rank is its
 * bits, those of a negative float turned round by `negative_flip`. */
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

bool count_points(Counter *counter, Cloud cloud, const Request *request, Counts *counts);

/* These follow the two above with their default sizes, and give what an automatic fit takes: the
 * boxes that halve the foreground's longest side again and again, and their contents' sides. */
bool halve_image(Counter *counter, const Counts *table, Counts *halvings);
bool halve_points(Counter *counter, const Counts *table, Counts *halvings);

/* ---- What images and points share ---- */

/* Fills the counter's masks. */
bool pack_image(Counter *counter, const Image *image, Selection foreground, Volume volume);

uint32_t counter_group_size(const Counter *counter);

/* Fills in the groups and parameters of a kernel that goes through a list. If the list's share is
 * 0, one is chosen. */
bool launch_on_list(Counter *counter, const ListParams *list, Launch launch);
uint32_t list_groups(const ListParams *list);

/* Sorts the shape's Morton keys, and gives the number of their prefixes at each level. The totals
 * must have been cleared. */
bool count_prefixes(Counter *counter, const Shape *shape, uint64_t boxes[MAX_LEVELS + 1]);

/* Gives a shape other masks, which start at a corner of its bounds. `corner` has a bit for each
 * axis whose far end becomes the origin. */
bool crop_to_bounds(Counter *counter, Shape *shape, uint32_t corner);

/* Puts the points counted last into cells that start `shifts` before their bounds, and does
 * count_prefixes. */
bool count_shifted_cells(Counter *counter, Shape *shape, double cell_size,
                         const double shifts[AXES], uint64_t boxes[MAX_LEVELS + 1]);

/* Of a grid that has `spans` boxes over the shape's bounds. */
Scale scale_over(const Shape *shape, const uint32_t spans[AXES], double size, uint64_t boxes);
Scale scale_of(const Shape *shape, Grid grid, uint64_t boxes);

/* Adds a scale for each size, in cells, with the least count of its shifted grids. */
bool count_grids(Counter *counter, const Shape *shape, const uint32_t *sizes, size_t size_count,
                 uint32_t shifts, Counts *counts);

/* Whether cells lie side by side, given the number of boxes that are twice as large. */
static inline bool are_touching(uint64_t cells, uint64_t boxes) {
    return 4 * boxes <= 3 * cells;
}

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
