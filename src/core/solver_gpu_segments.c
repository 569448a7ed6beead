/* Ragged segments on a GPU. The device lists them by length, doubling from class to class, and each
 * list is sorted as rows of that length would be. The lengths are unknown while planning, so every
 * class that the item count allows gets its launches. */
#include "core/gpu.h"
#include "core/solvers.h"

static bool applies(const Job *job, const Capabilities *caps) {
    return job->segment_count != 0 && job->segment_count <= UINT32_MAX && us_gpu_carries(job, caps);
}

static Step segment_step(const Job *job, const Capabilities *caps, const char *entry,
                         uint64_t items) {
    Step step = us_gpu_sweep(caps, (KernelId){.program = "segments", .entry = entry}, items);
    step.place_count = 2;
    step.places[0] = job->offsets;
    step.places[1] = (Place){SLOT_WORKSPACE, 0};
    return step;
}

Place us_gpu_check_offsets(Schedule *schedule, const Job *job, const Capabilities *caps,
                           uint64_t zero_bytes) {
    Place broken = us_reserve(schedule, sizeof(u32) + zero_bytes);
    us_add_fill(schedule, broken, 0, sizeof(u32) + zero_bytes);
    SegmentParams params = {job->count, job->segment_count, .broken_at = broken.offset};
    Step check = segment_step(job, caps, "check_offsets", job->segment_count);
    us_add_launch(schedule, &check, &params, sizeof params);
    return broken;
}

/* Lists the classes that `params` gives the limits of, and describes them in `sets`. */
static void add_listing(const GpuSort *sort, SegmentParams params, RangeSet *sets) {
    for (uint32_t c = 0; c < params.classes; c++) {
        uint64_t most = us_min(params.segment_count, params.count / (params.limits[c] + 1));
        params.lists_at[c] = us_reserve(sort->schedule, most * sizeof(u32)).offset;
        Ranges list = {.count_at = params.counts_at + c * sizeof(u32),
                       .list_at = params.lists_at[c]};
        sets[c] = (RangeSet){list, most, params.limits[c + 1]};
    }
    Step step = segment_step(sort->job, sort->caps, "list_segments", params.segment_count);
    step.groups = (uint32_t)us_div_up(params.segment_count, step.group_size);
    step.local_bytes = MAX_CLASSES * sizeof(u32);
    us_add_launch(sort->schedule, &step, &params, sizeof params);
}

static void sort_long_segments(const GpuSort *sort, SegmentParams params, uint32_t chip_limit,
                               RangeMethod *method) {
    RangeSet set;
    params.classes = 1;
    params.limits[0] = chip_limit;
    params.limits[1] = params.count;
    params.counts_at += MAX_CLASSES * sizeof(u32);
    add_listing(sort, params, &set);
    method(sort, &set);
}

static void sort_short_segments(const GpuSort *sort, SegmentParams params, uint64_t longest,
                                RangeMethod *method) {
    RangeSet sets[MAX_CLASSES];
    for (uint64_t limit = HELD; params.limits[params.classes] < longest; limit *= 2)
        params.limits[++params.classes] = us_min(limit, longest);
    add_listing(sort, params, sets);
    for (uint32_t c = params.classes; c-- > 0;)
        method(sort, &sets[c]);
}

static void keep_outsiders(const GpuSort *sort, const SegmentParams *params) {
    const Job *job = sort->job;
    Step step = segment_step(job, sort->caps, "keep_outsiders", job->count);
    step.places[step.place_count++] = job->keys_in;
    step.places[step.place_count++] = job->values_in;
    step.places[step.place_count++] = job->keys_out;
    step.places[step.place_count++] = job->values_out;
    us_add_launch(sort->schedule, &step, params, sizeof *params);
}

void us_gpu_sort_segments(Schedule *schedule, const Job *job, const Capabilities *caps,
                          RangeMethod *on_chip, RangeMethod *in_levels) {
    GpuSort sort = us_gpu_sort(schedule, job, caps);
    us_explain(schedule, "segments listed by length");

    /* With a count for each short class, and one for the long segments. */
    Place broken = us_gpu_check_offsets(schedule, job, caps, (MAX_CLASSES + 1) * sizeof(u32));
    SegmentParams params = {.count = job->count,
                            .segment_count = job->segment_count,
                            .counts_at = broken.offset + sizeof(u32),
                            .broken_at = broken.offset,
                            .key_bytes = sort.params.stores_keys ? job->key_bytes : 0,
                            .value_bytes = job->value_bytes,
                            .values_in = sort.params.values_in};

    /* Long segments go first: their levels use the outputs as scratch, and the other lists can
     * then have their workspace. */
    uint32_t chip_limit = us_gpu_chip_limit(&sort);
    uint64_t top = schedule->workspace_top;
    if (job->count > chip_limit)
        sort_long_segments(&sort, params, chip_limit, in_levels);
    schedule->workspace_top = top;
    sort_short_segments(&sort, params, us_min(job->count, chip_limit), on_chip);
    keep_outsiders(&sort, &params);
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    us_gpu_sort_segments(schedule, job, caps, us_gpu_sort_on_chip, us_gpu_sort_in_levels);
}

const Solver us_solver_gpu_segments = {applies, plan};
