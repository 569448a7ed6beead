// One benchmark case, as written on the command line: f32:argsort:2^26:rows=256:zipf
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <unisort/unisort.h>

#include "distributions.h"

struct Case {
    unisort_type type = UNISORT_F32;
    unisort_operation operation = UNISORT_SORT;
    unisort_algorithm algorithm = UNISORT_AUTO;
    uint32_t payload_size = 0; // bytes in one index or value
    uint32_t count_size = 0;   // bytes in one of the counts; 0 without them
    uint64_t count = 0;
    uint64_t row_length = 0; // 0 for one array and for ragged segments
    uint64_t segments = 1;   // rows or ragged segments
    uint64_t k = 0;
    bool largest = false; // top-k
    bool ragged = false;
    bool on_host = false;
    Distribution distribution = DIST_RANDOM;
    uint64_t below = 0; // keys are whole numbers below this, unless it is 0
    uint64_t seed = 0;  // differs between cases, so that a stale output never passes the check

    bool is_sort() const {
        return operation < UNISORT_TOP_K;
    }
    bool finds_runs() const {
        return operation == UNISORT_UNIQUE || operation == UNISORT_RUN_LENGTHS;
    }
    // The entries that an output has room for.
    uint64_t outputs() const {
        return k ? segments * k : operation == UNISORT_COUNT_DISTINCT ? segments : count;
    }

    uint64_t key_bytes() const {
        return count * dist_width(type) / 8;
    }
    uint64_t key_out_bytes() const {
        return operation == UNISORT_COUNT_DISTINCT ? 0 : outputs() * dist_width(type) / 8;
    }
    uint64_t payload_bytes() const {
        return outputs() * payload_size;
    }
    uint64_t value_bytes() const {
        return operation == UNISORT_SORT_PAIRS ? payload_bytes() : 0;
    }
    uint64_t count_bytes() const {
        return outputs() * count_size;
    }
    uint64_t run_count_bytes() const {
        return finds_runs() ? sizeof(uint64_t) : 0;
    }
    // One read of the inputs and one write of the outputs, but for those of unknown length.
    uint64_t traffic() const {
        return key_bytes() + value_bytes() + payload_bytes() +
               (finds_runs() ? 0 : key_out_bytes() + count_bytes());
    }

    unisort_problem problem() const;
    // Empty unless the case is ragged. Every case of one count has the same segments.
    std::vector<uint64_t> ragged_offsets() const;
};

extern const char *const case_help;

// The word for an operation in a case: "sort", "argsort", "topk" and so on.
const char *operation_name(unisort_operation operation);

// Throws std::runtime_error, naming the part that it cannot read.
Case parse_case(const std::string &text);
