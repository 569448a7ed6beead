/* The kernels for images. layout.h describes the masks that they share. */
#ifndef UNISORT_BOXCOUNT_BRICKS_H
#define UNISORT_BOXCOUNT_BRICKS_H

#include "keys.h"

#define EACH_BYTE(byte) (0x0101010101010101UL * (byte))

#if IS_CPU /* the compiler cannot see that samples and masks lie apart */
#define VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety) vectorize_width(64)")
#else
#define VECTOR_LOOP
#endif

/* ---- Samples to masks ---- */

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

/* Cuts the masks down to the foreground's bounds. A column takes bits from two strips. */
KERNEL void crop_masks(CropParams params, BUFFER(from), BUFFER(to)) {
    start_kernel();
    const u64 from_width = params.from.bricks[0] * BRICK, width = params.to.bricks[0] * BRICK;
    const u64 strips = (u64)params.to.bricks[1] * params.to.shape[2];
    const u64 first = (u64)group_id() * params.strips_a_group;
    const u32 shift = params.corner[1] % BRICK;
    for (u64 strip = first; strip < min(first + params.strips_a_group, strips); strip++) {
        u64 y = strip % params.to.bricks[1] + params.corner[1] / BRICK;
        u64 z = strip / params.to.bricks[1] + params.corner[2];
        GLOBAL const u8 *upper =
            POINTER(u8, from) + (z * params.from.bricks[1] + y) * from_width + params.corner[0];
        bool is_last = y + 1 == params.from.bricks[1];
        GLOBAL const u8 *lower = is_last ? upper : upper + from_width;
        GLOBAL u8 *columns = POINTER(u8, to) + strip * width;
        VECTOR_LOOP
        for (u64 x = item_id(); x < params.to.shape[0]; x += group_size())
            columns[x] = (u8)((upper[x] | (is_last ? 0 : lower[x]) << BRICK) >> shift);
        for (u64 x = params.to.shape[0] + item_id(); x < width; x += group_size())
            columns[x] = 0;
    }
}

/* ---- Masks to the smallest sizes' counts, the bounds and the occupied bricks' keys ---- */

typedef struct Brick {
    u32 at[3];
    u64 slices[BRICK];
} Brick;

INLINE Brick load_brick(GLOBAL const u64 *masks, Volume volume, u32 x, u32 y, u32 z) {
    Brick brick = {{x, y, z}, {0}};
    u64 plane = (u64)volume.bricks[0] * volume.bricks[1];
    masks += z * BRICK * plane + (u64)y * volume.bricks[0] + x;
    UNROLL
    for (u32 k = 0; k < BRICK; k++)
        brick.slices[k] = z * BRICK + k < volume.shape[2] ? masks[k * plane] : 0;
    return brick;
}

/* Each leaves one bit for a square of twice the side. */
INLINE u64 halve(u64 mask) {
    mask |= mask >> 1;
    return (mask | mask >> 8) & 0x0055005500550055UL;
}

INLINE u64 halve_again(u64 mask) {
    mask |= mask >> 2;
    return (mask | mask >> 16) & 0x0000001100000011UL;
}

INLINE u32 lowest_bit(u64 bits) {
    return 63 - leading_zeros_64(bits & (0 - bits));
}

INLINE u32 highest_bit(u64 bits) {
    return 63 - leading_zeros_64(bits);
}

INLINE void widen_bounds(Survey *seen, u32 axis, u32 brick, u32 first, u32 last) {
    seen->not_low[axis] = max(seen->not_low[axis], ~(brick * BRICK + first));
    seen->high[axis] = max(seen->high[axis], brick * BRICK + last);
}

/* Whether the brick is occupied. */
INLINE bool survey_brick(Survey *seen, Brick brick) {
    u64 any = 0;
    u32 planes = 0;
    UNROLL
    for (u32 k = 0; k < BRICK; k++) {
        any |= brick.slices[k];
        planes |= (u32)(brick.slices[k] != 0) << k;
    }
    if (any == 0)
        return false;
    UNROLL
    for (u32 k = 0; k < BRICK; k += 4) {
        u64 near = halve(brick.slices[k] | brick.slices[k + 1]);
        u64 far = halve(brick.slices[k + 2] | brick.slices[k + 3]);
        UNROLL
        for (u32 j = 0; j < 4; j++)
            seen->small_boxes[0] += count_ones_64(brick.slices[k + j]);
        seen->small_boxes[1] += count_ones_64(near | far << 1);
        seen->small_boxes[2] += count_ones_64(halve_again(near | far));
    }
    u64 rows = any | any >> 32;
    rows |= rows >> 16;
    rows = (rows | rows >> 8) & 0xff;
    widen_bounds(seen, 0, brick.at[0], lowest_bit(any) / 8, highest_bit(any) / 8);
    widen_bounds(seen, 1, brick.at[1], lowest_bit(rows), highest_bit(rows));
    widen_bounds(seen, 2, brick.at[2], lowest_bit(planes), highest_bit(planes));
    return true;
}

/* A group lists its keys on chip, and then takes room for them with one atomic. */
KERNEL void survey_bricks(ListParams list, BUFFER(masks), BUFFER(keys),
                          BUFFER(totals) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    const Volume volume = list.volume;
    GLOBAL Totals *totals = POINTER(Totals, totals);
    LOCAL Survey *group = (LOCAL Survey *)local_memory;
    LOCAL u64 *listed = (LOCAL u64 *)(group + 1);
    clear_together((LOCAL u32 *)group, sizeof(Survey) / sizeof(u32));

    Survey seen = {{0}};
    FOR_EACH (i, list) {
        u32 x = (u32)i % volume.bricks[0], line = (u32)i / volume.bricks[0];
        u32 y = line % volume.bricks[1], z = line / volume.bricks[1];
        if (survey_brick(&seen, load_brick(POINTER(u64, masks), volume, x, y, z)))
            listed[local_add(&group->bricks, 1)] = morton_key(x, y, z, volume.axes);
    }
    UNROLL
    for (u32 k = 0; k < 3; k++) {
        local_add(&group->small_boxes[k], seen.small_boxes[k]);
        local_max(&group->not_low[k], seen.not_low[k]);
        local_max(&group->high[k], seen.high[k]);
    }
    group_barrier();

    if (item_id() == 0 && group->bricks > 0) {
        group->first_brick = atomic_add(&totals->bricks, group->bricks);
        for (u32 k = 0; k < 3; k++) {
            add_to_total(&totals->small_boxes[k], group->small_boxes[k]);
            atomic_max(&totals->not_low[k], group->not_low[k]);
            atomic_max(&totals->high[k], group->high[k]);
        }
    }
    group_barrier();
    for (u32 i = item_id(); i < group->bricks; i += group_size())
        POINTER(u64, keys)[group->first_brick + i] = listed[i];
}

#endif
