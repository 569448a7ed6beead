/* The tests of libunisort-mpi. Every rank runs them all, and the first to fail ends the job. */
#ifndef UNISORT_TESTS_MPI_SUITE_H
#define UNISORT_TESTS_MPI_SUITE_H

#include "mpi/sort.h"
#include "support/basics.h"

int run_results(void);
int run_long_messages(int bits);
int run_failures(void);
int run_placement(void);

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);

/* ---- An array that every rank knows whole, and holds a part of ---- */

typedef enum Layout { EVEN, RAGGED, ALL_ON_FIRST, ALL_ON_LAST, LAYOUTS } Layout;

typedef struct Recipe {
    unisort_problem problem; /* of the whole */
    Distribution distribution;
    Layout layout;
    uint64_t seed;
    bool in_place[2]; /* keys, values */
    uint64_t extra_room;
} Recipe;

typedef struct Column {
    size_t item_bytes;
    char *whole;
    char *in; /* at an odd address, as is `out` */
    char *out;
} Column;

typedef struct Spread {
    Recipe recipe;
    MPI_Comm comm;
    unisort_mpi_share held;
    Column columns[2];
    /* The arguments of the sort. */
    unisort_problem problem;
    unisort_arrays arrays;
    uint64_t room;
    const char *device;
    uint64_t message_bytes;
    unisort_mpi_report report;
} Spread;

/* Random pairs of 4 bytes each, in place. */
Recipe pairs_recipe(uint64_t count);

Spread spread_make(const Recipe *recipe, MPI_Comm comm);
void spread_free(Spread *spread);
unisort_status spread_sort(Spread *spread);
void assert_sorted(const Spread *spread);
void assert_inputs_intact(const Spread *spread);

/* ---- What the library's calls meet on their way ---- */

typedef struct Spies {
    /* Counted down by each call; the one that reaches 0 fails. */
    int allocations_left;
    int sorts_left;
    unisort_status sort_failure;
    int blocks; /* allocated and not freed */
    int longest_message;
    /* If set, the host has these devices, and their sorts run on the CPU. */
    const unisort_device_info *devices;
    size_t device_count;
    char sorted_on[16];
} Spies;

extern Spies spies;

#endif
