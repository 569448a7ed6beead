/* Seeded inputs for benchmarks and tests, in the C that C11, C++ and CUDA device code share.
 *
 * Key i depends on the seed, i and the count alone, so keys can be made in any order, on any
 * number of threads. Floats go through libm: two machines may differ in their last bits. */
#ifndef UNISORT_BENCH_DISTRIBUTIONS_H
#define UNISORT_BENCH_DISTRIBUTIONS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <unisort/unisort.h>

#ifdef __CUDACC__
#define DIST_FUNCTION static inline __host__ __device__
#else
#define DIST_FUNCTION static inline
#endif

typedef enum Distribution {
    DIST_RANDOM,        /* uniform integers, normal floats */
    DIST_CONSTANT,      /* one value */
    DIST_TWO_VALUED,    /* two values */
    DIST_FEW_DISTINCT,  /* 100 values */
    DIST_ZIPF,          /* the k-th commonest value has a share near 1/k */
    DIST_NARROW,        /* only the low third of the bits varies */
    DIST_LOW_ENTROPY,   /* each bit is set one time in 16 */
    DIST_SORTED,        /* ascending */
    DIST_REVERSED,      /* descending */
    DIST_NEARLY_SORTED, /* ascending, with one key in 100 random */
    DIST_HALF_NAN,      /* half NaNs of any sign and payload; for integers, the largest key */
    DIST_CLUSTERS,      /* four tight clusters, with one key in 1,000 far away */
    DIST_PERIODIC,      /* a sample at any power-of-two stride sees one thin slice of the range */
    DIST_LOGNORMAL,     /* positive, with a long tail */
    DIST_ANY_BITS,      /* every bit pattern, NaNs and subnormals too */
    DIST_REPEATED,      /* each random key 100 times in a row */
                        /* The 31-bit keys of the GPU quicksort papers. */
    DIST_PAPER_UNIFORM,
    DIST_PAPER_GAUSSIAN,
    DIST_PAPER_ZERO,
    DIST_PAPER_SORTED,
    DIST_PAPER_BUCKET,
    DIST_PAPER_STAGGERED,
    DIST_COUNT
} Distribution;

static inline const char *dist_name(Distribution distribution) {
    static const char *const names[DIST_COUNT] = {
        "random",       "constant",       "two-valued",     "few-distinct", "zipf",
        "narrow",       "low-entropy",    "sorted",         "reversed",     "nearly-sorted",
        "half-nan",     "clusters",       "periodic",       "lognormal",    "any-bits",
        "repeated",     "paper-uniform",  "paper-gaussian", "paper-zero",   "paper-sorted",
        "paper-bucket", "paper-staggered"};
    return names[distribution];
}

/* DIST_COUNT for a name that is none of the above. */
static inline Distribution dist_from_name(const char *name) {
    int found = 0;
    while (found < DIST_COUNT && strcmp(name, dist_name((Distribution)found)) != 0)
        found++;
    return (Distribution)found;
}

/* ---- Random numbers ---- */

/* SplitMix64's output function. Mixing a draw again gives a further draw. */
DIST_FUNCTION uint64_t dist_mix(uint64_t x) {
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

DIST_FUNCTION uint64_t dist_draw(uint64_t seed, uint64_t i) {
    return dist_mix(dist_mix(seed) + i * 0x9e3779b97f4a7c15U);
}

/* In (0, 1), growing with the draw. */
DIST_FUNCTION double dist_unit(uint64_t draw) {
    return ((double)(draw >> 12) + 0.5) / 4503599627370496.0;
}

DIST_FUNCTION double dist_normal(uint64_t draw) {
    return sqrt(-2 * log(dist_unit(draw))) * cos(6.283185307179586 * dist_unit(dist_mix(draw)));
}

/* ---- Key types ---- */

DIST_FUNCTION bool dist_is_float(unisort_type type) {
    return type >= UNISORT_F16;
}

DIST_FUNCTION bool dist_is_signed_integer(unisort_type type) {
    return type >= UNISORT_I8 && type <= UNISORT_I64;
}

DIST_FUNCTION int dist_width(unisort_type type) {
    if (type == UNISORT_U8 || type == UNISORT_I8)
        return 8;
    if (type == UNISORT_U32 || type == UNISORT_I32 || type == UNISORT_F32)
        return 32;
    return type == UNISORT_U64 || type == UNISORT_I64 || type == UNISORT_F64 ? 64 : 16;
}

DIST_FUNCTION uint64_t dist_all_ones(unisort_type type) {
    return UINT64_MAX >> (64 - dist_width(type));
}

/* The bits of a float near `value`. The 16-bit formats round towards zero and stay finite. */
DIST_FUNCTION uint64_t dist_float_bits(unisort_type type, double value) {
    uint64_t wide = 0;
    memcpy(&wide, &value, sizeof wide);
    if (type == UNISORT_F64)
        return wide;
    if (type == UNISORT_F16) {
        double size = fmin(fabs(value), 65504.0);
        /* Scaling by 2^(15 - 1023) leaves a half's exponent in the double, subnormals included. */
        size = ldexp(size, -1008);
        uint64_t scaled = 0;
        memcpy(&scaled, &size, sizeof scaled);
        return (wide >> 63 << 15) | (scaled >> 42);
    }
    float single = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    return type == UNISORT_F32 ? bits : bits >> 16;
}

DIST_FUNCTION uint64_t dist_infinity(unisort_type type) {
    return type == UNISORT_F16 ? 0x7c00 : dist_float_bits(type, HUGE_VAL);
}

/* ---- Keys ---- */

DIST_FUNCTION uint64_t dist_random_key(unisort_type type, uint64_t draw) {
    return dist_is_float(type) ? dist_float_bits(type, dist_normal(draw))
                               : draw & dist_all_ones(type);
}

/* The key that is above rank / 2^64 of all random keys. */
DIST_FUNCTION uint64_t dist_key_at_rank(unisort_type type, uint64_t rank) {
    if (dist_is_float(type)) {
        /* Tukey's lambda distribution at 0.14 is nearly normal, and its quantiles are simple. */
        double share = dist_unit(rank);
        return dist_float_bits(type, 4.91 * (pow(share, 0.14) - pow(1 - share, 0.14)));
    }
    uint64_t sign = (uint64_t)dist_is_signed_integer(type) << 63;
    return (rank ^ sign) >> (64 - dist_width(type));
}

/* A random rank in the i-th of `count` equal stretches. */
DIST_FUNCTION uint64_t dist_sorted_rank(uint64_t draw, uint64_t i, uint64_t count) {
    uint64_t stretch = UINT64_MAX / count;
    return i * stretch + draw % stretch;
}

DIST_FUNCTION uint64_t dist_reverse_bits(uint64_t x) {
    uint64_t mask = UINT64_MAX;
    for (int shift = 32; shift > 0; shift /= 2) {
        mask ^= mask << shift;
        x = ((x >> shift) & mask) | ((x & mask) << shift);
    }
    return x;
}

/* The `which`-th of a seed's pool of random keys. */
DIST_FUNCTION uint64_t dist_pooled_key(unisort_type type, uint64_t seed, uint64_t which) {
    return dist_random_key(type, dist_draw(~seed, which));
}

DIST_FUNCTION uint64_t dist_key_near(unisort_type type, uint64_t centre, uint64_t draw) {
    return centre ^ (draw >> (64 - dist_width(type) / 3));
}

DIST_FUNCTION uint64_t dist_nan(unisort_type type, uint64_t draw) {
    if (!dist_is_float(type))
        return dist_key_at_rank(type, UINT64_MAX);
    return (draw & dist_all_ones(type)) | dist_infinity(type) | 1;
}

DIST_FUNCTION uint64_t dist_outlier(unisort_type type, uint64_t draw) {
    uint64_t bits = draw & dist_all_ones(type);
    /* Without the exponent's lowest bit, a float is finite. */
    return dist_is_float(type) ? bits & ~(dist_infinity(type) & (0 - dist_infinity(type))) : bits;
}

/* A number below 2^31 as a key. Types too small for it keep its top bits. */
DIST_FUNCTION uint64_t dist_key_from_31_bits(unisort_type type, uint64_t value) {
    if (dist_is_float(type))
        return dist_float_bits(type, type == UNISORT_F16 ? (double)value / 65536 : (double)value);
    return dist_width(type) < 32 ? value >> (32 - dist_width(type)) : value;
}

DIST_FUNCTION uint64_t dist_paper_value(Distribution distribution, uint64_t seed, uint64_t i,
                                        uint64_t count) {
    const uint64_t parts = 128;
    const uint64_t part_width = ((uint64_t)1 << 31) / parts;
    uint64_t draw = dist_draw(seed, i);
    uint64_t part = i * parts / count;
    uint64_t sum = 0;
    switch (distribution) {
    case DIST_PAPER_GAUSSIAN:
        for (int k = 0; k < 4; k++, draw = dist_mix(draw))
            sum += draw >> 33;
        return sum / 4;
    case DIST_PAPER_ZERO:
        return dist_mix(seed) >> 33;
    case DIST_PAPER_SORTED:
        return dist_sorted_rank(draw, i, count) >> 33;
    case DIST_PAPER_BUCKET:
        return (i * parts * parts / count % parts) * part_width + draw % part_width;
    case DIST_PAPER_STAGGERED:
        part = part < parts / 2 ? 2 * part + 1 : 2 * part - parts;
        return part * part_width + draw % part_width;
    default:
        return draw >> 33;
    }
}

/* The bits of key `i` of `count`, in the low dist_width(type) bits of the result. */
DIST_FUNCTION uint64_t dist_key_bits(unisort_type type, Distribution distribution, uint64_t seed,
                                     uint64_t i, uint64_t count) {
    uint64_t draw = dist_draw(seed, i);
    uint64_t choice = dist_mix(~draw);
    switch (distribution) {
    case DIST_RANDOM:
        return dist_random_key(type, draw);
    case DIST_CONSTANT:
        return dist_pooled_key(type, seed, 0);
    case DIST_TWO_VALUED:
        return dist_key_at_rank(type, (dist_mix(seed) >> 1) | (choice << 63));
    case DIST_FEW_DISTINCT:
        return dist_pooled_key(type, seed, choice % 100);
    case DIST_ZIPF:
        return dist_pooled_key(type, seed, (uint64_t)pow((double)count + 1, dist_unit(draw)));
    case DIST_NARROW:
        return dist_key_near(type, dist_pooled_key(type, seed, 0), draw);
    case DIST_LOW_ENTROPY:
        return draw & dist_mix(draw) & choice & dist_mix(choice) & dist_all_ones(type);
    case DIST_SORTED:
        return dist_key_at_rank(type, dist_sorted_rank(draw, i, count));
    case DIST_REVERSED:
        return dist_key_at_rank(type, dist_sorted_rank(draw, count - 1 - i, count));
    case DIST_NEARLY_SORTED:
        return dist_key_at_rank(type, choice % 100 ? dist_sorted_rank(draw, i, count) : draw);
    case DIST_HALF_NAN:
        return choice % 2 ? dist_nan(type, draw) : dist_random_key(type, draw);
    case DIST_CLUSTERS:
        return choice % 1000 ? dist_key_near(type, dist_pooled_key(type, seed, draw % 4), draw)
                             : dist_outlier(type, draw);
    case DIST_PERIODIC:
        return dist_key_at_rank(type, dist_reverse_bits(i) | (draw >> 32));
    case DIST_REPEATED:
        return dist_random_key(type, dist_draw(seed, i / 100));
    case DIST_LOGNORMAL:
        return dist_is_float(type)
                   ? dist_float_bits(type, exp(2 * dist_normal(draw)))
                   : (uint64_t)ldexp(exp(2 * dist_normal(draw)), dist_width(type) / 2 - 2) &
                         dist_all_ones(type);
    case DIST_ANY_BITS:
        return draw & dist_all_ones(type);
    default:
        return dist_key_from_31_bits(type, dist_paper_value(distribution, seed, i, count));
    }
}

/* As dist_key_bits(), but a whole number below `limit`, unless that is 0. */
DIST_FUNCTION uint64_t dist_key_below(unisort_type type, Distribution distribution, uint64_t limit,
                                      uint64_t seed, uint64_t i, uint64_t count) {
    if (limit == 0)
        return dist_key_bits(type, distribution, seed, i, count);
    uint64_t value = (dist_key_bits(UNISORT_U32, distribution, seed, i, count) * limit) >> 32;
    return dist_is_float(type) ? dist_float_bits(type, (double)value) : value & dist_all_ones(type);
}

/* Stores the low `size` bytes of `bits` as item `i` of an aligned array. */
DIST_FUNCTION void dist_store(void *items, size_t size, uint64_t i, uint64_t bits) {
    if (size == 1)
        ((uint8_t *)items)[i] = (uint8_t)bits;
    else if (size == 2)
        ((uint16_t *)items)[i] = (uint16_t)bits;
    else if (size == 4)
        ((uint32_t *)items)[i] = (uint32_t)bits;
    else
        ((uint64_t *)items)[i] = bits;
}

static inline void dist_fill(void *keys, unisort_type type, Distribution distribution,
                             uint64_t seed, uint64_t count) {
    size_t size = (size_t)dist_width(type) / 8;
    for (uint64_t i = 0; i < count; i++)
        dist_store(keys, size, i, dist_key_bits(type, distribution, seed, i, count));
}

/* ---- Ragged segments ---- */

/* 4/U for uniform U, capped at 4 million: most segments are tiny, most items are in long ones. */
DIST_FUNCTION uint64_t dist_segment_length(uint64_t seed, uint64_t segment) {
    return (uint64_t)fmin(4 / dist_unit(dist_draw(dist_mix(seed), segment)), 4e6);
}

/* Cuts `count` items into such segments and returns their number S. `offsets` is NULL, or has room
 * for S + 1 entries. */
static inline uint64_t dist_ragged_offsets(uint64_t *offsets, uint64_t seed, uint64_t count) {
    uint64_t segments = 0;
    for (uint64_t start = 0; start < count; start += dist_segment_length(seed, segments++))
        if (offsets)
            offsets[segments] = start;
    if (offsets)
        offsets[segments] = count;
    return segments;
}

#endif
