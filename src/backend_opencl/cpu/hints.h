/* Hints to the compiler and the processor. The kernels are correct without any of them, which is
 * how they are built for 16-byte vectors, and by any compiler but Clang on x86. */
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

/* For a long sum, which needs several accumulators to keep the processor busy. */
#define SUM_LOOP _Pragma("clang loop vectorize_width(32) interleave_count(2)")

/* For a loop that gather and scatter instructions would slow down. */
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) unroll_count(4)")
#define RARELY(condition) __builtin_expect(condition, 0)
#define PREFETCH(address) __builtin_prefetch(address)
#define PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)

/* Compiled once however often it is called, which keeps the first launch quick. */
#define FUNCTION static __attribute__((noinline, min_vector_width(VECTOR_BYTES * 8)))
#else
#define VECTOR_LOOP
#define SUM_LOOP
#define SCALAR_LOOP
#define RARELY(condition) (condition)
#define PREFETCH(address)
#define PREFETCH_TO_WRITE(address)
#define FUNCTION static __attribute__((noinline))
#endif

/* Unlike the built-in functions, these take mixed types and add nothing to the build time. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) < (b) ? (b) : (a))

#endif
