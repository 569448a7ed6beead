#include "gpu_data.hpp"

#include <cub/version.cuh>

#include "distributions.h"

namespace {

constexpr unsigned groups = 2048, group_size = 256;

struct Range {
    uint64_t start, end;
};

__device__ uint64_t first_item() {
    return uint64_t{blockIdx.x} * group_size + threadIdx.x;
}

__device__ uint64_t load(const void *items, uint32_t size, uint64_t i) {
    if (size == 1)
        return static_cast<const uint8_t *>(items)[i];
    if (size == 2)
        return static_cast<const uint16_t *>(items)[i];
    if (size == 4)
        return static_cast<const uint32_t *>(items)[i];
    return static_cast<const uint64_t *>(items)[i];
}

__device__ Range segment_of(const Layout &layout, uint64_t i) {
    if (!layout.offsets) {
        uint64_t length = layout.count / layout.segments;
        return {i - i % length, i - i % length + length};
    }
    uint64_t low = 0, high = layout.segments;
    while (high - low > 1) {
        uint64_t middle = (low + high) / 2;
        if (layout.offsets[middle] <= i)
            low = middle;
        else
            high = middle;
    }
    return {layout.offsets[low], layout.offsets[high]};
}

__device__ uint64_t index_origin(const Layout &layout, Range segment) {
    return layout.offsets ? 0 : segment.start;
}

__device__ uint64_t payload_bits(Payload kind, uint32_t size, uint64_t index) {
    return kind == Payload::values && size == 8 ? index | ~index << 32 : index;
}

__device__ uint64_t sign_bit(unisort_type type) {
    return uint64_t{1} << (dist_width(type) - 1);
}

__device__ bool is_nan(unisort_type type, uint64_t key) {
    return dist_is_float(type) && (key & ~sign_bit(type)) > dist_infinity(type);
}

// A number that is ordered as the key is.
__device__ uint64_t rank_of(unisort_type type, uint64_t key, bool zeros_tie) {
    const uint64_t sign = sign_bit(type);
    if (!dist_is_float(type))
        return dist_is_signed_integer(type) ? key ^ sign : key;
    if (is_nan(type, key))
        return UINT64_MAX;
    return key & sign ? sign - (key ^ sign) - (zeros_tie ? 0 : 1) : sign + key;
}

__device__ bool is_right(const Sorted &sorted, Range segment, uint64_t i) {
    const uint32_t key_size = dist_width(sorted.type) / 8;
    const bool stable = sorted.payload != Payload::none;
    const uint64_t previous = i == segment.start ? i : i - 1;
    const uint64_t key = load(sorted.keys_out, key_size, i);
    const uint64_t rank = rank_of(sorted.type, key, stable);
    const uint64_t previous_rank =
        rank_of(sorted.type, load(sorted.keys_out, key_size, previous), stable);
    if (!stable || previous_rank > rank)
        return previous_rank <= rank;

    const uint64_t payload = load(sorted.payload_out, sorted.payload_size, i);
    const uint32_t index = payload;
    const uint32_t previous_index = load(sorted.payload_out, sorted.payload_size, previous);
    const uint64_t source = index_origin(sorted.layout, segment) + index;
    return payload == payload_bits(sorted.payload, sorted.payload_size, index) &&
           source >= segment.start && source < segment.end &&
           load(sorted.keys_in, key_size, source) == key &&
           (previous == i || previous_rank < rank || previous_index < index);
}

__global__ void judge_kernel(Sorted sorted, Verdict *verdict) {
    const uint32_t key_size = dist_width(sorted.type) / 8;
    Verdict mine = {};
    for (uint64_t i = first_item(); i < sorted.layout.count; i += groups * group_size) {
        const Range segment = segment_of(sorted.layout, i);
        const uint64_t key = load(sorted.keys_in, key_size, i);
        if (!is_right(sorted, segment, i)) {
            mine.faults++;
            mine.last = i;
        }
        mine.imbalance += dist_draw(segment.start, key) -
                          dist_draw(segment.start, load(sorted.keys_out, key_size, i));
        mine.special |= is_nan(sorted.type, key) ||
                        (dist_is_float(sorted.type) && key == sign_bit(sorted.type));
    }
    atomicAdd(&verdict->faults, mine.faults);
    atomicMax(&verdict->last, mine.last);
    atomicAdd(&verdict->imbalance, mine.imbalance);
    atomicAdd(&verdict->special, mine.special);
}

__global__ void keys_kernel(void *keys, unisort_type type, Distribution distribution, uint64_t seed,
                            uint64_t count) {
    for (uint64_t i = first_item(); i < count; i += groups * group_size)
        dist_store(keys, dist_width(type) / 8, i,
                   dist_key_bits(type, distribution, seed, i, count));
}

__global__ void payload_kernel(void *payload, Payload kind, uint32_t size, Layout layout) {
    for (uint64_t i = first_item(); i < layout.count; i += groups * group_size) {
        const uint64_t index = i - index_origin(layout, segment_of(layout, i));
        dist_store(payload, size, i, payload_bits(kind, size, index));
    }
}

__global__ void offsets_kernel(int32_t *offsets, Layout layout) {
    for (uint64_t i = first_item(); i <= layout.segments; i += groups * group_size)
        offsets[i] = layout.offsets ? layout.offsets[i] : i * (layout.count / layout.segments);
}

} // namespace

void bench_fill_keys(void *keys, int type, int distribution, uint64_t seed, uint64_t count) {
    keys_kernel<<<groups, group_size>>>(keys, static_cast<unisort_type>(type),
                                        static_cast<Distribution>(distribution), seed, count);
}

void fill_payload(void *payload, Payload kind, uint32_t size, Layout layout) {
    payload_kernel<<<groups, group_size>>>(payload, kind, size, layout);
}

void fill_narrow_offsets(int32_t *offsets, Layout layout) {
    offsets_kernel<<<groups, group_size>>>(offsets, layout);
}

void judge(const Sorted &sorted, Verdict *verdict) {
    judge_kernel<<<groups, group_size>>>(sorted, verdict);
}

int cub_version() {
    return CUB_VERSION;
}
