/* The kernel that turns masks into the smallest sizes' counts, the foreground's bounds and the
 * occupied bricks' keys. */
#ifndef UNISORT_BOXCOUNT_BRICKS_H
#define UNISORT_BOXCOUNT_BRICKS_H

#include "keys.h"

typedef struct Brick {
    u32 at[3];
    u64 slices[BRICK];
} Brick;

INLINE Brick load_brick(GLOBAL const u64 *masks, Volume volume, u32 x, u32 y, u32 z) {
    Brick brick = {{x, y, z}, {0}};
    u64 plane = (u64)volume.bricks[0] * volume.bricks[1];
    u32 planes = volume.shape[2] - z * BRICK;
    masks += z * BRICK * plane + (u64)y * volume.bricks[0] + x;
    UNROLL
    for (u32 k = 0; k < BRICK; k++)
        brick.slices[k] = k < planes ? masks[k * plane] : 0;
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

INLINE u64 any_slice(Brick brick) {
    u64 any = 0;
    UNROLL
    for (u32 k = 0; k < BRICK; k++)
        any |= brick.slices[k];
    return any;
}

/* A bit for each row of a mask that has any. */
INLINE u64 rows_of(u64 mask) {
    mask |= mask >> 32;
    mask |= mask >> 16;
    return (mask | mask >> 8) & 0xff;
}

INLINE void bound_x(Survey *seen, u32 x, u64 any) {
    widen_bounds(seen, 0, x, lowest_bit(any) / 8, highest_bit(any) / 8);
}

INLINE void bound_y_and_z(Survey *seen, Brick brick) {
    u32 planes = 0;
    UNROLL
    for (u32 k = 0; k < BRICK; k++)
        planes |= (u32)(brick.slices[k] != 0) << k;
    u64 rows = rows_of(any_slice(brick));
    widen_bounds(seen, 1, brick.at[1], lowest_bit(rows), highest_bit(rows));
    widen_bounds(seen, 2, brick.at[2], lowest_bit(planes), highest_bit(planes));
}

INLINE void count_brick(Survey *seen, Brick brick) {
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
}

#if IS_CPU
/* A CPU takes a line of bricks at a time. It counts them as vectors, steps their keys along x, and
 * bounds the line as one brick, but for x, which only its first and last occupied bricks decide. */
INLINE void survey_line(Survey *seen, LOCAL Survey *group, GLOBAL const u64 *masks, Volume volume,
                        u32 begin, u32 end, u32 y, u32 z) {
    u64 anys[BRICKS_A_GROUP];
    Brick line = {{0, y, z}, {0}};
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(8) interleave_count(1)") for (
        u64 x = begin; x < end; x++) {
        Brick brick = load_brick(masks + x, volume, 0, y, z);
        count_brick(seen, brick);
        anys[x - begin] = any_slice(brick);
        UNROLL
        for (u32 k = 0; k < BRICK; k++)
            line.slices[k] |= brick.slices[k];
    }
    if (any_slice(line) == 0)
        return;

    const u64 x_bits = morton_key(~0u >> (32 - AXIS_BITS(volume.axes)), 0, 0, volume.axes);
    const u64 line_key = morton_key(0, y, z, volume.axes);
    LOCAL u64 *listed = (LOCAL u64 *)(group + 1);
    u64 x_key = morton_key(begin, 0, 0, volume.axes);
    u32 count = group->bricks;
    for (u32 i = 0; i < end - begin; i++, x_key = (x_key - x_bits) & x_bits) {
        listed[count] = line_key | x_key;
        count += anys[i] != 0;
    }
    group->bricks = count;

    u32 first = 0, last = end - begin - 1;
    while (anys[first] == 0)
        first++;
    while (anys[last] == 0)
        last--;
    bound_y_and_z(seen, line);
    bound_x(seen, begin + first, anys[first]);
    bound_x(seen, begin + last, anys[last]);
}
#endif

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
#if IS_CPU
    const u64 end = min(list.count, (group_id() + 1) * list.share);
    for (u64 i = group_id() * list.share, length; i < end; i += length) {
        u32 x = (u32)i % volume.bricks[0], line = (u32)i / volume.bricks[0];
        length = min(end - i, (u64)(volume.bricks[0] - x));
        survey_line(&seen, group, POINTER(u64, masks), volume, x, x + length,
                    line % volume.bricks[1], line / volume.bricks[1]);
    }
#else
    FOR_EACH (i, list) {
        u32 x = (u32)i % volume.bricks[0], line = (u32)i / volume.bricks[0];
        u32 y = line % volume.bricks[1], z = line / volume.bricks[1];
        Brick brick = load_brick(POINTER(u64, masks), volume, x, y, z);
        if (any_slice(brick) == 0)
            continue;
        count_brick(&seen, brick);
        bound_x(&seen, x, any_slice(brick));
        bound_y_and_z(&seen, brick);
        listed[local_add(&group->bricks, 1)] = morton_key(x, y, z, volume.axes);
    }
#endif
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
