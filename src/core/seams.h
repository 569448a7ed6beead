/* Ways in for tests, which link the static library. us_job_make() needs no device, and
 * us_context_open() takes any backend, such as a real one with some functions replaced. */
#ifndef UNISORT_CORE_SEAMS_H
#define UNISORT_CORE_SEAMS_H

#include "core/context.h"
#include "core/devices.h"
#include "core/host.h"
#include "core/job.h"

Capabilities us_context_capabilities(const unisort_context *context);

/* Later plans are made for `caps`. Unless caps->is_cpu, host arrays are staged as for a GPU.
 * No other thread may be using the context. */
void us_context_set_capabilities(unisort_context *context, const Capabilities *caps);

/* Staged host arrays move in pieces of this size, so that small ones take many. */
void us_context_set_piece_bytes(unisort_context *context, size_t bytes);

#endif
