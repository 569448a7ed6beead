/* OpenCL's side of the kernel dialect. */
#ifndef UNISORT_DIALECT_OPENCL_H
#define UNISORT_DIALECT_OPENCL_H

#define IS_CPU (VECTOR_BYTES != 0)

#define KERNEL __kernel
#define KERNEL_WITH_REGISTERS(count) __kernel
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local

/* Local memory has a vector type, for its alignment. */
#if FIXED_LOCAL_KIB
#define LOCAL_MEMORY_PARAMETER
#define start_kernel() __local ulong2 local_vectors[FIXED_LOCAL_KIB * 1024 / sizeof(ulong2)]
#else
#define LOCAL_MEMORY_PARAMETER , __local ulong2 *local_vectors
#define start_kernel()
#endif
#define local_memory ((__local u64 *)local_vectors)

#define group_id() ((u32)get_group_id(0))
#define group_count() ((u32)get_num_groups(0))

#if IS_CPU
#define item_id() 0u
#define group_size() 1u
#define group_barrier() ((void)0)
#define group_barrier_global() ((void)0)
#else
#define item_id() ((u32)get_local_id(0))
#define group_size() ((u32)get_local_size(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define group_barrier_global() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#define multiply_high(a, b) mul_hi((u32)(a), (u32)(b))
#define multiply_high_64(a, b) mul_hi((u64)(a), (u64)(b))
#define count_ones(bits) popcount((u32)(bits))
#define count_ones_64(bits) ((u32)popcount((u64)(bits)))
#define leading_zeros(bits) clz((u32)(bits))
#define leading_zeros_64(bits) ((u32)clz((u64)(bits)))

#define quick_divide(a, b) ((a) / (b))

#endif
