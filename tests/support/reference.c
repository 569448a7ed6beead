#include "support/reference.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    INSERTION_LENGTH = 8,
    THREAD_ITEMS = 1 << 15, /* shorter work is done before a thread would start */
    MAX_THREADS = 16
};

typedef struct Item {
    union {
        double real;
        int64_t integer;
        uint64_t natural;
    };
    uint32_t position;
} Item;

typedef enum Domain { NATURAL, INTEGER, REAL } Domain;

typedef struct Sorter {
    const unisort_problem *problem;
    const void *keys;
    const uint64_t *bounds;
    size_t key_bytes;
    unsigned begin_bit;
    unsigned end_bit;
    Domain domain;
    Item *items;
    Item *spare;
} Sorter;

/* ---- Keys as numbers ---- */

static double decode_small_float(uint64_t bits, int fraction_bits) {
    const int top_exponent = (1 << (15 - fraction_bits)) - 1;
    const int exponent = (int)(bits >> fraction_bits) & top_exponent;
    const double fraction = ldexp((double)(bits & ((1U << fraction_bits) - 1)), -fraction_bits);
    const int bias = top_exponent / 2;
    double size = ldexp(1 + fraction, exponent - bias);
    if (exponent == 0)
        size = ldexp(fraction, 1 - bias);
    if (exponent == top_exponent)
        size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 ? -size : size;
}

static double decode_float(unisort_type type, uint64_t bits) {
    const union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    if (type == UNISORT_F64)
        return wide.value;
    if (type == UNISORT_F32)
        return single.value;
    return decode_small_float(bits, type == UNISORT_F16 ? 10 : 7);
}

static Sorter make_sorter(const unisort_problem *problem, const void *keys) {
    const unsigned key_bits = (unsigned)dist_width(problem->key_type);
    Sorter sorter = {.problem = problem,
                     .keys = keys,
                     .key_bytes = key_bits / 8,
                     .begin_bit = problem->begin_bit,
                     .end_bit = problem->end_bit ? problem->end_bit : key_bits};
    if (dist_is_float(problem->key_type))
        sorter.domain = REAL;
    else if (dist_is_signed_integer(problem->key_type) && sorter.end_bit == key_bits)
        sorter.domain = INTEGER;
    return sorter;
}

static Item decode(const Sorter *sorter, uint64_t position) {
    const uint64_t bits = load_item(sorter->keys, sorter->key_bytes, position);
    const uint64_t field_at_top = bits >> sorter->begin_bit
                                              << (64 - sorter->end_bit + sorter->begin_bit);
    Item item = {.position = (uint32_t)position};
    if (sorter->domain == REAL)
        item.real = decode_float(sorter->problem->key_type, bits);
    else
        item.natural = field_at_top; /* a multiple of the field's value, signed or not */
    return item;
}

/* ---- Order ---- */

/* Among floats that tie: -0 before +0; positive NaNs by rising bits, then negative ones by
 * falling bits. */
static bool bits_below(const Sorter *sorter, Item a, Item b) {
    const uint64_t a_bits = load_item(sorter->keys, sorter->key_bytes, a.position);
    const uint64_t b_bits = load_item(sorter->keys, sorter->key_bytes, b.position);
    const uint64_t sign = 1ULL << (8 * sorter->key_bytes - 1);
    if (!isnan(a.real) || (a_bits & b_bits & sign))
        return a_bits > b_bits;
    return a_bits < b_bits;
}

static inline bool below(const Sorter *sorter, Item a, Item b) {
    if (sorter->domain == NATURAL)
        return a.natural < b.natural;
    if (sorter->domain == INTEGER)
        return a.integer < b.integer;
    if (islessgreater(a.real, b.real))
        return a.real < b.real;
    if (!isnan(a.real) != !isnan(b.real))
        return isnan(b.real);
    const unisort_operation operation = sorter->problem->operation;
    return (operation == UNISORT_SORT || operation == UNISORT_UNIQUE) && bits_below(sorter, a, b);
}

static inline bool goes_before(const Sorter *sorter, Item a, Item b) {
    return sorter->problem->direction == UNISORT_ASCENDING ? below(sorter, a, b)
                                                           : below(sorter, b, a);
}

bool reference_ties(const unisort_problem *problem, const void *keys, uint64_t a, uint64_t b) {
    const Sorter sorter = make_sorter(problem, keys);
    const Item first = decode(&sorter, a);
    const Item second = decode(&sorter, b);
    if (sorter.domain != REAL)
        return first.natural == second.natural;
    return first.real == second.real || (isnan(first.real) && isnan(second.real));
}

/* ---- Merge sort ---- */

/* Items, or rows or segments, from `begin` to `end`. */
typedef struct Task {
    const Sorter *sorter;
    uint64_t begin;
    uint64_t end;
    unsigned threads;
} Task;

static uint64_t middle_of(Task task) {
    return task.begin + (task.end - task.begin) / 2;
}

static void on_both_halves(void *(*work)(void *), Task task, uint64_t items) {
    Task left = {task.sorter, task.begin, middle_of(task), task.threads / 2};
    Task right = {task.sorter, middle_of(task), task.end, task.threads / 2};
    pthread_t thread;
    const bool started =
        task.threads > 1 && items > THREAD_ITEMS && pthread_create(&thread, NULL, work, &left) == 0;
    work(&right);
    if (started)
        pthread_join(thread, NULL);
    else
        work(&left);
}

static void decode_and_insert(Task task) {
    Item *items = task.sorter->items;
    for (uint64_t next = task.begin; next < task.end; next++) {
        const Item item = decode(task.sorter, next);
        uint64_t hole = next;
        for (; hole > task.begin && goes_before(task.sorter, item, items[hole - 1]); hole--)
            items[hole] = items[hole - 1];
        items[hole] = item;
    }
}

static void merge_halves(Task task) {
    const Sorter sorter = *task.sorter;
    const uint64_t middle = middle_of(task);
    const Item *left = sorter.spare + task.begin;
    const Item *right = sorter.items + middle;
    Item *out = sorter.items + task.begin;
    memcpy(sorter.spare + task.begin, out, (middle - task.begin) * sizeof(Item));
    while (left < sorter.spare + middle) {
        const bool take_right =
            right < sorter.items + task.end && goes_before(&sorter, *right, *left);
        *out++ = *(take_right ? right : left);
        right += take_right;
        left += !take_right;
    }
}

static void *sort_items(void *argument) {
    const Task task = *(Task *)argument;
    if (task.end - task.begin <= INSERTION_LENGTH) {
        decode_and_insert(task);
    } else {
        on_both_halves(sort_items, task, task.end - task.begin);
        merge_halves(task);
    }
    return NULL;
}

/* ---- Shapes ---- */

static void *sort_ranges(void *argument) {
    const Task task = *(Task *)argument;
    Task items = {task.sorter, task.sorter->bounds[task.begin], task.sorter->bounds[task.end],
                  task.threads};
    if (task.end - task.begin > 1)
        on_both_halves(sort_ranges, task, items.end - items.begin);
    else
        sort_items(&items);
    return NULL;
}

bool reference_accepts(const unisort_problem *problem, const uint64_t *offsets) {
    for (uint64_t i = 0; i < problem->segment_count; i++)
        if (offsets[i] > offsets[i + 1] || offsets[i + 1] > problem->count)
            return false;
    return true;
}

List reference_bounds(const unisort_problem *problem, const uint64_t *offsets) {
    List bounds = {0};
    if (problem->segment_count) {
        const bool valid = reference_accepts(problem, offsets);
        for (uint64_t i = 0; i <= problem->segment_count; i++)
            list_add(&bounds, valid ? offsets[i] : 0);
    } else if (problem->row_length) {
        for (uint64_t start = 0; start <= problem->count; start += problem->row_length)
            list_add(&bounds, start);
    } else {
        list_add(&bounds, 0);
        list_add(&bounds, problem->count);
    }
    return bounds;
}

uint32_t *reference_order(const unisort_problem *problem, const void *keys,
                          const uint64_t *offsets) {
    List bounds = reference_bounds(problem, offsets);
    Sorter sorter = make_sorter(problem, keys);
    sorter.bounds = bounds.at;
    sorter.items = allocate(problem->count, sizeof(Item));
    sorter.spare = allocate(problem->count, sizeof(Item));
    for (uint64_t i = 0; i < problem->count; i++)
        sorter.items[i].position = (uint32_t)i;
    Task ranges = {&sorter, 0, bounds.count - 1, MAX_THREADS};
    if (ranges.end && problem->operation != UNISORT_RUN_LENGTHS)
        sort_ranges(&ranges);

    uint32_t *order = allocate(problem->count, sizeof *order);
    for (uint64_t i = 0; i < problem->count; i++)
        order[i] = sorter.items[i].position;
    free(sorter.items);
    free(sorter.spare);
    free(bounds.at);
    return order;
}
