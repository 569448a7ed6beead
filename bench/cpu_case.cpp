#include "cpu_case.hpp"

#include <algorithm>
#include <stdexcept>

namespace {

constexpr uint64_t seed = 1;

// NumPy's order as an unsigned number, worked out apart from the library's own way.
uint64_t rank_at(const Workload &load, const std::vector<uint8_t> &keys, uint64_t i) {
    unisort_type type = load.what.type;
    uint64_t bits = 0;
    memcpy(&bits, &keys[i * load.key_bytes], load.key_bytes);
    uint64_t sign = uint64_t{1} << (dist_width(type) - 1);
    if (!dist_is_float(type))
        return dist_is_signed_integer(type) ? bits ^ sign : bits;
    uint64_t magnitude = bits & ~sign;
    if (magnitude > dist_infinity(type))
        return UINT64_MAX;
    return bits & sign ? sign - magnitude : sign + magnitude;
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

} // namespace

Workload::Workload(const std::string &name)
    : name(name), what(parse_case(name)), argsort(what.operation != UNISORT_SORT),
      key_bytes(unisort_type_size(what.type)),
      row_length(what.ragged || what.row_length ? what.row_length : what.count),
      input(what.key_bytes()), keys(input.size()), indices(argsort ? what.count : 0) {
    if (what.operation == UNISORT_SORT_PAIRS)
        throw std::runtime_error(name + ": the CPU peers do not sort pairs");
    dist_fill(input.data(), what.type, what.distribution, seed, what.count);
    if (row_length) {
        for (uint64_t begin = 0; begin <= what.count; begin += row_length)
            offsets.push_back(begin);
    } else {
        offsets.resize(dist_ragged_offsets(nullptr, seed, what.count) + 1);
        dist_ragged_offsets(offsets.data(), seed, what.count);
    }
}

void Workload::reset() {
    std::copy(input.begin(), input.end(), keys.begin());
    std::fill(indices.begin(), indices.end(), UINT64_MAX);
}

bool Workload::output_is_right(bool must_be_stable) const {
    for (size_t i = 0; i + 1 < offsets.size(); i++) {
        if (argsort ? !indices_are_right(*this, offsets[i], offsets[i + 1], must_be_stable)
                    : !keys_are_right(*this, offsets[i], offsets[i + 1]))
            return false;
    }
    return true;
}
