/* Short ranges are sorted as segments are. Partitions shuffle equal keys, so a stable sort first
 * orders each range by position, with the keys as values. */
#include "core/quicksort/gpu_finish.h"

static Job by_position(const Job *job) {
    Job sort = *job;
    sort.key_bytes = sizeof(u32);
    sort.order = (KeyOrder){.ceiling = UINT32_MAX, .mask = UINT32_MAX};
    sort.payload = PAYLOAD_VALUES;
    sort.value_bytes = job->key_bytes;
    return sort;
}

static Job by_key(const Job *job) {
    Job sort = *job;
    if (job->payload == PAYLOAD_INDICES) {
        sort.payload = PAYLOAD_VALUES;
        sort.value_bytes = sizeof(u32);
    }
    return sort;
}

/* Its ranges are short however long the array is, and its values travel at their own width. */
static GpuSort sort_for(const GpuSort *whole, const Job *part) {
    GpuSort sort = us_gpu_sort(whole->schedule, part, whole->caps);
    sort.position_bytes = sizeof(u32);
    sort.carried_bytes = part->payload == PAYLOAD_VALUES ? part->value_bytes : whole->carried_bytes;
    return sort;
}

static uint32_t chip_limit(const GpuSort *whole, Job part) {
    GpuSort sort = sort_for(whole, &part);
    return us_gpu_chip_limit(&sort);
}

uint32_t us_quicksort_capacity(const GpuSort *sort) {
    uint64_t limit = us_min(us_gpu_chip_limit(sort), chip_limit(sort, by_key(sort->job)));
    return (uint32_t)(sort->job->bare ? limit
                                      : us_min(limit, chip_limit(sort, by_position(sort->job))));
}

static void sort_list(const GpuSort *whole, const QuicksortParams *params, uint32_t home, Job part,
                      ItemPlaces in, ItemPlaces out, bool widens) {
    part.row_length = 0;
    part.segment_count = 1;
    part.offsets = (Place){SLOT_WORKSPACE, params->offsets_at[home]};
    part.keys_in = in.keys;
    part.values_in = in.values;
    part.keys_out = out.keys;
    part.values_out = out.values;
    GpuSort sort = sort_for(whole, &part);
    sort.params.widens = widens;

    /* The list's bound is far above its usual length, and groups with no work still cost time. */
    uint64_t groups =
        us_min(2 * us_div_up(part.count, params->capacity),
               (uint64_t)whole->caps->compute_units * (MAX_GROUP_SIZE * HELD / params->capacity));
    Ranges list = {.count_at =
                       params->progress_at + offsetof(Progress, short_ranges) + home * sizeof(u32),
                   .list_at = params->lists_at[home]};
    us_gpu_sort_on_chip(&sort, &(RangeSet){list, groups, params->capacity});
}

static ItemPlaces swapped(ItemPlaces items) {
    return (ItemPlaces){items.values, items.keys};
}

void us_quicksort_finish(const GpuSort *sort, const QuicksortParams *params,
                         const ItemPlaces homes[HOMES]) {
    const Job *job = sort->job;
    /* All positions leave the output before wider indices are written over them. */
    for (uint32_t home = 0; home < HOMES && !job->bare; home++)
        sort_list(sort, params, home, by_position(job), swapped(homes[home]),
                  swapped(homes[HOME_SPARE]), false);
    for (uint32_t home = 0; home < HOMES; home++)
        sort_list(sort, params, home, by_key(job), homes[job->bare ? home : HOME_SPARE],
                  (ItemPlaces){job->keys_out, job->values_out}, sort->params.widens);
}
