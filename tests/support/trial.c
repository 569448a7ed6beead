/* Makes a trial's inputs, and works out what its outputs must be. */
#include "support/trial.h"

#include "support/reference.h"

enum {
    GUARD_BYTES = 512, /* a whole number of any vector or cache line */
    WORKSPACE_ALIGNMENT = 16
};

/* ---- Arrays ---- */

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
    if (slot != SLOT_WORKSPACE) {
        array->expected = allocate(count, item_bytes);
        array->expected_bytes = array->bytes;
    }
    return array->block + array->lead;
}

bool keys_are_in_place(const Case *what) {
    return what->keys_in_place && what->problem.operation != UNISORT_ARGSORT &&
           what->problem.operation <= UNISORT_SORT_PAIRS;
}

Slot home_of(const Trial *trial, Slot slot) {
    if (slot == SLOT_KEYS_OUT && keys_are_in_place(&trial->what))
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

/* An output that is expected to hold zeros until told otherwise. */
static Array *add_output(Trial *trial, Slot slot, uint64_t count) {
    const unisort_problem *problem = &trial->what.problem;
    size_t item_bytes = problem->index_size ? problem->index_size : 8;
    if (slot == SLOT_KEYS_OUT)
        item_bytes = unisort_type_size(problem->key_type);
    add_array(trial, slot, count, slot == SLOT_RUN_COUNT ? sizeof(uint64_t) : item_bytes);
    return &trial->arrays[slot];
}

static void expect_item(Array *array, uint64_t position, uint64_t item) {
    if (array->block)
        store_item(array->expected, array->item_bytes, position, item);
}

static uint64_t key_at(const Trial *trial, uint64_t position) {
    return load_item(trial_items(trial, SLOT_KEYS_IN), trial->arrays[SLOT_KEYS_IN].item_bytes,
                     position);
}

static uint64_t index_of(const unisort_problem *problem, uint64_t position) {
    return problem->row_length ? position % problem->row_length : position;
}

static void expect_sorted(Trial *trial, const uint32_t *order) {
    const unisort_problem *problem = &trial->what.problem;
    if (problem->operation != UNISORT_ARGSORT)
        expect_moved(trial, SLOT_KEYS_OUT, SLOT_KEYS_IN, order);
    if (problem->operation == UNISORT_SORT_PAIRS) {
        add_array(trial, SLOT_VALUES_IN, problem->count, problem->value_size);
        expect_unchanged(trial, SLOT_VALUES_IN);
        expect_moved(trial, SLOT_VALUES_OUT, SLOT_VALUES_IN, order);
    } else if (problem->operation != UNISORT_SORT) {
        Array *indices = add_output(trial, SLOT_INDICES, problem->count);
        for (uint64_t i = 0; i < problem->count; i++)
            expect_item(indices, i, index_of(problem, order[i]));
    }
}

static void expect_top_k(Trial *trial, const uint32_t *order) {
    const unisort_problem *problem = &trial->what.problem;
    List bounds = reference_bounds(problem, trial->what.offsets);
    const uint64_t places = (bounds.count - 1) * problem->k;
    Array *keys = add_output(trial, SLOT_KEYS_OUT, places);
    Array *indices = add_output(trial, SLOT_INDICES, places);
    for (uint64_t place = 0; place < places; place++) {
        const uint64_t at = bounds.at[place / problem->k] + place % problem->k;
        const bool is_over = at >= bounds.at[place / problem->k + 1];
        expect_item(keys, place, is_over ? 0 : key_at(trial, order[at]));
        expect_item(indices, place, is_over ? UINT64_MAX : index_of(problem, order[at]));
    }
    free(bounds.at);
}

/* Where the run that starts at `begin` of the order ends. */
static uint64_t end_of_run(const Trial *trial, const uint32_t *order, uint64_t begin,
                           uint64_t limit) {
    uint64_t end = begin + 1;
    while (end < limit && reference_ties(&trial->what.problem, trial_items(trial, SLOT_KEYS_IN),
                                         order[begin], order[end]))
        end++;
    return end;
}

static void expect_runs(Trial *trial, const uint32_t *order) {
    const unisort_problem *problem = &trial->what.problem;
    Array *keys = add_output(trial, SLOT_KEYS_OUT, problem->count);
    Array *counts = &trial->arrays[SLOT_COUNTS];
    if (problem->operation == UNISORT_RUN_LENGTHS || problem->extras & UNISORT_WITH_COUNTS)
        add_output(trial, SLOT_COUNTS, problem->count);
    if (problem->extras & UNISORT_WITH_INVERSE)
        add_output(trial, SLOT_INDICES, problem->count);

    uint64_t runs = 0;
    for (uint64_t at = 0; at < problem->count; runs++) {
        const uint64_t end = end_of_run(trial, order, at, problem->count);
        expect_item(keys, runs, key_at(trial, order[at]));
        expect_item(counts, runs, end - at);
        for (; at < end; at++)
            expect_item(&trial->arrays[SLOT_INDICES], order[at], runs);
    }
    expect_item(add_output(trial, SLOT_RUN_COUNT, 1), 0, runs);
    keys->expected_bytes = runs * keys->item_bytes;
    counts->expected_bytes = runs * counts->item_bytes;
}

static void expect_distinct_counts(Trial *trial, const uint32_t *order) {
    List bounds = reference_bounds(&trial->what.problem, trial->what.offsets);
    Array *counts = add_output(trial, SLOT_COUNTS, bounds.count - 1);
    for (size_t range = 0; range + 1 < bounds.count; range++) {
        const uint64_t end = bounds.at[range + 1];
        uint64_t runs = 0;
        for (uint64_t at = bounds.at[range]; at < end; at = end_of_run(trial, order, at, end))
            runs++;
        expect_item(counts, range, runs);
    }
    if (!reference_accepts(&trial->what.problem, trial->what.offsets))
        counts->expected_bytes = 0;
    free(bounds.at);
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
    if (problem->operation <= UNISORT_SORT_PAIRS)
        expect_sorted(&trial, order);
    else if (problem->operation == UNISORT_TOP_K)
        expect_top_k(&trial, order);
    else if (problem->operation == UNISORT_COUNT_DISTINCT)
        expect_distinct_counts(&trial, order);
    else
        expect_runs(&trial, order);
    free(order);
    return trial;
}

void trial_free(Trial *trial) {
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        free(trial->arrays[slot].block);
        free(trial->arrays[slot].expected);
    }
}
