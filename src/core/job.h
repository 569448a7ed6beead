/* From the caller's problem to the solvers' job. */
#ifndef UNISORT_CORE_JOB_H
#define UNISORT_CORE_JOB_H

#include "core/planner.h"

/* Checks every rule of an imported problem. Needs no device. */
unisort_status us_job_make(const unisort_problem *problem, Job *job);

#endif
