#include "suite.h"
#include "support/reference.h"

enum { GUARD_BYTES = 65, GUARD = 0xa5 };

int rank_in(MPI_Comm comm) {
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm) {
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

Recipe pairs_recipe(uint64_t count) {
    return (Recipe){.problem = {.size = sizeof(unisort_problem),
                                .operation = UNISORT_SORT_PAIRS,
                                .key_type = UNISORT_U32,
                                .value_size = 4,
                                .count = count},
                    .in_place = {true, true}};
}

static unisort_mpi_share part_held(const Recipe *recipe, int rank, int ranks) {
    uint64_t total = recipe->problem.count;
    Dice dice = {recipe->seed};
    unisort_mpi_share part = {0};
    for (int r = 0; r <= rank; r++) {
        part.first += part.count;
        uint64_t left = total - part.first;
        if (r == ranks - 1 || recipe->layout == ALL_ON_FIRST)
            part.count = left;
        else if (recipe->layout == EVEN)
            part.count = total / (uint64_t)ranks;
        else if (recipe->layout == RAGGED)
            part.count = roll_one_in(&dice, 4) ? 0 : roll_below(&dice, left + 1);
    }
    return part;
}

static char *guarded(size_t bytes) {
    char *block = allocate(bytes + 2 * GUARD_BYTES, 1);
    memset(block, GUARD, bytes + 2 * GUARD_BYTES);
    return block + GUARD_BYTES;
}

static void assert_guarded(const char *items, size_t bytes) {
    for (size_t i = 0; i < GUARD_BYTES; i++) {
        assert_int_equal((unsigned char)items[bytes + i], GUARD);
        assert_int_equal((unsigned char)(items - GUARD_BYTES)[i], GUARD);
    }
}

/* Of the array that `in` names. */
static uint64_t length_of_input(const Spread *spread, int c) {
    bool needs_room = spread->recipe.in_place[c] && spread->room > spread->held.count;
    return needs_room ? spread->room : spread->held.count;
}

static void add_column(Spread *spread, int c, size_t item_bytes) {
    const Recipe *recipe = &spread->recipe;
    const unisort_problem *problem = &recipe->problem;
    Column *column = &spread->columns[c];
    column->item_bytes = item_bytes;
    column->whole = allocate(problem->count, item_bytes);
    if (c == 1) {
        roll_bytes(&(Dice){recipe->seed}, column->whole, problem->count * item_bytes);
    } else {
        dist_fill(column->whole, problem->key_type, recipe->distribution, recipe->seed,
                  problem->count);
        /* For floats these are the two zeros, which tie in pairs. */
        for (uint64_t i = 0; recipe->seed % 3 == 1 && i < problem->count; i += 3)
            store_item(column->whole, item_bytes, i, i % 2 << (8 * item_bytes - 1));
    }
    column->in = guarded(length_of_input(spread, c) * item_bytes);
    column->out = recipe->in_place[c] ? column->in : guarded(spread->room * item_bytes);
    memcpy(column->in, column->whole + spread->held.first * item_bytes,
           spread->held.count * item_bytes);
}

Spread spread_make(const Recipe *recipe, MPI_Comm comm) {
    int rank = rank_in(comm);
    int ranks = size_of(comm);
    Spread spread = {
        .recipe = *recipe,
        .comm = comm,
        .held = part_held(recipe, rank, ranks),
        .problem = recipe->problem,
        .room = unisort_mpi_share_of(recipe->problem.count, rank, ranks).count + recipe->extra_room,
        .message_bytes = INT32_MAX,
        .report.size = sizeof spread.report,
    };
    spread.problem.count = spread.held.count;
    add_column(&spread, 0, unisort_type_size(recipe->problem.key_type));
    if (recipe->problem.operation == UNISORT_SORT_PAIRS)
        add_column(&spread, 1, recipe->problem.value_size);
    spread.arrays = (unisort_arrays){.size = sizeof spread.arrays,
                                     .keys_in = spread.columns[0].in,
                                     .keys_out = spread.columns[0].out,
                                     .values_in = spread.columns[1].in,
                                     .values_out = spread.columns[1].out};
    return spread;
}

void spread_free(Spread *spread) {
    for (Column *column = spread->columns; column < spread->columns + 2 && column->in; column++) {
        if (column->out != column->in)
            free(column->out - GUARD_BYTES);
        free(column->in - GUARD_BYTES);
        free(column->whole);
    }
}

unisort_status spread_sort(Spread *spread) {
    int blocks = spies.blocks;
    unisort_status status =
        us_mpi_sort(&spread->problem, &spread->arrays, spread->room, spread->device, spread->comm,
                    &spread->report, spread->message_bytes);
    assert_int_equal(spies.blocks, blocks);
    return status;
}

static void assert_input_intact(const Spread *spread, const Column *column) {
    assert_memory_equal(column->in, column->whole + spread->held.first * column->item_bytes,
                        spread->held.count * column->item_bytes);
}

void assert_inputs_intact(const Spread *spread) {
    for (int c = 0; c < 2 && spread->columns[c].in; c++)
        assert_input_intact(spread, &spread->columns[c]);
}

/* The shares follow each other, cover the array, and differ by at most one item. */
static void assert_shares_are_equal(const Spread *spread) {
    unisort_mpi_share share = spread->report.share;
    uint64_t total = spread->recipe.problem.count;
    uint64_t ranks = (uint64_t)size_of(spread->comm);
    assert_in_range(share.count, total / ranks, (total + ranks - 1) / ranks);
    uint64_t end;
    MPI_Scan(&share.count, &end, 1, MPI_UINT64_T, MPI_SUM, spread->comm);
    assert_int_equal(share.first + share.count, end);
    if (rank_in(spread->comm) == (int)ranks - 1)
        assert_int_equal(end, total);
}

void assert_sorted(const Spread *spread) {
    assert_shares_are_equal(spread);
    unisort_mpi_share share = spread->report.share;
    uint32_t *order = reference_order(&spread->recipe.problem, spread->columns[0].whole, NULL);
    for (int c = 0; c < 2 && spread->columns[c].in; c++) {
        const Column *column = &spread->columns[c];
        size_t size = column->item_bytes;
        for (uint64_t i = 0; i < share.count; i++)
            assert_memory_equal(column->out + i * size,
                                column->whole + order[share.first + i] * size, size);
        assert_guarded(column->in, length_of_input(spread, c) * size);
        if (column->out != column->in) {
            assert_guarded(column->out, spread->room * size);
            assert_input_intact(spread, column);
        }
    }
    free(order);
}
