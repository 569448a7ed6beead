/* The kernels that make an image's masks, which layout.h describes. */
#ifndef UNISORT_BOXCOUNT_MASKS_H
#define UNISORT_BOXCOUNT_MASKS_H

#include "keys.h"

#if IS_CPU /* the compiler cannot see that samples and masks lie apart */
#define VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety) vectorize_width(64)")
#else
#define VECTOR_LOOP
#endif

INLINE u8 swap_bits(u8 bits, u8 lower, u32 distance) {
    return (u8)((bits & lower) << distance | (bits & ~lower) >> distance);
}

/* `times` is 0 or 1. A plain reversal compiles to an instruction that Oclgrind lacks. */
INLINE u8 reverse_bits(u8 bits, u32 times) {
    return swap_bits(swap_bits(swap_bits(bits, 0x0f, 4 * times), 0x33, 2 * times), 0x55, times);
}

/* Where a run of `length` cells at `place` in the cropped masks starts in the whole ones. */
INLINE i64 uncropped(CropParams params, u32 axis, i64 place, i64 length) {
    return params.corner[axis] +
           (params.mirrored >> axis & 1 ? params.to.shape[axis] - length - place : place);
}

/* A cropped strip takes bits from two strips, of which one may lie outside the image. */
typedef struct StripPair {
    GLOBAL const u8 *upper, *lower;
    u32 inside, shift;
} StripPair;

/* A constant `step` lets a CPU use vectors. */
INLINE void crop_strip(CropParams params, StripPair from, GLOBAL u8 *columns, i64 step) {
    VECTOR_LOOP
    for (i64 x = item_id(); x < params.to.shape[0]; x += group_size()) {
        u8 column = (u8)(((from.upper[x] | from.lower[x] << BRICK) & from.inside) >> from.shift);
        columns[step * x] = reverse_bits(column, params.mirrored >> 1 & 1);
    }
}

/* Cuts the masks down to the foreground's bounds. */
KERNEL void crop_masks(CropParams params, BUFFER(from), BUFFER(to)) {
    start_kernel();
    const u64 from_width = params.from.bricks[0] * BRICK, width = params.to.bricks[0] * BRICK;
    const u64 strips = (u64)params.to.bricks[1] * params.to.shape[2];
    const u64 first = (u64)group_id() * params.strips_a_group;
    for (u64 strip = first; strip < min(first + params.strips_a_group, strips); strip++) {
        u32 row = (u32)(uncropped(params, 1, strip % params.to.bricks[1] * BRICK, BRICK) + BRICK);
        u32 y = row / BRICK; /* of the lower strip */
        u64 z = uncropped(params, 2, strip / params.to.bricks[1], 1);
        bool has_upper = y > 0, has_lower = y < params.from.bricks[1];
        GLOBAL const u8 *upper = POINTER(u8, from) + params.corner[0] +
                                 (z * params.from.bricks[1] + y - has_upper) * from_width;
        GLOBAL const u8 *lower = has_upper && has_lower ? upper + from_width : upper;
        StripPair source = {upper, lower, (has_upper ? 0x00ffu : 0) | (has_lower ? 0xff00u : 0),
                            row % BRICK};
        GLOBAL u8 *columns = POINTER(u8, to) + strip * width;
        if (params.mirrored & 1)
            crop_strip(params, source, columns + params.to.shape[0] - 1, -1);
        else
            crop_strip(params, source, columns, 1);
        for (u64 x = params.to.shape[0] + item_id(); x < width; x += group_size())
            columns[x] = 0;
    }
}

#endif
