#include "core/operands.h"

#include <inttypes.h>

#include "core/error.h"

enum { WORKSPACE_ALIGNMENT = 16 };

static const struct {
    const char *name;
    bool is_written;
    Slot input;
} slots[SLOT_COUNT] = {
    [SLOT_NONE] = {"none", false, SLOT_NONE},
    [SLOT_KEYS_IN] = {"keys_in", false, SLOT_NONE},
    [SLOT_KEYS_OUT] = {"keys_out", true, SLOT_KEYS_IN},
    [SLOT_VALUES_IN] = {"values_in", false, SLOT_NONE},
    [SLOT_VALUES_OUT] = {"values_out", true, SLOT_VALUES_IN},
    [SLOT_INDICES] = {"indices", true, SLOT_NONE},
    [SLOT_OFFSETS] = {"offsets", false, SLOT_NONE},
    [SLOT_COUNTS] = {"counts", true, SLOT_NONE},
    [SLOT_RUN_COUNT] = {"run_count", true, SLOT_NONE},
    [SLOT_WORKSPACE] = {"workspace", true, SLOT_NONE},
};

const char *us_slot_name(Slot slot) {
    return slots[slot].name;
}

bool us_slot_is_written(Slot slot) {
    return slots[slot].is_written;
}

Slot us_slot_input(const Operands *operands, Slot output) {
    return operands->allows_in_place ? slots[output].input : SLOT_NONE;
}

static Operand array_of(uint64_t count, uint32_t item_bytes) {
    bool is_word = item_bytes == 2 || item_bytes == 4 || item_bytes == 8;
    return (Operand){true, count * item_bytes, is_word ? item_bytes : 1};
}

Operands us_operands(const Job *job, uint64_t workspace_bytes) {
    Operands operands = {.allows_in_place = job->task == TASK_SORT};
    uint64_t items_out = job->task == TASK_TOP_K ? us_range_count(job) * job->k : job->count;
    uint64_t counts = job->task == TASK_COUNT_DISTINCT ? us_range_count(job) : job->count;
    operands.at[job->keys_in.slot] = array_of(job->count, job->key_bytes);
    operands.at[job->keys_out.slot] = array_of(items_out, job->key_bytes);
    operands.at[job->values_in.slot] = array_of(job->count, job->value_bytes);
    operands.at[job->values_out.slot] = array_of(items_out, job->value_bytes);
    operands.at[job->offsets.slot] = array_of(job->segment_count + 1, sizeof(uint64_t));
    operands.at[job->counts.slot] = array_of(counts, job->count_bytes);
    operands.at[job->run_count.slot] = array_of(1, sizeof(uint64_t));
    operands.at[SLOT_WORKSPACE] = (Operand){true, workspace_bytes, WORKSPACE_ALIGNMENT};
    operands.at[SLOT_NONE] = (Operand){0}; /* where the job's absent arrays landed */
    return operands;
}

unisort_status us_check_presence(const Operands *operands, Slot slot, const void *memory) {
    const Operand *operand = &operands->at[slot];
    if (!memory && operand->bytes > 0)
        return US_INVALID("%s is NULL, but this problem needs it", us_slot_name(slot));
    if (memory && !operand->used)
        return US_INVALID("%s is set, but this problem does not use it; leave it NULL",
                          us_slot_name(slot));
    return UNISORT_OK;
}

static bool overlap(const Location *a, uint64_t a_bytes, const Location *b, uint64_t b_bytes) {
    return a->space == b->space &&
           us_max(a->address, b->address) < us_min(a->address + a_bytes, b->address + b_bytes);
}

static unisort_status check_output(const Operands *operands, const Location *locations,
                                   Slot output) {
    const Location *written = &locations[output];
    for (Slot other = SLOT_KEYS_IN; other < SLOT_COUNT; other++) {
        bool in_place = other == us_slot_input(operands, output) &&
                        us_same_location(written, &locations[other]);
        if (other == output || in_place)
            continue;
        if (overlap(written, operands->at[output].bytes, &locations[other],
                    operands->at[other].bytes))
            return US_INVALID("%s overlaps %s; an output lies apart from all other arrays, unless "
                              "it is exactly the input of a sort",
                              us_slot_name(output), us_slot_name(other));
    }
    return UNISORT_OK;
}

unisort_status us_check_locations(const Operands *operands, const Location locations[SLOT_COUNT]) {
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        if (operands->at[slot].bytes > locations[slot].room)
            return US_INVALID("%s needs %" PRIu64 " bytes, but its memory ends after %" PRIu64,
                              us_slot_name(slot), operands->at[slot].bytes, locations[slot].room);
    }
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        if (us_slot_is_written(slot))
            US_TRY(check_output(operands, locations, slot));
    }
    return UNISORT_OK;
}
