/* An image is packed into bricks. Boxes smaller than a brick are counted in their masks, and only
 * the occupied bricks are sorted. */
#include <inttypes.h>
#include <string.h>

#include "counter.h"

enum {
    CHUNK_BYTES = 128 << 20,   /* the largest buffer that every OpenCL device grants */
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

static uint64_t first_sample(const Volume *volume, uint64_t strip) {
    uint64_t row = strip / volume->bricks[Y] * volume->shape[Y] + strip % volume->bricks[Y] * BRICK;
    return row * volume->shape[X];
}

/* The device sees the samples a chunk at a time, so it needs room for their bits alone. */
static bool pack(Counter *counter, const Image *image, Selection foreground, Volume volume) {
    static const char *const kernels[] = {
        [1] = "pack_1", [2] = "pack_2", [4] = "pack_4", [8] = "pack_8"};
    Device *device = &counter->device;
    size_t size = unisort_type_size(image->type);
    uint64_t strips = (uint64_t)volume.bricks[Y] * volume.shape[Z];
    uint64_t strips_a_chunk = larger(1, CHUNK_BYTES / (image->shape[X] * BRICK * size));
    uint64_t jobs_a_strip = divide_up(volume.shape[X], COLUMNS_A_JOB);
    PackParams params = {foreground.low, foreground.span, foreground.negative_flip,
                         .jobs_a_group = 1, .volume = volume};
    if (device->limits.is_cpu)
        params.jobs_a_group = CPU_GROUP_COLUMNS / smaller(volume.shape[X], COLUMNS_A_JOB);

    bool done = device_reserve(device, &counter->masks, strips * volume.bricks[X] * sizeof(u64));
    for (; done && params.first_strip < strips; params.first_strip += strips_a_chunk) {
        uint64_t end = smaller(params.first_strip + strips_a_chunk, strips);
        uint64_t first = first_sample(&volume, params.first_strip);
        params.jobs = (end - params.first_strip) * jobs_a_strip;
        done =
            device_share(device, &counter->input, (const char *)image->samples + first * size,
                         (first_sample(&volume, end) - first) * size) &&
            device_launch(device, &(Launch){kernels[size],
                                            (uint32_t)divide_up(params.jobs, params.jobs_a_group),
                                            counter_group_size(counter), PARAMS(params),
                                            BUFFERS(counter->input.buffer, counter->masks.buffer)});
    }
    return done;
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

/* `corner` has a bit for each axis whose far end becomes the origin. */
static bool crop_to_bounds(Counter *counter, Shape *shape, uint32_t corner) {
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

/* Follows a survey. */
static bool count_doublings(Counter *counter, const Shape *shape, const Totals *totals,
                            uint64_t boxes[IMAGE_LEVELS]) {
    memcpy(boxes, totals->small_boxes, sizeof totals->small_boxes);
    return count_prefixes(counter, shape, boxes + BRICK_LEVELS);
}

bool count_image(Counter *counter, const Image *image, Selection foreground, const Request *request,
                 Counts *counts) {
    Volume volume;
    Totals totals;
    if (!check_sizes(request, counter->device.failure) ||
        !describe_volume(image, &volume, counter->device.failure))
        return false;
    bool is_packed = pack(counter, image, foreground, volume);
    Shape shape = {{.volume = volume}, counter->masks.buffer, true, .cell_size = 1};
    if (!is_packed || !survey(counter, &shape, &totals)) {
        unisort_wait(counter->device.context, NULL); /* a kernel may still be reading the image */
        return false;
    }
    *counts = (Counts){.occupied = totals.small_boxes[0]};
    if (counts->occupied == 0)
        return true;
    counter->image = shape;
    if (request->from_bounds &&
        !(crop_to_bounds(counter, &shape, 0) && survey(counter, &shape, &totals)))
        return false;

    uint32_t sizes[MAX_SIZES];
    size_t size_count = list_sizes(&shape, request, sizes);
    if (request->size_count > 0 || request->shifts > 1)
        return count_grids(counter, &shape, sizes, size_count, request->shifts, counts);

    uint64_t boxes[IMAGE_LEVELS];
    if (!count_doublings(counter, &shape, &totals, boxes))
        return false;
    for (size_t level = 0; level < size_count; level++)
        counts->scales[level] = scale_of(&shape, (Grid){.size = sizes[level]}, boxes[level]);
    counts->length = size_count;
    return true;
}

bool try_corners(Counter *counter, Counts *counts) {
    const Shape *image = &counter->image;
    uint32_t uneven = 0; /* both ends of any other axis give the same grids */
    bool has_margin = false;
    for (int axis = X; axis < AXES; axis++) {
        uint32_t last = image->high[axis] - image->low[axis];
        uneven |= (uint32_t)((last & (last + 1)) != 0) << axis;
        has_margin |= image->low[axis] > 0;
    }
    /* Without a margin, the first corner's counts are the table's. */
    for (uint32_t corner = has_margin ? 0 : 1; corner <= uneven; corner++) {
        if (corner & ~uneven)
            continue;
        Shape shape = *image;
        Totals totals;
        uint64_t boxes[IMAGE_LEVELS];
        if (!crop_to_bounds(counter, &shape, corner) || !survey(counter, &shape, &totals) ||
            !count_doublings(counter, &shape, &totals, boxes))
            return false;
        for (size_t level = 0; level < counts->length; level++) {
            Scale *scale = &counts->scales[level];
            Scale tried = scale_of(&shape, (Grid){.size = 1u << level}, boxes[level]);
            tried.count = scale->count;
            if (corner == 0 || tried.fitted_count < scale->fitted_count)
                *scale = tried;
        }
    }
    counts->has_tried_corners = true;
    return true;
}
