/* The C dialect that kernels are written in: the common subset of CUDA and OpenCL C 1.2. Each side
 * supplies the qualifiers, the work-item functions and the atomics. docs/kernels.md lists them.
 *
 * Where IS_CPU is 1 a group is a single work-item, so a loop that a group shares becomes a plain
 * loop, barriers vanish and local atomics are ordinary sums. */
#ifndef UNISORT_DIALECT_H
#define UNISORT_DIALECT_H

#include "unisort/scalars.h"

#ifdef __CUDACC__
#include "unisort/dialect_cuda.h"
#else
#include "unisort/dialect_opencl.h"
#endif

/* A buffer arrives as a base and a byte offset, since OpenCL's sub-buffers need alignment. */
#define BUFFER(name) GLOBAL char *name##_base, u64 name##_offset
#define POINTER(type, name) ((GLOBAL type *)(name##_base + name##_offset))

/* For kernels whose work-items stride over their work. */
#define grid_item() ((u64)group_id() * group_size() + item_id())
#define grid_size() ((u64)group_count() * group_size())

#define NO_UNROLL _Pragma("unroll 1")

#ifdef EMULATED /* a GPU program on a CPU */
#define UNROLL NO_UNROLL
#else
#define UNROLL _Pragma("unroll")
#endif

/* Atomic among the work-items of a group. Each gives the old value. */
#if IS_CPU
INLINE u32 local_exchange(LOCAL u32 *word, u32 value) {
    u32 old = *word;
    *word = value;
    return old;
}

INLINE u32 local_add(LOCAL u32 *word, u32 value) {
    return local_exchange(word, *word + value);
}

INLINE u32 local_or(LOCAL u32 *word, u32 value) {
    return local_exchange(word, *word | value);
}

INLINE u32 local_min(LOCAL u32 *word, u32 value) {
    return local_exchange(word, value < *word ? value : *word);
}

INLINE u32 local_max(LOCAL u32 *word, u32 value) {
    return local_exchange(word, value > *word ? value : *word);
}
#else
#define local_exchange(word, value) atomic_xchg(word, (u32)(value))
#define local_add(word, value) atomic_add(word, (u32)(value))
#define local_or(word, value) atomic_or(word, (u32)(value))
#define local_min(word, value) atomic_min(word, (u32)(value))
#define local_max(word, value) atomic_max(word, (u32)(value))
#endif

#endif
