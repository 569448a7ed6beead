/* Quicksort on a GPU; kernels/quicksort/quicksort.cl describes it. The plan covers every level that
 * the keys' width allows, so no range is left long. A level with no work ends after one load. */
#include "core/quicksort/gpu_finish.h"
#include "core/quicksort/quicksort.h"
#include "core/solvers.h"

enum {
    /* Beyond those that even splits would take. Floats need this many for their exponents. */
    SPARE_LEVELS = 6,
    /* A lone group takes about as long over a tile as a launch does, so small jobs get fewer. */
    TILES_A_SPARE_LEVEL = 2
};

_Static_assert(sizeof(QuicksortParams) <= MAX_PARAM_BYTES, "a step must hold the parameters");

static uint32_t tile_length(const GpuSort *sort, uint32_t threads) {
    return threads * QUICKSORT_HELD(sort->job->key_bytes, sort->carried_bytes);
}

static uint32_t tile_bytes(const GpuSort *sort, uint32_t threads) {
    Layout layout = quicksort_layout(threads, sort->job->key_bytes, sort->carried_bytes,
                                     sort->caps->has_lane_ops);
    return layout.bytes;
}

static uint32_t tile_threads(const GpuSort *sort, uint32_t capacity) {
    uint32_t threads = (uint32_t)us_min(TILE_THREADS, us_gpu_largest_group(sort->caps));
    while (tile_length(sort, threads) > capacity ||
           tile_bytes(sort, threads) > sort->caps->local_bytes)
        threads -= LANES;
    return threads;
}

/* The levels that make ranges short, if each halves them. */
static uint32_t even_levels(uint64_t length, uint32_t capacity) {
    uint32_t levels = 0;
    while ((uint64_t)capacity << levels < length)
        levels++;
    return levels;
}

static void reserve_lists(Schedule *schedule, QuicksortParams *params, uint64_t count,
                          uint32_t levels) {
    /* A long range has two sides, and each home gets those of every other level. */
    uint64_t most = us_min(count, count / params->capacity * (levels + 1));
    for (uint32_t home = 0; home < HOMES; home++) {
        params->lists_at[home] = us_reserve(schedule, most * sizeof(u32)).offset;
        params->offsets_at[home] = us_reserve(schedule, 2 * most * sizeof(u64)).offset;
    }
}

static void reserve_posts(Schedule *schedule, QuicksortParams *params) {
    uint64_t post_bytes = (uint64_t)POST_SETS * params->posts * sizeof(Post);
    Place zeros = us_reserve(schedule, post_bytes + sizeof(Progress));
    us_add_fill(schedule, zeros, 0, post_bytes + sizeof(Progress));
    params->posts_at = zeros.offset;
    params->progress_at = zeros.offset + post_bytes;
}

/* The output takes turns with a spare copy, where the job has such an output. */
static void reserve_homes(const GpuSort *sort, ItemPlaces homes[HOMES]) {
    const Job *job = sort->job;
    homes[HOME_OUTPUT] = (ItemPlaces){job->keys_out, job->values_out};
    homes[HOME_SPARE] = (ItemPlaces){0};
    for (ItemPlaces *home = homes; home < homes + HOMES; home++) {
        if (home->keys.slot == SLOT_NONE)
            home->keys = us_reserve(sort->schedule, job->count * job->key_bytes);
        if (home->values.slot == SLOT_NONE && !job->bare)
            home->values = us_reserve(sort->schedule, job->count * sizeof(u32));
    }
}

static Step survey_step(const GpuSort *sort, const ItemPlaces homes[HOMES], uint32_t threads,
                        uint32_t posts) {
    Step step = {.kernel = us_gpu_kernel(sort, "quicksort"),
                 .groups = posts,
                 .group_size = threads,
                 .local_bytes = tile_bytes(sort, threads),
                 .place_count = 7,
                 .places = {sort->job->keys_in,
                            homes[HOME_OUTPUT].keys,
                            homes[HOME_OUTPUT].values,
                            homes[HOME_SPARE].keys,
                            homes[HOME_SPARE].values,
                            sort->job->offsets,
                            {SLOT_WORKSPACE, 0}}};
    step.kernel.entry = "survey_ranges";
    step.kernel.fixed_local_kib = us_gpu_fixed_local_kib(sort->caps, step.local_bytes);
    return step;
}

/* Levels that are sure to have work get a group for each post, and later ones only as many as run
 * at one time. If a small job goes deeper than its launches, one group takes all other levels. */
static void add_levels(const GpuSort *sort, Step step, QuicksortParams params, uint32_t expected,
                       uint32_t last) {
    uint32_t launches = expected + SPARE_LEVELS + params.posts / TILES_A_SPARE_LEVEL;
    uint32_t resident = sort->caps->compute_units * (MAX_GROUP_SIZE / step.group_size);
    step.kernel.entry = "partition_ranges";
    for (params.first_level = 1; params.last_level < last; params.first_level++) {
        params.last_level = params.first_level;
        if (params.first_level > expected + 1)
            step.groups = (uint32_t)us_min(params.posts, resident);
        if (params.first_level > launches) {
            params.last_level = last;
            step.groups = 1;
        }
        us_add_launch(sort->schedule, &step, &params, sizeof params);
    }
}

static void sort_long_ranges(const GpuSort *sort, const RangeSet *set) {
    const Job *job = sort->job;
    if (sort->position_bytes > sizeof(u32)) { /* wider atomics are not portable */
        us_gpu_sort_in_levels(sort, set);
        return;
    }
    QuicksortParams params = {.order = job->order,
                              .ranges = set->ranges,
                              .segment_count = job->segment_count,
                              .needless_at = job->needless_at,
                              .chip_limit = us_gpu_chip_limit(sort),
                              .capacity = us_quicksort_capacity(sort),
                              .last_position = (uint32_t)(set->longest - 1)};
    uint32_t threads = tile_threads(sort, params.capacity);
    params.posts = (uint32_t)us_div_up(job->count, tile_length(sort, threads));
    params.lookahead = us_gpu_lookahead(sort, tile_length(sort, threads));
    uint32_t expected = even_levels(set->longest, params.capacity);
    uint32_t levels = us_quicksort_key_levels(job) + (job->bare ? 0 : expected);
    us_explain(sort->schedule,
               "quicksort at midpoints to a depth of at most %u, then ranges of up to %u on chip",
               levels, params.capacity);

    ItemPlaces homes[HOMES];
    reserve_homes(sort, homes);
    reserve_lists(sort->schedule, &params, job->count, levels);
    reserve_posts(sort->schedule, &params);
    Step survey = survey_step(sort, homes, threads, params.posts);
    us_add_launch(sort->schedule, &survey, &params, sizeof params);
    add_levels(sort, survey, params, expected, levels + 1); /* one more lists the last sides */
    us_quicksort_finish(sort, &params, homes);
}

static bool fits_on_chip(const Job *job, const Capabilities *caps) {
    GpuSort sort = us_gpu_sort(NULL, job, caps);
    return job->segment_count == 0 && job->row_length <= us_gpu_chip_limit(&sort);
}

/* Positions take the place of values, which the gather solver moves afterwards. */
static bool applies(const Job *job, const Capabilities *caps) {
    return (us_solver_gpu_rows.applies(job, caps) || us_solver_gpu_segments.applies(job, caps)) &&
           (job->payload != PAYLOAD_VALUES || fits_on_chip(job, caps));
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    if (job->segment_count != 0) {
        us_gpu_sort_segments(schedule, job, caps, us_gpu_sort_on_chip, sort_long_ranges);
    } else if (fits_on_chip(job, caps)) {
        us_solver_gpu_rows.plan(schedule, job, caps);
    } else {
        GpuSort sort = us_gpu_sort(schedule, job, caps);
        Ranges rows = {.row_length = job->row_length, .row_count = us_range_count(job)};
        sort_long_ranges(&sort, &(RangeSet){rows, rows.row_count, rows.row_length});
    }
}

const Solver us_solver_gpu_quicksort = {applies, plan};
