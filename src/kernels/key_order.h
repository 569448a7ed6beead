/* Sign, float format, direction and bit range as run-time numbers, so that kernels are
 * specialised on widths alone. Keys sort as their codes do, which are unsigned and as wide as
 * the key. In that width:
 *
 *     code = key ^ sign_flip ^ (key's top bit is set ? negative_flip : 0)
 *     code = code - rotation               negative NaNs wrap round to above the positive ones
 *     code = min(code, ceiling)            NaNs tie
 *     code = code + (code == minus_zero)   zeros tie; only if ties_zeros
 *     code = (code ^ reverse) & mask
 *
 * For a bare job the ceiling and the mask are all ones and ties_zeros is 0: the map can be undone,
 * and it fixes one order for keys that differ only in their bits. */
#ifndef UNISORT_KERNELS_KEY_ORDER_H
#define UNISORT_KERNELS_KEY_ORDER_H

#include "unisort/scalars.h"

typedef struct KeyOrder {
    u64 sign_flip;     /* the top bit for signed and float keys */
    u64 negative_flip; /* floats: every bit below the top */
    u64 rotation;      /* floats: the number of negative NaNs, so that -inf becomes 0 */
    u64 ceiling;       /* the code of the first NaN, or all ones */
    u64 minus_zero;    /* the code of -0 before it is tied */
    u64 ties_zeros;    /* 1 or 0 */
    u64 reverse;       /* all ones when descending */
    u64 mask;          /* the bits that are compared */
} KeyOrder;

#endif
