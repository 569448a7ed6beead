/* Long rows whose compared bits make at most two digits: 8 and 16-bit keys, and narrow bit ranges.
 * A stable pass for each digit, lowest first, moves them less often than partitioning would. */
#include "core/gpu.h"
#include "core/solvers.h"

enum {
    MAX_PASSES = 2,
    /* The scan has a group for each digit of each row, which only long rows pay for. */
    MAX_SHORT_ROWS = 16,
    LONG_ROW = 1 << 20,
    STRIPS_A_UNIT = 4 /* as many counting groups as run at a time */
};

typedef struct Passes {
    uint32_t count;
    uint32_t first_bit;
    uint32_t digit_bits;
} Passes;

/* Every pass but the first must be stable, even for bare keys. */
static GpuSort stable_form(GpuSort sort) {
    sort.carried_bytes = (uint32_t)us_max(sort.carried_bytes, 4);
    return sort;
}

static Passes count_passes(const GpuSort *sort) {
    GpuSort stable = stable_form(*sort);
    uint64_t compared = sort->job->order.mask & UINT64_MAX >> (64 - 8 * sort->job->key_bytes);
    uint32_t bits = (uint32_t)__builtin_popcountll(compared);
    uint32_t widest =
        (uint32_t)__builtin_ctz(us_gpu_tiling_up_to(&stable, TILE_THREADS).max_buckets);
    uint32_t count = (uint32_t)us_div_up(bits, widest);
    return (Passes){count, (uint32_t)__builtin_ctzll(compared), (uint32_t)us_div_up(bits, count)};
}

static bool applies(const Job *job, const Capabilities *caps) {
    if (job->segment_count != 0 || !us_gpu_carries(job, caps))
        return false;
    GpuSort sort = us_gpu_sort(NULL, job, caps);
    return job->row_length > us_gpu_chip_limit(&sort) && count_passes(&sort).count <= MAX_PASSES &&
           (job->row_length >= LONG_ROW || job->count / job->row_length <= MAX_SHORT_ROWS);
}

static void add_pass(const GpuSort *sort, SortParams params, uint32_t digits, ItemPlaces in,
                     ItemPlaces out) {
    Schedule *schedule = sort->schedule;
    GpuSort stable = stable_form(*sort);
    bool fills_device = sort->job->count / us_gpu_tile_length(sort, LARGE_TILE_THREADS) >
                        2ULL * sort->caps->compute_units;
    uint32_t threads =
        us_gpu_tiling_up_to(&stable, fills_device ? LARGE_TILE_THREADS : TILE_THREADS).threads;
    uint64_t rows = params.ranges.row_count, top = schedule->workspace_top;
    params.to.max_buckets = digits;
    params.to.tile_length = us_gpu_tile_length(sort, threads);
    uint64_t tiles = us_div_up(params.ranges.row_length, params.to.tile_length);
    uint64_t strips = us_div_up((uint64_t)sort->caps->compute_units * STRIPS_A_UNIT, rows);
    params.digits.strip_tiles =
        (uint32_t)us_div_up(tiles, us_min(strips, us_gpu_largest_group(sort->caps)));
    strips = us_div_up(tiles, params.digits.strip_tiles);
    params.to.tiles_a_row = (uint32_t)tiles;
    params.digits.strips = (uint32_t)strips;
    params.to.table_at =
        us_reserve(schedule, rows * digits * (strips + 1) * sort->position_bytes).offset;
    if (!params.digits.fills)
        params.digits.prefixes_at =
            us_reserve(schedule, rows * tiles * digits * sizeof(u32)).offset;

    SortLaunch count = {us_gpu_kernel(sort, "digits"),
                        rows * strips,
                        threads,
                        (MAX_BUCKETS + 1) * sizeof(u32),
                        in,
                        out};
    SortLaunch scan = count, scatter = count;
    count.kernel.entry = "count_digits";
    scan.kernel.entry = "scan_digits";
    scan.groups = rows * digits;
    scan.threads = (uint32_t)us_round_up(strips, LANES);
    scan.local_bytes =
        common_layout(scan.threads, 0, sort->carried_bytes, sort->caps->has_lane_ops).bytes;
    scatter.kernel.entry = params.digits.fills ? "fill_digits" : "scatter_digits";
    scatter.groups = rows * tiles;
    scatter.local_bytes = us_gpu_tile_bytes(sort, threads, digits);

    us_gpu_launch(sort, &count, &params);
    us_gpu_launch(sort, &scan, &params);
    params.lookahead = us_gpu_lookahead(sort, params.to.tile_length);
    us_gpu_launch(sort, &scatter, &params);
    schedule->workspace_top = top;
}

static void plan(Schedule *schedule, const Job *job, const Capabilities *caps) {
    GpuSort sort = us_gpu_sort(schedule, job, caps);
    Passes passes = count_passes(&sort);
    us_explain(schedule, "%u low-digit-first pass%s", passes.count, passes.count == 1 ? "" : "es");

    ItemPlaces items = {job->keys_in, job->values_in}, spare = {0};
    bool fills = job->bare && passes.count == 1;
    /* A lone pass needs spare copies only of the inputs, in case they are the outputs. */
    if (passes.count == 1 && job->payload == PAYLOAD_INDICES)
        spare.keys =
            us_reserve(schedule, sort.params.stores_keys ? job->count * job->key_bytes : 0);
    else if (!fills)
        spare = us_gpu_reserve_items(&sort);
    SortParams params = sort.params;
    params.ranges =
        (Ranges){.row_length = job->row_length, .row_count = job->count / job->row_length};
    params.digits = (DigitPass){.spare_keys_at = spare.keys.offset,
                                .spare_values_at = spare.values.offset,
                                .shift = passes.first_bit,
                                .fills = fills};
    if (passes.count == MAX_PASSES) {
        SortParams first = params;
        first.widens = false;
        first.stores_keys = true;
        add_pass(&sort, first, 1U << passes.digit_bits, items, spare);
        sort = stable_form(sort);
        items = spare;
        params.digits.shift += passes.digit_bits;
        if (job->payload != PAYLOAD_NONE)
            params.values_in = VALUES_LOADED;
    }
    add_pass(&sort, params, 1U << passes.digit_bits, items,
             (ItemPlaces){job->keys_out, job->values_out});
}

const Solver us_solver_gpu_digits = {applies, plan};
