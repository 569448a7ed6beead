/* One call under test: its arrays between guard bytes, and what each must hold afterwards. */
#ifndef UNISORT_TESTS_TRIAL_H
#define UNISORT_TESTS_TRIAL_H

#include "core/step.h"
#include "support/basics.h"

typedef struct Case {
    unisort_problem problem;
    Distribution distribution;
    uint64_t seed;
    /* Unless 0, one key in this many is a zero, a denormal, an infinity, a NaN or an extreme. */
    uint64_t extremes_one_in;
    /* If set, the keys are these bits, repeated, and not drawn from the distribution. */
    const uint64_t *pattern;
    size_t pattern_length;
    const uint64_t *offsets;
    bool keys_in_place; /* where the operation allows it */
    bool values_in_place;
    bool misaligned; /* no better aligned than the API demands */
    bool on_host;    /* through unisort_run_host() */
} Case;

typedef struct Array {
    unsigned char *block; /* guard bytes, the items, guard bytes; NULL if the slot is unused */
    size_t lead;          /* where the items start */
    size_t bytes;         /* of the items */
    size_t item_bytes;
    unsigned char *expected; /* NULL if the items may end up as anything */
    size_t expected_bytes;   /* the items after these may too */
    unisort_buffer on_device;
} Array;

typedef struct Trial {
    Case what;
    Array arrays[SLOT_COUNT];
} Trial;

static inline unsigned char guard_byte(size_t position) {
    return (unsigned char)(0xa5 + 37 * position);
}

/* Nothing here asserts, so threads may call it. What returns false has printed why. */

/* Outputs and workspace start full of garbage. */
Trial trial_make(const Case *what, uint64_t workspace_bytes);
void trial_free(Trial *trial);

bool keys_are_in_place(const Case *what);
/* The slot itself, or its input if it is sorted in place. */
Slot home_of(const Trial *trial, Slot slot);

/* The host's copy of a slot's items; for an output sorted in place, the input's. */
void *trial_items(const Trial *trial, Slot slot);
size_t array_block_bytes(const Array *array);

unisort_arrays trial_arrays(const Trial *trial);
unisort_buffers trial_buffers(const Trial *trial);

/* Uploading allocates the blocks that are not on the device yet. */
unisort_status trial_upload(Trial *trial, unisort_context *context, unisort_stream stream);
unisort_status trial_download(Trial *trial, unisort_context *context, unisort_stream stream);
void trial_free_buffers(Trial *trial, unisort_context *context);

/* Outputs are right, and inputs and guard bytes are intact. */
bool trial_is_right(const Trial *trial);
/* The same but for the outputs, which a failed run may leave in any state. */
bool trial_inputs_are_intact(const Trial *trial);
/* Inputs that are sorted in place too. */
bool trial_is_as_it_was(const Trial *trial);

/* Uploads, runs, downloads and checks. */
bool trial_passes(Trial *trial, unisort_context *context, const unisort_plan *plan,
                  unisort_stream stream);

bool succeeded(unisort_status status);
void print_case(const Case *what);

#endif
