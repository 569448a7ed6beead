// The library on one device, sorting the card's current case and leaving the outputs on the card.
#pragma once

#include <memory>
#include <string>

#include "gpu_card.hpp"

// How a time is taken from a stopwatch.
using Method = std::function<double(const Stopwatch &)>;

struct Measurement {
    double ms = 0;
    uint64_t bytes = 0; // inputs, outputs and workspace
    std::string plan;
};

class Library {
  public:
    // A device's name, or "portable": OpenCL with the kernels that any vendor's GPU would run.
    explicit Library(std::string name) : name_(std::move(name)) {}

    const std::string &name() const {
        return name_;
    }
    std::string description();
    Measurement measure(Card &card, const Method &method);

  private:
    struct Slot {
        unisort_buffer buffer{};
        uint64_t capacity = 0;
    };

    const char *device() const;
    unisort_context *context();
    unisort_buffer reserve(Slot &slot, uint64_t bytes);
    unisort_buffer copy_in(Slot &slot, const void *from, uint64_t bytes);
    void copy_out(void *to, unisort_buffer from, uint64_t bytes);

    double time_on_cuda(Card &card, const unisort_plan *plan, const Method &method);
    double time_on_opencl(Card &card, const unisort_plan *plan, const Method &method);
    double time_on_host(Card &card, const Method &method);

    std::string name_;
    unisort_context *context_ = nullptr;
    Slot keys_in_, values_in_, offsets_, workspace_;
    Outputs<Slot> outputs_;
};

// What a host call is held against: the inputs copied to the card and the outputs back, from
// ordinary memory and from page-locked memory.
Peer time_bare_copies(Card &card);
double time_page_locked_copies(Card &card);
