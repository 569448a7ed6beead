// Inputs are made, and outputs judged, on the card. All work goes on the default stream.
#pragma once

#include "answer.hpp"

// An index or value names the item it came from: in its low 32 bits, counted from the start of the
// array or of its row. A value of 8 bytes has the complement above that.
enum class Payload { none, indices, values };

struct Sorted {
    unisort_type type;
    Layout layout;
    const void *keys_in;
    const void *keys_out;
    Payload payload;
    uint32_t payload_size;
    const void *payload_out;
};

// Also called from Python, so that torch sorts the same keys.
extern "C" void bench_fill_keys(void *keys, int type, int distribution, uint64_t below,
                                uint64_t seed, uint64_t count);

void fill_payload(void *payload, Payload kind, uint32_t size, Layout layout);
void fill_narrow_offsets(int32_t *offsets, Layout layout);

// Adds to `verdict`, which is on the card. Order, stability and permutation leave one right answer,
// so two sorts that pass have given the same bytes.
void judge(const Sorted &sorted, Verdict *verdict);
void judge(const Answer &answer, Verdict *verdict);

// The version of the CUB that the peers were compiled from, as major * 100000 + minor * 100 +
// patch.
int cub_version();
