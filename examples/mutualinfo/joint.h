/* The entropies of two images and of their pairs of pixels, on a device. */
#ifndef UNISORT_MUTUALINFO_JOINT_H
#define UNISORT_MUTUALINFO_JOINT_H

#include "bins.h"
#include "device.h"

enum { JOINT = IMAGES, ENTROPIES };

typedef struct Result {
    double entropies[ENTROPIES]; /* in bits */
    Edges edges[IMAGES];         /* if there are bins */
    u32 pixels, nan_pixels;
} Result;

/* Starts out as all zero but for `device`, and may serve one comparison after another. */
typedef struct Joint {
    Device *device;
    Slab samples[IMAGES], mask, tables[IMAGES];
    Slab keys, distinct, counts, margins[IMAGES], partials;

    const Comparison *comparison;
    PairParams pairs;
    CellParams cells; /* of `distinct` and `counts` */
} Joint;

bool joint_measure(Joint *joint, const Comparison *comparison, Result *result);

#endif
