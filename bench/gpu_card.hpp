// The CUDA runtime's side of the benchmark: the current case's arrays, and the peers that sort
// them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <cuda_runtime_api.h>

#include "case.hpp"
#include "gpu_data.hpp"
#include "gpu_timing.hpp"

// Throws std::runtime_error unless the call succeeded.
void check(cudaError_t status);

// Memory on the card that only ever grows, because allocating takes longer than sorting.
class CardMemory {
  public:
    void *reserve(uint64_t bytes);
    void *get() const {
        return memory_;
    }

  private:
    void *memory_ = nullptr;
    uint64_t capacity_ = 0;
};

// The keys, the indices or values, the counts and the number of runs.
template <class Place> using Outputs = std::array<Place, 4>;

struct Card {
    Case current;
    Layout layout{};
    std::vector<uint64_t> host_offsets;
    CardMemory keys_in, keys_out, payload_in, payload_out, counts, run_count, offsets, scratch;

    // Where each output lies and how long it is, in the order of an Outputs.
    struct Output {
        void *memory;
        uint64_t bytes;
    };
    Outputs<Output> outputs() const;

    void load(const Case &next);
    void spoil_outputs() const;
    // What is wrong with the outputs; empty if nothing is.
    std::string fault() const;
    // The same for a peer's sort of the keys as `type`. It is excused where NaNs or -0 occur.
    std::string fault_of_peer(unisort_type type) const;
};

struct Peer {
    std::string name;
    double ms = HUGE_VAL;
    uint64_t bytes = 0; // inputs, outputs and scratch
    std::string fault;
};

Peer time_cub(Card &card);

std::string card_description();
double card_copy_bytes_per_ms(Card &card);
// False after a fault that only a new process recovers from.
bool card_is_usable();

// Between any two places, on the card or off it.
void copy_bytes(void *to, const void *from, uint64_t bytes);
// One page-locked block of staging_bytes.
constexpr uint64_t staging_bytes = uint64_t{64} << 20;
void *staging();

// Times work on the default stream with CUDA events.
Stopwatch card_stopwatch(const Action &run);
