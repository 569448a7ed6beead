/* The unisort command. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <unisort/unisort.h>

#include "npy.h"
#include "options.h"
#include "output.h"
#include "preview.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef struct Work {
    NpyArray keys;
    NpyArray offsets; /* uint64 */
    NpyArray indices;
    unisort_problem problem;
} Work;

static bool succeeds(unisort_status status, Failure *failure) {
    return status == UNISORT_OK || FAIL(failure, "%s", unisort_last_error());
}

static bool list_devices(Failure *failure) {
    size_t count = 0;
    if (!succeeds(unisort_device_count(&count), failure))
        return false;
    for (size_t i = 0; i < count; i++) {
        unisort_device_info info = {.size = sizeof info};
        if (!succeeds(unisort_device_get(i, &info), failure))
            return false;
        printf("%-9s %s  %s, %" PRIu32 " compute units, %.1f GiB\n", info.id,
               info.kind == UNISORT_DEVICE_GPU ? "GPU" : "CPU", info.name, info.compute_units,
               (double)info.memory_bytes / (1 << 30));
    }
    return true;
}

static unisort_type key_type_of(const NpyHeader *header) {
    static const unisort_type unsigned_types[] = {
        [1] = UNISORT_U8, [2] = UNISORT_U16, [4] = UNISORT_U32, [8] = UNISORT_U64};
    static const unisort_type signed_types[] = {
        [1] = UNISORT_I8, [2] = UNISORT_I16, [4] = UNISORT_I32, [8] = UNISORT_I64};
    static const unisort_type float_types[] = {
        [2] = UNISORT_F16, [4] = UNISORT_F32, [8] = UNISORT_F64};
    if (header->kind == NPY_FLOAT)
        return float_types[header->item_size];
    return (header->kind == NPY_SIGNED ? signed_types : unsigned_types)[header->item_size];
}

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
    npy_free(&given);
    if (!valid)
        failure->subject = path;
    return valid;
}

static bool load_work(const Options *options, Work *work, Failure *failure) {
    if (!npy_load(options->input, &work->keys, failure) ||
        (options->offsets && !load_offsets(options->offsets, work, failure)))
        return false;
    const NpyHeader *header = &work->keys.header;
    work->problem = (unisort_problem){
        .size = sizeof work->problem,
        .operation = options->command == COMMAND_SORT ? UNISORT_SORT : UNISORT_ARGSORT,
        .key_type = key_type_of(header),
        .direction = options->direction,
        .algorithm = options->algorithm,
        .count = npy_count(header),
        .row_length = header->rank > 1 ? npy_row_length(header) : 0,
        .segment_count = options->offsets ? npy_count(&work->offsets.header) - 1 : 0,
    };
    if (options->command == COMMAND_SORT)
        return true;
    NpyHeader *indices = &work->indices.header;
    *indices = *header;
    indices->kind = NPY_SIGNED;
    indices->item_size = sizeof(int64_t);
    indices->swapped = false;
    return npy_allocate(&work->indices, failure);
}

static bool explain(FILE *stream, const char *device, const unisort_problem *problem,
                    Failure *failure) {
    unisort_context *context = NULL;
    unisort_plan *plan = NULL;
    unisort_device_info info = {.size = sizeof info};
    bool planned = succeeds(unisort_context_create(device, &context), failure) &&
                   succeeds(unisort_context_device(context, &info), failure) &&
                   succeeds(unisort_plan_create(context, problem, &plan), failure);
    if (planned) {
        fprintf(stream, "device: %s (%s)\n%s", info.id, info.name, unisort_plan_describe(plan));
        fflush(stream);
    }
    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
    return planned;
}

static bool sort_file(const Options *options, Work *work, Failure *failure) {
    Output output = {0};
    if ((options->output && !output_prepare(&output, options->output, options->input, failure)) ||
        !load_work(options, work, failure))
        return false;
    FILE *text_stream = output.kind == OUTPUT_STDOUT ? stderr : stdout;
    if (options->explain && !explain(text_stream, options->device, &work->problem, failure))
        return false;

    bool in_place = options->command == COMMAND_SORT;
    unisort_arrays arrays = {
        .size = sizeof arrays,
        .keys_in = work->keys.items,
        .keys_out = in_place ? work->keys.items : NULL,
        .indices = work->indices.items,
        .offsets = work->offsets.items,
    };
    if (!succeeds(unisort_run_host(&work->problem, &arrays, options->device), failure))
        return false;

    const NpyArray *result = in_place ? &work->keys : &work->indices;
    if (!options->output) {
        preview_print(result);
        return true;
    }
    if (!output_begin(&output, failure))
        return false;
    npy_write(output.file, result);
    return output_finish(&output, failure);
}

static bool run(const Options *options, Failure *failure) {
    switch (options->command) {
    case COMMAND_HELP:
        printf("%s", options_help);
        return true;
    case COMMAND_VERSION:
        printf("unisort %s\n", unisort_version());
        return true;
    case COMMAND_DEVICES:
        return list_devices(failure);
    default: {
        Work work = {0};
        bool sorted = sort_file(options, &work, failure);
        npy_free(&work.keys);
        npy_free(&work.offsets);
        npy_free(&work.indices);
        return sorted;
    }
    }
}

static bool flush_stdout(Failure *failure) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL(failure, "cannot write to standard output: %s", strerror(errno));
}

static int report(const Failure *failure, int status) {
    if (failure->subject)
        fprintf(stderr, "unisort: %s: %s\n", failure->subject, failure->cause);
    else
        fprintf(stderr, "unisort: %s\n", failure->cause);
    return status;
}

int main(int argc, char **argv) {
    Options options;
    Failure failure = {0};
    if (!options_parse(argc, argv, &options, &failure))
        return report(&failure, EXIT_USAGE);
    if (!run(&options, &failure) || !flush_stdout(&failure))
        return report(&failure, EXIT_FAILED);
    return 0;
}
