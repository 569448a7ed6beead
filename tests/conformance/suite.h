/* What the conformance tests share: the device under test, how hard to try, and drawing cases.
 *
 * A test fixes what it is about and draws the rest of each case at random, so that every sweep
 * also varies the type, operation, direction, data, placement and alignment. */
#ifndef UNISORT_TESTS_SUITE_H
#define UNISORT_TESTS_SUITE_H

#include "core/planner.h"
#include "support/profiles.h"
#include "support/trial.h"

#define F32_ONE 0x3f800000U
#define F32_SIGN 0x80000000U
#define F32_INFINITY 0x7f800000U
#define F32_NAN 0x7fc00000U

/* Names a variant of the kernels. Indices, bit ranges and values of odd sizes count as 4 bytes,
 * and so does the inverse of unique. */
typedef struct Widths {
    uint32_t key_bytes;
    uint32_t value_bytes;
} Widths;

enum { MAX_WIDTHS = 12 };

typedef struct Effort {
    const char *name;
    uint64_t usual_items; /* the most in a case whose length is not its point */
    uint64_t max_length;  /* up to which changes of method are sought */
    uint64_t large_items; /* of the few largest cases; 0 for none */
    unsigned random_cases;
    bool sweeps; /* whether to go beyond a few cases for each method */
} Effort;

typedef enum Shape { SHAPE_ARRAY, SHAPE_ROWS, SHAPE_SEGMENTS, SHAPE_COUNT } Shape;

/* What has solvers of its own. Most tests run once for each, and draw only cases of that family. */
typedef enum Family {
    FAMILY_SORT,
    FAMILY_TOP_K,
    FAMILY_RUNS,
    FAMILY_QUICKSORT,
    FAMILY_ODD_EVEN,
    FAMILY_COUNT
} Family;

typedef struct Suite {
    Family family;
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

/* Sets of families. */
enum {
    FOR_RADIX = 1 << FAMILY_SORT,
    FOR_TOP_K = 1 << FAMILY_TOP_K,
    FOR_RUNS = 1 << FAMILY_RUNS,
    FOR_QUICKSORT = 1 << FAMILY_QUICKSORT,
    FOR_SORTS = FOR_RADIX | FOR_QUICKSORT | 1 << FAMILY_ODD_EVEN,
    FOR_ALL = FOR_SORTS | FOR_TOP_K | FOR_RUNS
};

typedef struct Test {
    struct CMUnitTest test;
    unsigned families;
} Test;

typedef struct Tests {
    const Test *at;
    size_t count;
} Tests;

extern const Tests known_fault_tests, method_tests, feature_tests, top_k_tests, run_tests,
    chunk_tests;

/* A test's first and last lines. One that ends with no case run is skipped. */
Suite *begin_test(void **state);
Suite *begin_sweep(void **state);
void end_test(const Suite *suite);

bool has_wanted_widths(const Suite *suite, const unisort_problem *problem);

/* Fits the case to its shape and runs it, unless its widths were left out. Fails the test if
 * anything is wrong. */
void check(Suite *suite, const Case *what);
void check_shape(Suite *suite, Case what, Shape shape, uint64_t length);
void check_any_shape(Suite *suite, Case what);
/* As one array, of the lengths on both sides of each change of method. */
void check_round_each_change(Suite *suite, Case what);

/* Asserts that the reference expects just these items in an output. */
void assert_answer(const Case *what, Slot slot, const uint64_t *items, size_t count);

/* ---- Families (families.c) ---- */

extern const char *const family_names[FAMILY_COUNT];

/* Makes it a suite of this family, and drops the widths that the family does not have. */
void enter_family(Suite *suite, Family family);

typedef struct Operations {
    unisort_operation first;
    unisort_operation last;
} Operations;

unisort_algorithm algorithm_of(Family family);
Operations operations_of(Family family);
unisort_operation draw_operation(Suite *suite);

/* The algorithm, and an operation of these widths with all that it needs. */
void draw_task(Suite *suite, Case *what, Widths widths);

/* The nearest problem that its shape allows: k is at most a row's length, unique of several ranges
 * counts their distinct keys, and rows too long for odd-even are cut into shorter ones. */
unisort_problem fit_to_shape(const Suite *suite, unisort_problem problem);

/* ---- Drawing cases (draw.c) ---- */

/* Everything but the shape. */
Case draw_case_of(Suite *suite, Widths widths);
Case draw_case(Suite *suite);
/* Now and then with a bit range, or values of an odd size. */
Case draw_any_case(Suite *suite);
/* A CPU compiles its kernels for each pair of sizes. So each key width takes only every fourth
 * value size, and the seed says which. */
uint32_t nth_value_size(const Suite *suite, unisort_type key_type, uint64_t nth);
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
/* The same for the k of a problem whose shape is set, up to `most`. */
List method_changes_in_k(const Suite *suite, const unisort_problem *problem, uint64_t most);

#endif
