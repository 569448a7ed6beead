/* Chooses the kernels' variant for a job, and launches them on ranges that fit on chip. */
#include "core/gpu.h"

enum {
    KIB = 1024,
    /* The kernels' least needs: two teams, and their keys and values at the widest. */
    MIN_GROUP_SIZE = 2 * LANES,
    MIN_LOCAL_BYTES = 24 * 1024,

    NETWORK_THREADS = 128, /* small groups wait least at their barriers */
    SWEEP_THREADS = 256,
    ITEMS_FOR_LARGE_TILES =
        1000000, /* a compute unit; fewer make fewer buckets, with long runs anyway */
    PREFETCHED_BYTES = 28 * KIB, /* a compute unit; much more is evicted before its turn */
    SAMPLE_THREADS = 512,        /* more samples cost as much as their evener buckets save */
    SHORTEST_RUN = 12, /* items of one bucket in one tile, on average; fewer waste lines */

    /* Enough groups to even out the load. Lists are often far shorter than their bound, and
     * groups with no work still cost time. */
    GROUPS_A_UNIT = 32
};

_Static_assert(sizeof(SortParams) <= MAX_PARAM_BYTES, "a step must hold the parameters");

static bool needs_wide_positions(const Job *job) {
    /* Positions are rounded up to whole tiles, which must not wrap round. */
    return (job->row_length != 0 ? job->row_length : job->count) > UINT32_MAX - UINT16_MAX;
}

bool us_gpu_carries(const Job *job, const Capabilities *caps) {
    if (caps->is_cpu || caps->max_group_size < MIN_GROUP_SIZE ||
        caps->local_bytes < MIN_LOCAL_BYTES)
        return false;
    return job->payload == PAYLOAD_NONE || job->value_bytes == 8 ||
           (job->value_bytes == 4 && !needs_wide_positions(job));
}

static uint32_t carried_bytes(const Job *job) {
    if (needs_wide_positions(job) || (job->payload == PAYLOAD_VALUES && job->value_bytes == 8))
        return 8;
    return job->bare ? 0 : 4;
}

GpuSort us_gpu_sort(Schedule *schedule, const Job *job, const Capabilities *caps) {
    static const uint32_t values_in[] = {[PAYLOAD_NONE] = VALUES_NONE,
                                         [PAYLOAD_INDICES] = VALUES_FROM_POSITION,
                                         [PAYLOAD_VALUES] = VALUES_LOADED};
    GpuSort sort = {schedule,
                    job,
                    caps,
                    carried_bytes(job),
                    needs_wide_positions(job) ? 8 : 4,
                    {.count = job->count, .order = job->order}};
    sort.params.values_in = values_in[job->payload];
    sort.params.widens = job->value_bytes > sort.carried_bytes;
    sort.params.stores_keys = job->keys_out.slot != SLOT_NONE;
    return sort;
}

KernelId us_gpu_kernel(const GpuSort *sort, const char *program, const char *entry) {
    return (KernelId){program,
                      entry,
                      .key_bytes = (uint8_t)sort->job->key_bytes,
                      .value_bytes = (uint8_t)sort->carried_bytes,
                      .position_bytes = (uint8_t)sort->position_bytes,
                      .lane_ops = sort->caps->has_lane_ops};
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
    /* In steps of 16 KiB, so that few programs are built. */
    const Capabilities *caps = sort->caps;
    if (caps->fixed_local_from != 0 && step.local_bytes > caps->fixed_local_from)
        step.kernel.fixed_local_kib = (uint8_t)us_min(
            us_round_up(us_div_up(step.local_bytes, KIB) - 1, 16) + 1, caps->local_bytes / KIB);
    us_add_launch(sort->schedule, &step, params, sizeof *params);
}

Step us_gpu_sweep(const Capabilities *caps, KernelId kernel, uint64_t items) {
    uint32_t threads = (uint32_t)us_min(SWEEP_THREADS, caps->max_group_size);
    uint64_t groups =
        us_min(us_div_up(items, threads), (uint64_t)caps->compute_units * GROUPS_A_UNIT);
    kernel.lane_ops = caps->has_lane_ops;
    return (Step){.kernel = kernel, .groups = (uint32_t)groups, .group_size = threads};
}

uint32_t us_gpu_largest_group(const Capabilities *caps) {
    return (uint32_t)us_min(caps->max_group_size, MAX_GROUP_SIZE) / LANES * LANES;
}

uint32_t us_gpu_sort_threads(const GpuSort *sort, uint32_t carried_bytes, bool holds_values,
                             uint32_t threads, uint32_t local_bytes) {
    threads = (uint32_t)us_min(threads / LANES * LANES, us_gpu_largest_group(sort->caps));
    while (threads > LANES && sort_layout(threads, sort->job->key_bytes, carried_bytes,
                                          sort->caps->has_lane_ops, holds_values)
                                      .bytes > local_bytes)
        threads -= LANES;
    return threads;
}

uint32_t us_gpu_sample_threads(const GpuSort *sort) {
    return us_gpu_sort_threads(sort, sort->position_bytes, false, SAMPLE_THREADS,
                               sort->caps->local_bytes);
}

uint32_t us_gpu_chip_limit(const GpuSort *sort) {
    return HELD * us_gpu_sort_threads(sort, sort->carried_bytes,
                                      sort->job->payload == PAYLOAD_VALUES, MAX_GROUP_SIZE,
                                      sort->caps->local_bytes);
}

uint32_t us_gpu_shared_bytes(const Capabilities *caps, uint32_t groups) {
    /* A limit this low is that of one group, and a compute unit has several times as much. */
    if (caps->local_bytes <= 48 * KIB)
        return caps->local_bytes;
    /* Loads in flight need the cache that shares this memory, and the driver takes 1 KiB a group.
     */
    return caps->local_bytes * 6 / 7 / groups - KIB;
}

uint32_t us_gpu_tile_length(const GpuSort *sort, uint32_t threads) {
    return threads * TILE_HELD(sort->job->key_bytes, sort->carried_bytes);
}

uint32_t us_gpu_tile_bytes(const GpuSort *sort, uint32_t threads, uint32_t buckets) {
    return partition_layout(threads, sort->job->key_bytes, sort->carried_bytes,
                            sort->caps->has_lane_ops, buckets)
        .bytes;
}

Tiling us_gpu_tiling_up_to(const GpuSort *sort, uint32_t most_threads) {
    const Capabilities *caps = sort->caps;
    uint32_t local_bytes = us_gpu_shared_bytes(caps, caps->local_bytes > 64 * KIB ? 2 : 1);
    /* The sampler too needs a work-item for each bucket. */
    uint32_t sampler = us_gpu_sample_threads(sort);
    uint32_t limit = caps->bucket_limit ? (uint32_t)us_max(caps->bucket_limit, 4) : MAX_BUCKETS;
    for (uint32_t buckets = MAX_BUCKETS;; buckets /= 2) {
        uint32_t threads = (uint32_t)us_min(most_threads, caps->max_group_size) / LANES * LANES;
        while (threads > LANES && us_gpu_tile_bytes(sort, threads, buckets) > local_bytes)
            threads -= LANES;
        if (buckets <= us_min(limit, us_min(threads, sampler)) &&
            us_gpu_tile_length(sort, threads) >= buckets * SHORTEST_RUN)
            return (Tiling){threads, buckets};
    }
}

Tiling us_gpu_tiling(const GpuSort *sort) {
    bool is_huge = sort->job->count >= (uint64_t)sort->caps->compute_units * ITEMS_FOR_LARGE_TILES;
    return us_gpu_tiling_up_to(sort, is_huge ? LARGE_TILE_THREADS : TILE_THREADS);
}

uint32_t us_gpu_lookahead(const GpuSort *sort, uint32_t items) {
    uint32_t bytes = items * (sort->job->key_bytes + sort->carried_bytes);
    return sort->caps->has_lane_ops ? PREFETCHED_BYTES * sort->caps->compute_units / bytes : 0;
}

ItemPlaces us_gpu_reserve_items(const GpuSort *sort) {
    const Job *job = sort->job;
    ItemPlaces items = {.keys = us_reserve(sort->schedule, job->count * job->key_bytes)};
    if (job->payload != PAYLOAD_NONE)
        items.values = us_reserve(sort->schedule, job->count * sort->carried_bytes);
    return items;
}

void us_gpu_sort_on_chip(const GpuSort *sort, const RangeSet *set) {
    const Job *job = sort->job;
    const Capabilities *caps = sort->caps;
    SortParams params = sort->params;
    params.ranges = set->ranges;
    SortLaunch launch = {.in = {job->keys_in, job->values_in},
                         .out = {job->keys_out, job->values_out}};
    if (set->longest <= NETWORK_LIMIT) {
        params.capacity = (uint32_t)us_power_of_two_from(us_max(set->longest, HELD));
        params.capacity_bits = (uint32_t)__builtin_ctz(params.capacity);
        launch.kernel = us_gpu_kernel(sort, "network_sort", "sort_short_ranges");
        launch.threads =
            caps->max_group_size >= NETWORK_THREADS && caps->local_bytes > MIN_LOCAL_BYTES + 4096
                ? NETWORK_THREADS
                : MIN_GROUP_SIZE;
        launch.local_bytes =
            network_layout(launch.threads, job->key_bytes, sort->carried_bytes, caps->has_lane_ops)
                .bytes;
        launch.groups = us_div_up(set->count, launch.threads * HELD / params.capacity);
    } else {
        const char *name = job->segment_count ? "sort_segments" : "sort_rows";
        launch.kernel = us_gpu_kernel(sort, name, name);
        launch.threads = (uint32_t)us_round_up(us_div_up(set->longest, HELD), LANES);
        launch.local_bytes = sort_layout(launch.threads, job->key_bytes, sort->carried_bytes,
                                         caps->has_lane_ops, job->payload == PAYLOAD_VALUES)
                                 .bytes;
        launch.groups = set->count;
        params.lookahead = job->segment_count ? 0 : us_gpu_lookahead(sort, (uint32_t)set->longest);
    }
    if (job->segment_count != 0)
        launch.groups = us_min(launch.groups, (uint64_t)caps->compute_units * GROUPS_A_UNIT);
    us_gpu_launch(sort, &launch, &params);
}
