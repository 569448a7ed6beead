/* The types and the loop hints that all CPU kernels use. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_BASE_H
#define UNISORT_BACKEND_OPENCL_CPU_BASE_H

#include "backend_opencl/cpu/layout.h"
#include "kernels/keys.h"

/* Unlike UNROLL, this waits until inlining has made the count known. */
#define UNROLL_FULLY _Pragma("clang loop unroll(full)")

/* Loops over items are plain C, for the compiler to vectorise. Only Clang on x86 is told how. */
#if VECTOR_BYTES >= 32 && defined(__clang__) && defined(__x86_64__)
#define CLANG_ON_X86
#if VECTOR_BYTES == 64
#define VECTOR_LOOP                                                                                \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)")
#else
#define VECTOR_LOOP                                                                                \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(8) interleave_count(1)")
#endif
/* Gather and scatter instructions are slower than the loops they replace. */
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) unroll_count(4)")
#define PREFETCH(address) __builtin_prefetch(address)
#define PREFETCH_TO_L2(address) __builtin_prefetch(address, 0, 2)
#define RARELY(condition) __builtin_expect(condition, 0)
/* Compiled once however often it is called, which keeps the first launch quick. */
#define FUNCTION static __attribute__((noinline, min_vector_width(VECTOR_BYTES * 8)))
#else
#define VECTOR_LOOP
#define SCALAR_LOOP
#define PREFETCH(address)
#define PREFETCH_TO_L2(address)
#define RARELY(condition) (condition)
#define FUNCTION static __attribute__((noinline))
#endif

/* Unlike the built-in functions, these take mixed types and add nothing to the build time. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) < (b) ? (b) : (a))

typedef Key Code;

#if VALUE_BYTES == 1
typedef u8 Value;
#elif VALUE_BYTES == 2
typedef u16 Value;
#elif VALUE_BYTES == 4
typedef u32 Value;
#elif VALUE_BYTES == 8
typedef u64 Value;
#elif VALUE_BYTES > 0
typedef struct Value {
    u8 bytes[VALUE_BYTES];
} Value;
#endif

/* A key and its value travel side by side, so that moving both touches one cache line. Items that
 * are plain integers are packed and unpacked by vector instructions. */
#if VALUE_BYTES == 0
typedef StoredKey Item;
#define ITEM(key, value) (key)
#define KEY_OF(item) (item)
#define ITEMS_ARE_INTEGERS 1
#elif KEY_BYTES == 4 && VALUE_BYTES == 4
typedef u64 Item;
#define ITEM(key, value) ((u64)(value) << 32 | (key))
#define KEY_OF(item) ((u32)(item))
#define VALUE_OF(item) ((u32)((item) >> 32))
#define ITEMS_ARE_INTEGERS 1
#else
typedef struct __attribute__((packed)) Item {
    StoredKey key;
    Value value;
} Item;
#define ITEM(key, value) ((Item){key, value})
#define KEY_OF(item) ((item).key)
#define VALUE_OF(item) ((item).value)
#define ITEMS_ARE_INTEGERS 0
#endif

#if ITEMS_ARE_INTEGERS
#define ITEM_LOOP VECTOR_LOOP
#else
#define ITEM_LOOP SCALAR_LOOP
#endif

#endif
