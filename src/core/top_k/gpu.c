#include "core/top_k/gpu.h"

bool us_gpu_selects(const Job *job, const Capabilities *caps) {
    return us_gpu_carries(job, caps) && us_range_count(job) <= INT32_MAX &&
           (job->algorithm == UNISORT_AUTO || job->algorithm == UNISORT_RADIX);
}

GpuTopK us_gpu_top_k(Schedule *schedule, const Job *job, const Capabilities *caps) {
    TopKParams params = {.order = job->order,
                         .k = job->k,
                         .range_count = us_range_count(job),
                         .row_length = job->row_length,
                         .index_bytes = job->value_bytes};
    if (job->segment_count != 0)
        params.broken_at = us_gpu_check_offsets(schedule, job, caps, 0).offset;
    return (GpuTopK){schedule, job, caps, params};
}

TopKLaunch us_gpu_top_k_sweep(const GpuTopK *top_k, const char *name, uint64_t items) {
    Step sweep = us_gpu_sweep(top_k->caps, (KernelId){0}, us_range_count(top_k->job) * items);
    return (TopKLaunch){.name = name, .groups = sweep.groups, .threads = sweep.group_size};
}

void us_gpu_top_k_launch(const GpuTopK *top_k, const TopKLaunch *launch) {
    const Job *job = top_k->job;
    Place workspace = {job->segment_count != 0 ? SLOT_WORKSPACE : SLOT_NONE, 0};
    Step step = {
        .kernel = {.program = launch->name,
                   .entry = launch->entry ? launch->entry : launch->name,
                   .key_bytes = (uint8_t)job->key_bytes,
                   .value_bytes = 4,
                   .position_bytes = 4,
                   .fixed_local_kib = us_gpu_fixed_local_kib(top_k->caps, launch->local_bytes),
                   .lane_ops = top_k->caps->has_lane_ops},
        .groups = (uint32_t)launch->groups,
        .group_size = launch->threads,
        .local_bytes = launch->local_bytes,
        .place_count = 7,
        .places = {job->keys_in, launch->between.keys, launch->between.values, launch->out.keys,
                   launch->out.values, job->offsets, workspace},
    };
    us_add_launch(top_k->schedule, &step, &top_k->params, sizeof top_k->params);
}

void us_gpu_top_k_take(GpuTopK *top_k, SortedRanges sorted) {
    const Job *job = top_k->job;
    TopKLaunch launch = us_gpu_top_k_sweep(top_k, "take_first", job->k);
    launch.between = (ItemPlaces){sorted.keys, sorted.indices};
    launch.out = (ItemPlaces){job->keys_out, job->values_out};
    top_k->params.pitch = sorted.pitch;
    us_gpu_top_k_launch(top_k, &launch);
}

void us_gpu_take_first(Schedule *schedule, const Job *job, const Capabilities *caps,
                       SortedRanges sorted) {
    GpuTopK top_k = us_gpu_top_k(schedule, job, caps);
    us_gpu_top_k_take(&top_k, sorted);
}
