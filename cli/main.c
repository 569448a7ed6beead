/* The unisort command. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <unisort/unisort.h>

#include "output.h"
#include "preview.h"
#include "progress.h"
#include "work.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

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

static bool explain(FILE *stream, const char *device, const unisort_problem *problem,
                    Failure *failure) {
    unisort_context *context = NULL;
    unisort_plan *plan = NULL;
    unisort_device_info info = {.size = sizeof info};
    bool planned = succeeds(unisort_host_device(problem, device, &info), failure) &&
                   succeeds(unisort_context_create(info.id, &context), failure) &&
                   succeeds(unisort_plan_create(context, problem, &plan), failure);
    if (planned) {
        progress_hide();
        fprintf(stream, "device: %s (%s)\n%s", info.id, info.name, unisort_plan_describe(plan));
        fflush(stream);
    }
    unisort_plan_destroy(plan);
    unisort_context_destroy(context);
    return planned;
}

static void print_previews(const Work *work) {
    for (Result result = 0; result < RESULT_COUNT; result++) {
        if (!work_has(work, result))
            continue;
        if (work_has(work, RESULT_INDICES) || work_has(work, RESULT_COUNTS))
            printf("%s: ", result == RESULT_MAIN     ? "values"
                           : result == RESULT_COUNTS ? "counts"
                                                     : "indices");
        preview_print(&work->results[result]);
    }
}

static bool solve_file(const Options *options, Work *work, Failure *failure) {
    Outputs outputs = {0};
    for (Result result = 0; result < RESULT_COUNT; result++) {
        const char *name = options->outputs[result];
        if (name && !outputs_add(&outputs, name, &work->results[result], options->input, failure))
            return false;
    }
    progress_show("reading");
    if (!work_load(work, options, failure))
        return false;
    FILE *text_stream = outputs.take_stdout ? stderr : stdout;
    if (options->explain && !explain(text_stream, options->device, &work->problem, failure))
        return false;

    progress_show("sorting");
    unisort_arrays arrays = work_arrays(work);
    arrays.progress = progress_report;
    if (!succeeds(unisort_run_host(&work->problem, &arrays, options->device), failure))
        return false;
    work_finish(work);
    if (outputs.count == 0) {
        progress_hide();
        print_previews(work);
        return true;
    }
    progress_show("writing");
    return outputs_write(&outputs, failure);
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
        bool solved = solve_file(options, &work, failure);
        progress_hide();
        work_free(&work);
        return solved;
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
