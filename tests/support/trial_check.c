/* Compares a trial's arrays with what they must hold, and says where they differ. */
#include <inttypes.h>

#include "core/operands.h"
#include "support/trial.h"

enum { CONTEXT_ITEMS = 3 }; /* shown on each side of a wrong one */

/* ---- Reports ---- */

bool succeeded(unisort_status status) {
    if (status != UNISORT_OK)
        print_error("status %d: %s\n", status, unisort_last_error());
    return status == UNISORT_OK;
}

void print_case(const Case *what) {
    static const char *const operations[] = {"sort",        "argsort",       "argsort with keys",
                                             "pairs",       "top-k",         "unique",
                                             "run lengths", "count distinct"};
    static const char *const algorithms[] = {"auto", "radix", "quicksort", "odd-even"};
    const unisort_problem *problem = &what->problem;
    print_error("%s of %" PRIu64 " %s, %s, row_length %" PRIu64 ", segment_count %" PRIu64
                ", value_size %u, index_size %u, bits %u to %u\n",
                operations[problem->operation], problem->count,
                unisort_type_name(problem->key_type),
                problem->direction == UNISORT_ASCENDING ? "ascending" : "descending",
                problem->row_length, problem->segment_count, problem->value_size,
                problem->index_size, problem->begin_bit, problem->end_bit);
    print_error("  k %" PRIu64 ", extras %" PRIu64 ", algorithm %s\n", problem->k, problem->extras,
                algorithms[problem->algorithm]);
    print_error("  keys %s, extremes_one_in %" PRIu64 ", seed %" PRIu64 ", %s API%s%s%s\n",
                what->pattern ? "from a pattern" : dist_name(what->distribution),
                what->extremes_one_in, what->seed, what->on_host ? "host" : "device",
                keys_are_in_place(what) ? ", keys in place" : "",
                what->values_in_place && problem->value_size ? ", values in place" : "",
                what->misaligned ? ", misaligned" : "");
}

static void print_range_of(const Case *what, uint64_t position) {
    const uint64_t row_length = what->problem.row_length;
    if (what->problem.operation == UNISORT_TOP_K)
        print_error("  that is place %" PRIu64 " of range %" PRIu64 "\n",
                    position % what->problem.k, position / what->problem.k);
    if (what->problem.operation > UNISORT_SORT_PAIRS)
        return;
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
    for (size_t at = 0; at < array->expected_bytes; at += array->item_bytes) {
        if (memcmp(found + at, array->expected + at, array->item_bytes) == 0)
            continue;
        last = at / array->item_bytes;
        if (wrong++ == 0)
            first = last;
    }
    print_error("%s: %" PRIu64 " wrong items, the last at %" PRIu64 ", the first at %" PRIu64 "\n",
                us_slot_name(slot), wrong, last, first);
    print_range_of(&trial->what, first);
    print_items_round("wanted", array, array->expected, first);
    print_items_round("found ", array, found, first);
}

/* ---- Checks ---- */

static bool guard_is_intact(const Trial *trial, Slot slot, size_t begin, size_t end) {
    const Array *array = &trial->arrays[slot];
    for (size_t i = begin; i < end; i++) {
        if (array->block[i] != guard_byte(i)) {
            print_error("%s: a write at byte %td, outside its %zu bytes\n", us_slot_name(slot),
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
        memcmp(array->block + array->lead, array->expected, array->expected_bytes) != 0;
    if (items_differ)
        print_difference(trial, slot);
    return guard_is_intact(trial, slot, 0, array->lead) &&
           guard_is_intact(trial, slot, array->lead + array->bytes, array_block_bytes(array)) &&
           !items_differ;
}

static bool is_output(const Trial *trial, Slot slot) {
    return slot == home_of(trial, SLOT_KEYS_OUT) || slot == home_of(trial, SLOT_VALUES_OUT) ||
           slot == SLOT_INDICES || slot == SLOT_COUNTS || slot == SLOT_RUN_COUNT;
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

bool trial_is_as_it_was(const Trial *trial) {
    Case apart = trial->what;
    apart.keys_in_place = apart.values_in_place = false;
    Trial fresh = trial_make(&apart, 0);
    bool is_same = trial_inputs_are_intact(trial);
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        const size_t bytes = us_slot_is_written(slot) ? 0 : trial->arrays[slot].bytes;
        if (bytes && memcmp(trial_items(trial, slot), trial_items(&fresh, slot), bytes) != 0) {
            print_error("%s has changed\n", us_slot_name(slot));
            is_same = false;
        }
    }
    trial_free(&fresh);
    return is_same;
}
