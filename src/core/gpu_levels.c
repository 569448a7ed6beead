/* Plans ranges that are too long for one group. Each level samples every range and partitions its
 * tiles; the buckets are the next level's ranges, and those of the last are sorted on chip. Items
 * alternate between the output and a spare copy, so the last level leaves them in the spare. */
#include <math.h>

#include "core/gpu.h"

enum {
    /* Samples a bucket. Its length strays from the aim by the root of their inverse. */
    FINE_OVERSAMPLING = 48,
    QUICK_OVERSAMPLING = 32,    /* where lengths matter little, or the sampler's own time does */
    LONE_SAMPLER_BUCKETS = 128, /* beyond this, sampling takes longer than larger groups do */
    FEW_BUCKETS = 6, /* a compute unit: so few that one overflow costs more than room for all */
    CLUSTER_BITS = 2,
    /* With fewer tiles a compute unit, neighbouring buckets stay in cache as they are. */
    TILES_TO_INTERLEAVE = 48,
    LONG_RUN = 64,        /* items; such runs share too few lines for interleaving to pay */
    RUNS_A_SAMPLER = 128, /* for each of its work-items, where the group can be made larger */
    /* So thin a slice of any smooth distribution is nearly even. */
    THIN_SLICES = 128
};

/* Deviations of room between a last bucket's aim and the chip's capacity. Among many buckets, 1 in
 * 50 may overflow at little cost. Among few, a single one would hold up the whole sort. */
static const double room_among_many = 2.3, room_among_few = 4.5;

/* The same share of overflows where keys are spread evenly, as a share of the capacity. */
static const double smooth_fill = 0.9;

typedef struct Geometry {
    Tiling tiling;
    uint32_t finish_threads;
    bool few_buckets;
    uint32_t oversampling;
    uint64_t bucket_length; /* of the last level */
    uint32_t levels;
    uint32_t fanout; /* of the levels after the first */
} Geometry;

static uint32_t largest_finish(const GpuSort *sort) {
    return us_gpu_chip_threads(sort, HOLDS_BUCKET, MAX_GROUP_SIZE, sort->caps->local_bytes);
}

/* The fewest levels that make buckets short enough for groups of `threads`. */
static Geometry geometry_for(const GpuSort *sort, const RangeSet *set, uint32_t threads) {
    Geometry geometry = {.tiling = us_gpu_tiling(sort), .finish_threads = threads};
    uint32_t capacity = threads * HELD, max_buckets = geometry.tiling.max_buckets;
    geometry.few_buckets =
        sort->job->count / capacity < (uint64_t)sort->caps->compute_units * FEW_BUCKETS;
    geometry.oversampling = geometry.few_buckets ? QUICK_OVERSAMPLING : FINE_OVERSAMPLING;

    /* Later levels keep a quarter of their buckets in hand for ranges that come out long. */
    uint32_t widest = max_buckets * 3 / 4;
    double samples =
        fmin(geometry.oversampling, (double)us_gpu_sample_threads(sort) * HELD / widest);
    double room = geometry.few_buckets ? room_among_few : room_among_many;
    geometry.bucket_length = (uint64_t)(capacity / (1 + room / sqrt(samples)));
    if (sort->caps->sample_limit != 0)
        geometry.oversampling = (uint32_t)us_min(geometry.oversampling, sort->caps->sample_limit);

    uint64_t buckets = us_div_up(set->longest, geometry.bucket_length);
    geometry.levels = 1;
    for (uint64_t reach = max_buckets; reach < buckets; reach *= widest)
        geometry.levels++;
    geometry.fanout = (uint32_t)fmin(widest, ceil(pow((double)buckets, 1.0 / geometry.levels)));
    return geometry;
}

/* Small groups finish fastest, since several share a compute unit and one computes while another
 * waits. Larger ones are taken to save a level, or samples where the sampler works alone. */
static Geometry choose_geometry(const GpuSort *sort, const RangeSet *set) {
    const Capabilities *caps = sort->caps;
    Geometry best = geometry_for(sort, set, largest_finish(sort));
    for (uint32_t sharing = 2; sharing <= (best.levels == 1 ? 4 : 2); sharing *= 2) {
        uint32_t threads = us_gpu_chip_threads(sort, HOLDS_BUCKET, MAX_GROUP_SIZE / sharing,
                                               us_gpu_shared_bytes(caps, sharing));
        Geometry smaller = geometry_for(sort, set, threads);
        bool samples_more = smaller.levels == 1 &&
                            set->longest / smaller.bucket_length > LONE_SAMPLER_BUCKETS &&
                            set->count == 1;
        if (smaller.levels > best.levels || samples_more)
            break;
        best = smaller;
    }
    return best;
}

static uint64_t reserve_at(const GpuSort *sort, uint64_t count, uint64_t bytes_each) {
    return us_reserve(sort->schedule, count * bytes_each).offset;
}

/* Sizes level `depth` for at most `cuts` ranges. */
static Level size_level(const GpuSort *sort, const RangeSet *set, const Geometry *geometry,
                        uint32_t depth) {
    Level level = {.bucket_length = geometry->bucket_length,
                   .oversampling = geometry->oversampling};
    for (uint32_t later = depth + 1; later < geometry->levels; later++) {
        level.bucket_length *= geometry->fanout;
        level.oversampling = (uint32_t)us_min(level.oversampling, QUICK_OVERSAMPLING);
    }
    uint64_t wanted =
        depth == 0 ? us_div_up(set->longest, level.bucket_length) : geometry->fanout * 3 / 2 + 1;
    /* Slightly longer buckets are better than a few that wait for a compute unit. */
    uint64_t units = sort->caps->compute_units;
    if (geometry->levels == 1 && set->count == 1 && wanted > units && wanted <= units * 9 / 8)
        wanted = units;
    level.max_buckets = (uint32_t)us_min(wanted, geometry->tiling.max_buckets);
    bool is_last = depth + 1 == geometry->levels;
    /* Neighbours come in one access, but they may be alike, and then make uneven buckets. That is
     * worth the risk only where samplers share compute units, and so wait for their loads. */
    bool samplers_crowd = sort->job->count / level.bucket_length / geometry->fanout > units;
    level.cluster_bits =
        is_last && depth > 0 && samplers_crowd && level.oversampling >= QUICK_OVERSAMPLING
            ? CLUSTER_BITS
            : 0;
    level.slack = is_last ? 4 : 2;
    /* A sample cannot show that a range is only nearly even, and its buckets then overflow. */
    bool overflows_are_cheap = geometry->finish_threads < largest_finish(sort);
    bool is_thin = set->longest / level.bucket_length / geometry->fanout >= THIN_SLICES;
    if (is_last && !geometry->few_buckets && (overflows_are_cheap || is_thin))
        level.smooth_length =
            us_max(level.bucket_length, (uint64_t)(geometry->finish_threads * HELD * smooth_fill));
    level.tile_length = us_gpu_tile_length(sort, geometry->tiling.threads);
    if (depth == 0 && set->ranges.row_length != 0)
        level.tiles_a_row = (uint32_t)us_div_up(set->longest, level.tile_length);

    return level;
}

static uint64_t most_tiles(const GpuSort *sort, const Level *level, uint64_t cuts) {
    return level->tiles_a_row ? cuts * level->tiles_a_row
                              : sort->job->count / level->tile_length + cuts;
}

static uint64_t most_buckets(const GpuSort *sort, const Level *level, uint64_t cuts) {
    return us_min(cuts * level->max_buckets, sort->job->count / level->bucket_length + cuts);
}

/* For a lone range, if the device can run all the groups at once. */
static void add_ranking(const GpuSort *sort, SortParams *params, uint32_t samples, ItemPlaces in) {
    SortLaunch launch = {us_gpu_kernel(sort, "rank_samples"),
                         us_div_up(samples, RANKED_TOGETHER) * RANK_PARTS, .in = in};
    launch.kernel.value_bytes = 4;
    launch.threads = us_gpu_largest_group(sort->caps) / RANKED_TOGETHER * RANKED_TOGETHER;
    launch.local_bytes = RANKED_TOGETHER * sizeof(u32) + (samples / RANK_PARTS + 1) * sizeof(u64);
    params->to.is_ranked = params->ranges.row_count == 1 && params->from.tile_length == 0 &&
                           sort->position_bytes == 4 && launch.threads > 0 &&
                           launch.groups <= 2ULL * sort->caps->compute_units;
    if (!params->to.is_ranked)
        return;
    params->to.ranked_at = reserve_at(sort, samples, sizeof(Ranked));
    us_gpu_launch(sort, &launch, params);
}

static void add_sampling(const GpuSort *sort, SortParams params, uint64_t cuts, ItemPlaces in) {
    uint32_t samples = params.to.max_buckets * params.to.oversampling;
    uint64_t runs = params.from.tiles_a_row;
    uint64_t threads = us_max(us_div_up(samples, HELD), params.to.max_buckets);
    threads = us_round_up(us_max(threads, runs / RUNS_A_SAMPLER), LANES);
    SortLaunch launch = {us_gpu_kernel(sort, "sample_ranges"), cuts, .in = in};
    launch.kernel.value_bytes = launch.kernel.position_bytes;
    launch.threads = (uint32_t)us_min(threads, us_gpu_sample_threads(sort));
    launch.local_bytes = us_gpu_chip_bytes(sort, HOLDS_SAMPLE, launch.threads);
    params.to.most_samples = launch.threads * HELD;
    add_ranking(sort, &params, (uint32_t)us_min(samples, params.to.most_samples), in);
    bool reads_codes = sort->carried_bytes == 0 && params.from.tile_length != 0;
    if (reads_codes)
        params.order = (KeyOrder){.ceiling = UINT64_MAX, .mask = UINT64_MAX};
    us_gpu_launch(sort, &launch, &params);
}

static void add_interleaving(const GpuSort *sort, const SortParams *params, uint64_t cuts) {
    /* It never sees an item, so the widest variant serves all. */
    KernelId kernel = us_gpu_kernel(sort, "interleave_tiles");
    kernel.key_bytes = kernel.value_bytes = kernel.position_bytes = 8;
    SortLaunch launch = {kernel, us_div_up(cuts, INTERLEAVED), us_gpu_largest_group(sort->caps),
                         .local_bytes = (2 * INTERLEAVED + 1) * sizeof(u32)};
    us_gpu_launch(sort, &launch, params);
}

/* Only the table and the buckets outlive the level. */
static void add_level(const GpuSort *sort, SortParams *params, uint32_t threads, uint64_t cuts,
                      ItemPlaces in, ItemPlaces out) {
    Level *level = &params->to;
    uint64_t buckets = most_buckets(sort, level, cuts);
    uint64_t tiles = most_tiles(sort, level, cuts);
    /* Each whole tile has an entry for every bucket and one more, and so has each cut's last. */
    uint64_t entries = sort->job->count / level->tile_length * (level->max_buckets + 1) + buckets +
                       cuts * (1 + TABLE_LINE);
    level->table_at = reserve_at(sort, entries, sizeof(u16));
    level->buckets_at = reserve_at(sort, buckets, sizeof(Source));
    uint64_t top = sort->schedule->workspace_top;
    level->cuts_at = reserve_at(sort, cuts, sizeof(Cut));
    level->splitters_at = reserve_at(sort, buckets, sizeof(Splitter));
    level->cells_at = reserve_at(sort, buckets, CELLS_A_BUCKET);
    level->tiles_at = reserve_at(sort, level->tiles_a_row ? 0 : tiles, sizeof(Tile));
    bool interleaves = params->from.tile_length != 0 &&
                       params->from.tile_length < params->from.max_buckets * LONG_RUN &&
                       tiles >= TILES_TO_INTERLEAVE * (uint64_t)sort->caps->compute_units;
    level->ordered_tiles_at = interleaves ? reserve_at(sort, tiles, sizeof(Tile)) : level->tiles_at;
    params->lookahead = us_gpu_lookahead(sort, level->tile_length);

    add_sampling(sort, *params, cuts, in);
    if (interleaves)
        add_interleaving(sort, params, cuts);
    SortLaunch launch = {us_gpu_kernel(sort, "partition_tiles"),
                         tiles,
                         threads,
                         us_gpu_tile_bytes(sort, threads, level->max_buckets),
                         in,
                         out};
    us_gpu_launch(sort, &launch, params);
    sort->schedule->workspace_top = top;
}

static void size_finish(const GpuSort *sort, uint32_t threads, SortLaunch *launch,
                        SortParams *params) {
    launch->threads = threads;
    launch->local_bytes = us_gpu_chip_bytes(sort, HOLDS_BUCKET, threads);
    params->capacity = threads * HELD;
    params->lookahead = us_gpu_lookahead(sort, params->capacity);
}

/* Three launches, of which the second has little to do and the third nearly always nothing. Each
 * of those has its own LevelCounts, from `counts_at` on. */
static void add_finish(const GpuSort *sort, const Geometry *geometry, SortParams params,
                       uint64_t buckets, uint64_t counts_at, ItemPlaces spare, ItemPlaces out) {
    SortLaunch launch = {us_gpu_kernel(sort, "sort_buckets"), buckets, .in = spare, .out = out};
    params.to = (Level){0};
    size_finish(sort, geometry->finish_threads, &launch, &params);
    uint64_t overflows = sort->job->count / params.capacity;
    params.overflow_count_at = counts_at + offsetof(LevelCounts, buckets);
    params.overflows_at = reserve_at(sort, overflows, sizeof(Source));
    us_gpu_launch(sort, &launch, &params);

    params.from.counts_at = counts_at;
    params.from.buckets_at = params.overflows_at;
    size_finish(sort, largest_finish(sort), &launch, &params);
    launch.groups =
        us_min(overflows, (uint64_t)sort->caps->compute_units * (MAX_GROUP_SIZE / launch.threads));
    launch.kernel = us_gpu_kernel(sort, "sort_large_buckets");
    params.overflow_count_at = counts_at + sizeof(LevelCounts);
    params.overflows_at = reserve_at(sort, overflows, sizeof(Extent));
    us_gpu_launch(sort, &launch, &params);

    launch.kernel = us_gpu_kernel(sort, "merge_pieces");
    launch.local_bytes = sizeof(u64); /* unused, but every sorting kernel takes some */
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
    SortParams params = sort->params;
    params.ranges = set->ranges;
    if (set->ranges.row_count == 1)
        params.counts_to_clear = count_bytes / sizeof(u32);
    else
        us_add_fill(schedule, counts, 0, count_bytes);

    uint64_t cuts = set->count;
    for (uint32_t depth = 0; depth < geometry.levels; depth++) {
        ItemPlaces next = (geometry.levels - depth) % 2 == 1 ? spare : out;
        params.to = size_level(sort, set, &geometry, depth);
        params.to.counts_at = counts.offset + depth * sizeof(LevelCounts);
        add_level(sort, &params, geometry.tiling.threads, cuts, items, next);
        cuts = most_buckets(sort, &params.to, cuts);
        items = next;
        params.from = params.to;
        params.counts_to_clear = 0;
        if (job->payload != PAYLOAD_NONE)
            params.values_in = VALUES_LOADED;
    }
    add_finish(sort, &geometry, params, cuts, counts.offset + geometry.levels * sizeof(LevelCounts),
               spare, out);
}
