/* What "auto" means for a host array: the CPU or the best GPU, whichever should finish sooner.
 *
 * Starting a driver takes far longer than most sorts. So a device that is not running is charged
 * for its start, less all the time that it would have saved so far. One small call never starts it,
 * and a long run of calls loses at most as much as the start costs. */
#ifndef UNISORT_CORE_CHOICE_H
#define UNISORT_CORE_CHOICE_H

#include <stdatomic.h>

#include "core/devices.h"
#include "core/planner.h"

enum { DEVICE_KINDS = UNISORT_DEVICE_CPU + 1 };

/* In nanoseconds, by unisort_device_kind. */
typedef struct Estimate {
    uint64_t call_ns[DEVICE_KINDS];
    uint64_t start_ns[DEVICE_KINDS];
} Estimate;

/* What each kind would have saved on the calls that went to the other. */
typedef struct History {
    _Atomic uint64_t missed_ns[DEVICE_KINDS];
} History;

/* For a process in which neither runs yet. For `is_direct`, see backend_direct/direct.h. */
Estimate us_estimate(const Job *job, uint32_t cpu_threads, bool is_direct);

/* The same if one kind of device has only `room` bytes, and may have to work in chunks. */
Estimate us_estimate_within(Estimate whole, const Job *job, unisort_device_kind kind,
                            uint64_t room);

unisort_device_kind us_faster_kind(const History *history, Estimate estimate);
void us_record_call(History *history, Estimate estimate, unisort_device_kind kind);

/* us_device_lookup() for a host call. If `is_run`, the call enters this process's history. */
unisort_status us_choose_device(const char *name, const Job *job, uint64_t memory_limit,
                                bool is_run, FoundDevice *found);

#endif
