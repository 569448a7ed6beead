/* Points are put into cells, counted from the corner of their bounds, and the cells are sorted. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "counter.h"

enum {
    FINE_BITS =
        30, /* cells across the cloud for sizes by request; a grid's offset takes one more */
    LAST_CELL = (1 << POINT_LEVELS) - 1,
    MAX_DECIMALS = 12
};

#define SIGN (UINT64_C(1) << 63)

static double double_of_rank(uint64_t rank) {
    uint64_t bits = rank & SIGN ? rank ^ SIGN : ~rank;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool find_bounds(Counter *counter, const Shape *shape, Bounds *bounds) {
    Device *device = &counter->device;
    size_t count = (size_t)list_groups(&shape->list) * BOUND_COUNT;
    uint64_t *of_groups = malloc(count * sizeof *of_groups), most[BOUND_COUNT] = {0};
    bool done =
        (of_groups || FAIL(device->failure, "not enough memory")) &&
        device_reserve(device, &counter->row_counts, count * sizeof *of_groups) &&
        launch_on_list(counter, &shape->list,
                       (Launch){"bound_points",
                                .local_bytes = counter_group_size(counter) * sizeof most,
                                BUFFERS(shape->cells, counter->row_counts.buffer)}) &&
        device_read(device, of_groups, counter->row_counts.buffer, count * sizeof *of_groups);
    for (size_t i = 0; done && i < count; i++)
        most[i % BOUND_COUNT] = larger(most[i % BOUND_COUNT], of_groups[i]);
    free(of_groups);

    *bounds = (Bounds){.are_whole = !most[BOUND_HAS_FRACTION]};
    for (int axis = X; done && axis < AXES; axis++) {
        bounds->low[axis] = double_of_rank(~most[BOUND_NOT_LOW + axis]);
        bounds->high[axis] = double_of_rank(most[BOUND_HIGH + axis]);
        double side = bounds->high[axis] - bounds->low[axis];
        if (!isfinite(side))
            return FAIL(device->failure, "a coordinate is NaN or infinite; remove those points");
        bounds->extent = fmax(bounds->extent, side);
    }
    return done &&
           (bounds->extent > 1e-280 || FAIL(device->failure, "all the points lie at one place"));
}

/* Sets the shape's cells, of which there are at most `last_cell` + 1 on an axis. */
static void lay_cells(Shape *shape, const Bounds *bounds, double cell_size, uint32_t last_cell) {
    shape->cell_size = cell_size;
    for (int axis = X; axis < AXES; axis++) {
        double low = bounds->low[axis], high = bounds->high[axis];
        int exponent = ilogb(fmax(fmax(-low, high), 0x1p-1022)), shift;
        double scale = frexp(1 / cell_size, &shift);
        shift += exponent - 61;
        double nudge = high > low ? ldexp(1, exponent - 50) : 0; /* as the kernels add */
        shape->high[axis] = (uint32_t)fmin((high - low + nudge) / cell_size, last_cell);
        Ruler *ruler = &shape->list.rulers[axis];
        *ruler = (Ruler){.scale = (uint64_t)ldexp(scale, 64),
                         .exponent = (u32)(exponent + 1023),
                         .shift_up = (u32)smaller(shift > 0 ? shift : 0, 63),
                         .shift_down = (u32)smaller(shift < 0 ? -shift : 0, 63),
                         .last_cell = shape->high[axis]};
        memcpy(&ruler->origin, &low, sizeof low);
    }
}

/* The largest power of ten of which every size is a multiple, up to 1. */
static double decimal_unit(const Request *request) {
    int decimals = 0;
    for (size_t i = 0; i < request->size_count; i++) {
        for (; decimals < MAX_DECIMALS; decimals++) {
            double units = request->sizes[i] * pow(10, decimals);
            if (fabs(units - round(units)) < 1e-14 * units)
                break;
        }
    }
    return pow(10, -decimals);
}

/* Cells are as fine as they can be while each size is a whole number of them. */
static bool count_given_sizes(Counter *counter, Shape *shape, const Bounds *bounds,
                              const Request *request, Counts *counts) {
    double finest = ldexp(bounds->extent, 1 - POINT_LEVELS), unit = decimal_unit(request);
    if (request->sizes[0] < finest)
        return FAIL(counter->device.failure,
                    "the size %g is too small for points that span %g; the least is %g",
                    request->sizes[0], bounds->extent, finest);
    lay_cells(shape, bounds, ldexp(unit, ilogb(bounds->extent / unit) + 1 - FINE_BITS), UINT32_MAX);
    uint32_t sizes[MAX_SIZES];
    for (size_t i = 0; i < request->size_count; i++)
        sizes[i] = (uint32_t)fmin(round(request->sizes[i] / shape->cell_size), 2u << FINE_BITS);
    if (!count_grids(counter, shape, sizes, request->size_count, request->shifts, counts))
        return false;
    for (size_t i = 0; i < request->size_count; i++)
        counts->scales[i].size = request->sizes[i];
    return true;
}

static bool count_cells(Counter *counter, const Shape *shape, uint64_t boxes[MAX_LEVELS + 1]) {
    Device *device = &counter->device;
    return device_reserve(device, &counter->keys, shape->list.count * sizeof(u64)) &&
           device_fill(device, counter->totals.buffer, 0, sizeof(Totals)) &&
           launch_on_list(counter, &shape->list,
                          (Launch){"key_points", BUFFERS(shape->cells, counter->keys.buffer)}) &&
           count_prefixes(counter, shape, boxes);
}

bool count_shifted_cells(Counter *counter, Shape *shape, double cell_size,
                         const double shifts[AXES], uint64_t boxes[MAX_LEVELS + 1]) {
    Bounds bounds = counter->bounds;
    for (uint32_t axis = X; axis < shape->list.volume.axes; axis++) {
        bounds.low[axis] -= shifts[axis];
        shape->low[axis] = (uint32_t)(shifts[axis] / cell_size);
    }
    lay_cells(shape, &bounds, cell_size, LAST_CELL);
    for (int axis = X; axis < AXES; axis++) /* huge coordinates may round a shift away */
        shape->low[axis] = (uint32_t)smaller(shape->low[axis], shape->high[axis]);
    return count_cells(counter, shape, boxes);
}

/* Whole coordinates are taken for pixels. Otherwise the longest side is halved again and again, and
 * its far end belongs to the last box. */
static bool count_default_sizes(Counter *counter, Shape *shape, const Bounds *bounds,
                                uint32_t shifts, Counts *counts) {
    bool are_pixels = bounds->are_whole && bounds->extent < 1 << POINT_LEVELS;
    lay_cells(shape, bounds, are_pixels ? 1 : ldexp(bounds->extent, -POINT_LEVELS), LAST_CELL);
    uint64_t boxes[MAX_LEVELS + 1];
    if (!count_cells(counter, shape, boxes))
        return false;
    counter->counted = *shape;
    counter->bounds = *bounds;
    counts->distinct = boxes[0];
    counts->is_sample = !are_pixels || !are_touching(boxes[0], boxes[1]);

    /* Below the size at which every point has its own box, there is nothing more to see. */
    int first = 0;
    while (!are_pixels && boxes[first + 1] == boxes[0] && boxes[0] > 1)
        first++;
    uint32_t sizes[MAX_LEVELS];
    size_t count = 0;
    for (int level = first; level == first || boxes[level - 1] > 1; level++)
        sizes[count++] = 1u << level;
    if (shifts > 1)
        return count_grids(counter, shape, sizes, count, shifts, counts);
    for (size_t i = 0; i < count; i++)
        counts->scales[counts->length++] =
            scale_of(shape, (Grid){.size = sizes[i]}, boxes[first + i]);
    return true;
}

bool count_points(Counter *counter, Cloud cloud, const Request *request, Counts *counts) {
    *counts = (Counts){cloud.axes, 1, cloud.count, .distinct = cloud.count, .is_sample = true};
    Shape shape = {
        {cloud.count, .volume.axes = cloud.axes, .coordinate_bytes = cloud.coordinate_bytes},
        .cells = cloud.coordinates};
    Bounds bounds;
    return find_bounds(counter, &shape, &bounds) &&
           (request->size_count > 0
                ? count_given_sizes(counter, &shape, &bounds, request, counts)
                : count_default_sizes(counter, &shape, &bounds, request->shifts, counts));
}
