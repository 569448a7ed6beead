/* The arrays that a job reads and writes, and the rules that host and device memory share. */
#ifndef UNISORT_CORE_OPERANDS_H
#define UNISORT_CORE_OPERANDS_H

#include "core/backend.h"
#include "core/planner.h"

typedef struct Operand {
    bool used; /* the operation names it */
    uint64_t bytes;
    uint32_t alignment;
} Operand;

typedef struct Operands {
    Operand at[SLOT_COUNT];
    bool allows_in_place;
} Operands;

Operands us_operands(const Job *job, uint64_t workspace_bytes);

/* The field of unisort_buffers, such as "keys_in". */
const char *us_slot_name(Slot slot);

bool us_slot_is_written(Slot slot);

/* The input that this output may be, or SLOT_NONE. */
Slot us_slot_input(const Operands *operands, Slot output);

/* Refuses an array that is missing, or that the operation does not name. */
unisort_status us_check_presence(const Operands *operands, Slot slot, const void *memory);

/* Refuses arrays that run past their memory or overlap an output, other than in place. */
unisort_status us_check_locations(const Operands *operands, const Location locations[SLOT_COUNT]);

static inline bool us_same_location(const Location *a, const Location *b) {
    return a->space == b->space && a->address == b->address;
}

#endif
