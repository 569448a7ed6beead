/* Which device each rank sorts on, and how the ranks of a host share its cores. */
#ifndef UNISORT_MPI_PLACEMENT_H
#define UNISORT_MPI_PLACEMENT_H

#include <sched.h>

#include "mpi/team.h"

typedef struct Placement {
    unisort_device_info device;
    bool is_auto; /* the caller named no device, so another may stand in */
} Placement;

/* Collective, but a failure is this rank's alone. */
unisort_status us_place(const Team *team, const char *name, Placement *placement);

/* The GPU of a host's rank number `turn`, among those whose id starts with `backend`, or NULL if
 * there is none. A card that two backends list counts once. */
const unisort_device_info *us_deal_gpu(const unisort_device_info *devices, size_t count,
                                       const char *backend, size_t turn);

/* The threads of a rank that may run on `cores`, where sharers[c] ranks may run on core c. */
uint32_t us_fair_threads(const cpu_set_t *cores, const int sharers[CPU_SETSIZE]);

#endif
