/* OpenCL's side of the kernel dialect. */
#ifndef UNISORT_BACKEND_OPENCL_DIALECT_H
#define UNISORT_BACKEND_OPENCL_DIALECT_H

#define KERNEL __kernel
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local

/* A vector type, for its alignment. */
#define LOCAL_MEMORY_PARAMETER , __local ulong2 *local_vectors
#define local_memory ((__local u64 *)local_vectors)

#define item_id() ((u32)get_local_id(0))
#define group_size() ((u32)get_local_size(0))
#define group_id() ((u32)get_group_id(0))
#define group_count() ((u32)get_num_groups(0))

#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define group_barrier_global() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define multiply_high(a, b) mul_hi((u32)(a), (u32)(b))
#define count_ones(bits) popcount((u32)(bits))
#define leading_zeros(bits) clz((u32)(bits))
#define leading_zeros_64(bits) ((u32)clz((u64)(bits)))

#define highest_bit(bits) (31 - leading_zeros(bits))

#if LANE_OPS
/* NVIDIA's OpenCL has no sub-groups, but it takes inline PTX. */

INLINE u32 lane_read(u32 value, u32 lane) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane));
    return value;
}

INLINE u32 lane_read_xor(u32 value, u32 mask) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(mask));
    return value;
}

INLINE u32 lane_read_below(u32 value, u32 distance) {
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(value) : "r"(distance));
    return value;
}

INLINE void lanes_barrier(void) {
    asm volatile("bar.warp.sync -1;" ::: "memory");
}

INLINE u32 lanes_agreeing(u32 value, u32 bit) {
    u32 lanes;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(value), "r"(bit));
    return lanes;
}
#else
#define lanes_barrier() group_barrier()
#endif

#endif
