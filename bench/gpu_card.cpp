#include "gpu_card.hpp"

#include <stdexcept>

namespace {

cudaEvent_t new_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    return event;
}

Payload payload_of(const Case &c) {
    if (c.operation == UNISORT_SORT)
        return Payload::none;
    return c.operation == UNISORT_SORT_PAIRS ? Payload::values : Payload::indices;
}

template <class Result> Verdict verdict_on(const Result &result) {
    static CardMemory memory;
    auto *on_card = static_cast<Verdict *>(memory.reserve(sizeof(Verdict)));
    check(cudaMemset(on_card, 0, sizeof(Verdict)));
    judge(result, on_card);
    check(cudaGetLastError());
    Verdict verdict{};
    copy_bytes(&verdict, on_card, sizeof verdict);
    return verdict;
}

Verdict verdict_on_sort(const Card &card, unisort_type type) {
    return verdict_on(Sorted{type, card.layout, card.keys_in.get(), card.keys_out.get(),
                             payload_of(card.current), card.current.payload_size,
                             card.payload_out.get()});
}

Verdict verdict_on_answer(const Card &card) {
    static CardMemory marks;
    const Case &c = card.current;
    uint64_t outputs = c.outputs();
    copy_bytes(&outputs, card.run_count.get(), c.run_count_bytes());
    if (outputs == 0 || outputs > c.outputs())
        throw std::runtime_error("the number of runs is " + std::to_string(outputs));
    const uint64_t mark_bytes = (mark_count(c) + 1) * sizeof(uint32_t);
    check(cudaMemset(marks.reserve(mark_bytes), 0, mark_bytes));
    return verdict_on(Answer{c, card.layout, card.keys_in.get(), card.keys_out.get(),
                             c.payload_size ? card.payload_out.get() : nullptr,
                             c.count_size ? card.counts.get() : nullptr, outputs,
                             static_cast<uint32_t *>(marks.get())});
}

std::string describe(const Verdict &verdict) {
    if (verdict.faults)
        return "WRONG at " + std::to_string(verdict.faults) + " places up to " +
               std::to_string(verdict.last) + (verdict.imbalance ? " and keys changed" : "");
    return verdict.imbalance ? "WRONG: in order but keys or counts changed" : "";
}

} // namespace

void check(cudaError_t status) {
    if (status != cudaSuccess)
        throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void *CardMemory::reserve(uint64_t bytes) {
    if (bytes > capacity_) {
        check(cudaFree(memory_));
        memory_ = nullptr;
        capacity_ = 0;
        check(cudaMalloc(&memory_, bytes));
        capacity_ = bytes;
    }
    return memory_;
}

void Card::load(const Case &next) {
    current = next;
    layout = {next.count, next.segments, nullptr};
    host_offsets = next.ragged_offsets();
    if (next.ragged) {
        const uint64_t bytes = host_offsets.size() * sizeof(uint64_t);
        copy_bytes(offsets.reserve(bytes), host_offsets.data(), bytes);
        layout.offsets = static_cast<const uint64_t *>(offsets.get());
    }
    keys_out.reserve(next.key_out_bytes());
    payload_out.reserve(next.payload_bytes());
    counts.reserve(next.count_bytes());
    run_count.reserve(next.run_count_bytes());
    bench_fill_keys(keys_in.reserve(next.key_bytes()), next.type, next.distribution, next.below,
                    next.seed, next.count);
    // CUB has no argsort: it sorts pairs, and is handed the indices ready made.
    if (next.payload_size && next.is_sort())
        fill_payload(payload_in.reserve(next.payload_bytes()), payload_of(next), next.payload_size,
                     layout);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

Outputs<Card::Output> Card::outputs() const {
    return {{{keys_out.get(), current.key_out_bytes()},
             {payload_out.get(), current.payload_bytes()},
             {counts.get(), current.count_bytes()},
             {run_count.get(), current.run_count_bytes()}}};
}

void Card::spoil_outputs() const {
    for (const Output &output : outputs())
        if (output.bytes)
            check(cudaMemset(output.memory, 0xa5, output.bytes));
    check(cudaDeviceSynchronize());
}

std::string Card::fault() const {
    return describe(current.is_sort() ? verdict_on_sort(*this, current.type)
                                      : verdict_on_answer(*this));
}

std::string Card::fault_of_peer(unisort_type type) const {
    const Verdict verdict = verdict_on_sort(*this, type);
    return verdict.special ? "" : describe(verdict);
}

std::string card_description() {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    const int cub = cub_version();
    return std::string(properties.name) + "; CUB " + std::to_string(cub / 100000) + "." +
           std::to_string(cub / 100 % 1000) + "." + std::to_string(cub % 100);
}

double card_copy_bytes_per_ms(Card &card) {
    const uint64_t bytes = uint64_t{1} << 30; // far beyond any cache
    void *from = card.keys_in.reserve(bytes);
    void *to = card.keys_out.reserve(bytes);
    const double ms = median_ms(
        card_stopwatch([&] { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice)); }));
    return 2.0 * bytes / ms;
}

bool card_is_usable() {
    (void)cudaGetLastError();
    return cudaDeviceSynchronize() == cudaSuccess;
}

void copy_bytes(void *to, const void *from, uint64_t bytes) {
    if (bytes == 0)
        return;
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    check(cudaDeviceSynchronize());
}

void *staging() {
    static void *memory = nullptr;
    if (!memory)
        check(cudaMallocHost(&memory, staging_bytes));
    return memory;
}

Stopwatch card_stopwatch(const Action &run) {
    return [=](int runs) {
        static cudaEvent_t start = new_event(), stop = new_event();
        check(cudaEventRecord(start));
        for (int i = 0; i < runs; i++)
            run();
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        float ms = 0;
        check(cudaEventElapsedTime(&ms, start, stop));
        return double{ms};
    };
}
