/* Costs as exact decimals, from their text to the searches' integers and back. */
#ifndef UNISORT_KPATHS_COSTS_H
#define UNISORT_KPATHS_COSTS_H

#include <stdbool.h>

#include "layout.h"

enum { COST_CHARS = 80, NO_CEILING = 1000 };

/* digits * 10^exponent */
typedef struct Decimal {
    u64 digits; /* the first 19 */
    i32 exponent;
    bool is_negative;
} Decimal;

typedef struct Scale {
    i32 exponent;    /* costs count in units of 10^exponent */
    bool is_rounded; /* some have finer digits than that */
} Scale;

/* A Cost, for the host's arithmetic. */
typedef unsigned __int128 Wide;

static inline Wide wide_of(Cost cost) {
    return (Wide)cost.high << 64 | cost.low;
}

static inline Cost cost_of(Wide wide) {
    return (Cost){(u64)(wide >> 64), (u64)wide};
}

static inline u32 arcs_in(Cost cost) {
    return (u32)cost.low;
}

/* Takes 12, -0.5, 1.5e-3 and 2,5, within the range of a double. */
bool decimal_parse(const char *text, Decimal *decimal);

/* units * 10^exponent */
typedef struct Total {
    Wide units;
    i32 exponent;
} Total;

/* Gives the costs of `count` arcs the finest unit in which no sum of them overflows. Those above
 * 10^ceiling count as that. */
Scale costs_scale(const Decimal *decimals, u32 count, int ceiling, Cost *costs);

/* Whether rounding to the scale has left a path's cost with fewer digits than a double has. */
bool cost_is_coarse(Cost cost, Scale scale);

/* The sum of some arcs' costs, in a unit that suits those arcs. */
Total total_of(const Decimal *decimals, const u32 *arcs, u32 count);

/* The exponent of a power of ten above the total. */
int total_ceiling(Total total);

/* As a JSON number. */
void total_format(Total total, char text[COST_CHARS]);

#endif
