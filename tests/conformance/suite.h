/* What the conformance tests share: the device under test, how hard to try, and drawing cases.
 *
 * A test fixes what it is about and draws the rest of each case at random, so that every sweep
 * also varies the type, operation, direction, data, placement and alignment. */
#ifndef UNISORT_TESTS_SUITE_H
#define UNISORT_TESTS_SUITE_H

#include "core/planner.h"
#include "support/profiles.h"
#include "support/trial.h"

/* Names a variant of the kernels. Indices, bit ranges and values of odd sizes count as 4 bytes. */
typedef struct Widths {
    uint32_t key_bytes;
    uint32_t value_bytes;
} Widths;

enum { MAX_WIDTHS = 12 };

typedef struct Effort {
    const char *name;
    bool sweeps;          /* whether to go beyond a few cases for each method */
    uint64_t usual_items; /* the most in a case whose length is not its point */
    uint64_t max_length;  /* up to which changes of method are sought */
    uint64_t large_items; /* of the few largest cases; 0 for none */
    unsigned random_cases;
} Effort;

typedef enum Shape { SHAPE_ARRAY, SHAPE_ROWS, SHAPE_SEGMENTS, SHAPE_COUNT } Shape;

typedef struct Suite {
    const Effort *effort;
    Widths widths[MAX_WIDTHS];
    size_t width_count;
    uint64_t seed;
    bool verbose;

    const char *device;
    const Profile *profile;
    unisort_context *context;
    Capabilities caps;

    /* Each test has its own, so that it runs the same cases alone as among others. */
    Dice dice;
    List offsets; /* of the latest case in segments */
    unsigned cases_run;
    uint64_t items_sorted;
    double started;
} Suite;

/* ---- Tests (check.c) ---- */

typedef struct Tests {
    const struct CMUnitTest *at;
    size_t count;
} Tests;

extern const Tests known_fault_tests, method_tests, feature_tests;

/* A test's first and last lines. One that ends with no case run is skipped. */
Suite *begin_test(void **state);
Suite *begin_sweep(void **state);
void end_test(const Suite *suite);

/* Runs the case unless its widths were left out, and fails the test if anything is wrong. */
void check(Suite *suite, const Case *what);

/* ---- Drawing cases (draw.c) ---- */

/* Everything but the shape. */
Case draw_case_of(Suite *suite, Widths widths);
Case draw_case(Suite *suite);
/* Only what the planner never sees. */
void draw_data(Suite *suite, Case *what);
Widths widths_of(const unisort_problem *problem);
void set_operation(Suite *suite, Case *what, unisort_operation operation, uint32_t value_size);
void set_bit_range(Case *what, uint32_t begin_bit, uint32_t end_bit);

/* Makes `length` the length of the array, of each of several rows, or of the longest segment. */
void set_shape(Suite *suite, Case *what, Shape shape, uint64_t length);
/* Any shape, of at most about `items` items. */
void draw_shape(Suite *suite, Case *what, uint64_t items);
/* These segments in a random order, sometimes with items before and after them. */
void set_segments(Suite *suite, Case *what, List *lengths);

/* ---- Asking the planner (lengths.c) ---- */

/* The rising lengths, up to the effort's limit, whose method is not that of one item fewer. */
List method_changes(const Suite *suite, const unisort_problem *problem, Shape shape);

#endif
