/* The C dialect that kernels are written in: the common subset of CUDA and OpenCL C 1.2. Each
 * backend's side supplies the qualifiers, the work-item functions and the atomics. Where
 * LANE_OPS is 1, there are also shuffles and votes among 32 neighbouring work-items. */
#ifndef UNISORT_KERNELS_DIALECT_H
#define UNISORT_KERNELS_DIALECT_H

#include "kernels/registers.h"
#include "kernels/scalars.h"

#ifdef __CUDACC__
#include "backend_cuda/dialect_cuda.h"
#else
#include "backend_opencl/dialect_opencl.h"
#endif

#if LANE_OPS
#include "kernels/ptx.h"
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

#endif
