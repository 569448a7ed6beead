/* A shortcut for bare keys that take one value or two. It is light enough for ranges that are too
 * short for a survey. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TWO_VALUES_H
#define UNISORT_BACKEND_OPENCL_CPU_TWO_VALUES_H

#include "backend_opencl/cpu/tally.h"

/* Fewer keys are as quick in a network. */
enum { MIN_TWO_VALUED = 64 };

typedef struct TwoValues {
    Code first;
    Code other; /* the same, if there is none */
    u64 others;
} TwoValues;

/* Passes over most of the copies that narrow keys start with, without widening them. */
INLINE u64 skip_copies(GLOBAL const StoredKey *keys, u64 count) {
    const Vector copies = copies_in_vector(keys[0]);
    u64 at = 0;
    for (; at + GLANCED_KEYS <= count && has_only(copies, keys + at); at += GLANCED_KEYS)
        prefetch_bytes(keys + at + SCANNED_AHEAD / KEY_BYTES, GLANCED_KEYS * KEY_BYTES);
    return at;
}

/* Counts at least LANES keys, unless they take more values. */
INLINE bool count_two_values(GLOBAL const StoredKey *keys, u64 count, TwoValues *found) {
    *found = (TwoValues){keys[0], keys[0], 0};
    NO_UNROLL
    for (u64 at = KEY_BYTES < 4 ? skip_copies(keys, count) : 0; at < count; at += LANES) {
        u64 from = MIN(at, count - LANES);
        prefetch_bytes(keys + at + SCANNED_AHEAD / KEY_BYTES, LANES * KEY_BYTES);
        Codes some = load_keys(keys + from);
        u32 others = lanes_where(some != found->first);
        if (RARELY(found->other == found->first && others))
            found->other = keys[from + highest_bit(others)];
        if (others & lanes_where(some != found->other))
            return false;
        found->others += popcount(others >> (at - from));
    }
    return true;
}

FUNCTION bool sort_up_to(const Worker *worker, const Range *range, u32 most_values) {
    TwoValues found;
    if (!count_two_values(keys_of(worker, *range), range->count, &found) ||
        (found.others > 0 && most_values == 1))
        return false;
    if (found.others == 0 && sorts_in_place(worker))
        return true;
    KeyOrder order = worker->job.order;
    bool swaps = bare_code(order, found.other) < bare_code(order, found.first);
    GLOBAL StoredKey *keys = worker->keys_out + range->begin;
    Stripe all = {0, range->count};
    u64 middle = swaps ? found.others : range->count - found.others;
    write_run(keys, all, 0, middle, (StoredKey)(swaps ? found.other : found.first));
    write_run(keys, all, middle, all.to, (StoredKey)(swaps ? found.first : found.other));
    return true;
}

/* Most other keys are ruled out without a call. */
INLINE bool may_have_two_values(const Worker *worker, const Range *range) {
    GLOBAL const StoredKey *keys = worker->keys_in + range->begin;
    return is_bare(worker) && range->count >= MIN_TWO_VALUED &&
           (keys[0] == keys[1] || keys[1] == keys[2] || keys[2] == keys[0]);
}

/* Sorts a range of the input and says so, if it can. Long ones are left to their survey. */
INLINE bool sort_if_two_valued(const Worker *worker, const Range *range) {
    u64 longest = MIN(worker->job.shared_above, (u64)worker->job.network_items);
    return range->count <= longest && may_have_two_values(worker, range) &&
           sort_up_to(worker, range, 2);
}

/* The same for several ranges end to end. */
INLINE bool sort_if_constant(const Worker *worker, const Range *all) {
    return may_have_two_values(worker, all) && sort_up_to(worker, all, 1);
}

#endif
