/* Integer names that mean the same to the host compiler, nvcc and OpenCL C. */
#ifndef UNISORT_SCALARS_H
#define UNISORT_SCALARS_H

#ifdef __OPENCL_VERSION__
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef int i32;
typedef long i64;
#else
#include <stdint.h>
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t i32;
typedef int64_t i64;
#endif

#endif
