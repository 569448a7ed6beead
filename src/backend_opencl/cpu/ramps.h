/* A map from places to piles that is straight on each of RAMPS equal stretches. It follows smooth
 * distributions, such as those of floats, and unlike a table it fits the registers. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_RAMPS_H
#define UNISORT_BACKEND_OPENCL_CPU_RAMPS_H

#include "backend_opencl/cpu/layout.h"
#include "backend_opencl/cpu/vectors.h"

/* The top bits of a place count its steps. A height is a pile with as many bits below the point. */
enum { STEP_BITS = 18, RAMP_STEP_BITS = STEP_BITS - RAMP_BITS };

#if defined(CLANG_ON_X86) && VECTOR_BYTES == 64 && defined(__AVX512F__)
#define HAS_RAMPS true

INLINE Vector look_up(const u32 *numbers, Vector ramp) {
    const Unaligned *halves = (const Unaligned *)numbers;
    return as_uint16(__builtin_ia32_vpermi2vard512(as_int16(halves[0].vector), as_int16(ramp),
                                                   as_int16(halves[1].vector)));
}

#else
/* Elsewhere ramps would be as slow to read as a table, so they all keep to one line. */
#define HAS_RAMPS false

INLINE Vector look_up(const u32 *numbers, Vector ramp) {
    return numbers[0];
}
#endif

INLINE Vector climb(const Ramps *ramps, Vector places) {
    Vector ramp = places >> (32 - RAMP_BITS), steps = places >> (32 - STEP_BITS);
    return (look_up(ramps->feet, ramp) + steps * look_up(ramps->slopes, ramp)) >> STEP_BITS;
}

/* Gives all ramps as many piles. */
INLINE void straighten_ramps(GLOBAL Ramps *ramps, u32 first_pile, u32 piles) {
    VECTOR_LOOP
    for (u32 ramp = 0; ramp < RAMPS; ramp++) {
        ramps->feet[ramp] = first_pile << STEP_BITS;
        ramps->slopes[ramp] = piles;
    }
}

/* Gives each ramp piles in proportion to the places that lie on it. */
INLINE void fit_ramps(GLOBAL Ramps *ramps, u32 first_pile, u32 piles, GLOBAL const u32 *places,
                      u32 count) {
    u32 counts[RAMPS] = {0};
    for (u32 i = 0; i < count; i++)
        counts[places[i] >> (32 - RAMP_BITS)]++;
    /* The last ramps may be level, and must stay below the next pile. */
    u64 most_slope = (piles << RAMP_BITS) - 1;
    NO_UNROLL
    for (u32 ramp = 0, passed = 0, slopes_before = 0; ramp < RAMPS; ramp++) {
        passed += counts[ramp];
        u32 slope = (u32)(most_slope * passed / count) - slopes_before;
        ramps->slopes[ramp] = slope;
        /* This wraps round, and climb() wraps back. */
        ramps->feet[ramp] =
            (first_pile << STEP_BITS) + ((slopes_before - ramp * slope) << RAMP_STEP_BITS);
        slopes_before += slope;
    }
}

#endif
