/* The records that the host and the kernels of joint.cl exchange. */
#ifndef UNISORT_MUTUALINFO_LAYOUT_H
#define UNISORT_MUTUALINFO_LAYOUT_H

#include <unisort/scalars.h>

enum { A, B, IMAGES };

/* How a sample finds its bin. A code is an unsigned number that rises with the stored sample. */
enum {
    BY_OFFSET, /* its code less the lowest */
    BY_RANK,   /* the image's table has a bin for each pixel */
    BY_EDGES   /* the table has each bin's last code, and then a guide to those */
};

/* The guide has the bin of every 2^guide_shift'th code, and one entry more. */
enum { GUIDE_BITS = 16, GUIDE_LENGTH = (1 << GUIDE_BITS) + 1 };

typedef struct Axis {
    u64 sign;     /* the sign bit; 0 for unsigned samples */
    u64 infinity; /* its bits; 0 for integers */
    u64 low;      /* the lowest code */
    u32 bytes;
    u32 method;
    u32 bins;
    u32 guide_shift;
} Axis;

/* A pair of bins is one key, which is also its cell in the joint table: A << b_bits | B. */
typedef struct PairParams {
    Axis axes[IMAGES];
    u32 pixels;
    u32 has_mask;
    u32 b_bits;
    u32 key_bytes;  /* of keys that get sorted */
    u32 are_bytes;  /* both images have 8 bits, which are their bins */
    u32 band_cells; /* as many cells as local memory holds */
    u32 bands;
} PairParams;

typedef struct CellParams {
    u32 count;
    u32 b_bits;
    u32 key_bytes; /* 0: a cell's place is its key */
    u32 surplus;   /* pixels that were left out, yet counted in the first cell */
} CellParams;

/* What each group of `survey` leaves. Lows are inverted, so that the first four are all maxima. */
enum { INVERTED_LOW, HIGH = INVERTED_LOW + IMAGES, USED = HIGH + IMAGES, NANS, SURVEY_FIELDS };

/* What each group of `sum_entropy` leaves: the sums of count * log2(count) over the upper and the
 * lower 32 bits of the logarithm, and the sum of the counts. */
enum { LOG_HIGH, LOG_LOW, TOTAL, ENTROPY_FIELDS };
enum { LOG_FRACTION_BITS = 58 };

#endif
