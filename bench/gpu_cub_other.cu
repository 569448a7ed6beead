// Compiled once for each key type, with BENCH_KEY and BENCH_FUNCTION set by the build.
#include "gpu_cub_other.hpp"

#include <algorithm>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/version.cuh>

// The first version with both kinds of top-k, and without the race of the earlier ones.
#define HAVE_TOP_K (CUB_VERSION >= 300500)
#if HAVE_TOP_K
#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>
#endif

namespace {

using Key = BENCH_KEY;

struct Less {
    __device__ bool operator()(Key first, Key second) const {
        return first < second;
    }
};

struct Arrays {
    explicit Arrays(const CubOtherJob &job)
        : in(static_cast<const Key *>(job.keys_in)), out(static_cast<Key *>(job.keys_out)),
          spare_keys(static_cast<Key *>(job.spare)),
          numbers(reinterpret_cast<uint32_t *>(spare_keys + job.count)) {}

    const Key *in;
    Key *out, *spare_keys;
    uint32_t *numbers;
};

cudaError_t merge_sort(const CubOtherJob &job, void *scratch, size_t &bytes) {
    const Arrays a(job);
    if (job.value_size == 0)
        return cub::DeviceMergeSort::SortKeysCopy(scratch, bytes, a.in, a.out, job.count, Less{});
    if (job.value_size != sizeof(uint32_t))
        return cudaErrorNotSupported;
    return cub::DeviceMergeSort::SortPairsCopy(
        scratch, bytes, a.in, static_cast<const uint32_t *>(job.values_in), a.out,
        static_cast<uint32_t *>(job.values_out), job.count, Less{});
}

// Unique is a radix sort and then this. Counts have 32 bits.
cudaError_t find_runs(const CubOtherJob &job, void *scratch, size_t &bytes) {
    const Arrays a(job);
    const bool sorts = job.operation == UNISORT_UNIQUE;
    size_t sort_bytes = bytes;
    if (sorts)
        if (cudaError_t status =
                cub::DeviceRadixSort::SortKeys(scratch, sort_bytes, a.in, a.spare_keys, job.count))
            return status;
    const cudaError_t status =
        cub::DeviceRunLengthEncode::Encode(scratch, bytes, sorts ? a.spare_keys : a.in, a.out,
                                           a.numbers + 1, a.numbers, static_cast<int>(job.count));
    bytes = std::max(bytes, sort_bytes);
    return status;
}

#if HAVE_TOP_K
namespace execution = cuda::execution;

// CUB's top-k comes out unsorted and breaks ties in any way. One call serves one row.
cudaError_t top_k_of_each_row(const CubOtherJob &job, void *scratch, size_t &bytes) {
    const Arrays a(job);
    const auto wishes = execution::require(execution::determinism::not_guaranteed,
                                           execution::output_ordering::unsorted);
    const uint32_t length = job.count / job.rows;
    cudaError_t status = cudaSuccess;
    for (size_t row = 0; row < (scratch ? job.rows : 1) && status == cudaSuccess; row++)
        status = cub::DeviceTopK::MaxPairs(scratch, bytes, a.in + row * length, a.out + row * job.k,
                                           cuda::counting_iterator<uint32_t>(0),
                                           a.numbers + row * job.k, length, job.k, wishes);
    return status;
}

// The batched form wants the rows' length compiled in; this is that of the headline case.
constexpr int batched_length = 256;

template <class Item> auto rows_of(Item *items, int length) {
    return cuda::make_strided_iterator(cuda::make_counting_iterator(items), length);
}

cudaError_t top_k_of_batch(const CubOtherJob &job, void *scratch, size_t &bytes) {
    const Arrays a(job);
    const auto wishes =
        execution::require(execution::determinism::not_guaranteed,
                           execution::tie_break::unspecified, execution::output_ordering::unsorted);
    const int k = static_cast<int>(job.k);
    return cub::DeviceBatchedTopK::MaxPairs(
        scratch, bytes, rows_of(a.in, batched_length), rows_of(a.out, k),
        cuda::make_constant_iterator(cuda::counting_iterator<uint32_t>(0)), rows_of(a.numbers, k),
        cuda::args::constant<batched_length>{},
        cuda::args::immediate{k, cuda::args::bounds<1, batched_length>()},
        cuda::args::immediate{int64_t{job.rows}}, cuda::std::execution::env{wishes});
}
#endif

cudaError_t top_k([[maybe_unused]] const CubOtherJob &job, [[maybe_unused]] void *scratch,
                  [[maybe_unused]] size_t &bytes) {
#if HAVE_TOP_K
    if (job.count / job.rows == batched_length)
        return top_k_of_batch(job, scratch, bytes);
    // Beyond this many calls it stands no chance.
    if (job.rows <= 512)
        return top_k_of_each_row(job, scratch, bytes);
#endif
    return cudaErrorNotSupported;
}

} // namespace

cudaError_t BENCH_FUNCTION(const CubOtherJob &job, void *scratch, size_t &scratch_bytes) {
    if (job.operation < UNISORT_TOP_K)
        return merge_sort(job, scratch, scratch_bytes);
    if (job.operation == UNISORT_TOP_K)
        return top_k(job, scratch, scratch_bytes);
    return find_runs(job, scratch, scratch_bytes);
}
