/* cmocka, and the small tools that every test needs. */
#ifndef UNISORT_TESTS_BASICS_H
#define UNISORT_TESTS_BASICS_H

/* cmocka.h needs these four first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "distributions.h"
#include "unisort/unisort.h"

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The exit status that Meson reports as a skip. */
enum { EXIT_SKIPPED = 77 };

#define assert_ok(call) assert_status_at((call), UNISORT_OK, "", __FILE__, __LINE__)

/* The call fails with `status`, and a message of one line that holds `words`. */
#define assert_error(call, status, words)                                                          \
    assert_status_at((call), status, words, __FILE__, __LINE__)

void assert_status_at(unisort_status found, unisort_status wanted, const char *words,
                      const char *file, int line);

/* Zeroed memory, never NULL. */
void *allocate(size_t count, size_t size);

/* Seeded random numbers; any value of `state` is a seed. */
typedef struct Dice {
    uint64_t state;
} Dice;

uint64_t roll_bits(Dice *dice);
uint64_t roll_below(Dice *dice, uint64_t limit);
bool roll_one_in(Dice *dice, uint64_t chances);
/* From 1 to `most`, with every order of magnitude equally likely. */
uint64_t roll_length(Dice *dice, uint64_t most);
void roll_bytes(Dice *dice, void *to, size_t bytes);

/* A list of numbers that grows. It starts zeroed, and its user frees `at`. */
typedef struct List {
    uint64_t *at;
    size_t count;
    size_t capacity;
} List;

void list_add(List *list, uint64_t number);

/* Copies of a fixed size compile to one move. */
static inline void copy_item(void *to, const void *from, size_t item_bytes) {
    if (item_bytes == 4)
        memcpy(to, from, 4);
    else if (item_bytes == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, item_bytes);
}

/* Unsigned items of 1 to 8 bytes, at any alignment, on a little-endian host. */
static inline uint64_t load_item(const void *items, size_t item_bytes, uint64_t position) {
    uint64_t item = 0;
    copy_item(&item, (const char *)items + position * item_bytes, item_bytes);
    return item;
}

static inline void store_item(void *items, size_t item_bytes, uint64_t position, uint64_t item) {
    copy_item((char *)items + position * item_bytes, &item, item_bytes);
}

#endif
