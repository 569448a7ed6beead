/* CUDA's side of the kernel dialect. */
#ifndef UNISORT_BACKEND_CUDA_DIALECT_H
#define UNISORT_BACKEND_CUDA_DIALECT_H

#define KERNEL_WITH_REGISTERS(count) extern "C" __global__ __maxnreg__(count)
#define KERNEL KERNEL_WITH_REGISTERS(USUAL_REGISTERS)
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
#define atomic_max atomicMax

#define multiply_high __umulhi
#define count_ones(bits) ((u32)__popc(bits))
#define leading_zeros(bits) ((u32)__clz((int)(bits)))
#define leading_zeros_64(bits) ((u32)__clzll((long long)(bits)))

#define quick_divide __fdividef

/* Hides how a pointer was made, or the compiler would redo the sum for each access. */
INLINE void *opaque(void *pointer) {
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}
#define OPAQUE(type, pointer) ((type *)opaque(pointer))

#define GLOBAL_ADDRESS __cvta_generic_to_global
#define NVIDIA_ARCH (__CUDA_ARCH__ / 10)

#endif
