/* CUDA's side of the kernel dialect. */
#ifndef UNISORT_BACKEND_CUDA_DIALECT_H
#define UNISORT_BACKEND_CUDA_DIALECT_H

/* Group sizes are chosen at run time, so every kernel must fit the largest. */
#define KERNEL extern "C" __global__ __launch_bounds__(1024, 1)
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define LOCAL

extern __shared__ __align__(16) u64 local_memory[];
#define LOCAL_MEMORY_PARAMETER

#define item_id() threadIdx.x
#define group_size() blockDim.x
#define group_id() blockIdx.x
#define group_count() gridDim.x

#define group_barrier() __syncthreads()
#define group_barrier_global() __syncthreads()

#define atomic_add atomicAdd
#define atomic_or atomicOr
#define atomic_max atomicMax

#define multiply_high __umulhi
#define count_ones(bits) ((u32)__popc(bits))
#define leading_zeros(bits) ((u32)__clz((int)(bits)))
#define leading_zeros_64(bits) ((u32)__clzll((long long)(bits)))

INLINE u32 highest_bit(u32 bits) {
    u32 bit;
    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(bits));
    return bit;
}

#define lane_read(value, lane) __shfl_sync(~0u, value, lane)
#define lane_read_xor(value, mask) __shfl_xor_sync(~0u, value, mask)
#define lane_read_below(value, distance) __shfl_up_sync(~0u, value, distance)
#define lanes_barrier() __syncwarp()

/* The lanes whose `value` agrees with the caller's in `bit`. In C the compiler spends twice the
 * instructions on it. */
INLINE u32 lanes_agreeing(u32 value, u32 bit) {
    u32 lanes;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(value), "r"(bit));
    return lanes;
}

#endif
