/* The networks sort narrow words of 32 bits, or wide ones that take two neighbouring lanes. A wide
 * network costs twice as much, but holds a whole 64-bit code, or a 32-bit one with its position. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_WIDTH_H
#define UNISORT_BACKEND_OPENCL_CPU_WIDTH_H

#include "backend_opencl/cpu/item.h"

/* The logarithm of the lanes that a word takes. */
typedef enum Width { NARROW, WIDE } Width;

/* Only AVX-512 has a minimum of 64-bit lanes. Without one a wide network costs four times as much
 * as a narrow one, which only the ties of 64-bit keys outweigh. */
#define HAS_WIDE_MINIMUM (VECTOR_BYTES == 64)
#define HAS_WIDE_CODES (KEY_BYTES == 8 && MAY_BE_BARE)
#define HAS_WIDE_PAIRS (KEY_BYTES == 4 && !MAY_BE_BARE && HAS_WIDE_MINIMUM)

/* Compiles a statement for each width that the program uses, with `width` as a constant. */
#define WITH_WIDTH(chosen, statement)                                                              \
    do {                                                                                           \
        if ((HAS_WIDE_CODES || HAS_WIDE_PAIRS) && (chosen) == WIDE) {                              \
            const Width width = WIDE;                                                              \
            statement;                                                                             \
        } else {                                                                                   \
            const Width width = NARROW;                                                            \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

#if VECTOR_BYTES == 64
typedef ulong8 Wide;
#define AS_WIDE as_ulong8
#define AS_VECTOR as_uint16
#else
typedef ulong4 Wide;
#define AS_WIDE as_ulong4
#define AS_VECTOR as_uint8
#endif

enum { WIDE_LANES = LANES / 2 };

INLINE Vector lower_words(Vector a, Vector b, Width width) {
    return width == WIDE ? AS_VECTOR(MIN(AS_WIDE(a), AS_WIDE(b))) : MIN(a, b);
}

INLINE Vector higher_words(Vector a, Vector b, Width width) {
    return width == WIDE ? AS_VECTOR(MAX(AS_WIDE(a), AS_WIDE(b))) : MAX(a, b);
}

#endif
