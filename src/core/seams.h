/* Ways in for tests, which link the static library. */
#ifndef UNISORT_CORE_SEAMS_H
#define UNISORT_CORE_SEAMS_H

#include "core/backend.h"
#include "core/planner.h"

/* Validates a problem and states it in the solvers' terms. Needs no device. */
unisort_status us_job_make(const unisort_problem *problem, Job *job);

/* The backend and index of a device named as for unisort_run_host(). */
unisort_status us_device_find(const char *name, const Backend **backend, size_t *index);

/* `backend` must outlive the context. It may be a real one with some functions replaced. */
unisort_status us_context_open(const Backend *backend, size_t index, unisort_context **context);

Capabilities us_context_capabilities(const unisort_context *context);

/* Later plans are made for `caps`. Unless caps->is_cpu, host arrays are staged as for a GPU.
 * No other thread may be using the context. */
void us_context_set_capabilities(unisort_context *context, const Capabilities *caps);

/* Staged host arrays move in pieces of this size, so that small ones take many. */
void us_context_set_piece_bytes(unisort_context *context, size_t bytes);

/* unisort_run_host() on this context. Destroying the context frees all that the calls kept. */
unisort_status us_context_run_host(unisort_context *context, const unisort_problem *problem,
                                   const unisort_arrays *arrays);

#endif
