/* The key types. */
#ifndef UNISORT_CORE_TYPES_H
#define UNISORT_CORE_TYPES_H

#include <stdbool.h>

#include "unisort/unisort.h"

typedef struct KeyType {
    const char *name;
    uint32_t bytes;
    bool is_signed;
    uint32_t mantissa_bits; /* 0 for integers */
} KeyType;

/* NULL for what is not a type. */
const KeyType *us_key_type(unisort_type type);

#endif
