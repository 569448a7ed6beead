/* Bins of equal width, with the edges that NumPy's histogramdd() gives them. The host turns the
 * edges into codes, so the device bins by comparing integers. */
#ifndef UNISORT_MUTUALINFO_BINS_H
#define UNISORT_MUTUALINFO_BINS_H

#include "image.h"
#include "layout.h"

enum { MAX_BINS = 65536, BYTE_VALUES = 256 };

typedef struct Comparison {
    Image images[IMAGES];
    const u8 *mask; /* not 0 inside; or NULL */
    u32 pixels;
    u32 no_data_pixels; /* taken out of the mask; they count as NaNs */
    u32 bins[IMAGES];   /* 0: one for each value */
} Comparison;

typedef struct Edges {
    u32 bins;
    double low, high;
    bool are_single; /* NumPy works in float32 if that holds both images */
} Edges;

typedef struct ByteTable {
    u32 counts[BYTE_VALUES][BYTE_VALUES];
} ByteTable;

/* For BY_OFFSET, from code 0. */
Axis axis_of(const Image *image);

/* Spreads an image's bins over the codes from axis->low to `high`, and makes their table for
 * BY_EDGES, which leaves out bins that no code falls in. NULL after a failure. */
u64 *edge_table(const Comparison *comparison, int image, u64 high, Axis *axis, Edges *edges,
                Failure *failure);

/* Adds the counts of pairs of bytes to those of their bins. */
bool merge_into_bins(const Comparison *comparison, const ByteTable *bytes, ByteTable *bins,
                     Edges edges[IMAGES], Failure *failure);

static inline size_t edge_table_bytes(u32 bins) {
    return bins * sizeof(u64) + GUIDE_LENGTH * sizeof(u32);
}

#endif
