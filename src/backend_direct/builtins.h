/* The types and functions of OpenCL C that the CPU's programs use, for a build without a driver. */
#ifndef UNISORT_BACKEND_DIRECT_BUILTINS_H
#define UNISORT_BACKEND_DIRECT_BUILTINS_H

#define __OPENCL_VERSION__ 120

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __SIZE_TYPE__ size_t;

#define VECTOR_OF(lanes) __attribute__((ext_vector_type(lanes)))
typedef uchar uchar8 VECTOR_OF(8), uchar16 VECTOR_OF(16);
typedef ushort ushort8 VECTOR_OF(8), ushort16 VECTOR_OF(16);
typedef int int8 VECTOR_OF(8), int16 VECTOR_OF(16);
typedef uint uint4 VECTOR_OF(4), uint8 VECTOR_OF(8), uint16 VECTOR_OF(16);
typedef long long8 VECTOR_OF(8), long16 VECTOR_OF(16);
typedef ulong ulong4 VECTOR_OF(4), ulong8 VECTOR_OF(8), ulong16 VECTOR_OF(16);
typedef float float8 VECTOR_OF(8);
typedef double double4 VECTOR_OF(4);

/* The host's side is in backend.c. */
uint us_direct_group_id(void);
uint us_direct_group_count(void);
void us_direct_expect_no_work(void);

#define __kernel static
#define get_group_id(dimension) us_direct_group_id()
#define get_num_groups(dimension) us_direct_group_count()
#define EXPECT_NO_WORK() us_direct_expect_no_work()

#define as_int8(vector) __builtin_astype(vector, int8)
#define as_int16(vector) __builtin_astype(vector, int16)
#define as_uint8(vector) __builtin_astype(vector, uint8)
#define as_uint16(vector) __builtin_astype(vector, uint16)
#define as_long8(vector) __builtin_astype(vector, long8)
#define as_ulong4(vector) __builtin_astype(vector, ulong4)
#define as_ulong8(vector) __builtin_astype(vector, ulong8)
#define as_float8(vector) __builtin_astype(vector, float8)
#define as_double4(vector) __builtin_astype(vector, double4)
#define convert_ulong8(vector) __builtin_convertvector(vector, ulong8)
#define popcount(bits) __builtin_popcount(bits)
#define atomic_inc(counter) __sync_fetch_and_add(counter, 1)

#define BUILTIN static inline __attribute__((overloadable, always_inline))

BUILTIN uint min(uint a, uint b) {
    return a < b ? a : b;
}

BUILTIN ulong min(ulong a, ulong b) {
    return a < b ? a : b;
}

BUILTIN uint max(uint a, uint b) {
    return a < b ? b : a;
}

BUILTIN ulong max(ulong a, ulong b) {
    return a < b ? b : a;
}

BUILTIN uint8 vload8(size_t offset, __global const uint *from) {
    uint8 vector;
    __builtin_memcpy(&vector, from + 8 * offset, sizeof vector);
    return vector;
}

BUILTIN uint clz(uint bits) {
    return bits ? __builtin_clz(bits) : 32;
}

BUILTIN ulong clz(ulong bits) {
    return bits ? __builtin_clzl(bits) : 64;
}

#endif
