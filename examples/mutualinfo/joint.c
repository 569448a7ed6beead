#include "joint.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MAX_GROUPS = 256,
    GROUP_SIZE = 1024,      /* a table leaves room for one group on a multiprocessor */
    ITEMS_PER_GROUP = 8192, /* fewer do not pay for clearing a table, or for waking a thread */
    MAX_BANDS = 8,          /* each reads all the pixels; 32 KiB need 8 for 256 x 256 cells */
    MAX_CELLS = 1 << 20,    /* past a CPU's cache, sorting wins */
    MAX_OFFSET = 1 << 16,   /* values that lie further apart are ranked */
};

/* Below the entropy of one odd pixel in 2^32, and above the logarithms' error. */
static const double NOISE_BITS = 1e-12;

static u32 groups_for(const Joint *joint, u32 items) {
    u32 most = MIN(joint->device->limits.compute_units, MAX_GROUPS);
    return MIN(most, items / ITEMS_PER_GROUP + 1);
}

/* A power of two, as the reductions need. */
static u32 group_size(const Joint *joint) {
    u32 size = GROUP_SIZE;
    while (size > joint->device->limits.max_group_size)
        size /= 2;
    return size;
}

static u32 bits_for(u32 bins) {
    u32 bits = 0;
    while ((u64)1 << bits < bins)
        bits++;
    return bits;
}

static bool launch_on_pairs(Joint *joint, const char *kernel, u32 groups, u32 local_bytes,
                            const Slab *output) {
    const Launch launch = {kernel,
                           groups,
                           group_size(joint),
                           local_bytes,
                           PARAMS(joint->pairs),
                           BUFFERS(joint->samples[A].buffer, joint->samples[B].buffer,
                                   joint->mask.buffer, joint->tables[A].buffer,
                                   joint->tables[B].buffer, output->buffer)};
    return device_launch(joint->device, &launch);
}

static bool fail_without_pixels(const Joint *joint) {
    return FAIL(joint->device->failure, "no pixel is left: all are NaN or outside the mask");
}

static bool reserve_zeros(Device *device, Slab *slab, u64 count) {
    return device_reserve(device, slab, count * sizeof(u32)) &&
           device_fill(device, slab->buffer, 0, count * sizeof(u32));
}

/* Leaves the distinct values of `keys`, and their counts or each key's rank. */
static bool find_distinct(Joint *joint, unisort_buffer keys, unisort_type type, Slab *ranks,
                          u32 *count) {
    Device *device = joint->device;
    u64 pixels = joint->pairs.pixels, distinct = 0;
    const unisort_problem problem = {.operation = UNISORT_UNIQUE,
                                     .key_type = type,
                                     .count = pixels,
                                     .index_size = sizeof(u32),
                                     .extras = ranks ? UNISORT_WITH_INVERSE : UNISORT_WITH_COUNTS};
    Slab *extra = ranks ? ranks : &joint->counts;
    if (!device_reserve(device, &joint->distinct, pixels * unisort_type_size(type)) ||
        !device_reserve(device, extra, pixels * sizeof(u32)))
        return false;
    unisort_buffers buffers = {
        .keys_in = keys, .keys_out = joint->distinct.buffer, .run_count = joint->partials.buffer};
    *(ranks ? &buffers.indices : &buffers.counts) = extra->buffer;
    bool is_found = device_solve(device, problem, buffers) &&
                    device_read(device, &distinct, buffers.run_count, sizeof distinct);
    *count = (u32)distinct;
    return is_found;
}

/* ---- Bins ---- */

static bool survey(Joint *joint, u64 fields[SURVEY_FIELDS]) {
    u64 partials[MAX_GROUPS][SURVEY_FIELDS];
    u32 groups = groups_for(joint, joint->pairs.pixels);
    if (!launch_on_pairs(joint, "survey", groups, group_size(joint) * sizeof(u64),
                         &joint->partials) ||
        !device_read(joint->device, partials, joint->partials.buffer, groups * sizeof *partials))
        return false;
    for (u32 group = 0; group < groups; group++) {
        for (int field = 0; field < SURVEY_FIELDS; field++) {
            u64 value = partials[group][field];
            fields[field] = field < USED ? MAX(fields[field], value) : fields[field] + value;
        }
    }
    return true;
}

static bool choose_bins(Joint *joint, int image, u64 low, u64 high, Edges *edges) {
    Axis *axis = &joint->pairs.axes[image];
    Slab *table = &joint->tables[image];
    axis->low = low;
    if (joint->comparison->bins[image] > 0) {
        u64 *made = edge_table(joint->comparison, image, high, axis, edges, joint->device->failure);
        u64 bytes = edge_table_bytes(axis->bins);
        bool is_sent = made && device_reserve(joint->device, table, bytes) &&
                       device_write(joint->device, table->buffer, made, bytes);
        free(made);
        return is_sent;
    }
    if (high - low < MAX_OFFSET) {
        axis->bins = (u32)(high - low) + 1;
        return true;
    }
    axis->method = BY_RANK;
    return find_distinct(joint, joint->samples[image].buffer, joint->comparison->images[image].type,
                         table, &axis->bins);
}

/* ---- The joint histogram ---- */

static bool count_in_table(Joint *joint, u32 cells, u32 bands) {
    PairParams *pairs = &joint->pairs;
    pairs->bands = bands;
    pairs->band_cells = howmany(cells, bands);
    joint->cells = (CellParams){.count = cells, .b_bits = pairs->b_bits};
    u32 shares = MAX(groups_for(joint, pairs->pixels) / bands, 1);
    return reserve_zeros(joint->device, &joint->counts, cells) &&
           launch_on_pairs(joint, "count_pairs", shares * bands, pairs->band_cells * sizeof(u32),
                           &joint->counts);
}

static bool count_by_sorting(Joint *joint, u64 cells, u32 used) {
    PairParams *pairs = &joint->pairs;
    unisort_type type = cells - 1 <= UINT32_MAX ? UNISORT_U32 : UNISORT_U64;
    pairs->key_bytes = (u32)unisort_type_size(type);
    joint->cells = (CellParams){0, pairs->b_bits, pairs->key_bytes, pairs->pixels - used};
    return device_reserve(joint->device, &joint->keys, (u64)pairs->pixels * pairs->key_bytes) &&
           launch_on_pairs(joint, "pack_keys", groups_for(joint, pairs->pixels), 0, &joint->keys) &&
           find_distinct(joint, joint->keys.buffer, type, NULL, &joint->cells.count);
}

static u64 bands_for(const Joint *joint, u64 cells) {
    return howmany(cells, joint->device->limits.local_bytes / sizeof(u32));
}

static bool count_any(Joint *joint, Result *result) {
    u64 fields[SURVEY_FIELDS] = {0};
    if (!survey(joint, fields))
        return false;
    result->nan_pixels += (u32)fields[NANS];
    if (fields[USED] == 0)
        return fail_without_pixels(joint);
    for (int image = A; image < IMAGES; image++) {
        if (!choose_bins(joint, image, ~fields[INVERTED_LOW + image], fields[HIGH + image],
                         &result->edges[image]))
            return false;
    }
    joint->pairs.b_bits = bits_for(joint->pairs.axes[B].bins);
    u64 cells = (u64)joint->pairs.axes[A].bins << joint->pairs.b_bits;
    if (cells <= MAX_CELLS && bands_for(joint, cells) <= MAX_BANDS)
        return count_in_table(joint, (u32)cells, (u32)bands_for(joint, cells));
    return count_by_sorting(joint, cells, (u32)fields[USED]);
}

/* Merging the cells of bytes into bins is quicker than binning every pixel. */
static bool merge_cells(Joint *joint, Result *result) {
    Device *device = joint->device;
    ByteTable *tables = calloc(2, sizeof *tables);
    bool is_merged = (tables || FAIL(device->failure, "out of memory")) &&
                     device_read(device, &tables[0], joint->counts.buffer, sizeof *tables) &&
                     merge_into_bins(joint->comparison, &tables[0], &tables[1], result->edges,
                                     device->failure) &&
                     device_write(device, joint->counts.buffer, &tables[1], sizeof *tables);
    free(tables);
    return is_merged;
}

/* Two 8-bit images need no survey: the table has a cell for every pair of bytes. */
static bool count_bytes(Joint *joint, Result *result) {
    joint->pairs.axes[A] = joint->pairs.axes[B] = (Axis){.bytes = 1, .bins = BYTE_VALUES};
    joint->pairs.b_bits = bits_for(BYTE_VALUES);
    u32 cells = BYTE_VALUES * BYTE_VALUES;
    return count_in_table(joint, cells, (u32)bands_for(joint, cells)) &&
           (joint->comparison->bins[A] == 0 || merge_cells(joint, result));
}

/* ---- Entropies ---- */

static bool sum_margins(Joint *joint) {
    Device *device = joint->device;
    u32 groups = device->limits.is_cpu ? 1 : groups_for(joint, joint->cells.count);
    return reserve_zeros(device, &joint->margins[A], joint->pairs.axes[A].bins) &&
           reserve_zeros(device, &joint->margins[B], joint->pairs.axes[B].bins) &&
           device_launch(device,
                         &(Launch){"sum_margins", groups, group_size(joint), PARAMS(joint->cells),
                                   BUFFERS(joint->distinct.buffer, joint->counts.buffer,
                                           joint->margins[A].buffer, joint->margins[B].buffer)});
}

/* H = log2(total) - sum(count * log2(count)) / total */
static bool measure_entropy(Joint *joint, const Slab *counts, u32 length, int which,
                            Result *result) {
    u64 partials[MAX_GROUPS][ENTROPY_FIELDS], sums[ENTROPY_FIELDS] = {0};
    const CellParams params = {.count = length};
    const Launch launch = {"sum_entropy",     groups_for(joint, length),
                           group_size(joint), group_size(joint) * sizeof(u64),
                           PARAMS(params),    BUFFERS(counts->buffer, joint->partials.buffer)};
    if (!device_launch(joint->device, &launch) ||
        !device_read(joint->device, partials, joint->partials.buffer,
                     launch.groups * sizeof *partials))
        return false;
    for (u32 group = 0; group < launch.groups; group++) {
        for (int field = 0; field < ENTROPY_FIELDS; field++)
            sums[field] += partials[group][field];
    }
    u32 total = result->pixels = (u32)sums[TOTAL];
    if (total == 0)
        return fail_without_pixels(joint);
    double logs = ldexp((double)sums[LOG_HIGH], 32) + (double)sums[LOG_LOW];
    double entropy = log2(total) - ldexp(logs, -LOG_FRACTION_BITS) / total;
    result->entropies[which] = entropy < NOISE_BITS ? 0 : entropy;
    return true;
}

static bool share_pixels(Joint *joint) {
    const Comparison *comparison = joint->comparison;
    u64 pixels = comparison->pixels;
    joint->pairs = (PairParams){.pixels = comparison->pixels, .has_mask = comparison->mask != NULL};
    for (int image = A; image < IMAGES; image++) {
        Axis axis = joint->pairs.axes[image] = axis_of(&comparison->images[image]);
        if (!device_share(joint->device, &joint->samples[image], comparison->images[image].samples,
                          pixels * axis.bytes))
            return false;
    }
    joint->pairs.are_bytes = joint->pairs.axes[A].bytes == 1 && joint->pairs.axes[B].bytes == 1;
    return !comparison->mask || device_share(joint->device, &joint->mask, comparison->mask, pixels);
}

bool joint_measure(Joint *joint, const Comparison *comparison, Result *result) {
    joint->comparison = comparison;
    *result = (Result){.nan_pixels = comparison->no_data_pixels};
    const Axis *axes = joint->pairs.axes;
    return device_reserve(joint->device, &joint->partials,
                          sizeof(u64[MAX_GROUPS][SURVEY_FIELDS])) &&
           share_pixels(joint) &&
           (joint->pairs.are_bytes ? count_bytes(joint, result) : count_any(joint, result)) &&
           sum_margins(joint) &&
           measure_entropy(joint, &joint->margins[A], axes[A].bins, A, result) &&
           measure_entropy(joint, &joint->margins[B], axes[B].bins, B, result) &&
           measure_entropy(joint, &joint->counts, joint->cells.count, JOINT, result);
}
