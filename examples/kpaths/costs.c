#include "costs.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ARC_COUNT_BITS = 32,
    DECIMAL_DIGITS = 19, /* fit in 64 bits */
    SUM_DIGITS = 28,     /* a search adds up to three such sums, in 96 bits */
    PRECISE_DIGITS = 12,
    MAX_PLAIN_DECIMALS = 30, /* more are written with an exponent */
    MIN_MAGNITUDE = -330,    /* below every double */
};

static Wide power_of_ten(int exponent) {
    Wide power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

static int digit_count(u64 number) {
    int count = 0;
    for (; number > 0; number /= 10)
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
        (digits > 0 && (exponent + kept > DBL_MAX_10_EXP || exponent + kept < MIN_MAGNITUDE)))
        return false;

    for (; digits > 0 && digits % 10 == 0; digits /= 10)
        exponent++;
    *decimal = (Decimal){digits, digits > 0 ? (i32)exponent : 0, is_negative && digits > 0};
    return true;
}

/* A cost that is not 0 stays above it, so that a path that costs 0 is known to. */
static Wide units_in(Decimal decimal, Scale *scale) {
    int shift = decimal.exponent - scale->exponent;
    if (shift >= 0 || decimal.digits == 0)
        return decimal.digits * power_of_ten(shift);
    scale->is_rounded = true;
    Wide unit = power_of_ten(-shift > SUM_DIGITS ? SUM_DIGITS : -shift);
    return decimal.digits < unit ? 1 : (decimal.digits + unit / 2) / unit;
}

Scale costs_scale(const Decimal *decimals, u32 count, Cost *costs) {
    int finest = 0, magnitude = MIN_MAGNITUDE;
    for (u32 arc = 0; arc < count; arc++) {
        int own = decimals[arc].exponent + digit_count(decimals[arc].digits);
        if (decimals[arc].digits > 0 && own > magnitude)
            magnitude = own;
        if (decimals[arc].exponent < finest)
            finest = decimals[arc].exponent;
    }
    int finest_that_fits = magnitude + digit_count(count) - SUM_DIGITS;
    Scale scale = {finest > finest_that_fits ? finest : finest_that_fits, false};
    for (u32 arc = 0; arc < count; arc++)
        costs[arc] = cost_of(units_in(decimals[arc], &scale) << ARC_COUNT_BITS | 1);
    return scale;
}

bool cost_is_precise(Cost cost, Scale scale) {
    Wide units = wide_of(cost) >> ARC_COUNT_BITS;
    return !scale.is_rounded || units == 0 || units >= arcs_in(cost) * power_of_ten(PRECISE_DIGITS);
}

void cost_format(Cost cost, Scale scale, char text[COST_CHARS]) {
    Wide units = wide_of(cost) >> ARC_COUNT_BITS;
    int exponent = units > 0 ? scale.exponent : 0;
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
