/* Host calls share one context for each device, which is kept until the process ends. */
#ifndef UNISORT_CORE_SHARED_CONTEXTS_H
#define UNISORT_CORE_SHARED_CONTEXTS_H

#include "core/devices.h"

/* Takes a lock, which is safe because a forked process finds no device. */
unisort_status us_shared_context(const FoundDevice *device, unisort_context **context);

#endif
