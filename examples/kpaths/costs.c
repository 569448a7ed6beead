#include "costs.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    ARC_COUNT_BITS = 32,
    DECIMAL_DIGITS = 19,     /* fit in 64 bits */
    SUM_DIGITS = 28,         /* a search adds up to three such sums, in 96 bits */
    MAX_PLAIN_DECIMALS = 30, /* more are written with an exponent */
    MIN_MAGNITUDE = -330,    /* below every double */
    MAX_MAGNITUDE = DBL_MAX_10_EXP + 1,
};

static Wide power_of_ten(int exponent) {
    Wide power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

static int digit_count(Wide number) {
    int count = 0;
    for (Wide power = 1; power <= number; power *= 10)
        count++;
    return count;
}

bool decimal_parse(const char *text, Decimal *decimal) {
    bool is_negative = *text == '-', has_mark = false, has_digits = false;
    text += *text == '-' || *text == '+';
    u64 digits = 0;
    long exponent = 0;
    int kept = 0;
    for (;; text++) {
        if ((*text == '.' || *text == ',') && !has_mark) {
            has_mark = true;
            continue;
        }
        if (!isdigit((unsigned char)*text))
            break;
        has_digits = true;
        exponent += (kept == DECIMAL_DIGITS) - has_mark;
        if (kept < DECIMAL_DIGITS) {
            digits = 10 * digits + (u64)(*text - '0');
            kept += digits > 0;
        }
    }
    if (tolower((unsigned char)*text) == 'e' && text[1] != '\0') {
        char *end;
        long power = strtol(text + 1, &end, 10);
        if (power < INT16_MIN || power > INT16_MAX)
            return false;
        exponent += power;
        text = end;
    }
    if (!has_digits || *text != '\0' ||
        (digits > 0 && (exponent + kept > MAX_MAGNITUDE || exponent + kept < MIN_MAGNITUDE)))
        return false;

    for (; digits > 0 && digits % 10 == 0; digits /= 10)
        exponent++;
    *decimal = (Decimal){digits, digits > 0 ? (i32)exponent : 0, is_negative && digits > 0};
    return true;
}

/* The powers of ten between which some costs' digits lie. */
typedef struct Range {
    int finest, magnitude;
} Range;

static int magnitude_of(Decimal decimal) {
    return decimal.digits > 0 ? decimal.exponent + digit_count(decimal.digits) : MIN_MAGNITUDE;
}

static Range widened(Range range, Decimal decimal) {
    return (Range){MIN(range.finest, decimal.exponent),
                   MAX(range.magnitude, magnitude_of(decimal))};
}

static Scale scale_for(Range range, u32 count) {
    int finest_that_fits = range.magnitude + digit_count(count) - SUM_DIGITS;
    return (Scale){MAX(range.finest, finest_that_fits), range.finest < finest_that_fits};
}

static Wide units_in(Decimal decimal, Scale scale) {
    int shift = decimal.exponent - scale.exponent;
    if (shift >= 0)
        return decimal.digits * power_of_ten(shift);
    Wide unit = power_of_ten(MIN(-shift, SUM_DIGITS));
    return (decimal.digits + unit / 2) / unit;
}

static Decimal capped(Decimal decimal, int ceiling) {
    return magnitude_of(decimal) > ceiling ? (Decimal){1, ceiling, false} : decimal;
}

/* A cost that is not 0 stays above it, so that a path that costs 0 is known to. */
Scale costs_scale(const Decimal *decimals, u32 count, int ceiling, Cost *costs) {
    Range range = {0, MIN_MAGNITUDE};
    for (u32 arc = 0; arc < count; arc++)
        range = widened(range, capped(decimals[arc], ceiling));
    Scale scale = scale_for(range, count);
    for (u32 arc = 0; arc < count; arc++) {
        Wide units = units_in(capped(decimals[arc], ceiling), scale);
        costs[arc] = cost_of(MAX(units, decimals[arc].digits > 0) << ARC_COUNT_BITS | 1);
    }
    return scale;
}

bool cost_is_coarse(Cost cost, Scale scale) {
    Wide units = wide_of(cost) >> ARC_COUNT_BITS;
    return scale.is_rounded && units > 0 && units < power_of_ten(DBL_DIG);
}

Total total_of(const Decimal *decimals, const u32 *arcs, u32 count) {
    Range range = {0, MIN_MAGNITUDE};
    for (u32 i = 0; i < count; i++)
        range = widened(range, decimals[arcs[i]]);
    Scale scale = scale_for(range, count);
    Total total = {0, scale.exponent};
    for (u32 i = 0; i < count; i++)
        total.units += units_in(decimals[arcs[i]], scale);
    return total;
}

int total_ceiling(Total total) {
    return total.units > 0 ? total.exponent + digit_count(total.units) : MIN_MAGNITUDE;
}

void total_format(Total total, char text[COST_CHARS]) {
    Wide units = total.units;
    int exponent = units > 0 ? total.exponent : 0;
    for (; exponent != 0 && units % 10 == 0; units /= 10)
        exponent++;
    int decimals = exponent < 0 && -exponent <= MAX_PLAIN_DECIMALS ? -exponent : 0;

    char plain[COST_CHARS / 2] = "", *first = &plain[sizeof plain - 1];
    for (int place = 0; units > 0 || place <= decimals; place++, units /= 10) {
        if (place == decimals && place > 0)
            *--first = '.';
        *--first = (char)('0' + (int)(units % 10));
    }
    if (exponent + decimals == 0)
        snprintf(text, COST_CHARS, "%s", first);
    else
        snprintf(text, COST_CHARS, "%se%d", first, exponent);
}
