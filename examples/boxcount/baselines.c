/* Both are written to be fast, and are compiled for the machine that builds them. */
#include "baselines.h"

#include <string.h>

enum { MAX_SIDE = 1024, DIGIT_BITS = 10, DIGITS = 3 };

static uint64_t list_keys(const uint8_t *cells, uint32_t side, uint32_t *keys) {
    uint32_t spread[MAX_SIDE] = {0};
    for (uint32_t i = 1; i < side; i++)
        spread[i] = spread[i / 2] << 3 | i % 2;
    uint64_t count = 0;
    for (uint32_t z = 0; z < side; z++) {
        for (uint32_t y = 0; y < side; y++) {
            for (uint32_t x = 0; x < side; x++) {
                keys[count] = spread[x] | spread[y] << 1 | spread[z] << 2;
                count += *cells++;
            }
        }
    }
    return count;
}

static void radix_pass(const uint32_t *from, uint32_t *to, uint64_t count, int shift) {
    enum { BINS = 1 << DIGIT_BITS };
    uint32_t starts[BINS + 1] = {0};
    for (uint64_t i = 0; i < count; i++)
        starts[(from[i] >> shift) % BINS + 1]++;
    for (int bin = 0; bin < BINS; bin++)
        starts[bin + 1] += starts[bin];
    for (uint64_t i = 0; i < count; i++)
        to[starts[(from[i] >> shift) % BINS]++] = from[i];
}

void count_by_sorting(const uint8_t *cells, uint32_t side, void *scratch, uint64_t *boxes) {
    uint32_t *keys[2] = {scratch, (uint32_t *)scratch + (uint64_t)side * side * side};
    uint64_t count = list_keys(cells, side, keys[0]), splits[MAX_LEVELS] = {0};
    for (int digit = 0; digit < DIGITS; digit++)
        radix_pass(keys[digit % 2], keys[1 - digit % 2], count, digit * DIGIT_BITS);
    const uint32_t *sorted = keys[DIGITS % 2];
    for (uint64_t i = 1; i < count; i++)
        splits[(31 - __builtin_clz(sorted[i] ^ sorted[i - 1])) / 3]++;
    int level = __builtin_ctz(side);
    for (boxes[level] = count > 0; level > 0; level--)
        boxes[level - 1] = boxes[level] + splits[level - 1];
}

/* Counts four rows of cells and ORs them into one of half the length, two cells at a time. */
static uint32_t halve_rows(const uint8_t *restrict rows, uint64_t side, uint8_t *restrict half) {
    uint16_t count = 0;
    for (uint64_t x = 0; x < side / 2; x++) {
        uint16_t any = 0, sums = 0;
        for (int row = 0; row < 4; row++) {
            uint16_t pair;
            memcpy(&pair, rows + (row / 2 * side + row % 2) * side + 2 * x, sizeof pair);
            any |= pair;
            sums += pair;
        }
        count += (sums >> 8) + (sums & 0xff);
        half[x] = any != 0;
    }
    return count;
}

void count_by_pyramid(const uint8_t *cells, uint32_t side, void *scratch, uint64_t *boxes) {
    uint8_t *next = scratch;
    for (uint64_t length = side; length > 1; length /= 2, boxes++) {
        const uint8_t *level = next;
        *boxes = 0;
        for (uint64_t z = 0; z < length; z += 2) {
            for (uint64_t y = 0; y < length; y += 2, next += length / 2)
                *boxes += halve_rows(cells + (z * length + y) * length, length, next);
        }
        cells = level;
    }
    *boxes = *cells;
}
