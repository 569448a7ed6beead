/* The kernel dialect, with what only the library's own kernels use. Where LANE_OPS is 1, there are
 * shuffles and votes among 32 neighbouring work-items. */
#ifndef UNISORT_KERNELS_DIALECT_H
#define UNISORT_KERNELS_DIALECT_H

#include "kernels/registers.h"
#include "unisort/dialect.h"

#ifdef __CUDACC__
/* Hides how a pointer was made, or the compiler would redo the sum for each access. */
INLINE void *opaque(void *pointer) {
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}
#define OPAQUE(type, pointer) ((type *)opaque(pointer))

#define GLOBAL_ADDRESS __cvta_generic_to_global
#define NVIDIA_ARCH (__CUDA_ARCH__ / 10)
#else
#define GLOBAL_ADDRESS(pointer) (pointer)
#if LANE_OPS
INLINE u64 opaque(u64 address) {
    asm("" : "+l"(address));
    return address;
}
#define OPAQUE(type, pointer) ((GLOBAL type *)opaque((u64)(pointer)))
#else
#define OPAQUE(type, pointer) (pointer)
#endif
#endif

#if LANE_OPS
#include "kernels/ptx.h"
#else
#define lanes_barrier() group_barrier()
#define as_one_word(word) (word)
#define highest_bit(bits) (31 - leading_zeros(bits))
#define prefetch_line(address) prefetch(address, 1)
#endif

#endif
