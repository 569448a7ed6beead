/* CUDA's side of the kernel dialect. */
#ifndef UNISORT_DIALECT_CUDA_H
#define UNISORT_DIALECT_CUDA_H

#define IS_CPU 0

#define KERNEL_WITH_REGISTERS(count) extern "C" __global__ __maxnreg__(count)
#define KERNEL KERNEL_WITH_REGISTERS(64) /* a group of 1,024 fits */
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define LOCAL

extern __shared__ __align__(16) u64 local_memory[];
#define LOCAL_MEMORY_PARAMETER

/* From sm_90 on, a kernel is launched while the one before it still runs, which hides the time that
 * a launch takes. Every kernel therefore starts with this. */
INLINE void start_kernel(void) {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#define item_id() threadIdx.x
#define group_size() blockDim.x
#define group_id() blockIdx.x
#define group_count() gridDim.x

#define group_barrier() __syncthreads()
#define group_barrier_global() __syncthreads()

#define atomic_add atomicAdd
#define atomic_or atomicOr
#define atomic_and atomicAnd
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_xchg atomicExch
#define atomic_cmpxchg atomicCAS

#define multiply_high __umulhi
#define multiply_high_64(a, b) ((u64)__umul64hi(a, b))
#define count_ones(bits) ((u32)__popc(bits))
#define count_ones_64(bits) ((u32)__popcll(bits))
#define leading_zeros(bits) ((u32)__clz((int)(bits)))
#define leading_zeros_64(bits) ((u32)__clzll((long long)(bits)))

#define quick_divide __fdividef
#define as_uint __float_as_uint
#define as_float __uint_as_float

#endif
