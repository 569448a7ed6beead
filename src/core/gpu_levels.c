/* Plans ranges that are too long for one group. Each level samples every range and partitions its
 * tiles; the buckets are the next level's ranges, and those of the last are sorted on chip. Items
 * alternate between the output and a spare copy, so that the last level leaves them in the spare.
 */
#include <math.h>

#include "core/gpu.h"

enum {
    MAX_OVERSAMPLING = 128, /* buckets are then within 9% of their aim, as one deviation */
    QUICK_OVERSAMPLING = 32
};

typedef struct Geometry {
    Tiling tiling;
    uint32_t sample_threads; /* at most */
    uint32_t finish_threads;
    uint32_t large_threads;
    bool few;
    uint32_t oversampling;  /* at most */
    uint64_t bucket_length; /* of the last level */
    uint32_t levels;
    uint32_t fanout; /* of the levels after the first */
} Geometry;

/* Aims buckets so far below the chip's capacity that few overflow, and finds the fewest levels that
 * make enough of them. With few buckets, a single overflow would hold up the whole sort. */
static void size_levels(const GpuSort *sort, const RangeSet *set, Geometry *geometry) {
    uint32_t capacity = geometry->finish_threads * HELD;
    bool few = sort->job->count / capacity < 2ULL * sort->caps->compute_units;
    geometry->few = few;
    geometry->oversampling =
        few ? KNOB("K_QOS", QUICK_OVERSAMPLING) : KNOB("K_OS", MAX_OVERSAMPLING);
    double samples = fmin(geometry->oversampling,
                          geometry->sample_threads * HELD / (0.7 * geometry->tiling.max_buckets));
    double deviations = few ? KNOB("K_QZ", 45) / 10.0 : KNOB("K_Z", 23) / 10.0;
    geometry->bucket_length = (uint64_t)(capacity / (1 + deviations / sqrt(samples)));
    if (sort->caps->sample_limit != 0)
        geometry->oversampling = (uint32_t)us_min(geometry->oversampling, sort->caps->sample_limit);

    /* Later levels keep buckets in hand for ranges that come out long. */
    uint32_t widest = geometry->tiling.max_buckets * 3 / 4;
    uint64_t buckets = us_div_up(set->longest, geometry->bucket_length);
    geometry->levels = 1;
    for (uint64_t reach = geometry->tiling.max_buckets; reach < buckets; reach *= widest)
        geometry->levels++;
    geometry->fanout = (uint32_t)fmin(widest, ceil(pow((double)buckets, 1.0 / geometry->levels)));
}

static Geometry choose_geometry(const GpuSort *sort, const RangeSet *set) {
    const Capabilities *caps = sort->caps;
    bool has_values = sort->job->payload != PAYLOAD_NONE;
    Geometry usual = {0};
    usual.sample_threads = us_gpu_sample_threads(sort);
    usual.tiling = us_gpu_tiling(sort);
    Geometry roomy = usual;
    usual.finish_threads =
        us_gpu_sort_threads(sort, sort->carried_bytes, has_values, KNOB("K_FIN", GROUP_THREADS),
                            KNOB("K_FIN", 0) > 512 ? caps->local_bytes : us_gpu_shared_bytes(caps));
    roomy.finish_threads =
        us_gpu_sort_threads(sort, sort->carried_bytes, has_values, UINT32_MAX, caps->local_bytes);
    usual.large_threads = roomy.large_threads = roomy.finish_threads;
    size_levels(sort, set, &usual);
    size_levels(sort, set, &roomy);
    return roomy.levels < usual.levels && KNOB("K_ROOMY", 1) ? roomy : usual;
}

static uint64_t reserve_at(const GpuSort *sort, uint64_t count, uint64_t bytes_each) {
    return us_reserve(sort->schedule, count * bytes_each).offset;
}

/* Sizes level `depth` for at most `cuts` ranges, and returns the most buckets that it can make. */
static uint64_t make_level(const GpuSort *sort, const RangeSet *set, const Geometry *geometry,
                           uint32_t depth, uint64_t cuts, Level *level) {
    level->bucket_length = geometry->bucket_length;
    for (uint32_t later = depth + 1; later < geometry->levels; later++)
        level->bucket_length *= geometry->fanout;
    uint64_t wanted =
        depth == 0 ? us_div_up(set->longest, level->bucket_length) : geometry->fanout * 3 / 2 + 1;
    level->max_buckets = (uint32_t)us_min(wanted, geometry->tiling.max_buckets);
    level->cells = us_gpu_cells(level->max_buckets);
    level->oversampling =
        depth + 1 == geometry->levels
            ? geometry->oversampling
            : (uint32_t)us_min(geometry->oversampling, KNOB("K_IOS", QUICK_OVERSAMPLING));
    level->tile_length = us_gpu_tile_length(sort, geometry->tiling.threads);

    bool of_rows = depth == 0 && set->ranges.row_length != 0;
    uint64_t count = sort->job->count;
    uint64_t tiles = of_rows ? cuts * us_div_up(set->longest, level->tile_length)
                             : count / level->tile_length + cuts;
    uint64_t buckets = us_min(cuts * level->max_buckets, count / level->bucket_length + cuts);
    level->pitch = (uint32_t)tiles;
    level->tiles_a_row = of_rows ? (uint32_t)(tiles / cuts) : 0;
    level->cuts_at = reserve_at(sort, cuts, sizeof(Cut));
    level->splitters_at = reserve_at(sort, cuts * level->max_buckets, sizeof(Splitter));
    level->cells_at = reserve_at(sort, cuts, level->cells);
    level->tiles_at = reserve_at(sort, of_rows ? 0 : tiles, sizeof(Tile));
    level->ordered_tiles_at = depth > 0 && KNOB("K_IL", 1) && count > (1u << 25)
                                  ? reserve_at(sort, tiles, sizeof(Tile))
                                  : level->tiles_at;
    level->table_at = reserve_at(sort, tiles * (level->max_buckets + 1), sizeof(u16));
    level->buckets_at = reserve_at(sort, buckets, sizeof(Source));
    return buckets;
}

static void add_sampling(const GpuSort *sort, const Geometry *geometry, SortParams params,
                         uint64_t cuts, ItemPlaces in) {
    uint32_t samples = params.to.max_buckets * params.to.oversampling;
    uint64_t threads = us_round_up(us_max(us_div_up(samples, HELD), params.to.max_buckets), LANES);
    SortLaunch launch = {"sample", "sample_ranges", sort->position_bytes, cuts, .in = in};
    launch.threads = (uint32_t)us_min(threads, geometry->sample_threads);
    launch.layout = sample_layout(launch.threads, sort->job->key_bytes, sort->position_bytes,
                                  sort->caps->has_lane_ops);
    bool reads_codes = sort->carried_bytes == 0 && params.from.tile_length != 0;
    if (reads_codes)
        params.order = (KeyOrder){.ceiling = UINT64_MAX, .mask = UINT64_MAX};
    us_gpu_launch(sort, &launch, &params);
}

static void add_interleaving(const GpuSort *sort, const Geometry *geometry,
                             const SortParams *params, uint64_t cuts) {
    /* It never sees an item, so one variant serves all. */
    Job any = *sort->job;
    any.key_bytes = 4;
    GpuSort of_any = *sort;
    of_any.job = &any;
    SortLaunch launch = {"interleave",
                         "interleave_tiles",
                         8,
                         us_div_up(cuts, INTERLEAVED),
                         geometry->large_threads,
                         .layout = {.bytes = (2 * INTERLEAVED + 1) * sizeof(u32)}};
    us_gpu_launch(&of_any, &launch, params);
}

static void add_partition(const GpuSort *sort, const Geometry *geometry, const SortParams *params,
                          ItemPlaces in, ItemPlaces out) {
    SortLaunch launch = {"partition",
                         "partition_tiles",
                         sort->carried_bytes,
                         params->to.pitch,
                         geometry->tiling.threads,
                         us_gpu_tile_layout(sort, geometry->tiling.threads, params->to.max_buckets,
                                            params->to.cells),
                         in,
                         out};
    us_gpu_launch(sort, &launch, params);
}

static Layout finish_layout(const GpuSort *sort, uint32_t threads) {
    return sort_layout(threads, sort->job->key_bytes, sort->carried_bytes, sort->caps->has_lane_ops,
                       sort->job->payload != PAYLOAD_NONE);
}

/* Three launches, of which the second has little to do and the third nearly always nothing.
 * `counts_at` has room for the LevelCounts of the second and a count for the third. */
static void add_finish(const GpuSort *sort, const Geometry *geometry, SortParams params,
                       uint64_t buckets, uint64_t counts_at, ItemPlaces spare, ItemPlaces out) {
    uint64_t units = sort->caps->compute_units;
    params.to = (Level){0};
    params.capacity = geometry->finish_threads * HELD;
    params.lookahead = us_gpu_lookahead(sort, params.capacity);
    uint64_t overflows = sort->job->count / params.capacity;
    params.overflow_count_at = counts_at + offsetof(LevelCounts, buckets);
    params.overflows_at = reserve_at(sort, overflows, sizeof(Source));
    SortLaunch launch = {"range_sort",
                         "sort_buckets",
                         sort->carried_bytes,
                         buckets,
                         geometry->finish_threads,
                         finish_layout(sort, geometry->finish_threads),
                         spare,
                         out};
    if (!geometry->few) {
        us_gpu_launch(sort, &launch, &params);
        params.from.counts_at = counts_at;
        params.from.buckets_at = params.overflows_at;
        launch.threads = geometry->large_threads;
        launch.groups = us_min(overflows, units);
    }

    params.capacity = launch.threads * HELD;
    params.overflow_count_at = counts_at + sizeof(LevelCounts);
    params.overflows_at = reserve_at(sort, overflows, sizeof(Extent));
    launch.entry = "sort_large_buckets";
    launch.layout = finish_layout(sort, launch.threads);
    us_gpu_launch(sort, &launch, &params);

    launch.program = "merge";
    launch.entry = "merge_pieces";
    launch.groups = us_min(overflows, units);
    launch.layout =
        (Layout){.bytes = sizeof(u64)}; /* unused, but every sorting kernel takes some */
    us_gpu_launch(sort, &launch, &params);
}

void us_gpu_sort_in_levels(const GpuSort *sort, const RangeSet *set) {
    Schedule *schedule = sort->schedule;
    const Job *job = sort->job;
    Geometry geometry = choose_geometry(sort, set);
    us_explain(schedule, "%u sampled partition level%s, then buckets of up to %u on chip",
               geometry.levels, geometry.levels == 1 ? "" : "s", geometry.finish_threads * HELD);

    ItemPlaces items = {job->keys_in, job->values_in}, out = {job->keys_out, job->values_out};
    ItemPlaces spare = us_gpu_reserve_items(sort);
    if (out.keys.slot == SLOT_NONE)
        out.keys = us_reserve(schedule, job->count * job->key_bytes);

    /* The levels' counts, and two more for the finish. */
    uint64_t count_bytes = (geometry.levels + 2) * sizeof(LevelCounts);
    Place counts = us_reserve(schedule, count_bytes);
    bool is_one_array = set->ranges.row_count == 1;
    if (!is_one_array)
        us_add_fill(schedule, counts, count_bytes);

    SortParams params = sort->params;
    params.ranges = set->ranges;

    uint64_t cuts = set->count;
    for (uint32_t depth = 0; depth < geometry.levels; depth++) {
        ItemPlaces next = (geometry.levels - depth) % 2 == 1 ? spare : out;
        uint64_t buckets = make_level(sort, set, &geometry, depth, cuts, &params.to);
        params.to.counts_at = counts.offset + depth * sizeof(LevelCounts);
        params.counts_to_clear = is_one_array && depth == 0 ? count_bytes / sizeof(u32) : 0;
        params.lookahead = us_gpu_lookahead(sort, params.to.tile_length);
        add_sampling(sort, &geometry, params, cuts, items);
        if (params.to.ordered_tiles_at != params.to.tiles_at)
            add_interleaving(sort, &geometry, &params, cuts);
        add_partition(sort, &geometry, &params, items, next);
        params.from = params.to;
        if (job->payload != PAYLOAD_NONE)
            params.values_in = VALUES_LOADED;
        items = next;
        cuts = buckets;
    }
    add_finish(sort, &geometry, params, cuts, counts.offset + geometry.levels * sizeof(LevelCounts),
               spare, out);
}
