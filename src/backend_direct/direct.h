/* Waking a driver's threads, and being woken by them, takes as long as sorting 50,000 keys. So the
 * CPU's programs are also compiled into the library, and short host calls run them directly: on the
 * calling thread, with helpers that it never sleeps for.
 *
 * This backend is in no list of devices. It stands in for an OpenCL CPU, and goes by its index. */
#ifndef UNISORT_BACKEND_DIRECT_DIRECT_H
#define UNISORT_BACKEND_DIRECT_DIRECT_H

#include "core/devices.h"
#include "core/planner.h"

#ifdef UNISORT_HAVE_DIRECT
extern const Backend us_backend_direct;

Capabilities us_direct_capabilities(const unisort_device_info *cpu);

/* For the kernels; see builtins.h. */
uint32_t us_direct_group_id(void);
uint32_t us_direct_group_count(void);
void us_direct_expect_no_work(void);

/* The backend that is quickest for a host call on the device. */
const Backend *us_backend_for_host_call(const FoundDevice *device, const Job *job);
#else
static inline const Backend *us_backend_for_host_call(const FoundDevice *device, const Job *job) {
    (void)job;
    return device->backend;
}
#endif

#endif
