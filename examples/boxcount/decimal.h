/* Numbers with a decimal point or comma, several times faster than strtod() reads them. */
#ifndef UNISORT_BOXCOUNT_DECIMAL_H
#define UNISORT_BOXCOUNT_DECIMAL_H

#include <stdbool.h>

typedef struct Decimal {
    double value;        /* to within the last bit */
    char mark;           /* '.', ',' or 0 */
    bool may_be_grouped; /* as "1,234" may be a thousand and more */
} Decimal;

/* Whether all of `text` is one finite number. */
bool parse_decimal(const char *text, Decimal *decimal);

#endif
