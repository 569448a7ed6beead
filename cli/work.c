#include "work.h"

#include <inttypes.h>
#include <string.h>

#include "key_type.h"

/* The library's own limit, which also keeps sizes in bytes from overflowing. */
static const uint64_t MAX_PLACES = UINT64_C(1) << 48;

/* ---- Inputs ---- */

/* The library checks that they are in order and in range. */
static bool widen_offsets(const NpyArray *given, NpyArray *offsets, Failure *failure) {
    const NpyHeader *header = &given->header;
    uint64_t count = npy_count(header);
    if (header->kind != NPY_SIGNED && header->kind != NPY_UNSIGNED)
        return FAIL(failure, "offsets must be integers");
    if (header->rank != 1 || count == 0)
        return FAIL(failure, "offsets must be a 1-D array of S+1 positions for S segments");

    /* To the library, no segments means one whole array; so a lone offset is given twice. */
    offsets->header = (NpyHeader){.kind = NPY_UNSIGNED,
                                  .item_size = sizeof(uint64_t),
                                  .rank = 1,
                                  .shape = {count == 1 ? 2 : count}};
    if (!npy_allocate(offsets, failure))
        return false;
    uint64_t *wide = offsets->items;
    wide[1] = npy_bits(given, 0);
    for (uint64_t i = 0; i < count; i++) {
        if (header->kind == NPY_SIGNED && npy_signed(given, i) < 0)
            return FAIL(failure,
                        "offsets must not be negative, but offsets[%" PRIu64 "] is %" PRId64, i,
                        npy_signed(given, i));
        wide[i] = npy_bits(given, i);
    }
    return true;
}

static bool load_offsets(const char *path, Work *work, Failure *failure) {
    if (work->keys.header.rank != 1)
        return FAIL(failure, "--offsets needs a 1-D array to sort, but this one has %d axes",
                    work->keys.header.rank);
    NpyArray given;
    if (!npy_load(path, &given, failure))
        return false;
    bool valid = widen_offsets(&given, &work->offsets, failure);
    work->has_no_segments = npy_count(&given.header) == 1;
    npy_free(&given);
    if (!valid)
        failure->subject = path;
    return valid;
}

static unisort_problem make_problem(const Work *work, const Options *options) {
    const NpyHeader *header = &work->keys.header;
    unisort_problem problem = {
        .size = sizeof problem,
        .operation = options->operation,
        .key_type = key_type_of(header),
        .direction = options->direction,
        .algorithm = options->algorithm,
        .count = npy_count(header),
        .segment_count = options->offsets ? npy_count(&work->offsets.header) - 1 : 0,
        .k = options->k,
        .memory_limit = options->memory_limit,
    };
    /* To the library, rows of no items would be one whole array; so it is given no rows. */
    if (header->rank > 1 && !finds_runs(options->operation))
        problem.row_length = npy_row_length(header) ? npy_row_length(header) : 1;
    if (finds_runs(options->operation)) {
        bool has_counts = options->outputs[RESULT_COUNTS] || !options_name_an_output(options);
        problem.extras = (has_counts ? UNISORT_WITH_COUNTS : 0) |
                         (options->outputs[RESULT_INDICES] ? UNISORT_WITH_INVERSE : 0);
    }
    return problem;
}

/* ---- Results ---- */

static NpyHeader as_numbers(NpyHeader header) {
    header.kind = NPY_SIGNED;
    header.item_size = sizeof(int64_t);
    header.swapped = false;
    return header;
}

static NpyHeader as_list(NpyHeader header, uint64_t length) {
    header.rank = 1;
    header.shape[0] = length;
    return header;
}

/* The shape with one item for each row or segment. */
static NpyHeader one_a_range(const Work *work) {
    NpyHeader header = work->keys.header;
    if (work->problem.segment_count)
        return as_list(header, work->problem.segment_count);
    header.rank -= header.rank > 0;
    return header;
}

static bool add_result(Work *work, Result result, NpyHeader header, Failure *failure) {
    work->results[result].header = header;
    return npy_allocate(&work->results[result], failure);
}

static bool add_top_k(Work *work, Failure *failure) {
    uint64_t k = work->problem.k;
    uint64_t length = npy_row_length(&work->keys.header);
    uint64_t segments = work->problem.segment_count;
    if (!segments && k > length)
        return FAIL(failure, "k is %" PRIu64 ", but the last axis has a length of only %" PRIu64, k,
                    length);
    if (segments && k > MAX_PLACES / segments)
        return FAIL(failure, "k times the number of segments is above the limit of 2^48");
    NpyHeader header = one_a_range(work);
    header.shape[header.rank++] = k;
    return add_result(work, RESULT_MAIN, header, failure) &&
           add_result(work, RESULT_INDICES, as_numbers(header), failure);
}

static bool add_runs(Work *work, Failure *failure) {
    const unisort_problem *problem = &work->problem;
    NpyHeader runs = as_list(work->keys.header, problem->count);
    bool has_counts =
        problem->operation == UNISORT_RUN_LENGTHS || problem->extras & UNISORT_WITH_COUNTS;
    return add_result(work, RESULT_MAIN, runs, failure) &&
           (!has_counts || add_result(work, RESULT_COUNTS, as_numbers(runs), failure)) &&
           (!(problem->extras & UNISORT_WITH_INVERSE) ||
            add_result(work, RESULT_INDICES, as_numbers(work->keys.header), failure));
}

static bool add_distinct_counts(Work *work, Failure *failure) {
    NpyHeader header = as_numbers(one_a_range(work));
    if (!add_result(work, RESULT_MAIN, header, failure))
        return false;
    if (work->problem.count == 0)
        memset(work->results[RESULT_MAIN].items, 0, npy_count(&header) * header.item_size);
    return true;
}

bool work_load(Work *work, const Options *options, Failure *failure) {
    if (!npy_load(options->input, &work->keys, failure) ||
        (options->offsets && !load_offsets(options->offsets, work, failure)))
        return false;
    work->problem = make_problem(work, options);
    switch (options->operation) {
    case UNISORT_SORT:
        return true;
    case UNISORT_ARGSORT:
        return add_result(work, RESULT_MAIN, as_numbers(work->keys.header), failure);
    case UNISORT_TOP_K:
        return add_top_k(work, failure);
    case UNISORT_COUNT_DISTINCT:
        return add_distinct_counts(work, failure);
    default:
        return add_runs(work, failure);
    }
}

unisort_arrays work_arrays(Work *work) {
    unisort_operation operation = work->problem.operation;
    void *main_result = work->results[RESULT_MAIN].items;
    unisort_arrays arrays = {
        .size = sizeof arrays,
        .keys_in = work->keys.items,
        .indices = work->results[RESULT_INDICES].items,
        .offsets = work->offsets.items,
        .counts = work->results[RESULT_COUNTS].items,
        .run_count = finds_runs(operation) ? &work->run_count : NULL,
    };
    if (operation == UNISORT_ARGSORT)
        arrays.indices = main_result;
    else if (operation == UNISORT_COUNT_DISTINCT)
        arrays.counts = main_result;
    else
        arrays.keys_out = operation == UNISORT_SORT ? work->keys.items : main_result;
    return arrays;
}

void work_finish(Work *work) {
    unisort_operation operation = work->problem.operation;
    NpyArray *results = work->results;
    if (operation == UNISORT_SORT) {
        results[RESULT_MAIN] = work->keys;
        work->keys.items = NULL;
    } else if (finds_runs(operation)) {
        results[RESULT_MAIN].header.shape[0] = work->run_count;
        results[RESULT_COUNTS].header.shape[0] = work->run_count;
    } else if (work->has_no_segments && operation != UNISORT_ARGSORT) {
        results[RESULT_MAIN].header.shape[0] = 0;
        results[RESULT_INDICES].header.shape[0] = 0;
    }
}

void work_free(Work *work) {
    npy_free(&work->keys);
    npy_free(&work->offsets);
    for (Result result = 0; result < RESULT_COUNT; result++)
        npy_free(&work->results[result]);
}
