/* Waking a driver's threads, and being woken by them, takes as long as sorting 50,000 keys, and its
 * first compile takes seconds. So the CPU's programs are also compiled into the library, and host
 * calls run them directly: on the calling thread, with helpers that it never sleeps for.
 *
 * This backend is in no list of devices. It stands in for an OpenCL CPU, and goes by its index. */
#ifndef UNISORT_BACKEND_DIRECT_DIRECT_H
#define UNISORT_BACKEND_DIRECT_DIRECT_H

#include "core/call.h"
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

/* As us_run_whole(), for a context of this backend. */
unisort_status us_run_directly(unisort_context *context, Call *call, uint64_t room, bool *fits);
#else
static inline const Backend *us_backend_for_host_call(const FoundDevice *device, const Job *job) {
    (void)job;
    return device->backend;
}

#define us_run_directly us_run_whole /* never called */
#endif

#endif
