/* Device names. A driver is started only when a name could mean one of its devices. */
#ifndef UNISORT_CORE_DEVICES_H
#define UNISORT_CORE_DEVICES_H

#include "core/backend.h"

typedef struct FoundDevice {
    const Backend *backend;
    size_t index;
    const unisort_device_info *info;
} FoundDevice;

/* `name` is as for unisort_context_create(). */
unisort_status us_device_lookup(const char *name, FoundDevice *found);
unisort_status us_device_find(const char *name, const Backend **backend, size_t *index);

/* A lookup that leaves no message. */
bool us_device_try(const char *name, FoundDevice *found);

/* Whether the name, or for NULL the environment, leaves the choice to the library. */
bool us_device_is_auto(const char *name);

/* Whether a lookup has ever given such a device, whose driver is then running. */
bool us_device_was_found(unisort_device_kind kind);

/* Fails if this build lacks the backend, "cuda" or "opencl". */
unisort_status us_backend_find(const char *name, const Backend **backend);

#endif
