/* The kernels that count an image's boxes on any grid. */
#ifndef UNISORT_BOXCOUNT_BRICK_GRIDS_H
#define UNISORT_BOXCOUNT_BRICK_GRIDS_H

#include "bricks.h"

/* ---- Boxes smaller than a brick are counted straight from the masks ---- */

/* The cells of a box on one axis that lie in the image. */
typedef struct Reach {
    u32 begin, end;
} Reach;

INLINE Reach reach_of(u32 box, u32 size, u32 offset, u32 length) {
    Reach reach = {max(box * size, offset) - offset, min((box + 1) * size - offset, length)};
    return reach;
}

/* One bit for each of the rows `y` that has a cell of `x` and `z`, from bit 0. */
INLINE u64 occupied_rows(GLOBAL const u8 *columns, Volume volume, Reach x, Reach y, Reach z) {
    u64 rows = 0, width = volume.bricks[0] * BRICK;
    for (u32 strip = y.begin / BRICK; strip * BRICK < y.end; strip++) {
        u32 any = 0;
        NO_UNROLL
        for (u64 plane = z.begin; plane < z.end; plane++) {
            GLOBAL const u8 *line = columns + (plane * volume.bricks[1] + strip) * width;
            NO_UNROLL
            for (u32 column = x.begin; column < x.end; column++)
                any |= line[column];
        }
        rows |= (u64)any << (strip - y.begin / BRICK) * BRICK;
    }
    return rows >> y.begin % BRICK & (((u64)1 << (y.end - y.begin)) - 1);
}

/* An item is a window: as many boxes along y as one word holds. `grids` and `counts` hold one. */
KERNEL void count_small_boxes(ListParams list, BUFFER(masks), BUFFER(grids),
                              BUFFER(counts) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    const Volume volume = list.volume;
    const Grid grid = *POINTER(Grid, grids);
    const u32 size = grid.size, window = WINDOW_ROWS / size * size;
    const u32 across = (volume.shape[0] + grid.offset[0] + size - 1) / size;
    const u32 down = (volume.shape[1] + grid.offset[1] + window - 1) / window;
    const u64 first_rows = (((u64)1 << window) - 1) / ((1u << size) - 1); /* of each box */
    LOCAL u32 *sum = (LOCAL u32 *)local_memory;
    clear_together(sum, 1);

    u32 boxes = 0;
    FOR_EACH (i, list) {
        u32 line = (u32)(i / across), y = line % down;
        u64 rows = occupied_rows(POINTER(u8, masks), volume,
                                 reach_of((u32)(i % across), size, grid.offset[0], volume.shape[0]),
                                 reach_of(y, window, grid.offset[1], volume.shape[1]),
                                 reach_of(line / down, size, grid.offset[2], volume.shape[2]));
        rows <<= y == 0 ? grid.offset[1] : 0;
        for (u32 k = 1; k < size; k++)
            rows |= rows >> 1;
        boxes += count_ones_64(rows & first_rows);
    }
    local_add(sum, boxes);
    group_barrier();
    if (item_id() == 0)
        add_to_total(POINTER(u64, counts), *sum);
}

/* ---- A larger box cuts a brick at most once on each axis ---- */

/* The bits of a mask before a cut at `x` or `y`, from 0 to 8. */
INLINE u64 columns_before(u32 x) {
    return ~(~(u64)0 << 4 * x << 4 * x);
}

INLINE u64 rows_before(u32 y) {
    return 0x0101010101010101UL * (0xffu >> (8 - y));
}

/* Writes a key for each of the brick's 4 or 8 parts. An empty part repeats the key
 * of one that is not. */
INLINE void key_parts(GLOBAL u64 *keys, Brick brick, Grid grid, u32 axes) {
    u32 box[3], cut[3];
    UNROLL
    for (u32 axis = 0; axis < 3; axis++) {
        u32 start = brick.at[axis] * BRICK + grid.offset[axis];
        box[axis] = start / grid.size;
        cut[axis] = min(grid.size - start % grid.size, (u32)BRICK);
    }
    u64 near = 0, far = 0;
    UNROLL
    for (u32 k = 0; k < BRICK; k++) {
        near |= k < cut[2] ? brick.slices[k] : 0;
        far |= k < cut[2] ? 0 : brick.slices[k];
    }
    u64 left = columns_before(cut[0]), top = rows_before(cut[1]);
    u32 occupied = 0;
    UNROLL
    for (u32 part = 0; part < 8; part++) {
        u64 cells = (part & 4 ? far : near) & (part & 2 ? ~top : top) & (part & 1 ? ~left : left);
        occupied |= (u32)(cells != 0) << part;
    }
    for (u32 part = 0; part < 1u << axes; part++) {
        u32 named = occupied >> part & 1 ? part : highest_bit(occupied);
        keys[part] =
            plain_key(box[0] + (named & 1), box[1] + (named >> 1 & 1), box[2] + (named >> 2), axes);
    }
}

/* An item is an occupied brick. Each grid gets a row of keys. */
KERNEL void key_brick_rows(ListParams list, BUFFER(masks), BUFFER(grids), BUFFER(rows),
                           BUFFER(bricks)) {
    start_kernel();
    const u32 axes = list.volume.axes;
    FOR_EACH (i, list) {
        u64 key = POINTER(u64, bricks)[i];
        Brick brick = load_brick(POINTER(u64, masks), list.volume, morton_coordinate(key, 0, axes),
                                 morton_coordinate(key, 1, axes), morton_coordinate(key, 2, axes));
        for (u32 g = 0; g < list.grid_count; g++)
            key_parts(POINTER(u64, rows) + g * (list.count << axes) + (i << axes), brick,
                      POINTER(Grid, grids)[g], axes);
    }
}

#endif
