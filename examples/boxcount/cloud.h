/* The kernels for points. Not every device has doubles, and none may round in its own way, so
 * coordinates are handled as the bits of doubles. */
#ifndef UNISORT_BOXCOUNT_CLOUD_H
#define UNISORT_BOXCOUNT_CLOUD_H

#include "keys.h"

#define SIGN ((u64)1 << 63)
#define FRACTION_BITS 52
#define EXPONENT_OF_ONE 1023

/* Four units in the last place of the largest coordinate, in fixed point. It puts 0.3 into the box
 * that starts at 3 x 0.1, whichever way each was rounded. */
#define NUDGE 2048

/* Floats too small to be normal count as 0. */
INLINE u64 widen_float(u32 bits) {
    u64 size = bits & 0x7fffffffu, exponent = size >> 23;
    u64 rebias = exponent == 255 ? 2047 - 255 : EXPONENT_OF_ONE - 127;
    return exponent == 0 ? 0 : (u64)(bits >> 31) << 63 | ((size << 29) + (rebias << FRACTION_BITS));
}

INLINE u64 coordinate_of(GLOBAL const char *points, ListParams list, u64 point, u32 axis) {
    u64 at = point * list.volume.axes + axis;
    return list.coordinate_bytes == 4 ? widen_float(((GLOBAL const u32 *)points)[at])
                                      : ((GLOBAL const u64 *)points)[at];
}

INLINE u32 exponent_of(u64 bits) {
    return (u32)(bits >> FRACTION_BITS) & 2047;
}

INLINE bool has_fraction(u64 bits) {
    i32 whole_bits = (i32)exponent_of(bits) - EXPONENT_OF_ONE;
    return whole_bits < 0 ? bits << 1 != 0
                          : whole_bits < FRACTION_BITS && bits << (12 + whole_bits) != 0;
}

/* In two's complement, with the leading bit of `exponent` at bit 61. */
INLINE u64 fixed_point(u64 bits, u32 exponent) {
    u64 size = exponent_of(bits) == 0 ? 0 : (bits << 11 | SIGN) >> 2;
    size >>= min(exponent - exponent_of(bits), 63u);
    return bits & SIGN ? 0 - size : size;
}

INLINE u32 cell_of(GLOBAL const char *points, ListParams list, u64 point, u32 axis) {
    if (axis >= list.volume.axes)
        return 0;
    const Ruler ruler = list.rulers[axis];
    u64 distance = fixed_point(coordinate_of(points, list, point, axis), ruler.exponent) -
                   fixed_point(ruler.origin, ruler.exponent) + NUDGE;
    u64 cell = multiply_high_64(distance << ruler.shift_up, ruler.scale) >> ruler.shift_down;
    return (u32)min(cell, (u64)ruler.last_cell);
}

/* Each group writes BOUND_COUNT maxima. A rank orders doubles, with NaNs beyond the infinities. */
KERNEL void bound_points(ListParams list, BUFFER(points), BUFFER(bounds) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    u64 most[BOUND_COUNT] = {0};
    FOR_EACH (i, list) {
        UNROLL
        for (u32 axis = 0; axis < 3; axis++) {
            u64 bits =
                axis < list.volume.axes ? coordinate_of(POINTER(char, points), list, i, axis) : 0;
            u64 rank = bits & SIGN ? ~bits : bits | SIGN;
            most[BOUND_HIGH + axis] = max(most[BOUND_HIGH + axis], rank);
            most[BOUND_NOT_LOW + axis] = max(most[BOUND_NOT_LOW + axis], ~rank);
            most[BOUND_HAS_FRACTION] |= has_fraction(bits);
        }
    }
    UNROLL
    for (u32 k = 0; k < BOUND_COUNT; k++)
        local_memory[item_id() * BOUND_COUNT + k] = most[k];
    group_barrier();
    for (u32 k = item_id(); k < BOUND_COUNT; k += group_size()) {
        u64 of_group = 0;
        for (u32 item = 0; item < group_size(); item++)
            of_group = max(of_group, local_memory[item * BOUND_COUNT + k]);
        POINTER(u64, bounds)[group_id() * BOUND_COUNT + k] = of_group;
    }
}

KERNEL void key_points(ListParams list, BUFFER(points), BUFFER(keys)) {
    start_kernel();
    GLOBAL const char *points = POINTER(char, points);
    GLOBAL u64 *keys = POINTER(u64, keys);
    FOR_EACH (i, list) {
        keys[i] = morton_key(cell_of(points, list, i, 0), cell_of(points, list, i, 1),
                             cell_of(points, list, i, 2), list.volume.axes);
    }
}

/* Each grid gets a row of keys. */
KERNEL void key_point_rows(ListParams list, BUFFER(points), BUFFER(grids), BUFFER(rows),
                           BUFFER(unused)) {
    start_kernel();
    GLOBAL const char *points = POINTER(char, points);
    GLOBAL u64 *rows = POINTER(u64, rows);
    FOR_EACH (i, list) {
        u32 x = cell_of(points, list, i, 0), y = cell_of(points, list, i, 1);
        u32 z = cell_of(points, list, i, 2);
        for (u32 g = 0; g < list.grid_count; g++) {
            const Grid grid = POINTER(Grid, grids)[g];
            rows[g * list.count + i] =
                plain_key((x + grid.offset[0]) / grid.size, (y + grid.offset[1]) / grid.size,
                          (z + grid.offset[2]) / grid.size, list.volume.axes);
        }
    }
}

/* ---- The contents of boxes, for the automatic fit ---- */

/* How many of the sorted keys share the first one's box. */
INLINE u64 population(GLOBAL const u64 *keys, u64 count, u32 shift) {
    u64 last = 0, step = 1;
    for (; last + step < count && (keys[last + step] ^ keys[0]) >> shift == 0; step *= 2)
        last += step;
    for (step /= 2; step > 0; step /= 2)
        last += last + step < count && (keys[last + step] ^ keys[0]) >> shift == 0 ? step : 0;
    return last + 1;
}

/* Morton keys keep an axis's order in its own bits, and can be subtracted there. */
INLINE u64 axis_bits(u32 axis, u32 axes) {
    return axis < axes ? spread_bits((1u << POINT_LEVELS) - 1, axes) << axis : 0;
}

INLINE u32 distance_along(u64 a, u64 b, u32 axis, u32 axes) {
    const u64 bits = axis_bits(axis, axes);
    return morton_coordinate((max(a & bits, b & bits) - min(a & bits, b & bits)) & bits, axis,
                             axes);
}

/* The least distance between neighbouring keys that differ, along the axis that has the most. It is
 * inverted, in the first word of the sums. */
KERNEL void find_pitch(ListParams list, BUFFER(keys), BUFFER(unused),
                       BUFFER(sums) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    GLOBAL const u64 *keys = POINTER(u64, keys);
    LOCAL u32 *not_least = (LOCAL u32 *)local_memory;
    clear_together(not_least, 1);
    u32 least = ~0u;
    FOR_EACH (i, list) {
        u32 distance = 0;
        for (u32 axis = 0; i > 0 && axis < list.volume.axes && distance < least; axis++)
            distance = max(distance, distance_along(keys[i], keys[i - 1], axis, list.volume.axes));
        least = distance > 0 ? min(least, distance) : least;
    }
    local_max(not_least, ~least);
    group_barrier();
    if (item_id() == 0)
        atomic_max(POINTER(u32, sums), *not_least);
}

/* Evenly spaced keys are evenly spread over their box. Of a sample, n points span (n - 1) / (n + 1)
 * of their range on average, so that is made up for, and one tells nothing. */
INLINE void add_box(Sums *sums, GLOBAL const u64 *keys, u64 count, u32 axes, bool is_sample) {
    u64 low[3], high[3], latest = keys[count - 1], seen = 1;
    UNROLL
    for (u32 axis = 0; axis < 3; axis++)
        low[axis] = high[axis] = latest & axis_bits(axis, axes);
    for (u64 i = 0, step = count / POINTS_SEEN + 1; i < count; latest = keys[i], i += step) {
        seen += keys[i] != latest && keys[i] != keys[count - 1];
        UNROLL
        for (u32 axis = 0; axis < 3; axis++) {
            low[axis] = min(low[axis], keys[i] & axis_bits(axis, axes));
            high[axis] = max(high[axis], keys[i] & axis_bits(axis, axes));
        }
    }
    if (is_sample && seen == 1)
        return;
    sums->of[SUM_BOXES]++;
    UNROLL
    for (u32 axis = 0; axis < 3; axis++) {
        u64 reach = distance_along(low[axis], high[axis], axis, axes);
        sums->of[axis] += is_sample ? reach * (seen + 1) / (seen - 1) : reach;
    }
}

/* An item is a sorted key, and the first of each box measures it. */
KERNEL void measure_point_boxes(ListParams list, BUFFER(keys), BUFFER(unused),
                                BUFFER(sums) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    const u32 axes = list.volume.axes, shift = axes * (POINT_HALVINGS - list.halving.count);
    GLOBAL const u64 *keys = POINTER(u64, keys);
    Sums sums = {{0}};
    FOR_EACH (i, list) {
        if (i == 0 || (keys[i] ^ keys[i - 1]) >> shift != 0)
            add_box(&sums, keys + i, population(keys + i, list.count - i, shift), axes,
                    list.is_sample);
    }
    add_sums(POINTER(Sums, sums), sums, (LOCAL u32 *)local_memory);
}

#endif
