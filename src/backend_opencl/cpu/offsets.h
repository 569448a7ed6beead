/* Where the ranges of a job start. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_OFFSETS_H
#define UNISORT_BACKEND_OPENCL_CPU_OFFSETS_H

#include "backend_opencl/cpu/hints.h"

/* Rows or segments, as a numbered list of ranges. One array is one row. */
typedef struct Shape {
    u64 count;
    u64 row_length; /* 0 for segments */
    u64 range_count;
    GLOBAL const u64 *offsets;
} Shape;

INLINE bool shape_is_valid(Shape shape) {
    if (shape.row_length)
        return true;
    u64 broken = shape.offsets[shape.range_count] > shape.count;
    VECTOR_LOOP
    for (u64 i = 0; i < shape.range_count; i++)
        broken |= shape.offsets[i] > shape.offsets[i + 1];
    return !broken;
}

INLINE u64 range_start(Shape shape, u64 number) {
    return shape.row_length ? number * shape.row_length : shape.offsets[number];
}

/* The number of ranges that start before `position`. */
INLINE u64 ranges_starting_before(Shape shape, u64 position) {
    u64 low = 0, high = shape.range_count;
    while (low < high) {
        u64 middle = low + (high - low) / 2;
        if (range_start(shape, middle) < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
