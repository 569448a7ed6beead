#include "gpu_card.hpp"

#include <stdexcept>

#include <cuda_runtime_api.h>

#include "gpu_cub.hpp"
#include "gpu_cub_other.hpp"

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

// The other operations are compiled for fewer types still.
CubOther *cub_other_for(unisort_type type) {
    return type == UNISORT_U32   ? cub_other_u32
           : type == UNISORT_F32 ? cub_other_f32
           : type == UNISORT_U64 ? cub_other_u64
                                 : nullptr;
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

Peer time_cub_sorts(Card &card) {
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
            const Verdict verdict = verdict_on_sort(card, type);
            best = {candidate.name, ms,
                    2 * (c.key_bytes() + c.payload_bytes()) + bytes +
                        (candidate.method == CubMethod::radix ? 0 : offset_bytes),
                    verdict.special ? "" : describe(verdict)};
        }
    }
    return best;
}

// Null if CUB has nothing for the case.
const char *cub_other_name(const Case &c) {
    if (c.operation == UNISORT_TOP_K)
        return c.largest && !c.ragged ? "cub-topk" : nullptr;
    if (c.segments > 1)
        return nullptr;
    if (c.is_sort())
        return "cub-merge";
    // Its counts have 32 bits, and writing the counts is much of the work of run lengths.
    const bool is_alike = c.operation == UNISORT_UNIQUE || c.count_size == 4;
    return c.finds_runs() && !c.payload_size && is_alike ? "cub-runs" : nullptr;
}

Peer time_cub_other(Card &card) {
    static CardMemory spare;
    const Case &c = card.current;
    const unisort_type type = type_for_cub(c.type);
    CubOther *run = cub_other_for(type);
    if (!run || !cub_other_name(c))
        return {};
    const uint64_t spare_bytes = c.is_sort() ? 0 : c.key_bytes() + c.outputs() * sizeof(uint32_t);
    const CubOtherJob job = {c.operation,
                             card.keys_in.get(),
                             card.keys_out.get(),
                             card.payload_in.get(),
                             card.payload_out.get(),
                             c.is_sort() ? c.payload_size : 0,
                             static_cast<uint32_t>(c.count),
                             static_cast<uint32_t>(c.segments),
                             static_cast<uint32_t>(c.k),
                             spare.reserve(spare_bytes + sizeof(uint64_t))};
    size_t bytes = 0;
    const cudaError_t sized = run(job, nullptr, bytes);
    if (sized == cudaErrorNotSupported)
        return {};
    check(sized);
    void *scratch = card.scratch.reserve(std::max<size_t>(bytes, 1));
    card.spoil_outputs();
    const double ms = median_ms(card_stopwatch([&] { check(run(job, scratch, bytes)); }));
    const Verdict verdict = c.is_sort() ? verdict_on_sort(card, type) : Verdict{};
    return {cub_other_name(c), ms, 0, verdict.special ? "" : describe(verdict)};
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

Peer time_cub(Card &card) {
    const Case &c = card.current;
    return c.is_sort() && c.algorithm != UNISORT_QUICKSORT ? time_cub_sorts(card)
                                                           : time_cub_other(card);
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
