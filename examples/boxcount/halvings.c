/* What an automatic fit takes: the boxes that halve the foreground's longest side again and again,
 * and the mean sides of their contents. contents.h and cloud.h have the kernels. */
#include <math.h>

#include "counter.h"

enum {
    BOXES_A_GROUP = 256, /* each of up to 16^3 voxels */
    MIN_PITCH = 8, /* cells; any dense sample touches on the lattice of the cells themselves */
    SAMPLE_GRIDS = 4
};

static const double least_size = 1.25; /* smaller boxes are too like the pixels */

static bool clear_sums(Counter *counter) {
    Device *device = &counter->device;
    return device_reserve(device, &counter->sums, MAX_LEVELS * sizeof(Sums)) &&
           device_fill(device, counter->sums.buffer, 0, MAX_LEVELS * sizeof(Sums));
}

static bool read_sums(Counter *counter, Sums sums[MAX_LEVELS]) {
    return device_read(&counter->device, sums, counter->sums.buffer, MAX_LEVELS * sizeof(Sums));
}

/* The kernel adds to the sums of the list's halving. */
static bool measure(Counter *counter, const char *kernel, const ListParams *list,
                    unisort_buffer from, unisort_buffer to) {
    unisort_buffer sums = buffer_at(counter->sums.buffer, list->halving.count * sizeof(Sums));
    return launch_on_list(counter, list,
                          (Launch){kernel, .local_bytes = sizeof(Sums), BUFFERS(from, to, sums)});
}

static void take_sides(Scale *scale, Sums sums, double unit, double extra) {
    for (int axis = X; axis < AXES && sums.of[SUM_BOXES] > 0; axis++)
        scale->sides[axis] = (double)sums.of[axis] / (double)sums.of[SUM_BOXES] * unit + extra;
}

/* Pixels are their own contents, and come first. Of a sample, `pixel` is 0. */
static void start_halvings(const Shape *shape, const Counts *table, double pixel,
                           Counts *halvings) {
    *halvings = (Counts){table->axes,     pixel > 0 ? 1 : SAMPLE_GRIDS, table->occupied,
                         table->distinct, .is_sample = pixel == 0,      .are_halvings = true};
    if (pixel == 0)
        return;
    uint32_t spans[AXES];
    for (int axis = X; axis < AXES; axis++)
        spans[axis] = 1 + lround((shape->high[axis] - shape->low[axis]) * shape->cell_size / pixel);
    Scale *scale = &halvings->scales[halvings->length++];
    *scale = scale_over(shape, spans, pixel, table->distinct);
    scale->sides[X] = scale->sides[Y] = scale->sides[Z] = pixel;
}

/* ---- Images ---- */

/* The corner nearest the foreground's centre of mass, so that a flip changes nothing. */
static bool choose_corner(Counter *counter, const Shape *shape, uint64_t occupied,
                          uint32_t *corner) {
    const Volume volume = shape->list.volume;
    const ListParams masks = {(uint64_t)volume.bricks[X] * volume.bricks[Y] * volume.shape[Z],
                              .volume = volume};
    Sums places[MAX_LEVELS];
    if (!clear_sums(counter) ||
        !measure(counter, "sum_places", &masks, shape->cells, (unisort_buffer){0}) ||
        !read_sums(counter, places))
        return false;
    *corner = 0;
    for (int axis = X; axis < AXES; axis++) {
        uint64_t lean = occupied * (shape->low[axis] + shape->high[axis]) - 2 * places->of[axis];
        *corner |= (uint32_t)(lean >> 63) << axis;
    }
    return true;
}

static ListParams list_boxes(Volume volume, uint32_t longest, uint32_t halvings) {
    ListParams list = {1, BOXES_A_GROUP, .volume = volume,
                       .halving = {halvings, .longest = longest}};
    for (int axis = X; axis < AXES; axis++) {
        uint64_t last_centre = (2 * (uint64_t)volume.shape[axis] - 1) << halvings;
        list.halving.next_spans[axis] = (uint32_t)(last_centre / longest + 1);
        list.halving.spans[axis] = (uint32_t)divide_up(list.halving.next_spans[axis], 2);
        list.count *= list.halving.spans[axis];
    }
    return list;
}

/* From the boxes of `halvings` up to one box. Two buffers take turns at holding their contents. */
static bool measure_pyramid(Counter *counter, const Shape *shape, uint32_t longest, int halvings) {
    const char *kernel = "measure_small_boxes";
    for (unisort_buffer from = shape->cells; halvings >= 0; halvings--, kernel = "join_boxes") {
        const ListParams list = list_boxes(shape->list.volume, longest, halvings);
        Slab *boxes = halvings % 2 ? &counter->keys : &counter->rows;
        if (!device_reserve(&counter->device, boxes, list.count * sizeof(Contents)) ||
            !measure(counter, kernel, &list, from, boxes->buffer))
            return false;
        from = boxes->buffer;
    }
    return true;
}

bool halve_image(Counter *counter, const Counts *table, Counts *halvings) {
    Shape shape = counter->counted;
    uint32_t corner, longest = 1;
    if (!choose_corner(counter, &shape, table->occupied, &corner) ||
        !crop_to_bounds(counter, &shape, corner))
        return false;
    for (int axis = X; axis < AXES; axis++)
        longest = (uint32_t)larger(longest, shape.list.volume.shape[axis]);
    int coarsest_small = 0;
    while (ldexp(longest, -coarsest_small) > 2 * BRICK)
        coarsest_small++;
    Sums sums[MAX_LEVELS];
    if (!clear_sums(counter) || !measure_pyramid(counter, &shape, longest, coarsest_small) ||
        !read_sums(counter, sums))
        return false;

    start_halvings(&shape, table, 1, halvings);
    for (int count = coarsest_small + SMALL_HALVINGS - 1; count >= 0; count--) {
        const Halving halving = list_boxes(shape.list.volume, longest, count).halving;
        Scale scale =
            scale_over(&shape, halving.spans, ldexp(longest, -count), sums[count].of[SUM_BOXES]);
        take_sides(&scale, sums[count], 1, 0);
        if (scale.size >= least_size)
            halvings->scales[halvings->length++] = scale;
    }
    return true;
}

/* ---- Points ---- */

/* Points that touch on a lattice are pixels, whatever its unit. Gives its pitch, or else 0. */
static bool find_pixel(Counter *counter, const Counts *table, double *pixel) {
    const Shape *shape = &counter->counted;
    Sums sums[MAX_LEVELS];
    if (!clear_sums(counter) ||
        !measure(counter, "find_pitch", &shape->list, counter->keys.buffer, (unisort_buffer){0}) ||
        !read_sums(counter, sums))
        return false;
    const uint32_t cells = ~(uint32_t)sums->of[0];
    const Scale *doubled = table->scales, *last = &table->scales[table->length - 1];
    while (doubled < last && doubled->size < 1.9 * cells * shape->cell_size)
        doubled++;
    bool is_resolved = cells >= MIN_PITCH || counter->bounds.are_whole;
    *pixel =
        is_resolved && are_touching(table->distinct, doubled->count) ? cells * shape->cell_size : 0;
    return true;
}

/* Boxes of pixels come down to the least size, and those of a sample to 3 points each. */
static int finest_halving(const Counts *table, double side, double pixel,
                          const uint64_t boxes[MAX_LEVELS + 1]) {
    int count = pixel > 0 ? 0 : 2;
    while (count < POINT_HALVINGS &&
           (pixel > 0 ? ldexp(side, -count - 1) >= least_size * pixel
                      : 3 * boxes[POINT_HALVINGS - count - 1] <= table->distinct))
        count++;
    return count;
}

/* Adds a grid's counts to the scales, which go by halving, and queues the sums of its contents. */
static bool add_grid(Counter *counter, const Shape *shape, const uint64_t boxes[MAX_LEVELS + 1],
                     int finest, Scale *scales) {
    ListParams list = shape->list;
    for (int count = 0; count <= finest; count++) {
        const int level = POINT_HALVINGS - count;
        const uint64_t before = scales[count].count;
        scales[count] = scale_of(shape, (Grid){.size = 1u << level}, boxes[level]);
        scales[count].count += before;
        list.halving.count = count;
        if (!measure(counter, "measure_point_boxes", &list, counter->keys.buffer,
                     (unisort_buffer){0}))
            return false;
    }
    return true;
}

/* A sample has few unsaturated sizes, so the luck of one grid would weigh much. It gets four, which
 * are shifted by fifths of the side: as 5 is odd, those are fifths of every halving too. */
bool halve_points(Counter *counter, const Counts *table, Counts *halvings) {
    Shape shape = counter->counted;
    double pixel;
    if (!find_pixel(counter, table, &pixel) || !clear_sums(counter))
        return false;
    start_halvings(&shape, table, pixel, halvings);
    shape.list.is_sample = halvings->is_sample;

    const double side = counter->bounds.extent + pixel;
    Scale scales[POINT_HALVINGS + 1] = {0};
    int finest = 0;
    for (uint32_t grid = 1; grid <= halvings->grids; grid++) {
        double shifts[AXES];
        uint64_t boxes[MAX_LEVELS + 1];
        for (int axis = X; axis < AXES; axis++)
            shifts[axis] = pixel > 0 ? pixel / 2 : side * ((grid << axis) % 5) / 5;
        if (!count_shifted_cells(counter, &shape, ldexp(side, -POINT_HALVINGS), shifts, boxes))
            return false;
        finest = grid == 1 ? finest_halving(table, side, pixel, boxes) : finest;
        if (!add_grid(counter, &shape, boxes, finest, scales))
            return false;
    }

    Sums sums[MAX_LEVELS];
    if (!read_sums(counter, sums))
        return false;
    for (int count = finest; count >= 0; count--) {
        take_sides(&scales[count], sums[count], shape.cell_size, fmax(pixel, shape.cell_size));
        halvings->scales[halvings->length++] = scales[count];
    }
    return true;
}
