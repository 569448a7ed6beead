// One measurement of the CPU benchmark: its input, and the check of an output.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "case.hpp"

struct Workload {
    explicit Workload(const std::string &name);

    std::string name;
    Case what;
    bool argsort; // with 64-bit indices and no keys, as unisort_argsort() and NumPy do it
    size_t key_bytes;
    uint64_t row_length; // 0 for segments
    std::vector<uint64_t> offsets;
    std::vector<uint8_t> input;
    std::vector<uint8_t> keys; // sorted in place
    std::vector<uint64_t> indices;
    // The outputs of the other operations; `indices` is one of them.
    std::vector<uint8_t> keys_out;
    std::vector<uint64_t> counts;
    uint64_t run_count = 0;

    // Restores the keys and spoils the outputs.
    void reset();
    bool output_is_right(bool must_be_stable) const;
    // Where the range that starts at `begin` counts its indices from.
    uint64_t origin(uint64_t begin) const {
        return row_length ? begin : 0;
    }
};

struct Contender {
    std::string name;
    bool stable;
    std::function<void()> run;
    std::function<void()> fetch = [] {}; // untimed: moves the output to the workload
};
