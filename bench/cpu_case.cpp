#include "cpu_case.hpp"

#include <algorithm>
#include <stdexcept>

#include "answer.hpp"

namespace {

constexpr uint64_t seed = 1;

uint64_t rank_at(const Workload &load, const std::vector<uint8_t> &keys, uint64_t i) {
    return rank_of(load.what.type, ::load(keys.data(), load.key_bytes, i), true);
}

// In order, and the same multiset as far as a sum of hashes can tell.
bool keys_are_right(const Workload &load, uint64_t begin, uint64_t end) {
    uint64_t balance = 0;
    uint64_t previous = 0;
    for (uint64_t i = begin; i < end; i++) {
        uint64_t rank = rank_at(load, load.keys, i);
        if (rank < previous)
            return false;
        previous = rank;
        balance += dist_mix(rank) - dist_mix(rank_at(load, load.input, i));
    }
    return balance == 0;
}

bool indices_are_right(const Workload &load, uint64_t begin, uint64_t end, bool stable) {
    uint64_t balance = 0;
    std::pair<uint64_t, uint64_t> previous;
    for (uint64_t i = begin; i < end; i++) {
        uint64_t from = load.origin(begin) + load.indices[i];
        if (from < begin || from >= end)
            return false;
        std::pair<uint64_t, uint64_t> item{rank_at(load, load.input, from), stable ? from : 0};
        if (item < previous)
            return false;
        previous = item;
        balance += dist_mix(from) - dist_mix(i);
    }
    return balance == 0;
}

bool answer_is_right(const Workload &load, bool stable) {
    const Case &c = load.what;
    std::vector<uint32_t> marks(mark_count(c));
    const Answer answer = {c,
                           {c.count, c.segments, c.ragged ? load.offsets.data() : nullptr},
                           load.input.data(),
                           load.keys_out.data(),
                           c.payload_size && stable ? load.indices.data() : nullptr,
                           c.count_size ? load.counts.data() : nullptr,
                           c.finds_runs() ? load.run_count : c.outputs(),
                           marks.data()};
    Verdict verdict{};
    bool right = answer.outputs > 0 && answer.outputs <= c.outputs();
    for (uint64_t i = 0; right && i < c.count; i++)
        right = input_is_served(answer, i, verdict);
    for (uint64_t i = 0; right && i < answer.outputs; i++)
        right = output_is_right(answer, i, verdict);
    return right && verdict.imbalance == 0;
}

} // namespace

Workload::Workload(const std::string &name)
    : name(name), what(parse_case(name)), argsort(what.operation == UNISORT_ARGSORT_WITH_KEYS),
      key_bytes(unisort_type_size(what.type)),
      row_length(what.ragged || what.row_length ? what.row_length : what.count),
      input(what.key_bytes()), keys(input.size()), indices(what.payload_size ? what.outputs() : 0),
      keys_out(what.is_sort() ? 0 : what.key_out_bytes()),
      counts(what.count_size ? what.outputs() : 0) {
    if (what.operation == UNISORT_SORT_PAIRS)
        throw std::runtime_error(name + ": the CPU peers do not sort pairs");
    if (!what.is_sort() && (what.payload_size == 4 || what.count_size == 4))
        throw std::runtime_error(name + ": the CPU peers give 64-bit indices and counts");
    for (uint64_t i = 0; i < what.count; i++)
        dist_store(input.data(), key_bytes, i,
                   dist_key_below(what.type, what.distribution, what.below, seed, i, what.count));
    offsets = what.ragged_offsets();
    for (uint64_t begin = 0; row_length && begin <= what.count; begin += row_length)
        offsets.push_back(begin);
}

void Workload::reset() {
    std::copy(input.begin(), input.end(), keys.begin());
    std::fill(indices.begin(), indices.end(), UINT64_MAX);
    std::fill(keys_out.begin(), keys_out.end(), UINT8_MAX);
    std::fill(counts.begin(), counts.end(), UINT64_MAX);
    run_count = 0;
}

bool Workload::output_is_right(bool must_be_stable) const {
    if (!what.is_sort())
        return answer_is_right(*this, must_be_stable);
    for (size_t i = 0; i + 1 < offsets.size(); i++) {
        if (argsort ? !indices_are_right(*this, offsets[i], offsets[i + 1], must_be_stable)
                    : !keys_are_right(*this, offsets[i], offsets[i + 1]))
            return false;
    }
    return true;
}
