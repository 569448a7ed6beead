/* NVIDIA's lane operations. They are written in PTX, which CUDA and NVIDIA's OpenCL both take; the
 * latter has no sub-groups. NVIDIA_ARCH is the compute capability, such as 90. */
#ifndef UNISORT_KERNELS_PTX_H
#define UNISORT_KERNELS_PTX_H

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

INLINE u32 lanes_voting(u32 vote) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "+r"(vote));
    return vote;
}

/* The lanes with the caller's value. It takes time for each different value in the team. */
INLINE u32 lanes_equal(u32 value) {
    asm volatile("match.any.sync.b32 %0, %0, -1;" : "+r"(value));
    return value;
}

#define LANE_REDUCTIONS (NVIDIA_ARCH >= 80)
#if LANE_REDUCTIONS
INLINE u32 lanes_sum(u32 value) {
    asm volatile("redux.sync.add.u32 %0, %0, -1;" : "+r"(value));
    return value;
}

INLINE u32 lanes_max(u32 value) {
    asm volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(value));
    return value;
}
#endif

/* Hides how a word was made, so that the compiler holds neither its fields nor what follows from it
 * in further registers. */
INLINE u32 as_one_word(u32 word) {
    asm volatile("" : "+r"(word));
    return word;
}

INLINE u32 highest_bit(u32 bits) {
    asm("bfind.u32 %0, %0;" : "+r"(bits));
    return bits;
}

INLINE void prefetch_line(GLOBAL const char *address) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(GLOBAL_ADDRESS(address)));
}

#endif
