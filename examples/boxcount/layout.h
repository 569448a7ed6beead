/* What the host and the kernels agree on. */
#ifndef UNISORT_BOXCOUNT_LAYOUT_H
#define UNISORT_BOXCOUNT_LAYOUT_H

#include <unisort/scalars.h>

/* An image's foreground is held as bricks of 8 x 8 x 8 bits. A brick's slice is one 64-bit mask, in
 * which x picks the byte and y the bit. Masks lie in the order of their pixels: along x, then by
 * strips of 8 rows, then by planes. So a strip's bytes are its columns. */
#define BRICK 8
#define BRICK_LEVELS 3
#define BRICKS_A_GROUP 1024 /* their keys take 8 KiB of local memory */

#define WINDOW_ROWS 56 /* rows that 8 strips hold, wherever in the first they start */

/* Bits for each axis in a key. */
#define AXIS_BITS(axes) ((axes) == 3 ? 21 : 32)
#define MAX_LEVELS 32
#define POINT_LEVELS AXIS_BITS(3)
#define POINT_HALVINGS (POINT_LEVELS - 1) /* for the fit, whose shifted grids take one more bit */

typedef struct Volume {
    u32 shape[3];
    u32 bricks[3];
    u32 axes; /* 2 or 3 */
} Volume;

/* The box of a cell is (cell + offset) / size on each axis. */
typedef struct Grid {
    u32 size;
    u32 offset[3];
} Grid;

/* Sums that groups add to. Each starts at 0. */
typedef struct Totals {
    u64 small_boxes[BRICK_LEVELS]; /* of sizes 1, 2 and 4 */
    u64 splits[MAX_LEVELS];        /* neighbouring keys, by the highest level that parts them */
    u32 not_low[3];                /* the foreground's bounds, the lower ones inverted */
    u32 high[3];
    u32 bricks;
} Totals;

/* What a work-item, and then its group, has seen. The fields are those of Totals. */
typedef struct Survey {
    u32 small_boxes[BRICK_LEVELS];
    u32 not_low[3], high[3];
    u32 bricks, first_brick;
    u32 padding; /* keys follow */
} Survey;

typedef struct CropParams {
    Volume from, to;
    u32 corner[3]; /* of `to` within `from` */
    u32 mirrored;  /* a bit for each axis that is turned round */
    u32 strips_a_group;
} CropParams;

/* Turns a coordinate into its cell with integers alone, so that every device agrees. */
typedef struct Ruler {
    u64 origin; /* the bits of a double */
    u64 scale;  /* a fraction of 2^64 */
    u32 exponent;
    u32 shift_up, shift_down;
    u32 last_cell;
} Ruler;

/* What bound_points finds: for each axis the greatest rank, and the greatest inverted one. */
#define BOUND_HIGH 0
#define BOUND_NOT_LOW 3
#define BOUND_HAS_FRACTION 6
#define BOUND_COUNT 7

/* The boxes that are 2^`count` times smaller than a shape's longest side. */
typedef struct Halving {
    u32 count;
    u32 longest;       /* of an image's sides */
    u32 spans[3];      /* the boxes over an image's bounds */
    u32 next_spans[3]; /* after one more halving */
} Halving;

#define SMALL_HALVINGS 4 /* measured in the masks: boxes of up to 16, 8, 4 and 2 pixels */
#define QUARTERS 4
#define POINTS_SEEN 1024 /* of a box's, at most; they reach within 1% as far as all */

/* The bounds of what a box holds, the lower ones inverted. All are 0 if it is empty. */
typedef struct Contents {
    u32 not_low[3], high[3];
} Contents;

/* Over some boxes: their contents' sides along each axis, and then their number. */
#define SUM_BOXES 3
#define SUM_COUNT 4
typedef struct Sums {
    u64 of[SUM_COUNT];
} Sums;

/* Of the kernels that go through a list of points, bricks, boxes or keys. */
typedef struct ListParams {
    u64 count;
    u64 share; /* items a group */
    Ruler rulers[3];
    Volume volume; /* for points, only `axes` */
    u32 coordinate_bytes;
    u32 is_sample; /* the points lie apart, and are not pixels */
    u32 grid_count;
    Halving halving;
} ListParams;

#endif
