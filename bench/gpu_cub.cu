// Compiled once for each key type, with BENCH_KEY and BENCH_FUNCTION set by the build.
#include "gpu_cub.hpp"

#include <type_traits>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cuda_fp16.h>

namespace {

using Key = BENCH_KEY;

template <class Value> constexpr bool keys_only = std::is_void_v<Value>;

// Segmented sorts are the slowest to compile, so only the usual cases have them.
template <class Value> constexpr bool has_segmented() {
    if constexpr (std::is_same_v<Value, uint64_t>)
        return std::is_same_v<Key, float>;
    return sizeof(Key) >= 4 || std::is_same_v<Key, __half>;
}

template <class Value> cudaError_t sort_each_row(const CubJob &job, void *scratch, size_t &bytes) {
    const uint32_t length = job.count / job.segments;
    cudaError_t status = cudaSuccess;
    for (uint32_t row = 0; row < (scratch ? job.segments : 1) && status == cudaSuccess; row++) {
        const size_t start = size_t{row} * length;
        const Key *in = static_cast<const Key *>(job.keys_in) + start;
        Key *out = static_cast<Key *>(job.keys_out) + start;
        if constexpr (keys_only<Value>)
            status = cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, length);
        else
            status = cub::DeviceRadixSort::SortPairs(
                scratch, bytes, in, out, static_cast<const Value *>(job.values_in) + start,
                static_cast<Value *>(job.values_out) + start, length);
    }
    return status;
}

template <class Sorter, class Value>
cudaError_t sort_segments(const CubJob &job, void *scratch, size_t &bytes) {
    const Key *in = static_cast<const Key *>(job.keys_in);
    Key *out = static_cast<Key *>(job.keys_out);
    if constexpr (!has_segmented<Value>())
        return cudaErrorNotSupported;
    else if constexpr (keys_only<Value>)
        return Sorter::SortKeys(scratch, bytes, in, out, job.count, job.segments, job.offsets,
                                job.offsets + 1);
    else
        return Sorter::SortPairs(scratch, bytes, in, out, static_cast<const Value *>(job.values_in),
                                 static_cast<Value *>(job.values_out), job.count, job.segments,
                                 job.offsets, job.offsets + 1);
}

template <class Value> cudaError_t sort_with(const CubJob &job, void *scratch, size_t &bytes) {
    if (job.method == CubMethod::radix)
        return sort_each_row<Value>(job, scratch, bytes);
    if (job.method == CubMethod::segmented)
        return sort_segments<cub::DeviceSegmentedSort, Value>(job, scratch, bytes);
    return sort_segments<cub::DeviceSegmentedRadixSort, Value>(job, scratch, bytes);
}

} // namespace

cudaError_t BENCH_FUNCTION(const CubJob &job, void *scratch, size_t &scratch_bytes) {
    if (job.value_size == 0)
        return sort_with<void>(job, scratch, scratch_bytes);
    if (job.value_size == 4)
        return sort_with<uint32_t>(job, scratch, scratch_bytes);
    return sort_with<uint64_t>(job, scratch, scratch_bytes);
}
