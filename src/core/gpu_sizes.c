/* Group sizes and local memory of the GPU kernels on a given device. */
#include "core/gpu.h"

enum {
    SAMPLE_THREADS = 512, /* more samples cost as much as their evener buckets save */
    SHORTEST_RUN = 12,    /* items of one bucket in one tile, on average; fewer waste lines */
    /* The next two count for each compute unit. Fewer items make fewer buckets, whose runs are
     * long enough in small tiles. Much more prefetched data is evicted before its turn. */
    ITEMS_FOR_LARGE_TILES = 1000000,
    PREFETCHED_BYTES = 28 * KIB
};

uint32_t us_gpu_largest_group(const Capabilities *caps) {
    return (uint32_t)us_min(caps->max_group_size, MAX_GROUP_SIZE) / LANES * LANES;
}

uint32_t us_gpu_shared_bytes(const Capabilities *caps, uint32_t groups) {
    /* A limit this low is that of one group, and a compute unit has several times as much. */
    if (caps->local_bytes <= 48 * KIB)
        return caps->local_bytes;
    /* Loads in flight need some of this memory as cache, and the driver takes 1 KiB a group. */
    return caps->local_bytes * 6 / 7 / groups - KIB;
}

/* ---- Sorting on chip ---- */

uint32_t us_gpu_chip_bytes(const GpuSort *sort, Holding holding, uint32_t threads) {
    uint32_t value_bytes = holding == HOLDS_SAMPLE ? sort->position_bytes : sort->carried_bytes;
    bool holds_values = holding == HOLDS_BUCKET
                            ? sort->job->payload != PAYLOAD_NONE
                            : holding != HOLDS_SAMPLE && sort->job->payload == PAYLOAD_VALUES;
    Layout layout = sort_layout(threads, sort->job->key_bytes, value_bytes,
                                sort->caps->has_lane_ops, holds_values);
    return holding == HOLDS_INPUT_BUT_KEYS ? with_keys_over_words(layout).bytes : layout.bytes;
}

uint32_t us_gpu_chip_threads(const GpuSort *sort, Holding holding, uint32_t most,
                             uint32_t local_bytes) {
    uint32_t threads = (uint32_t)us_min(most, us_gpu_largest_group(sort->caps));
    while (threads > LANES && us_gpu_chip_bytes(sort, holding, threads) > local_bytes)
        threads -= LANES;
    return threads;
}

uint32_t us_gpu_chip_limit(const GpuSort *sort) {
    return HELD * us_gpu_chip_threads(sort, HOLDS_INPUT, MAX_GROUP_SIZE, sort->caps->local_bytes);
}

uint32_t us_gpu_row_limit(const GpuSort *sort) {
    Holding holding = sort->caps->has_lane_ops ? HOLDS_INPUT : HOLDS_INPUT_BUT_KEYS;
    return HELD * us_gpu_chip_threads(sort, holding, MAX_GROUP_SIZE, sort->caps->local_bytes);
}

uint32_t us_gpu_sample_threads(const GpuSort *sort) {
    return us_gpu_chip_threads(sort, HOLDS_SAMPLE, SAMPLE_THREADS, sort->caps->local_bytes);
}

/* ---- Tiles ---- */

uint32_t us_gpu_tile_length(const GpuSort *sort, uint32_t threads) {
    return threads * TILE_HELD(sort->job->key_bytes, sort->carried_bytes);
}

uint32_t us_gpu_tile_bytes(const GpuSort *sort, uint32_t threads, uint32_t buckets) {
    Layout layout = partition_layout(threads, sort->job->key_bytes, sort->carried_bytes,
                                     sort->caps->has_lane_ops, buckets);
    return layout.bytes;
}

Tiling us_gpu_tiling_up_to(const GpuSort *sort, uint32_t most_threads) {
    const Capabilities *caps = sort->caps;
    uint32_t local_bytes = us_gpu_shared_bytes(caps, caps->local_bytes > 64 * KIB ? 2 : 1);
    /* Both the sampler and the tile need a work-item for each bucket. */
    uint64_t limit = us_gpu_sample_threads(sort);
    if (caps->bucket_limit != 0)
        limit = us_min(limit, us_max(caps->bucket_limit, 4));
    for (uint32_t buckets = MAX_BUCKETS;; buckets /= 2) {
        uint32_t threads = (uint32_t)us_min(most_threads, us_gpu_largest_group(caps));
        while (threads > LANES && us_gpu_tile_bytes(sort, threads, buckets) > local_bytes)
            threads -= LANES;
        if (buckets <= us_min(limit, threads) &&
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
