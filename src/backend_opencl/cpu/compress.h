/* Packs chosen lanes of a vector together, which is all that a vector partition needs. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_COMPRESS_H
#define UNISORT_BACKEND_OPENCL_CPU_COMPRESS_H

#include "backend_opencl/cpu/vectors.h"

/* Both functions write the lanes whose bits are set, in order, and return their number. They may
 * write a whole vector. Wide lanes have 8 bytes. */
#if defined(CLANG_ON_X86) && VECTOR_BYTES == 64 && defined(__AVX512F__)

/* Compressing straight to memory is many times slower on AMD's Zen 4. */
INLINE u32 keep_lanes(GLOBAL void *to, Vector words, u32 lane_bits) {
    int16 lanes = as_int16(words);
    store_unaligned(to, as_uint16(__builtin_ia32_compresssi512_mask(lanes, lanes, (u16)lane_bits)));
    return __builtin_popcount(lane_bits);
}

INLINE u32 keep_wide_lanes(GLOBAL void *to, Vector words, u32 lane_bits) {
    long8 lanes = as_long8(words);
    store_unaligned(to, as_uint16(__builtin_ia32_compressdi512_mask(lanes, lanes, (u8)lane_bits)));
    return __builtin_popcount(lane_bits);
}

#else
#if defined(CLANG_ON_X86) && VECTOR_BYTES == 32 && defined(__AVX2__)

/* For each choice of lanes, their numbers as hexadecimal digits. */
#define DIGIT(bits, lane)                                                                          \
    (((bits) >> (lane)&1) * (lane) << 4 * __builtin_popcount((bits) % (1 << (lane))))
#define CHOICE(b)                                                                                  \
    (DIGIT(b, 1) | DIGIT(b, 2) | DIGIT(b, 3) | DIGIT(b, 4) | DIGIT(b, 5) | DIGIT(b, 6) |           \
     DIGIT(b, 7))
#define CHOICES_4(b) CHOICE(b), CHOICE(b + 1), CHOICE(b + 2), CHOICE(b + 3)
#define CHOICES_16(b) CHOICES_4(b), CHOICES_4(b + 4), CHOICES_4(b + 8), CHOICES_4(b + 12)
#define CHOICES_64(b) CHOICES_16(b), CHOICES_16(b + 16), CHOICES_16(b + 32), CHOICES_16(b + 48)
static __constant u32 lane_choices[] = {CHOICES_64(0), CHOICES_64(64), CHOICES_64(128),
                                        CHOICES_64(192)};

INLINE u32 keep_lanes(GLOBAL void *to, Vector words, u32 lane_bits) {
    Vector lanes = (Vector)lane_choices[lane_bits] >> 4 * LANE_NUMBERS;
    store_unaligned(to, as_uint8(__builtin_ia32_permvarsi256(as_int8(words), as_int8(lanes))));
    return __builtin_popcount(lane_bits);
}

#else

INLINE u32 keep_lanes(GLOBAL void *to, Vector words, u32 lane_bits) {
    Lanes all = {words};
    u32 kept = 0;
    UNROLL_FULLY
    for (int lane = 0; lane < LANES; lane++) {
        ((GLOBAL u32 *)to)[kept] = all.lanes[lane];
        kept += lane_bits >> lane & 1;
    }
    return kept;
}

#endif

INLINE u32 keep_wide_lanes(GLOBAL void *to, Vector words, u32 lane_bits) {
    u32 spread = (lane_bits | lane_bits << 4) & 0x0f0f;
    spread = (spread | spread << 2) & 0x3333;
    spread = (spread | spread << 1) & 0x5555;
    return keep_lanes(to, words, 3 * spread) / 2;
}

#endif
#endif
