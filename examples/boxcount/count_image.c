/* An image is packed into bricks. Boxes smaller than a brick are counted in their masks, and only
 * the occupied bricks are sorted. */
#include <inttypes.h>
#include <string.h>

#include "counter.h"

enum {
    CPU_GROUP_COLUMNS = 32768, /* enough to hide the start of a group */
    IMAGE_LEVELS = BRICK_LEVELS + MAX_LEVELS + 1,
    MAX_SIDE = 1 << 30,
    MAX_SIDE_3D = 1 << 23 /* its bricks, and their boxes on any grid, fit 21 bits */
};

static bool describe_volume(const Image *image, Volume *volume, Failure *failure) {
    volume->axes = image->shape[Z] > 1 ? 3 : 2;
    uint64_t limit = volume->axes == 3 ? MAX_SIDE_3D : MAX_SIDE, bricks = 1;
    for (int axis = X; axis < AXES; axis++) {
        if (image->shape[axis] > limit)
            return FAIL(failure, "a side of %" PRIu64 " is above the limit of %" PRIu64,
                        image->shape[axis], limit);
        volume->shape[axis] = (u32)image->shape[axis];
        volume->bricks[axis] = (u32)divide_up(image->shape[axis], BRICK);
        bricks *= volume->bricks[axis];
    }
    return bricks <= UINT32_MAX ||
           FAIL(failure, "the image has over 2^32 bricks of 8 pixels a side");
}

/* Finds the bounds of a shape's masks and lists its occupied bricks. */
static bool survey(Counter *counter, Shape *shape, Totals *totals) {
    Device *device = &counter->device;
    const Volume volume = shape->list.volume;
    ListParams list = {(uint64_t)volume.bricks[X] * volume.bricks[Y] * volume.bricks[Z],
                       BRICKS_A_GROUP, .volume = volume};
    if (!device_reserve(device, &counter->keys, list.count * sizeof(u64)) ||
        !device_fill(device, counter->totals.buffer, 0, sizeof *totals) ||
        !launch_on_list(
            counter, &list,
            (Launch){"survey_bricks", .local_bytes = sizeof(Survey) + BRICKS_A_GROUP * sizeof(u64),
                     BUFFERS(shape->cells, counter->keys.buffer, counter->totals.buffer)}) ||
        !device_read(device, totals, counter->totals.buffer, sizeof *totals))
        return false;
    shape->list.count = totals->bricks;
    for (int axis = X; axis < AXES; axis++) {
        shape->low[axis] = ~totals->not_low[axis];
        shape->high[axis] = totals->high[axis];
    }
    return true;
}

bool crop_to_bounds(Counter *counter, Shape *shape, uint32_t corner) {
    Device *device = &counter->device;
    CropParams params = {shape->list.volume, shape->list.volume, .mirrored = corner,
                         .strips_a_group = 1};
    for (int axis = X; axis < AXES; axis++) {
        params.corner[axis] = shape->low[axis];
        params.to.shape[axis] = shape->high[axis] - shape->low[axis] + 1;
        params.to.bricks[axis] = (u32)divide_up(params.to.shape[axis], BRICK);
    }
    if (device->limits.is_cpu)
        params.strips_a_group = (u32)divide_up(CPU_GROUP_COLUMNS, params.to.shape[X]);
    uint64_t strips = (uint64_t)params.to.bricks[Y] * params.to.shape[Z];
    if (!device_reserve(device, &counter->cropped, strips * params.to.bricks[X] * sizeof(u64)))
        return false;
    shape->list.volume = params.to;
    shape->cells = counter->cropped.buffer;
    return device_launch(device,
                         &(Launch){"crop_masks", (uint32_t)divide_up(strips, params.strips_a_group),
                                   counter_group_size(counter), PARAMS(params),
                                   BUFFERS(counter->masks.buffer, shape->cells)});
}

static size_t list_sizes(const Shape *shape, const Request *request, uint32_t sizes[MAX_SIZES]) {
    for (size_t i = 0; i < request->size_count; i++)
        sizes[i] = (uint32_t)request->sizes[i];
    if (request->size_count > 0)
        return request->size_count;
    uint64_t side = 1;
    for (int axis = X; axis < AXES; axis++)
        side = larger(side, shape->list.volume.shape[axis]);
    size_t count = 1;
    for (sizes[0] = 1; sizes[count - 1] < side; count++)
        sizes[count] = 2 * sizes[count - 1];
    return count;
}

static bool check_sizes(const Request *request, Failure *failure) {
    for (size_t i = 0; i < request->size_count; i++) {
        double size = request->sizes[i];
        if (size > MAX_SIDE || size != (uint32_t)size)
            return FAIL(failure, "the size %g is not a whole number of pixels up to 2^30", size);
    }
    return true;
}

bool count_image(Counter *counter, const Image *image, Selection foreground, const Request *request,
                 Counts *counts) {
    Volume volume;
    Totals totals;
    if (!check_sizes(request, counter->device.failure) ||
        !describe_volume(image, &volume, counter->device.failure))
        return false;
    if (!pack_image(counter, image, foreground, volume))
        return false;
    Shape shape = {{.volume = volume}, counter->masks.buffer, true, .cell_size = 1};
    if (!survey(counter, &shape, &totals))
        return false;
    *counts = (Counts){volume.axes, 1, totals.small_boxes[0], .distinct = totals.small_boxes[0]};
    if (counts->occupied == 0)
        return true;
    counter->counted = shape;
    if (request->from_bounds &&
        !(crop_to_bounds(counter, &shape, 0) && survey(counter, &shape, &totals)))
        return false;

    uint32_t sizes[MAX_SIZES];
    size_t size_count = list_sizes(&shape, request, sizes);
    if (request->size_count > 0 || request->shifts > 1)
        return count_grids(counter, &shape, sizes, size_count, request->shifts, counts);

    uint64_t boxes[IMAGE_LEVELS];
    memcpy(boxes, totals.small_boxes, sizeof totals.small_boxes);
    if (!count_prefixes(counter, &shape, boxes + BRICK_LEVELS))
        return false;
    for (size_t level = 0; level < size_count; level++)
        counts->scales[level] = scale_of(&shape, (Grid){.size = sizes[level]}, boxes[level]);
    counts->length = size_count;
    return true;
}
