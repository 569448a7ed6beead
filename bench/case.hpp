// One benchmark case, as written on the command line: f32:argsort:2^26:rows=256:zipf
#pragma once

#include <cstdint>
#include <string>

#include <unisort/unisort.h>

#include "distributions.h"

struct Case {
    unisort_type type = UNISORT_F32;
    unisort_operation operation = UNISORT_SORT;
    uint32_t payload_size = 0; // bytes in one index or value
    uint64_t count = 0;
    uint64_t row_length = 0; // 0 for one array and for ragged segments
    bool ragged = false;
    bool on_host = false;
    Distribution distribution = DIST_RANDOM;
    uint64_t seed = 0; // differs between cases, so that a stale output never passes the check

    uint64_t key_bytes() const {
        return count * dist_width(type) / 8;
    }
    uint64_t payload_bytes() const {
        return count * payload_size;
    }
    uint64_t value_bytes() const {
        return operation == UNISORT_SORT_PAIRS ? payload_bytes() : 0;
    }
    // One read of the inputs and one write of the outputs.
    uint64_t traffic() const {
        return 2 * key_bytes() + value_bytes() + payload_bytes();
    }
};

extern const char *const case_help;

// Throws std::runtime_error, naming the part that it cannot read.
Case parse_case(const std::string &text);
