#include "decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/* Adds digits to `whole` while they fit, and counts those that do not. */
static const char *take_digits(const char *text, uint64_t *whole, long *dropped) {
    for (; is_digit(*text); text++) {
        if (*whole < UINT64_MAX / 10)
            *whole = *whole * 10 + (uint64_t)(*text - '0');
        else
            ++*dropped;
    }
    return text;
}

static long double power_of_ten(long exponent) {
    static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,
                                         1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L,
                                         1e16L, 1e17L, 1e18L, 1e19L, 1e20L, 1e21L, 1e22L, 1e23L};
    return exponent < (long)(sizeof powers / sizeof *powers) ? powers[exponent]
                                                             : powl(10, exponent);
}

bool parse_decimal(const char *text, Decimal *decimal) {
    bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    uint64_t whole = 0;
    long exponent = 0, decimals = 0;
    const char *at = take_digits(text, &whole, &exponent);
    long leading = at - text;
    decimal->mark = (char)(*at == '.' || *at == ',' ? *at : 0);
    if (decimal->mark) {
        const char *fraction = at + 1;
        at = take_digits(fraction, &whole, &exponent);
        decimals = at - fraction;
    }
    decimal->may_be_grouped = decimals == 3 && leading >= 1 && leading <= 3 && *text != '0' && !*at;
    if ((*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        char *end;
        exponent += (long)fmax(-1e4, fmin((double)strtol(at + 1, &end, 10), 1e4));
        at = end;
    }
    exponent -= decimals;
    long double size =
        exponent < 0 ? whole / power_of_ten(-exponent) : whole * power_of_ten(exponent);
    decimal->value = (double)(is_negative ? -size : size);
    return !*at && leading + decimals > 0 && isfinite(decimal->value);
}
