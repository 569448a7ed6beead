/* A lane runs one errand at a time: up to the device, through a plan and down again, on a stream
 * and in memory of its own. */
#ifndef UNISORT_CORE_BEYOND_LANE_H
#define UNISORT_CORE_BEYOND_LANE_H

#include "core/beyond/chunks.h"
#include "core/beyond/merge.h"
#include "core/kit.h"

/* The kit's memory that holds all the operands of an errand. */
#define LANE_SLOT SLOT_WORKSPACE

typedef struct Lane {
    const Call *call;
    const Items *stores; /* by Store */
    Kit *kit;
    uint64_t *offsets; /* room for those of any group of segments */
} Lane;

/* Leaves the stream idle, also after a failure. */
unisort_status us_run_errand(const Lane *lane, const Chunk *chunk, const Errand *errand);

/* A copy or a merge, without the device. It cannot fail. */
void us_run_errand_on_host(const Lane *lane, const Errand *errand);

#endif
