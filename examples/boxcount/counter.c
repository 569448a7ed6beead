/* What images and points share: Morton prefixes, and grids as rows of a batched sort. */
#include "counter.h"

#include <math.h>
#include <stdlib.h>

extern const unisort_source boxcount_source;

enum {
    GROUP_SIZE = 256,
    /* Enough items to pay for a group's atomics, and enough groups for any GPU. */
    MIN_SHARE = 2048,
    MAX_GROUPS = 4096,
    MAX_SHARE = 1 << 24,   /* so that a group's own sums fit 32 bits */
    KEYS_A_BATCH = 1 << 23 /* enough to keep a GPU busy */
};

bool counter_open(Counter *counter, const char *device, Failure *failure) {
    *counter = (Counter){0};
    return device_open(&counter->device, &boxcount_source, device, failure) &&
           device_reserve(&counter->device, &counter->totals, sizeof(Totals));
}

uint32_t counter_group_size(const Counter *counter) {
    return (uint32_t)smaller(GROUP_SIZE, counter->device.limits.max_group_size);
}

static uint64_t share_of(const ListParams *list) {
    uint64_t even = smaller(larger(MIN_SHARE, divide_up(list->count, MAX_GROUPS)), MAX_SHARE);
    return list->share ? list->share : even;
}

uint32_t list_groups(const ListParams *list) {
    return (uint32_t)divide_up(list->count, share_of(list));
}

bool launch_on_list(Counter *counter, const ListParams *list, Launch launch) {
    ListParams params = *list;
    params.share = share_of(list);
    launch.groups = list_groups(list);
    launch.group_size = counter_group_size(counter);
    launch.params = &params;
    launch.param_bytes = sizeof params;
    return device_launch(&counter->device, &launch);
}

bool count_prefixes(Counter *counter, const Shape *shape, uint64_t boxes[MAX_LEVELS + 1]) {
    Device *device = &counter->device;
    unisort_buffer keys = counter->keys.buffer;
    ListParams list = shape->list;
    Totals totals;
    if (!device_solve(device, (unisort_problem){.key_type = UNISORT_U64, .count = list.count},
                      (unisort_buffers){.keys_in = keys, .keys_out = keys}) ||
        !launch_on_list(counter, &list,
                        (Launch){"count_splits", .local_bytes = MAX_LEVELS * sizeof(u32),
                                 BUFFERS(keys, counter->totals.buffer)}) ||
        !device_read(device, &totals, counter->totals.buffer, sizeof totals))
        return false;
    boxes[MAX_LEVELS] = 1;
    for (int level = MAX_LEVELS - 1; level >= 0; level--)
        boxes[level] = boxes[level + 1] + totals.splits[level];
    return true;
}

Scale scale_over(const Shape *shape, const uint32_t spans[AXES], double size, uint64_t boxes) {
    Scale scale = {size, boxes, .fill = (double)boxes};
    int divided_sides = 0;
    for (int axis = X; axis < AXES; axis++) {
        double side = shape->high[axis] - shape->low[axis] + 1;
        scale.sides[axis] = side * shape->cell_size / spans[axis];
        scale.span = larger(scale.span, spans[axis]);
        scale.fill /= spans[axis];
        divided_sides += spans[axis] >= BROAD_SPAN;
    }
    scale.is_broad = divided_sides > 1;
    return scale;
}

Scale scale_of(const Shape *shape, Grid grid, uint64_t boxes) {
    uint32_t spans[AXES];
    for (int axis = X; axis < AXES; axis++)
        spans[axis] = (uint32_t)(((uint64_t)shape->high[axis] + grid.offset[axis]) / grid.size -
                                 ((uint64_t)shape->low[axis] + grid.offset[axis]) / grid.size + 1);
    return scale_over(shape, spans, grid.size * shape->cell_size, boxes);
}

/* ---- Any size, and shifted grids ---- */

/* Appends the grids of one size, evenly shifted along each axis, and returns the new length. */
static size_t list_grids(Grid *grids, size_t length, const Shape *shape, uint32_t size,
                         uint32_t shifts) {
    uint32_t axes = shape->list.volume.axes;
    uint64_t places = smaller(shifts, size), count = places * places * (axes == 3 ? places : 1);
    for (uint64_t index = 0; index < count; index++) {
        Grid grid = {.size = size};
        uint64_t rest = index;
        for (uint32_t axis = 0; axis < axes; axis++, rest /= places)
            grid.offset[axis] = (uint32_t)(rest % places * size / places);
        grids[length++] = grid;
    }
    return length;
}

static unisort_buffer grid_at(const Counter *counter, size_t index) {
    return buffer_at(counter->grids.buffer, index * sizeof(Grid));
}

static unisort_buffer count_at(const Counter *counter, size_t index) {
    return buffer_at(counter->row_counts.buffer, index * sizeof(uint64_t));
}

static bool queue_small_grid(Counter *counter, const Shape *shape, Grid grid, size_t index) {
    ListParams list = {.count = 1, .volume = shape->list.volume};
    for (int axis = X; axis < AXES; axis++)
        list.count *= divide_up(list.volume.shape[axis] + grid.offset[axis],
                                axis == Y ? WINDOW_ROWS / grid.size * grid.size : grid.size);
    return launch_on_list(
        counter, &list,
        (Launch){"count_small_boxes", .local_bytes = sizeof(u64),
                 BUFFERS(shape->cells, grid_at(counter, index), count_at(counter, index))});
}

static bool queue_rows(Counter *counter, const Shape *shape, size_t first, size_t end) {
    ListParams list = shape->list;
    uint64_t row_length = list.count << (shape->is_image ? list.volume.axes : 0);
    for (; first < end; first += list.grid_count) {
        list.grid_count = (uint32_t)smaller(end - first, divide_up(KEYS_A_BATCH, row_length));
        const unisort_problem batch = {.operation = UNISORT_COUNT_DISTINCT,
                                       .key_type = UNISORT_U64,
                                       .count = list.grid_count * row_length,
                                       .row_length = row_length};
        if (!device_reserve(&counter->device, &counter->rows, batch.count * sizeof(u64)) ||
            !launch_on_list(counter, &list,
                            (Launch){shape->is_image ? "key_brick_rows" : "key_point_rows",
                                     BUFFERS(shape->cells, grid_at(counter, first),
                                             counter->rows.buffer, counter->keys.buffer)}) ||
            !device_solve(&counter->device, batch,
                          (unisort_buffers){.keys_in = counter->rows.buffer,
                                            .counts = count_at(counter, first)}))
            return false;
    }
    return true;
}

/* The grids ascend in size. */
static bool count_each(Counter *counter, const Shape *shape, const Grid *grids, size_t length,
                       uint64_t *boxes) {
    Device *device = &counter->device;
    if (!device_reserve(device, &counter->grids, length * sizeof *grids) ||
        !device_reserve(device, &counter->row_counts, length * sizeof *boxes) ||
        !device_write(device, counter->grids.buffer, grids, length * sizeof *grids) ||
        !device_fill(device, counter->row_counts.buffer, 0, length * sizeof *boxes))
        return false;
    size_t next = 0;
    for (; shape->is_image && next < length && grids[next].size < BRICK; next++) {
        if (!queue_small_grid(counter, shape, grids[next], next))
            return false;
    }
    return queue_rows(counter, shape, next, length) &&
           device_read(device, boxes, counter->row_counts.buffer, length * sizeof *boxes);
}

bool count_grids(Counter *counter, const Shape *shape, const uint32_t *sizes, size_t size_count,
                 uint32_t shifts, Counts *counts) {
    Failure *failure = counter->device.failure;
    double most = pow(shifts, shape->list.volume.axes);
    if (most > MAX_GRIDS_A_SIZE)
        return FAIL(failure, "--shifts %u makes %.0f grids for each size; the limit is %d", shifts,
                    most, MAX_GRIDS_A_SIZE);
    Grid *grids = calloc(size_count * (size_t)most, sizeof *grids);
    uint64_t *boxes = calloc(size_count * (size_t)most, sizeof *boxes);
    bool done = (grids && boxes) || FAIL(failure, "not enough memory for the grids");

    size_t starts[MAX_SIZES + 1] = {0};
    for (size_t i = 0; done && i < size_count; i++)
        starts[i + 1] = list_grids(grids, starts[i], shape, sizes[i], shifts);
    done = done && count_each(counter, shape, grids, starts[size_count], boxes);
    for (size_t i = 0; done && i < size_count; i++) {
        Grid best = {.size = sizes[i]};
        uint64_t least = UINT64_MAX;
        for (size_t grid = starts[i]; grid < starts[i + 1]; grid++) {
            best = boxes[grid] < least ? grids[grid] : best;
            least = smaller(least, boxes[grid]);
        }
        counts->scales[counts->length++] = scale_of(shape, best, least);
    }
    free(grids);
    free(boxes);
    return done;
}
