/* A path, and the searches from its spurs as the kernel wants them described. */
#ifndef UNISORT_KPATHS_BATCH_H
#define UNISORT_KPATHS_BATCH_H

#include "tree.h"

typedef struct Path {
    Cost cost;
    u32 *arcs;     /* arcs_in(cost) of them */
    u32 deviation; /* where it leaves the path that it was made from */
    u32 *banned;   /* ascending: the arcs by which it and earlier paths with that root go on */
    u32 banned_count;
    u32 *unsearched; /* ascending: the positions of the spurs that may yet give a candidate */
    u32 unsearched_count;
    u64 allowance; /* that their last searches had */
} Path;

/* Starts out as all zero. */
typedef struct Batch {
    Spur *spurs;
    Zone *zones;
    u32 *banned;
    struct Stretch *stretches;
    u32 spur_count, zone_count, banned_count;
} Batch;

/* The spurs at some ascending positions of the path. False if memory has run out. */
bool batch_describe(Batch *batch, const Graph *graph, const Tree *tree, const Path *path,
                    const u32 *positions, u32 spur_count);

void batch_free(Batch *batch);

#endif
