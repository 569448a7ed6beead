/* Squeezes codes into a few bits, keeping their order. Bits that never vary are dropped, and so is
 * the empty stretch in the middle, which for floats holds most of the exponents. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SCALE_H
#define UNISORT_BACKEND_OPENCL_CPU_SCALE_H

#include "backend_opencl/cpu/item.h"
#include "backend_opencl/cpu/layout.h"

enum { FOLDED_CODES = 64 };

typedef struct Span {
    Code first;
    Code last;
} Span;

/* The first and the last code met on counting up from `start` and wrapping round. */
FUNCTION Span span_from(GLOBAL const Code *codes, size_t count, Code start) {
    Code nearest = ~(Code)0, farthest = 0;
    size_t whole = count / FOLDED_CODES * FOLDED_CODES;
    FOLDING_LOOP
    for (size_t i = 0; i < whole; i++) {
        nearest = MIN(nearest, (Code)(codes[i] - start));
        farthest = MAX(farthest, (Code)(codes[i] - start));
    }
    /* Some codes are met twice, which spares a loop that takes them one by one. */
    VECTOR_LOOP
    for (size_t i = count - MIN(count, (size_t)FOLDED_CODES); i < count; i++) {
        nearest = MIN(nearest, (Code)(codes[i] - start));
        farthest = MAX(farthest, (Code)(codes[i] - start));
    }
    return (Span){nearest + start, farthest + start};
}

/* Maps `codes` to numbers of at most `bits` bits. Codes up to `margin` beyond them are told apart
 * from them too. */
INLINE Scale fit_scale(GLOBAL const Code *codes, size_t count, u32 bits, Code margin,
                       bool finds_gap) {
    Span all = span_from(codes, count, 0);
    Scale scale = {.low = all.first - MIN(all.first, margin),
                   .gap_begin = all.last,
                   .gap_end = all.last,
                   .high = all.last + MIN((Code)~all.last, margin)};
    if (finds_gap && (all.last - all.first) >> bits) {
        Span round_gap = span_from(codes, count, all.first + (all.last - all.first) / 2 + 1);
        scale.gap_begin = round_gap.last;
        scale.gap_end = round_gap.first - 1;
    }
    u32 length = bit_width(scale.high - scale.low - (scale.gap_end - scale.gap_begin));
    scale.shift = MAX(length, bits) - bits;
    return scale;
}

/* Codes outside the scale count as the nearest code below them, or as its lowest. */
INLINE u32 scaled(Code code, Scale scale) {
    Code below = MIN(MAX(code, (Code)scale.low), (Code)scale.gap_begin);
    Code above = MIN(MAX(code, (Code)scale.gap_end), (Code)scale.high);
    return (u32)((below + above - (Code)(scale.low + scale.gap_end)) >> (u32)scale.shift);
}

/* ---- The same a vector at a time, for codes that are all within the scale ---- */

typedef struct Squeeze {
    Code gap_begin;
    Code gap_end;
    Code offset;
    Code rise;
} Squeeze;

/* For a scale of `bits` bits. */
INLINE Squeeze squeeze_for(Scale scale, u32 bits) {
    return (Squeeze){(Code)scale.gap_begin, (Code)scale.gap_end, (Code)(scale.low + scale.gap_end),
                     (Code)(8 * sizeof(Code) - bits - scale.shift)};
}

/* The scaled codes at the top, and below them the bits that the scale has no room for. */
INLINE Codes squeezed(Codes codes, Squeeze squeeze) {
    Codes below = MIN(codes, (Codes)squeeze.gap_begin), above = MAX(codes, (Codes)squeeze.gap_end);
    return (below + above - squeeze.offset) << squeeze.rise;
}

/* The scaled codes above the bits of `mask`, which are clear. */
INLINE Vector make_words(Codes codes, Squeeze squeeze, u32 mask) {
    return top_words(squeezed(codes, squeeze)) & ~mask;
}

#endif
