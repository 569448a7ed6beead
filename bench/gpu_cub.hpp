// CUB's sorts behind plain functions. They compile slowly, so this header includes nothing of ours.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

enum class CubMethod { radix, segmented, segmented_radix };

struct CubJob {
    CubMethod method;
    const void *keys_in;
    void *keys_out;
    const void *values_in;
    void *values_out;
    uint32_t value_size; // 0, 4 or 8
    uint32_t count;
    uint32_t segments;      // `radix` takes these as equal rows, with one call for each
    const int32_t *offsets; // for the segmented methods
};

// As in CUB, a null `scratch` only asks for its size. A combination that is not compiled gives
// cudaErrorNotSupported.
using CubSort = cudaError_t(const CubJob &job, void *scratch, size_t &scratch_bytes);

CubSort cub_sort_u8, cub_sort_u16, cub_sort_u32, cub_sort_u64;
CubSort cub_sort_f16, cub_sort_f32, cub_sort_f64;
