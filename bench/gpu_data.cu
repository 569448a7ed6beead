#include "gpu_data.hpp"

#include <cub/version.cuh>

namespace {

constexpr unsigned groups = 2048, group_size = 256;

__device__ uint64_t first_item() {
    return uint64_t{blockIdx.x} * group_size + threadIdx.x;
}

__device__ uint64_t payload_bits(Payload kind, uint32_t size, uint64_t index) {
    return kind == Payload::values && size == 8 ? index | ~index << 32 : index;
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

__device__ void pool(Verdict *verdict, const Verdict &mine) {
    atomicAdd(&verdict->faults, mine.faults);
    atomicMax(&verdict->last, mine.last);
    atomicAdd(&verdict->imbalance, mine.imbalance);
    atomicAdd(&verdict->special, mine.special);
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
    pool(verdict, mine);
}

__global__ void answer_kernel(Answer answer, bool outputs, Verdict *verdict) {
    const uint64_t count = outputs ? answer.outputs : answer.layout.count;
    Verdict mine = {};
    for (uint64_t i = first_item(); i < count; i += groups * group_size)
        if (!(outputs ? output_is_right(answer, i, mine) : input_is_served(answer, i, mine))) {
            mine.faults++;
            mine.last = i;
        }
    pool(verdict, mine);
}

__global__ void keys_kernel(void *keys, unisort_type type, Distribution distribution,
                            uint64_t below, uint64_t seed, uint64_t count) {
    for (uint64_t i = first_item(); i < count; i += groups * group_size)
        dist_store(keys, dist_width(type) / 8, i,
                   dist_key_below(type, distribution, below, seed, i, count));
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

void bench_fill_keys(void *keys, int type, int distribution, uint64_t below, uint64_t seed,
                     uint64_t count) {
    keys_kernel<<<groups, group_size>>>(keys, static_cast<unisort_type>(type),
                                        static_cast<Distribution>(distribution), below, seed,
                                        count);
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

void judge(const Answer &answer, Verdict *verdict) {
    for (bool outputs : {false, true})
        answer_kernel<<<groups, group_size>>>(answer, outputs, verdict);
}

int cub_version() {
    return CUB_VERSION;
}
