#include "core/host_code.h"

#include <string.h>

/* What keys.h needs of a kernel's compiler. Its widest form serves keys of every width. */
#define KEY_BYTES 8
#define VECTOR_BYTES 16
#define __local // NOLINT(bugprone-reserved-identifier)
#define min us_min
#define clz (u32) __builtin_clzll
#include "kernels/keys.h"

static uint64_t at_top(uint64_t bits, uint32_t key_bytes) {
    return bits << 8 * (KEY_BYTES - key_bytes);
}

Coder us_coder(const Job *job) {
    uint64_t numbers[sizeof(KeyOrder) / sizeof(uint64_t)];
    memcpy(numbers, &job->order, sizeof numbers);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        numbers[i] = at_top(numbers[i], job->key_bytes);
    Coder coder = {.key_bytes = job->key_bytes};
    memcpy(&coder.order, numbers, sizeof numbers);
    return coder;
}

uint64_t us_code_at(const Coder *coder, const void *keys, uint64_t position) {
    uint64_t key = 0; /* little-endian, as every device is */
    memcpy(&key, (const char *)keys + position * coder->key_bytes, coder->key_bytes);
    return order_code(coder->order, at_top(key, coder->key_bytes));
}
