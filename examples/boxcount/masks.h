/* The kernels that make an image's masks, which layout.h describes. */
#ifndef UNISORT_BOXCOUNT_MASKS_H
#define UNISORT_BOXCOUNT_MASKS_H

#include "keys.h"

#if IS_CPU /* the compiler cannot see that samples and masks lie apart */
#define VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety) vectorize_width(64)")
#else
#define VECTOR_LOOP
#endif

typedef struct PackJob {
    u64 sample_at, column_at; /* of the strip */
    u32 rows;
    u32 begin, end, padded_end;
} PackJob;

INLINE u64 strip_row(Volume volume, u64 strip) {
    return strip / volume.bricks[1] * volume.shape[1] + strip % volume.bricks[1] * BRICK;
}

INLINE PackJob pack_job(PackParams params, u64 index) {
    Volume volume = params.volume;
    u32 jobs_a_strip = (volume.shape[0] + COLUMNS_A_JOB - 1) / COLUMNS_A_JOB;
    u64 strip = params.first_strip + index / jobs_a_strip;
    PackJob job;
    job.sample_at =
        (strip_row(volume, strip) - strip_row(volume, params.first_strip)) * volume.shape[0];
    job.column_at = strip * volume.bricks[0] * BRICK;
    job.rows = min((u32)BRICK, volume.shape[1] - (u32)(strip % volume.bricks[1]) * BRICK);
    job.begin = (u32)(index % jobs_a_strip) * COLUMNS_A_JOB;
    job.end = min(job.begin + COLUMNS_A_JOB, volume.shape[0]);
    job.padded_end = (job.end + BRICK - 1) / BRICK * BRICK;
    return job;
}

/* One byte from each column of 8 samples. No bit moves sideways, so a CPU does a whole vector of
 * columns at once. A short strip reads its last row again, and masks the surplus off. */
#define PACK_KERNEL(name, Sample)                                                                  \
    KERNEL void name(PackParams params, BUFFER(samples), BUFFER(masks)) {                          \
        start_kernel();                                                                            \
        const Sample low = (Sample)params.low, span = (Sample)params.span;                         \
        const Sample flip = sizeof(Sample) >= 4 ? (Sample)params.negative_flip : 0;                \
        const u64 first = (u64)group_id() * params.jobs_a_group;                                   \
        for (u64 index = first; index < min(first + params.jobs_a_group, params.jobs); index++) {  \
            const PackJob job = pack_job(params, index);                                           \
            GLOBAL const Sample *strip = POINTER(Sample, samples) + job.sample_at;                 \
            GLOBAL u8 *columns = POINTER(u8, masks) + job.column_at;                               \
            VECTOR_LOOP                                                                            \
            for (u64 x = job.begin + item_id(); x < job.end; x += group_size()) {                  \
                u8 column = 0;                                                                     \
                UNROLL                                                                             \
                for (u32 y = 0; y < BRICK; y++) {                                                  \
                    u64 row = y < job.rows ? y : job.rows - 1;                                     \
                    Sample bits = strip[row * params.volume.shape[0] + x];                         \
                    Sample rank = bits >> (8 * sizeof bits - 1) ? bits ^ flip : bits;              \
                    column |= (Sample)(rank - low) <= span ? 1 << y : 0;                           \
                }                                                                                  \
                columns[x] = column & (u8)((1 << job.rows) - 1);                                   \
            }                                                                                      \
            for (u32 x = job.end + item_id(); x < job.padded_end; x += group_size())               \
                columns[x] = 0;                                                                    \
        }                                                                                          \
    }

PACK_KERNEL(pack_1, u8)
PACK_KERNEL(pack_2, u16)
PACK_KERNEL(pack_4, u32)
PACK_KERNEL(pack_8, u64)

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
