// Checks the outputs of top-k, unique, run lengths and distinct counts, on the host or on the card.
// Every input is visited, in any order, and then every output. The inputs add hashes to a balance
// and the outputs take them off again.
#pragma once

#include "case.hpp"
#include "items.hpp"

// The types are those of CUDA's atomics.
struct Verdict {
    unsigned long long faults;    // items out of order, or with the wrong payload
    unsigned long long last;      // the position of the last of them
    unsigned long long imbalance; // a hash of what went in, less that of what came out
    unsigned long long special;   // not 0 if a key is a NaN or -0, which peers order differently
};

struct Answer {
    Case what;
    Layout layout;
    const void *keys_in;
    const void *keys_out;
    const void *indices; // null if there are none; top-k may then break ties in any way
    const void *counts;
    uint64_t outputs; // Case::outputs(), or the number of runs
    uint32_t *marks;  // mark_count() zeros, for the check's own use
};

inline uint64_t mark_count(const Case &c) {
    return c.operation == UNISORT_COUNT_DISTINCT ? 2 * c.count
           : c.operation == UNISORT_UNIQUE       ? c.count
                                                 : 0;
}

DIST_FUNCTION uint64_t key_at(const Answer &a, const void *keys, uint64_t i) {
    return load(keys, dist_width(a.what.type) / 8, i);
}

DIST_FUNCTION uint64_t rank_at(const Answer &a, const void *keys, uint64_t i) {
    const uint64_t rank = rank_of(a.what.type, key_at(a, keys, i), true);
    return a.what.largest ? ~rank : rank;
}

DIST_FUNCTION uint64_t index_at(const Answer &a, uint64_t i) {
    return a.indices ? load(a.indices, a.what.payload_size, i) : 0;
}

DIST_FUNCTION uint64_t count_at(const Answer &a, uint64_t i) {
    return a.counts ? load(a.counts, a.what.count_size, i) : 0;
}

// ---- Top-k: all that comes before a segment's last output must be among its outputs ----

struct Standing {
    uint64_t rank, index;
};

DIST_FUNCTION bool precedes(Standing first, Standing second) {
    return first.rank != second.rank ? first.rank < second.rank : first.index < second.index;
}

DIST_FUNCTION Standing standing_at(const Answer &a, uint64_t output) {
    return {rank_at(a, a.keys_out, output), index_at(a, output)};
}

DIST_FUNCTION uint64_t top_hash(const Answer &a, uint64_t number, Standing item) {
    const Range segment = segment_at(a.layout, number);
    const uint64_t length = segment.end - segment.start;
    const uint64_t last = number * a.what.k + (length < a.what.k ? length : a.what.k) - 1;
    return precedes(item, standing_at(a, last))
               ? dist_draw(dist_draw(number, item.index), item.rank)
               : 0;
}

DIST_FUNCTION uint64_t top_input_hash(const Answer &a, uint64_t i) {
    const uint64_t number = segment_number(a.layout, i);
    const uint64_t index = i - index_origin(a.layout, segment_at(a.layout, number));
    return top_hash(a, number, {rank_at(a, a.keys_in, i), a.indices ? index : 0});
}

DIST_FUNCTION bool top_output_is_right(const Answer &a, uint64_t i, Verdict &verdict) {
    const uint64_t number = i / a.what.k, place = i % a.what.k, key = key_at(a, a.keys_out, i);
    const Range segment = segment_at(a.layout, number);
    if (place >= segment.end - segment.start)
        return !a.indices ||
               (key == 0 && index_at(a, i) == UINT64_MAX >> (64 - 8 * a.what.payload_size));
    const Standing item = standing_at(a, i);
    verdict.imbalance -= top_hash(a, number, item);
    if (!a.indices)
        return place == 0 || !precedes(item, standing_at(a, i - 1));
    const uint64_t source = index_origin(a.layout, segment) + item.index;
    return source >= segment.start && source < segment.end && key_at(a, a.keys_in, source) == key &&
           (place == 0 || precedes(standing_at(a, i - 1), item));
}

// ---- Unique: every key must find its run, and every run must be found ----

DIST_FUNCTION uint64_t search_run(const Answer &a, uint64_t rank) {
    uint64_t run = 0;
    for (uint64_t end = a.outputs; end - run > 1;) {
        const uint64_t middle = (run + end) / 2;
        (rank_at(a, a.keys_out, middle) <= rank ? run : end) = middle;
    }
    return run;
}

// With counts, the balance shows that without a search.
DIST_FUNCTION bool has_its_run(const Answer &a, uint64_t i, Verdict &verdict) {
    const uint64_t rank = rank_at(a, a.keys_in, i);
    verdict.imbalance += a.counts ? dist_mix(rank) : 0;
    if (a.counts && !a.indices)
        return true;
    const uint64_t run = a.indices ? index_at(a, i) : search_run(a, rank);
    if (run >= a.outputs)
        return false;
    if (!a.counts)
        a.marks[run] = 1;
    return rank_at(a, a.keys_out, run) == rank;
}

DIST_FUNCTION bool unique_output_is_right(const Answer &a, uint64_t run, Verdict &verdict) {
    const uint64_t rank = rank_at(a, a.keys_out, run);
    const uint64_t count = a.counts ? count_at(a, run) : a.marks[run];
    verdict.imbalance -= a.counts ? count * dist_mix(rank) : 0;
    return count > 0 && (run == 0 || rank_at(a, a.keys_out, run - 1) < rank);
}

// ---- Run lengths: the same keys, and the same steps from one key to the next ----

DIST_FUNCTION uint64_t step_hash(const Answer &a, const void *keys, uint64_t i) {
    return dist_draw(i ? rank_at(a, keys, i - 1) : 0, key_at(a, keys, i));
}

DIST_FUNCTION bool continues_its_runs(const Answer &a, uint64_t i, Verdict &verdict) {
    const uint64_t rank = rank_at(a, a.keys_in, i);
    const bool starts = i == 0 || rank != rank_at(a, a.keys_in, i - 1);
    verdict.imbalance += dist_mix(rank) + (starts ? step_hash(a, a.keys_in, i) : 0);
    return !a.indices || index_at(a, i) == (i ? index_at(a, i - 1) + starts : 0);
}

// ---- Distinct counts: each segment's keys go into a hash set of twice its length ----

// Returns what the slot held, and fills it if that was 0.
DIST_FUNCTION uint32_t claim(uint32_t *slot, uint32_t value) {
#ifdef __CUDA_ARCH__
    return *slot ? *slot : atomicCAS(slot, 0, value);
#else
    return __sync_val_compare_and_swap(slot, 0, value);
#endif
}

DIST_FUNCTION bool is_new_to_its_segment(const Answer &a, uint64_t i) {
    const Range segment = segment_of(a.layout, i);
    const uint64_t rank = rank_at(a, a.keys_in, i), slots = 2 * (segment.end - segment.start);
    for (uint64_t slot = dist_mix(rank) % slots;; slot = (slot + 1) % slots) {
        const uint32_t holder = claim(a.marks + 2 * segment.start + slot, i + 1);
        if (holder == 0 || rank_at(a, a.keys_in, holder - 1) == rank)
            return holder == 0;
    }
}

// ---- The two passes ----

DIST_FUNCTION bool input_is_served(const Answer &a, uint64_t i, Verdict &verdict) {
    if (a.what.operation == UNISORT_UNIQUE)
        return has_its_run(a, i, verdict);
    if (a.what.operation == UNISORT_RUN_LENGTHS)
        return continues_its_runs(a, i, verdict);
    if (a.what.operation == UNISORT_TOP_K)
        verdict.imbalance += top_input_hash(a, i);
    else if (is_new_to_its_segment(a, i))
        verdict.imbalance += dist_mix(segment_number(a.layout, i));
    return true;
}

DIST_FUNCTION bool output_is_right(const Answer &a, uint64_t i, Verdict &verdict) {
    if (a.what.operation == UNISORT_TOP_K)
        return top_output_is_right(a, i, verdict);
    if (a.what.operation == UNISORT_UNIQUE)
        return unique_output_is_right(a, i, verdict);
    const uint64_t count = count_at(a, i);
    verdict.imbalance -=
        a.what.operation == UNISORT_RUN_LENGTHS
            ? count * dist_mix(rank_at(a, a.keys_out, i)) + step_hash(a, a.keys_out, i)
            : count * dist_mix(i);
    return true;
}
