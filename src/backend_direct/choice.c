/* Which host calls are direct, and which of those wait for the crew. */
#include <string.h>

#include "backend_direct/crew.h"
#include "backend_direct/direct.h"
#include "backend_direct/programs.h"
#include "core/whole.h"

/* The caller is at work some 20 us before a helper. */
enum { HEAD_START_ITEMS = 10000 };

/* Such a call has work for every thread, and is slow on one. */
static bool is_long(const Job *job) {
    enum { LONG_KEY_BYTES = 16 << 20 };
    return job->count > LONG_KEY_BYTES / job->key_bytes;
}

Capabilities us_direct_capabilities(const unisort_device_info *cpu) {
    return (Capabilities){
        .is_cpu = true,
        .compute_units = (uint32_t)us_max(1, us_min(cpu->compute_units, MAX_CREW_THREADS)),
        .max_group_size = 1,
        .vector_bytes = us_direct_vector_bytes(),
        .head_start = HEAD_START_ITEMS,
    };
}

static bool has_all_programs(const Job *job, const Capabilities *caps) {
    Schedule schedule = {0};
    us_solve(&schedule, job, caps);
    bool has_all = !schedule.unsolved && !schedule.out_of_memory;
    for (size_t i = 0; has_all && i < schedule.step_count; i++) {
        const Step *step = &schedule.steps[i];
        has_all = step->kind != STEP_LAUNCH || us_direct_program(&step->kernel);
    }
    us_schedule_free(&schedule);
    return has_all;
}

const Backend *us_backend_for_host_call(const FoundDevice *device, const Job *job) {
    if (device->info->kind != UNISORT_DEVICE_CPU ||
        (is_long(job) && device->info->compute_units > MAX_CREW_THREADS))
        return device->backend;

    /* Planning takes as long as sorting a thousand keys, and calls tend to repeat. Padding could
     * only make equal jobs differ. */
    static _Thread_local struct {
        const unisort_device_info *cpu;
        Job job;
        bool is_direct;
    } last;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison) */
    if (last.cpu != device->info || memcmp(&last.job, job, sizeof *job) != 0) {
        Capabilities caps = us_direct_capabilities(device->info);
        last.cpu = device->info;
        memcpy(&last.job, job, sizeof *job);
        last.is_direct = caps.vector_bytes && has_all_programs(job, &caps);
    }
    return last.is_direct ? &us_backend_direct : device->backend;
}

unisort_status us_run_directly(unisort_context *context, Call *call, uint64_t room, bool *fits) {
    if (is_long(&call->job))
        us_crew_await();
    unisort_status status = us_run_whole(context, call, room, fits);
    us_crew_dismiss();
    return status;
}
