#include "gpu_card.hpp"

#include <stdexcept>

#include <cuda_runtime_api.h>

#include "gpu_cub.hpp"

namespace {

void check(cudaError_t status) {
    if (status != cudaSuccess)
        throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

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

Verdict verdict_on(const Card &card, unisort_type type) {
    static CardMemory memory;
    auto *on_card = static_cast<Verdict *>(memory.reserve(sizeof(Verdict)));
    check(cudaMemset(on_card, 0, sizeof(Verdict)));
    judge({type, card.layout, card.keys_in.get(), card.keys_out.get(), payload_of(card.current),
           card.current.payload_size, card.payload_out.get()},
          on_card);
    check(cudaGetLastError());
    Verdict verdict{};
    copy_bytes(&verdict, on_card, sizeof verdict);
    return verdict;
}

std::string describe(const Verdict &verdict) {
    if (verdict.faults)
        return "WRONG at " + std::to_string(verdict.faults) + " places up to " +
               std::to_string(verdict.last) + (verdict.imbalance ? " and keys changed" : "");
    return verdict.imbalance ? "WRONG: in order but keys changed" : "";
}

// To save compiling, CUB gets a type that costs it the same: unsigned for signed, f16 for bf16.
unisort_type type_for_cub(unisort_type type) {
    if (dist_is_signed_integer(type))
        return static_cast<unisort_type>(type - UNISORT_I8 + UNISORT_U8);
    return type == UNISORT_BF16 ? UNISORT_F16 : type;
}

CubSort *cub_sort_for(unisort_type type) {
    switch (type) {
    case UNISORT_U8:
        return cub_sort_u8;
    case UNISORT_U16:
        return cub_sort_u16;
    case UNISORT_U32:
        return cub_sort_u32;
    case UNISORT_U64:
        return cub_sort_u64;
    case UNISORT_F16:
        return cub_sort_f16;
    case UNISORT_F32:
        return cub_sort_f32;
    default:
        return cub_sort_f64;
    }
}

struct Candidate {
    CubMethod method;
    const char *name;
};

// The methods that stand a chance on this shape, the likely winner first. A call for each row
// costs 50 us a row; the segmented sorts give a segment one block, however long or short it is.
std::vector<Candidate> cub_candidates(const Card &card) {
    const uint64_t segments = card.layout.segments, length = card.layout.count / segments;
    const bool few_rows = !card.current.ragged && segments <= 256;
    std::vector<Candidate> candidates;
    if (few_rows)
        candidates.push_back({CubMethod::radix, "cub-radix"});
    if (few_rows && (segments == 1 || length > (1U << 20)))
        return candidates;
    candidates.push_back({CubMethod::segmented, "cub-segmented"});
    if (card.current.ragged || length >= 128)
        candidates.push_back({CubMethod::segmented_radix, "cub-segmented-radix"});
    return candidates;
}

} // namespace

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
    layout = {next.count, next.row_length ? next.count / next.row_length : 1, nullptr};
    host_offsets.clear();
    if (next.ragged) {
        const uint64_t seed = 1; // the same segments for every case of one count
        layout.segments = dist_ragged_offsets(nullptr, seed, next.count);
        host_offsets.resize(layout.segments + 1);
        dist_ragged_offsets(host_offsets.data(), seed, next.count);
        const uint64_t bytes = host_offsets.size() * sizeof(uint64_t);
        copy_bytes(offsets.reserve(bytes), host_offsets.data(), bytes);
        layout.offsets = static_cast<const uint64_t *>(offsets.get());
    }
    keys_out.reserve(next.key_bytes());
    payload_out.reserve(next.payload_bytes());
    bench_fill_keys(keys_in.reserve(next.key_bytes()), next.type, next.distribution, next.seed,
                    next.count);
    // CUB has no argsort: it sorts pairs, and is handed the indices ready made.
    if (next.payload_size)
        fill_payload(payload_in.reserve(next.payload_bytes()), payload_of(next), next.payload_size,
                     layout);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

void Card::spoil_outputs() const {
    check(cudaMemset(keys_out.get(), 0xa5, current.key_bytes()));
    if (current.payload_size)
        check(cudaMemset(payload_out.get(), 0xa5, current.payload_bytes()));
    check(cudaDeviceSynchronize());
}

std::string Card::fault() const {
    return describe(verdict_on(*this, current.type));
}

Peer time_cub(Card &card) {
    static CardMemory narrow_offsets;
    const Case &c = card.current;
    const unisort_type type = type_for_cub(c.type);
    CubSort *sort = cub_sort_for(type);
    const uint64_t offset_bytes = (card.layout.segments + 1) * sizeof(int32_t);
    auto *offsets = static_cast<int32_t *>(narrow_offsets.reserve(offset_bytes));
    fill_narrow_offsets(offsets, card.layout);

    Peer best;
    for (const Candidate &candidate : cub_candidates(card)) {
        const CubJob job = {candidate.method,
                            card.keys_in.get(),
                            card.keys_out.get(),
                            card.payload_in.get(),
                            card.payload_out.get(),
                            c.payload_size,
                            static_cast<uint32_t>(c.count),
                            static_cast<uint32_t>(card.layout.segments),
                            offsets};
        size_t bytes = 0;
        const cudaError_t sized = sort(job, nullptr, bytes);
        if (sized == cudaErrorNotSupported)
            continue;
        check(sized);
        void *scratch = card.scratch.reserve(std::max<size_t>(bytes, 1));
        card.spoil_outputs();
        const double ms =
            median_ms(card_stopwatch([&] { check(sort(job, scratch, bytes)); }), best.ms);
        if (ms < best.ms) {
            const Verdict verdict = verdict_on(card, type);
            best = {candidate.name, ms,
                    2 * (c.key_bytes() + c.payload_bytes()) + bytes +
                        (candidate.method == CubMethod::radix ? 0 : offset_bytes),
                    verdict.special ? "" : describe(verdict)};
        }
    }
    return best;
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
