/* The kernels that measure how far the contents of an image's boxes reach along each axis, for the
 * automatic fit. The boxes are those of the longest side's halvings. */
#ifndef UNISORT_BOXCOUNT_CONTENTS_H
#define UNISORT_BOXCOUNT_CONTENTS_H

#include "brick_grids.h"

/* The sum of the set bits' places along an axis, given the places that have bit 0, 1 or 2. */
INLINE u32 moment(u64 bits, u64 ones, u64 twos, u64 fours) {
    return count_ones_64(bits & ones) + 2 * count_ones_64(bits & twos) +
           4 * count_ones_64(bits & fours);
}

/* Sums the foreground's coordinates. An item is a mask. */
KERNEL void sum_places(ListParams list, BUFFER(masks), BUFFER(unused),
                       BUFFER(sums) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    Sums sums = {{0}};
    FOR_EACH (i, list) {
        const u64 mask = POINTER(u64, masks)[i], count = count_ones_64(mask);
        if (count == 0)
            continue;
        const u64 strip = i / list.volume.bricks[0];
        sums.of[0] += count * BRICK * (i % list.volume.bricks[0]) +
                      moment(mask, 0xff00ff00ff00ff00UL, 0xffff0000ffff0000UL, ~0UL << 32);
        sums.of[1] +=
            count * BRICK * (strip % list.volume.bricks[1]) +
            moment(mask, 0xaaaaaaaaaaaaaaaaUL, 0xccccccccccccccccUL, 0xf0f0f0f0f0f0f0f0UL);
        sums.of[2] += count * (strip / list.volume.bricks[1]);
    }
    add_sums(POINTER(Sums, sums), sums, (LOCAL u32 *)local_memory);
}

INLINE void add_contents(Sums *sums, Contents contents) {
    const u32 is_occupied = contents.not_low[0] != 0;
    sums->of[SUM_BOXES] += is_occupied;
    UNROLL
    for (u32 axis = 0; axis < 3; axis++)
        sums->of[axis] += is_occupied * (contents.high[axis] - ~contents.not_low[axis] + 1);
}

INLINE void join(Contents *whole, Contents part) {
    UNROLL
    for (u32 axis = 0; axis < 3; axis++) {
        whole->not_low[axis] = max(whole->not_low[axis], part.not_low[axis]);
        whole->high[axis] = max(whole->high[axis], part.high[axis]);
    }
}

typedef struct Place {
    u32 at[3];
} Place;

/* Whether the box `index` of a halving has this one of 8 parts in the next, and then its place. */
INLINE bool find_part(Halving halving, u32 index, u32 part, Place *place) {
    bool exists = true;
    UNROLL
    for (u32 axis = 0; axis < 3; axis++) {
        place->at[axis] = 2 * (index % halving.spans[axis]) + (part >> axis & 1);
        exists = exists && place->at[axis] < halving.next_spans[axis];
        index /= halving.spans[axis];
    }
    return exists;
}

/* A pixel belongs to the box that holds its centre. */
INLINE u32 first_pixel(u32 longest, u32 halvings, u64 box) {
    return (u32)((2 * box * longest + ((u64)1 << halvings) - 1) >> (halvings + 1));
}

INLINE u64 mask_or_0(GLOBAL const u64 *masks, Volume volume, u32 x, u32 y, u64 z) {
    bool is_inside = x < volume.bricks[0] && y < volume.bricks[1];
    return is_inside ? masks[(z * volume.bricks[1] + y) * volume.bricks[0] + x] : 0;
}

/* The 8 x 8 pixels from any pixel on. */
INLINE u64 slice_from(GLOBAL const u64 *masks, Volume volume, u32 x, u32 y, u32 z) {
    u64 strips[2];
    UNROLL
    for (u32 k = 0; k < 2; k++)
        strips[k] = mask_or_0(masks, volume, x / BRICK, y / BRICK + k, z) >> x % BRICK * 8 |
                    mask_or_0(masks, volume, x / BRICK + 1, y / BRICK + k, z)
                        << 1 << (63 - x % BRICK * 8);
    const u64 upper = rows_before(BRICK - y % BRICK);
    return (strips[0] >> y % BRICK & upper) | (strips[1] << (BRICK - y % BRICK) & ~upper);
}

/* A box that is no larger than a brick, and where its quarters start along each axis. */
typedef struct SmallBox {
    u32 corner[3];
    u32 cuts[3][QUARTERS + 1];
    u64 slices[BRICK];
} SmallBox;

INLINE void load_box(SmallBox *box, GLOBAL const u64 *masks, ListParams list, Place place) {
    const Halving halving = list.halving;
    for (u32 axis = 0; axis < 3; axis++) {
        box->corner[axis] = first_pixel(halving.longest, halving.count + 1, place.at[axis]);
        for (u32 k = 0; k <= QUARTERS; k++) {
            u32 cut =
                first_pixel(halving.longest, halving.count + 3, QUARTERS * place.at[axis] + k);
            box->cuts[axis][k] = min(cut, list.volume.shape[axis]) - box->corner[axis];
        }
    }
    for (u32 z = 0; z < box->cuts[2][QUARTERS]; z++)
        box->slices[z] =
            slice_from(masks, list.volume, box->corner[0], box->corner[1], box->corner[2] + z);
}

/* Of the cube that is `side` quarters wide, from the quarters `x`, `y` and `z` on. */
INLINE Contents contents_of(const SmallBox *box, u32 x, u32 y, u32 z, u32 side) {
    const u64 window = (columns_before(box->cuts[0][x + side]) - columns_before(box->cuts[0][x])) &
                       (rows_before(box->cuts[1][y + side]) - rows_before(box->cuts[1][y]));
    u64 any = 0;
    u32 planes = 0;
    NO_UNROLL
    for (u32 k = box->cuts[2][z]; k < box->cuts[2][z + side]; k++) {
        any |= box->slices[k] & window;
        planes |= (u32)((box->slices[k] & window) != 0) << k;
    }
    const u64 rows = rows_of(any);
    const u32 keep = any ? ~0u : 0;
    Contents contents = {{keep & ~(box->corner[0] + lowest_bit(any) / 8),
                          keep & ~(box->corner[1] + lowest_bit(rows)),
                          keep & ~(box->corner[2] + lowest_bit(planes))},
                         {keep & (box->corner[0] + highest_bit(any) / 8),
                          keep & (box->corner[1] + highest_bit(rows)),
                          keep & (box->corner[2] + highest_bit(planes))}};
    return contents;
}

INLINE void add_cubes(Sums *sums, const SmallBox *box, u32 side) {
    NO_UNROLL
    for (u32 z = 0; z < QUARTERS && box->cuts[2][z] < box->cuts[2][QUARTERS]; z += side) {
        NO_UNROLL
        for (u32 y = 0; y < QUARTERS; y += side) {
            UNROLL
            for (u32 x = 0; x < QUARTERS; x += side)
                add_contents(sums, contents_of(box, x, y, z, side));
        }
    }
}

/* An item is a box of up to two bricks a side. Gives its contents, and the sums of its halving and
 * of the next three. */
KERNEL void measure_small_boxes(ListParams list, BUFFER(masks), BUFFER(boxes),
                                BUFFER(sums) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    Sums sums[SMALL_HALVINGS] = {{{0}}};
    FOR_EACH (i, list) {
        Contents whole = {{0}, {0}};
        NO_UNROLL
        for (u32 part = 0; part < 1u << list.volume.axes; part++) {
            Place place;
            SmallBox box;
            if (!find_part(list.halving, (u32)i, part, &place))
                continue;
            load_box(&box, POINTER(u64, masks), list, place);
            const Contents contents = contents_of(&box, 0, 0, 0, QUARTERS);
            if (contents.not_low[0] == 0)
                continue;
            join(&whole, contents);
            add_contents(&sums[1], contents);
            add_cubes(&sums[2], &box, 2);
            add_cubes(&sums[3], &box, 1);
        }
        add_contents(&sums[0], whole);
        POINTER(Contents, boxes)[i] = whole;
    }
    for (u32 k = 0; k < SMALL_HALVINGS; k++)
        add_sums(POINTER(Sums, sums) + k, sums[k], (LOCAL u32 *)local_memory);
}

/* An item is a box, whose parts have been measured. */
KERNEL void join_boxes(ListParams list, BUFFER(parts), BUFFER(boxes),
                       BUFFER(sums) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    const u64 across = list.halving.next_spans[0], down = list.halving.next_spans[1];
    GLOBAL const Contents *parts = POINTER(Contents, parts);
    Sums sums = {{0}};
    FOR_EACH (i, list) {
        Contents whole = {{0}, {0}};
        for (u32 part = 0; part < 1u << list.volume.axes; part++) {
            Place place;
            if (find_part(list.halving, (u32)i, part, &place))
                join(&whole, parts[(place.at[2] * down + place.at[1]) * across + place.at[0]]);
        }
        add_contents(&sums, whole);
        POINTER(Contents, boxes)[i] = whole;
    }
    add_sums(POINTER(Sums, sums), sums, (LOCAL u32 *)local_memory);
}

#endif
