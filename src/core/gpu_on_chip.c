/* Plans ranges that one group sorts in one launch: by networks if they are short, else by bins. */
#include "core/gpu.h"

/* Small groups wait least at their barriers. */
enum { NETWORK_THREADS = 128 };

static uint32_t network_bytes(const GpuSort *sort, uint32_t threads) {
    Layout layout = network_layout(threads, sort->job->key_bytes, sort->carried_bytes,
                                   sort->caps->has_lane_ops);
    return layout.bytes;
}

static SortLaunch network_launch(const GpuSort *sort, const RangeSet *set, SortParams *params) {
    params->capacity_bits = HELD_BITS;
    while (1U << params->capacity_bits < set->longest)
        params->capacity_bits++;
    params->capacity = 1U << params->capacity_bits;

    SortLaunch launch = {.kernel = us_gpu_kernel(sort, "sort_short_ranges")};
    launch.threads = (uint32_t)us_min(NETWORK_THREADS, us_gpu_largest_group(sort->caps));
    while (network_bytes(sort, launch.threads) > sort->caps->local_bytes)
        launch.threads -= LANES;
    launch.local_bytes = network_bytes(sort, launch.threads);
    launch.groups = us_div_up(set->count, launch.threads * HELD / params->capacity);
    return launch;
}

static SortLaunch bins_launch(const GpuSort *sort, const RangeSet *set, SortParams *params) {
    bool of_rows = set->ranges.row_length != 0;
    bool is_tight = set->longest > us_gpu_chip_limit(sort);
    const char *name = is_tight ? "sort_tight_rows" : of_rows ? "sort_rows" : "sort_segments";
    SortLaunch launch = {.kernel = us_gpu_kernel(sort, name), .groups = set->count};
    launch.threads = (uint32_t)us_round_up(us_div_up(set->longest, HELD), LANES);
    launch.local_bytes =
        us_gpu_chip_bytes(sort, is_tight ? HOLDS_INPUT_BUT_KEYS : HOLDS_INPUT, launch.threads);
    params->lookahead = of_rows ? us_gpu_lookahead(sort, (uint32_t)set->longest) : 0;
    return launch;
}

void us_gpu_sort_on_chip(const GpuSort *sort, const RangeSet *set) {
    const Job *job = sort->job;
    SortParams params = sort->params;
    params.ranges = set->ranges;
    SortLaunch launch = set->longest <= NETWORK_LIMIT && params.kept == 0
                            ? network_launch(sort, set, &params)
                            : bins_launch(sort, set, &params);
    launch.in = (ItemPlaces){job->keys_in, job->values_in};
    launch.out = (ItemPlaces){job->keys_out, job->values_out};
    if (job->segment_count != 0)
        launch.groups = us_gpu_striding_groups(sort->caps, launch.groups);
    us_gpu_launch(sort, &launch, &params);
}
