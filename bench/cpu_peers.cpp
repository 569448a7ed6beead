#include "cpu_peers.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <thread>
#include <type_traits>

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/per_target.h>
#include <hwy/targets.h>
#include <parallel/algorithm>

namespace {

// Calls `visit` with a key of the C++ type that stands for `type`. bf16 has none that sorts.
template <class Visit> void with_key_type(unisort_type type, Visit visit) {
    // clang-format off
    switch (type) {
    case UNISORT_U8: return visit(uint8_t{});
    case UNISORT_U16: return visit(uint16_t{});
    case UNISORT_U32: return visit(uint32_t{});
    case UNISORT_U64: return visit(uint64_t{});
    case UNISORT_I8: return visit(int8_t{});
    case UNISORT_I16: return visit(int16_t{});
    case UNISORT_I32: return visit(int32_t{});
    case UNISORT_I64: return visit(int64_t{});
    case UNISORT_F16: return visit(hwy::float16_t{});
    case UNISORT_BF16: return visit(hwy::bfloat16_t{});
    case UNISORT_F32: return visit(float{});
    case UNISORT_F64: return visit(double{});
    }
    // clang-format on
}

// Threads claim the ranges that start in the next 64th of the items, so they finish together.
template <class Sort> void for_each_range(const Workload &load, unsigned threads, Sort sort) {
    constexpr uint64_t pieces = 64;
    std::atomic<uint64_t> next{0};
    auto first_of = [&](uint64_t piece) {
        return std::lower_bound(load.offsets.begin(), load.offsets.end() - 1,
                                load.what.count * piece / pieces);
    };
    auto work = [&] {
        for (uint64_t piece = 0; (piece = next++) < pieces;)
            for (auto at = first_of(piece), end = first_of(piece + 1); at != end; ++at)
                sort(at[0], at[1] - at[0]);
    };
    std::vector<std::thread> helpers;
    while (helpers.size() + 1 < std::min<size_t>(threads, load.offsets.size() - 1))
        helpers.emplace_back(work);
    work();
    for (std::thread &helper : helpers)
        helper.join();
}

// An unsigned number in the key's order, without a branch so that packing is vectorised.
template <class Key> auto order_bits(Key key, uint64_t infinity) {
    using Bits = hwy::UnsignedFromSize<sizeof(Key)>;
    constexpr Bits sign = Bits{1} << (8 * sizeof(Key) - 1);
    auto bits = hwy::BitCastScalar<Bits>(key);
    if constexpr (std::is_integral_v<Key>) {
        return Bits(std::is_signed_v<Key> ? bits ^ sign : bits);
    } else {
        Bits magnitude = bits & ~sign;
        Bits ordered = bits & sign ? sign - magnitude : sign + magnitude;
        return magnitude > Bits(infinity) ? Bits(~Bits{0}) : ordered;
    }
}

// Keys of up to 32 bits are packed with their indices in the index array itself.
template <class Key>
void packed_argsort(const Key *keys, uint64_t *indices, uint64_t count, uint64_t first,
                    uint64_t infinity, hwy::uint128_t *wide) {
    if constexpr (sizeof(Key) <= 4) {
        for (uint64_t i = 0; i < count; i++)
            indices[i] = uint64_t{order_bits(keys[i], infinity)} << 32 | (first + i);
        hwy::VQSort(indices, count, hwy::SortAscending());
        for (uint64_t i = 0; i < count; i++)
            indices[i] &= UINT32_MAX;
    } else {
        for (uint64_t i = 0; i < count; i++)
            wide[i] = {first + i, order_bits(keys[i], infinity)};
        hwy::VQSort(wide, count, hwy::SortAscending());
        for (uint64_t i = 0; i < count; i++)
            indices[i] = wide[i].lo;
    }
}

template <class Key> void keep_best(const Case &c, Key *keys, uint64_t count, Key *best) {
    const uint64_t k = std::min(c.k, count);
    if (c.largest)
        std::partial_sort(keys, keys + k, keys + count, std::greater<>());
    else
        std::partial_sort(keys, keys + k, keys + count);
    std::copy_n(keys, k, best);
}

// Each thread finds the best of its share, and one finds the best of those.
template <class Key>
void keep_best_together(const Case &c, Key *keys, Key *best, unsigned threads) {
    std::vector<Key> finalists(threads * c.k);
#pragma omp parallel for num_threads(threads)
    for (unsigned i = 0; i < threads; i++) {
        const uint64_t begin = c.count * i / threads, end = c.count * (i + 1) / threads;
        keep_best(c, keys + begin, end - begin, &finalists[i * c.k]);
    }
    keep_best(c, finalists.data(), finalists.size(), best);
}

} // namespace

void add_vqsort(std::vector<Contender> &contenders, Workload &load, unsigned threads) {
    if (!load.what.is_sort())
        return;
    auto add = [&](auto sort) {
        contenders.push_back(
            {"vqsort", true, [&load, threads, sort] { for_each_range(load, threads, sort); }});
    };
    with_key_type(load.what.type, [&](auto key) {
        using Key = decltype(key);
        auto *keys = reinterpret_cast<Key *>(load.keys.data());
        if (load.argsort) {
            auto wide = std::make_shared<std::vector<hwy::uint128_t>>(
                sizeof(Key) == 8 ? load.what.count : 0);
            uint64_t infinity = dist_infinity(load.what.type);
            add([&load, keys, infinity, wide](uint64_t begin, uint64_t count) {
                packed_argsort(keys + begin, load.indices.data() + begin, count,
                               begin - load.origin(begin), infinity,
                               wide->empty() ? nullptr : wide->data() + begin);
            });
        } else if constexpr (sizeof(Key) > 1 && !std::is_same_v<Key, hwy::bfloat16_t>) {
            if (!std::is_same_v<Key, hwy::float16_t> || hwy::HaveFloat16())
                add([keys](uint64_t begin, uint64_t count) {
                    hwy::VQSort(keys + begin, count, hwy::SortAscending());
                });
        }
    });
}

void add_partial_sort(std::vector<Contender> &contenders, Workload &load, unsigned threads) {
    with_key_type(load.what.type, [&](auto key) {
        using Key = decltype(key);
        if constexpr (std::is_arithmetic_v<Key>) {
            auto *keys = reinterpret_cast<Key *>(load.keys.data());
            auto *best = reinterpret_cast<Key *>(load.keys_out.data());
            auto run = [&load, &c = load.what, keys, best, threads] {
                // Below this, waking the threads takes longer than the work.
                constexpr uint64_t shared_from = 1 << 20;
                if (c.segments == 1 && c.count >= std::max(shared_from, 4 * c.k * threads))
                    return keep_best_together(c, keys, best, threads);
                for_each_range(load, threads, [&](uint64_t begin, uint64_t count) {
                    keep_best(c, keys + begin, count, best + begin / load.row_length * c.k);
                });
            };
            if (load.what.k && load.row_length)
                contenders.push_back({"partial_sort", false, run});
        }
    });
}

void add_parallel_mode(std::vector<Contender> &contenders, Workload &load, unsigned threads) {
    with_key_type(load.what.type, [&](auto key) {
        using Key = decltype(key);
        if constexpr (std::is_arithmetic_v<Key> && sizeof(Key) >= 4) {
            auto *keys = reinterpret_cast<Key *>(load.keys.data());
            auto sort = [keys, count = load.what.count, threads] {
                __gnu_parallel::sort(keys, keys + count,
                                     __gnu_parallel::multiway_mergesort_tag(threads));
            };
            if (load.what.operation == UNISORT_SORT && load.row_length == load.what.count)
                contenders.push_back({"parallel-mode", true, sort});
        }
    });
}

std::string vqsort_version() {
    int64_t targets = hwy::SupportedTargets();
    return "vqsort " + std::to_string(HWY_MAJOR) + "." + std::to_string(HWY_MINOR) + " (" +
           hwy::TargetName(targets & -targets) + ")";
}
