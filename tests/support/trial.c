#include "support/trial.h"

#include <inttypes.h>

#include "support/reference.h"

enum {
    GUARD_BYTES = 512, /* a whole number of any vector or cache line */
    WORKSPACE_ALIGNMENT = 16,
    CONTEXT_ITEMS = 3 /* shown on each side of a wrong one */
};

static const char *const slot_names[SLOT_COUNT] = {
    [SLOT_KEYS_IN] = "keys_in",       [SLOT_KEYS_OUT] = "keys_out", [SLOT_VALUES_IN] = "values_in",
    [SLOT_VALUES_OUT] = "values_out", [SLOT_INDICES] = "indices",   [SLOT_OFFSETS] = "offsets",
    [SLOT_WORKSPACE] = "workspace"};

/* ---- Arrays ---- */

static unsigned char guard_byte(size_t position) {
    return (unsigned char)(0xa5 + 37 * position);
}

size_t array_block_bytes(const Array *array) {
    return array->lead + array->bytes + GUARD_BYTES;
}

static size_t least_alignment(const Case *what, Slot slot, size_t item_bytes) {
    if (slot == SLOT_WORKSPACE)
        return WORKSPACE_ALIGNMENT;
    if (what->on_host)
        return 1;
    return item_bytes == 2 || item_bytes == 4 || item_bytes == 8 ? item_bytes : 1;
}

static void *add_array(Trial *trial, Slot slot, uint64_t count, size_t item_bytes) {
    Dice dice = {trial->what.seed * SLOT_COUNT + slot};
    Array *array = &trial->arrays[slot];
    *array = (Array){.lead = GUARD_BYTES, .bytes = count * item_bytes, .item_bytes = item_bytes};
    if (trial->what.misaligned)
        array->lead += least_alignment(&trial->what, slot, item_bytes) * roll_below(&dice, 8);
    array->block = allocate(array_block_bytes(array), 1);
    for (size_t i = 0; i < array->lead; i++)
        array->block[i] = guard_byte(i);
    roll_bytes(&dice, array->block + array->lead, array->bytes);
    for (size_t i = array->lead + array->bytes; i < array_block_bytes(array); i++)
        array->block[i] = guard_byte(i);
    if (slot != SLOT_WORKSPACE)
        array->expected = allocate(count, item_bytes);
    return array->block + array->lead;
}

static Slot home_of(const Trial *trial, Slot slot) {
    const unisort_operation operation = trial->what.problem.operation;
    if (slot == SLOT_KEYS_OUT && trial->what.keys_in_place && operation != UNISORT_ARGSORT)
        return SLOT_KEYS_IN;
    if (slot == SLOT_VALUES_OUT && trial->what.values_in_place)
        return SLOT_VALUES_IN;
    return slot;
}

void *trial_items(const Trial *trial, Slot slot) {
    const Array *array = &trial->arrays[home_of(trial, slot)];
    return array->block ? array->block + array->lead : NULL;
}

/* ---- Inputs and expected outputs ---- */

static void expect_unchanged(Trial *trial, Slot slot) {
    const Array *array = &trial->arrays[slot];
    memcpy(array->expected, array->block + array->lead, array->bytes);
}

static uint64_t roll_extreme(Dice *dice, unisort_type type) {
    const uint64_t sign = 1ULL << (dist_width(type) - 1);
    const uint64_t infinity = dist_is_float(type) ? dist_infinity(type) : sign / 2;
    const uint64_t least_normal = sign - infinity;
    const uint64_t sizes[] = {0,        1,        least_normal - 1, least_normal, infinity - 1,
                              infinity, sign - 1, infinity + 1,     sign - 2};
    const uint64_t size = sizes[roll_below(dice, LENGTH_OF(sizes))];
    return roll_one_in(dice, 2) ? size | sign : size;
}

static void add_keys(Trial *trial) {
    const Case *what = &trial->what;
    const size_t key_bytes = unisort_type_size(what->problem.key_type);
    add_array(trial, SLOT_KEYS_IN, what->problem.count, key_bytes);
    void *keys = trial->arrays[SLOT_KEYS_IN].expected;
    if (what->pattern) {
        for (uint64_t i = 0; i < what->problem.count; i++)
            store_item(keys, key_bytes, i, what->pattern[i % what->pattern_length]);
    } else {
        dist_fill(keys, what->problem.key_type, what->distribution, what->seed,
                  what->problem.count);
    }
    Dice dice = {~what->seed};
    for (uint64_t i = 0; what->extremes_one_in && i < what->problem.count; i++)
        if (roll_one_in(&dice, what->extremes_one_in))
            store_item(keys, key_bytes, i, roll_extreme(&dice, what->problem.key_type));
    memcpy(trial_items(trial, SLOT_KEYS_IN), keys, trial->arrays[SLOT_KEYS_IN].bytes);
}

static void add_offsets(Trial *trial) {
    const uint64_t count = trial->what.problem.segment_count + 1;
    memcpy(add_array(trial, SLOT_OFFSETS, count, sizeof(uint64_t)), trial->what.offsets,
           count * sizeof(uint64_t));
    expect_unchanged(trial, SLOT_OFFSETS);
}

static void expect_moved(Trial *trial, Slot to, Slot from, const uint32_t *order) {
    const uint64_t count = trial->what.problem.count;
    const size_t item_bytes = trial->arrays[from].item_bytes;
    if (home_of(trial, to) == to)
        add_array(trial, to, count, item_bytes);
    unsigned char *expected = trial->arrays[home_of(trial, to)].expected;
    const unsigned char *items = trial_items(trial, from);
    for (uint64_t i = 0; i < count; i++)
        copy_item(expected + i * item_bytes, items + order[i] * item_bytes, item_bytes);
}

static void expect_indices(Trial *trial, const uint32_t *order) {
    const unisort_problem *problem = &trial->what.problem;
    const size_t index_bytes = problem->index_size ? problem->index_size : 8;
    add_array(trial, SLOT_INDICES, problem->count, index_bytes);
    for (uint64_t i = 0; i < problem->count; i++)
        store_item(trial->arrays[SLOT_INDICES].expected, index_bytes, i,
                   problem->row_length ? order[i] % problem->row_length : order[i]);
}

Trial trial_make(const Case *what, uint64_t workspace_bytes) {
    const unisort_problem *problem = &what->problem;
    Trial trial = {.what = *what};
    add_keys(&trial);
    if (problem->segment_count)
        add_offsets(&trial);
    if (workspace_bytes)
        add_array(&trial, SLOT_WORKSPACE, workspace_bytes, 1);

    uint32_t *order = reference_order(problem, trial_items(&trial, SLOT_KEYS_IN), what->offsets);
    if (problem->operation != UNISORT_ARGSORT)
        expect_moved(&trial, SLOT_KEYS_OUT, SLOT_KEYS_IN, order);
    if (problem->operation == UNISORT_SORT_PAIRS) {
        add_array(&trial, SLOT_VALUES_IN, problem->count, problem->value_size);
        expect_unchanged(&trial, SLOT_VALUES_IN);
        expect_moved(&trial, SLOT_VALUES_OUT, SLOT_VALUES_IN, order);
    } else if (problem->operation != UNISORT_SORT) {
        expect_indices(&trial, order);
    }
    free(order);
    return trial;
}

void trial_free(Trial *trial) {
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        free(trial->arrays[slot].block);
        free(trial->arrays[slot].expected);
    }
}

/* ---- Handing the arrays to the library ---- */

unisort_arrays trial_arrays(const Trial *trial) {
    return (unisort_arrays){.size = sizeof(unisort_arrays),
                            .keys_in = trial_items(trial, SLOT_KEYS_IN),
                            .keys_out = trial_items(trial, SLOT_KEYS_OUT),
                            .values_in = trial_items(trial, SLOT_VALUES_IN),
                            .values_out = trial_items(trial, SLOT_VALUES_OUT),
                            .indices = trial_items(trial, SLOT_INDICES),
                            .offsets = trial_items(trial, SLOT_OFFSETS)};
}

static unisort_buffer device_items(const Trial *trial, Slot slot) {
    const Array *array = &trial->arrays[home_of(trial, slot)];
    return (unisort_buffer){array->on_device.memory, array->on_device.offset + array->lead};
}

unisort_buffers trial_buffers(const Trial *trial) {
    return (unisort_buffers){.size = sizeof(unisort_buffers),
                             .keys_in = device_items(trial, SLOT_KEYS_IN),
                             .keys_out = device_items(trial, SLOT_KEYS_OUT),
                             .values_in = device_items(trial, SLOT_VALUES_IN),
                             .values_out = device_items(trial, SLOT_VALUES_OUT),
                             .indices = device_items(trial, SLOT_INDICES),
                             .offsets = device_items(trial, SLOT_OFFSETS),
                             .workspace = device_items(trial, SLOT_WORKSPACE),
                             .workspace_bytes = trial->arrays[SLOT_WORKSPACE].bytes};
}

unisort_status trial_upload(Trial *trial, unisort_context *context, unisort_stream stream) {
    unisort_status status = UNISORT_OK;
    for (Array *array = trial->arrays; array < trial->arrays + SLOT_COUNT && !status; array++) {
        if (array->block && !array->on_device.memory)
            status = unisort_buffer_alloc(context, array_block_bytes(array), &array->on_device);
        if (array->block && !status)
            status = unisort_buffer_write(context, array->on_device, array->block,
                                          array_block_bytes(array), stream);
    }
    return status;
}

unisort_status trial_download(Trial *trial, unisort_context *context, unisort_stream stream) {
    unisort_status status = UNISORT_OK;
    for (Array *array = trial->arrays; array < trial->arrays + SLOT_COUNT && !status; array++)
        if (array->block)
            status = unisort_buffer_read(context, array->block, array->on_device,
                                         array_block_bytes(array), stream);
    return status;
}

void trial_free_buffers(Trial *trial, unisort_context *context) {
    for (Array *array = trial->arrays; array < trial->arrays + SLOT_COUNT; array++) {
        if (array->on_device.memory)
            unisort_buffer_free(context, array->on_device);
        array->on_device = (unisort_buffer){0};
    }
}

/* ---- Reports ---- */

bool succeeded(unisort_status status) {
    if (status != UNISORT_OK)
        print_error("status %d: %s\n", status, unisort_last_error());
    return status == UNISORT_OK;
}

void print_case(const Case *what) {
    static const char *const operations[] = {"sort", "argsort", "argsort with keys", "pairs"};
    const unisort_problem *problem = &what->problem;
    print_error("%s of %" PRIu64 " %s, %s, row_length %" PRIu64 ", segment_count %" PRIu64
                ", value_size %u, index_size %u, bits %u to %u\n",
                operations[problem->operation], problem->count,
                unisort_type_name(problem->key_type),
                problem->direction == UNISORT_ASCENDING ? "ascending" : "descending",
                problem->row_length, problem->segment_count, problem->value_size,
                problem->index_size, problem->begin_bit, problem->end_bit);
    print_error("  keys %s, extremes_one_in %" PRIu64 ", seed %" PRIu64 ", %s API%s%s%s\n",
                what->pattern ? "from a pattern" : dist_name(what->distribution),
                what->extremes_one_in, what->seed, what->on_host ? "host" : "device",
                what->keys_in_place && problem->operation != UNISORT_ARGSORT ? ", keys in place"
                                                                             : "",
                what->values_in_place && problem->value_size ? ", values in place" : "",
                what->misaligned ? ", misaligned" : "");
}

static void print_range_of(const Case *what, uint64_t position) {
    const uint64_t row_length = what->problem.row_length;
    if (row_length)
        print_error("  that is item %" PRIu64 " of row %" PRIu64 "\n", position % row_length,
                    position / row_length);
    for (uint64_t i = 0; i < what->problem.segment_count; i++)
        if (what->offsets[i] <= position && position < what->offsets[i + 1])
            print_error("  that is item %" PRIu64 " of segment %" PRIu64 ", of length %" PRIu64
                        "\n",
                        position - what->offsets[i], i, what->offsets[i + 1] - what->offsets[i]);
}

static void print_items_round(const char *label, const Array *array, const unsigned char *items,
                              uint64_t position) {
    const uint64_t first = position < CONTEXT_ITEMS ? 0 : position - CONTEXT_ITEMS;
    print_error("  %s", label);
    for (uint64_t i = first; i <= position + CONTEXT_ITEMS && i * array->item_bytes < array->bytes;
         i++) {
        print_error(i == position ? " >" : " ");
        for (size_t byte = array->item_bytes; byte-- > 0;)
            print_error("%02x", items[i * array->item_bytes + byte]);
    }
    print_error("\n");
}

static void print_difference(const Trial *trial, Slot slot) {
    const Array *array = &trial->arrays[slot];
    const unsigned char *found = array->block + array->lead;
    uint64_t wrong = 0;
    uint64_t first = 0;
    uint64_t last = 0;
    for (size_t at = 0; at < array->bytes; at += array->item_bytes) {
        if (memcmp(found + at, array->expected + at, array->item_bytes) == 0)
            continue;
        last = at / array->item_bytes;
        if (wrong++ == 0)
            first = last;
    }
    print_error("%s: %" PRIu64 " wrong items, the last at %" PRIu64 ", the first at %" PRIu64 "\n",
                slot_names[slot], wrong, last, first);
    print_range_of(&trial->what, first);
    print_items_round("wanted", array, array->expected, first);
    print_items_round("found ", array, found, first);
}

/* ---- Checks ---- */

static bool guard_is_intact(const Trial *trial, Slot slot, size_t begin, size_t end) {
    const Array *array = &trial->arrays[slot];
    for (size_t i = begin; i < end; i++) {
        if (array->block[i] != guard_byte(i)) {
            print_error("%s: a write at byte %td, outside its %zu bytes\n", slot_names[slot],
                        (ptrdiff_t)i - (ptrdiff_t)array->lead, array->bytes);
            return false;
        }
    }
    return true;
}

static bool array_is_right(const Trial *trial, Slot slot, bool check_items) {
    const Array *array = &trial->arrays[slot];
    if (!array->block)
        return true;
    const bool items_differ =
        check_items && array->expected &&
        memcmp(array->block + array->lead, array->expected, array->bytes) != 0;
    if (items_differ)
        print_difference(trial, slot);
    return guard_is_intact(trial, slot, 0, array->lead) &&
           guard_is_intact(trial, slot, array->lead + array->bytes, array_block_bytes(array)) &&
           !items_differ;
}

static bool is_output(const Trial *trial, Slot slot) {
    return slot == home_of(trial, SLOT_KEYS_OUT) || slot == home_of(trial, SLOT_VALUES_OUT) ||
           slot == SLOT_INDICES;
}

static bool arrays_are_right(const Trial *trial, bool check_outputs) {
    bool right = true;
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        right &= array_is_right(trial, slot, check_outputs || !is_output(trial, slot));
    return right;
}

bool trial_is_right(const Trial *trial) {
    return arrays_are_right(trial, true);
}

bool trial_inputs_are_intact(const Trial *trial) {
    return arrays_are_right(trial, false);
}

bool trial_passes(Trial *trial, unisort_context *context, const unisort_plan *plan,
                  unisort_stream stream) {
    if (!succeeded(trial_upload(trial, context, stream)))
        return false;
    const unisort_buffers buffers = trial_buffers(trial);
    return succeeded(unisort_plan_run(plan, &buffers, stream)) &&
           succeeded(trial_download(trial, context, stream)) && trial_is_right(trial);
}
