/* Vectors of codes: loading them, finding their least and packing some of them into a list. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TOP_K_CODES_H
#define UNISORT_BACKEND_OPENCL_CPU_TOP_K_CODES_H

#include "backend_opencl/cpu/code_vectors.h"
#include "backend_opencl/cpu/compress.h"
#include "backend_opencl/cpu/square.h"

/* ---- Lanes as bits ---- */

INLINE u32 first_lanes(u32 count) {
    return (1U << MIN(count, (u32)LANES)) - 1;
}

/* Lanes from `count` on become `padding`. */
INLINE Codes padded_from(Codes codes, u32 count, Code padding) {
    return CONVERT(LANE_NUMBERS, CODE_TYPE) < (Code)count ? codes : (Codes)padding;
}

/* ---- From keys to codes, in two steps that make order_code() ---- */

/* Rough codes keep NaNs and zeros apart. Their least is still that of the least code, which saves
 * the second step for most keys. */
INLINE Codes rough_codes(KeyOrder order, Codes keys) {
    return BARE_CODES(order, keys) & (Code)order.mask;
}

INLINE Codes tie_codes(KeyOrder order, Codes rough) {
    Codes codes = MIN(rough ^ (Code)order.reverse, (Codes)(Code)order.ceiling);
    codes = codes == (Code)order.minus_zero ? (Codes)(Code)(order.minus_zero + order.ties_zeros)
                                            : codes;
    return codes ^ (Code)order.reverse;
}

/* Reads no more than `count`. */
INLINE Codes load_last_keys(GLOBAL const StoredKey *keys, u32 count) {
    EachCode loaded = {0};
    for (u32 lane = 0; lane < MIN(count, (u32)LANES); lane++)
        loaded.lane[lane] = keys[lane];
    return loaded.all;
}

INLINE void prefetch_vector(GLOBAL const StoredKey *keys) {
    UNROLL_FULLY
    for (int i = 0; i < LANES; i += 64 / KEY_BYTES)
        PREFETCH(keys + i);
}

/* ---- Across lanes ---- */

INLINE void transpose_codes(Codes v[LANES]) {
    UNROLL_FULLY
    for (int bit = 0; bit < LANE_BITS; bit++) {
        UNROLL_FULLY
        for (int pair = 0; pair < LANES / 2; pair++) {
            int i = lower_of_pair(pair, bit);
            Codes a = v[i], b = v[i + (1 << bit)];
            v[i] = (Codes)(a.even, b.even);
            v[i + (1 << bit)] = (Codes)(a.odd, b.odd);
        }
    }
}

/* The lesser of each two neighbours: those of `a`, then those of `b`. */
INLINE Codes lesser_neighbours(Codes a, Codes b) {
    Codes even = (Codes)(a.even, b.even), odd = (Codes)(a.odd, b.odd);
    return MIN(even, odd);
}

INLINE Code least_lane(Codes codes) {
    UNROLL_FULLY
    for (int bit = 0; bit < LANE_BITS; bit++)
        codes = lesser_neighbours(codes, codes);
    return codes.s0;
}

/* Lane i gets the least of vector i. */
INLINE Codes least_of_each(Codes v[LANES]) {
    UNROLL_FULLY
    for (int bit = LANE_BITS - 1; bit >= 0; bit--) {
        UNROLL_FULLY
        for (int i = 0; i < LANES / 2; i++)
            if (i < 1 << bit)
                v[i] = lesser_neighbours(v[2 * i], v[2 * i + 1]);
    }
    return v[0];
}

/* ---- Packing ---- */

/* Stores the chosen lanes side by side, and garbage up to a whole vector. */
INLINE void keep_codes(GLOBAL Code *to, Codes codes, u32 chosen) {
#if KEY_BYTES == 8
    to += keep_wide_lanes(to, GLUE(as_, IN_LANES(uint))(codes.lo), chosen & first_lanes(LANES / 2));
    keep_wide_lanes(to, GLUE(as_, IN_LANES(uint))(codes.hi), chosen >> LANES / 2);
#else
    keep_lanes(to, codes, chosen);
#endif
}

#endif
