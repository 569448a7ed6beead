/* Hints to the compiler and the processor. Clang's extensions are used only on the targets named
 * here. Elsewhere, and on x86 with 16-byte vectors, the kernels are standard OpenCL C. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_HINTS_H
#define UNISORT_BACKEND_OPENCL_CPU_HINTS_H

#include "kernels/dialect.h"

/* Unlike UNROLL, this waits until inlining has made the count known. */
#define UNROLL_FULLY _Pragma("clang loop unroll(full)")

#if VECTOR_BYTES >= 32 && defined(__clang__) && defined(__x86_64__)
#define CLANG_ON_X86

/* For a loop whose turns are independent. Left alone, Clang uses half of a 64-byte register. */
#if VECTOR_BYTES == 64
#define VECTOR_LOOP                                                                                \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)")
#else
#define VECTOR_LOOP                                                                                \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(8) interleave_count(1)")
#endif

/* For one that only folds its turns together, each of which would wait for the one before. */
#define FOLDING_LOOP                                                                               \
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(4)")

/* For a loop that gather and scatter instructions would slow down. */
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) unroll_count(4)")

/* Writes past the cache, which saves reading the line first. */
#define STREAM(address, value) __builtin_nontemporal_store(value, address)
#define END_STREAMS() __builtin_ia32_sfence()

/* Compiled once however often it is called, which keeps the first launch quick. */
#define FUNCTION static __attribute__((noinline, min_vector_width(VECTOR_BYTES * 8)))
#else
#define VECTOR_LOOP
#define FOLDING_LOOP
#define SCALAR_LOOP
#define STREAM(address, value) (*(address) = (value))
#define END_STREAMS()
#define FUNCTION static __attribute__((noinline))
#endif

/* PoCL ignores OpenCL's own prefetch(), and dealing is three times as slow with none. */
#if defined(CLANG_ON_X86) || (defined(__clang__) && defined(__aarch64__))
#define RARELY(condition) __builtin_expect(condition, 0)
#define PREFETCH(address) __builtin_prefetch(address)
#define PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)
#else
#define RARELY(condition) (condition)
#define PREFETCH(address) prefetch((GLOBAL const uchar *)(address), 1)
#define PREFETCH_TO_WRITE(address) PREFETCH(address)
#endif

/* Says that this program's next launches are not worth waking a thread for. OpenCL cannot be told.
 */
#ifndef EXPECT_NO_WORK
#define EXPECT_NO_WORK()
#endif

/* Unlike the built-in functions, these take mixed types and add nothing to the build time. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) < (b) ? (b) : (a))

#endif
