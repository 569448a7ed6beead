// Times whichever of CUB's algorithms can do the card's current case.
#include "gpu_card.hpp"
#include "gpu_cub.hpp"
#include "gpu_cub_other.hpp"

namespace {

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
            best = {candidate.name, ms,
                    2 * (c.key_bytes() + c.payload_bytes()) + bytes +
                        (candidate.method == CubMethod::radix ? 0 : offset_bytes),
                    card.fault_of_peer(type)};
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
    return {cub_other_name(c), ms, 0, c.is_sort() ? card.fault_of_peer(type) : ""};
}

} // namespace

Peer time_cub(Card &card) {
    const Case &c = card.current;
    return c.is_sort() && c.algorithm != UNISORT_QUICKSORT ? time_cub_sorts(card)
                                                           : time_cub_other(card);
}
