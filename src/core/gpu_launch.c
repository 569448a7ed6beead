/* Chooses the GPU kernels' variant for a job, and turns launches of them into steps. */
#include "core/gpu.h"

enum {
    /* The kernels' least needs: two teams, and their keys and values at the widest. */
    MIN_GROUP_SIZE = 2 * LANES,
    MIN_LOCAL_BYTES = 24 * KIB,
    SWEEP_THREADS = 256,
    /* Enough groups to even out the load. Lists are often far shorter than their bound, and
     * groups with no work still cost time. */
    GROUPS_A_UNIT = 32,
    FIXED_LOCAL_STEP_KIB = 16 /* each size that is compiled in costs a program build */
};

_Static_assert(sizeof(SortParams) <= MAX_PARAM_BYTES, "a step must hold the parameters");

static bool needs_wide_positions(const Job *job, const Capabilities *caps) {
    if (caps->goes_wide && job->value_bytes != 4)
        return true;
    return (job->row_length != 0 ? job->row_length : job->count) > US_MAX_NARROW_SPAN;
}

bool us_gpu_carries(const Job *job, const Capabilities *caps) {
    if (caps->is_cpu || caps->max_group_size < MIN_GROUP_SIZE ||
        caps->local_bytes < MIN_LOCAL_BYTES)
        return false;
    return job->payload == PAYLOAD_NONE || job->value_bytes == 8 ||
           (job->value_bytes == 4 && !needs_wide_positions(job, caps));
}

static uint32_t carried_bytes(const Job *job, const Capabilities *caps) {
    if (needs_wide_positions(job, caps) ||
        (job->payload == PAYLOAD_VALUES && job->value_bytes == 8))
        return 8;
    return job->bare ? 0 : 4;
}

GpuSort us_gpu_sort(Schedule *schedule, const Job *job, const Capabilities *caps) {
    static const uint32_t values_in[] = {[PAYLOAD_NONE] = VALUES_NONE,
                                         [PAYLOAD_INDICES] = VALUES_FROM_POSITION,
                                         [PAYLOAD_VALUES] = VALUES_LOADED};
    GpuSort sort = {.schedule = schedule, .job = job, .caps = caps};
    sort.carried_bytes = carried_bytes(job, caps);
    sort.position_bytes = needs_wide_positions(job, caps) ? 8 : 4;
    sort.params = (SortParams){
        .values_in = values_in[job->payload],
        .widens = job->value_bytes > sort.carried_bytes,
        .stores_keys = job->keys_out.slot != SLOT_NONE,
        .count = job->count,
        .needless_at = job->needless_at,
        .order = job->order,
    };
    return sort;
}

KernelId us_gpu_kernel(const GpuSort *sort, const char *name) {
    return (KernelId){.program = name,
                      .entry = name,
                      .key_bytes = (uint8_t)sort->job->key_bytes,
                      .value_bytes = (uint8_t)sort->carried_bytes,
                      .position_bytes = (uint8_t)sort->position_bytes,
                      .lane_ops = sort->caps->has_lane_ops};
}

/* One above a multiple of the step, which suits the shares of us_gpu_shared_bytes(). */
uint8_t us_gpu_fixed_local_kib(const Capabilities *caps, uint32_t local_bytes) {
    if (caps->fixed_local_from == 0 || local_bytes <= caps->fixed_local_from)
        return 0;
    uint64_t kib = us_round_up(us_div_up(local_bytes, KIB) - 1, FIXED_LOCAL_STEP_KIB) + 1;
    return (uint8_t)us_min(kib, caps->local_bytes / KIB);
}

void us_gpu_launch(const GpuSort *sort, const SortLaunch *launch, const SortParams *params) {
    Place workspace = {sort->schedule->workspace_bytes > 0 ? SLOT_WORKSPACE : SLOT_NONE, 0};
    Step step = {
        .kernel = launch->kernel,
        .groups = (uint32_t)us_min(launch->groups, INT32_MAX),
        .group_size = launch->threads,
        .local_bytes = launch->local_bytes,
        .seeded = params->to.tile_length != 0,
        .place_count = 6,
        .places = {launch->in.keys, launch->in.values, launch->out.keys, launch->out.values,
                   sort->job->offsets, workspace},
    };
    step.kernel.fixed_local_kib = us_gpu_fixed_local_kib(sort->caps, launch->local_bytes);
    us_add_launch(sort->schedule, &step, params, sizeof *params);
}

uint32_t us_gpu_striding_groups(const Capabilities *caps, uint64_t jobs) {
    return (uint32_t)us_min(jobs, (uint64_t)caps->compute_units * GROUPS_A_UNIT);
}

Step us_gpu_sweep(const Capabilities *caps, KernelId kernel, uint64_t items) {
    uint32_t threads = (uint32_t)us_min(SWEEP_THREADS, caps->max_group_size);
    uint32_t groups = us_gpu_striding_groups(caps, us_div_up(items, threads));
    kernel.lane_ops = caps->has_lane_ops;
    return (Step){.kernel = kernel, .groups = groups, .group_size = threads};
}

ItemPlaces us_gpu_reserve_items(const GpuSort *sort) {
    const Job *job = sort->job;
    ItemPlaces items = {.keys = us_reserve(sort->schedule, job->count * job->key_bytes)};
    if (job->payload != PAYLOAD_NONE)
        items.values = us_reserve(sort->schedule, job->count * sort->carried_bytes);
    return items;
}
