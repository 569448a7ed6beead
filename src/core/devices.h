/* Device names. A driver is started only when a name could mean one of its devices. */
#ifndef UNISORT_CORE_DEVICES_H
#define UNISORT_CORE_DEVICES_H

#include "core/backend.h"

/* The backend and index of a device named as for unisort_run_host(). */
unisort_status us_device_find(const char *name, const Backend **backend, size_t *index);

/* Fails if this build lacks the backend, "cuda" or "opencl". */
unisort_status us_backend_find(const char *name, const Backend **backend);

#endif
