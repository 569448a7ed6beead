// CUB's merge sort, top-k and run-length encoding behind plain functions, as in gpu_cub.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include <unisort/unisort.h>

struct CubOtherJob {
    unisort_operation operation; // a sort of any kind means the merge sort
    const void *keys_in;
    void *keys_out;
    const void *values_in;
    void *values_out;
    uint32_t value_size;
    uint32_t count;
    uint32_t rows;
    uint32_t k;
    void *spare; // unless a sort: room for the keys, and for a 32-bit number an output and one more
};

using CubOther = cudaError_t(const CubOtherJob &job, void *scratch, size_t &scratch_bytes);

CubOther cub_other_u32, cub_other_f32, cub_other_u64;
