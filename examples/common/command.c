#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include <unisort/unisort.h>

#include "report.h"

enum { MAX_RUNS = 1000000, EXIT_USAGE = 2 };

static const char shared_help[] =
    "  --json        print one JSON object\n"
    "  --device D    auto, cpu, cuda, cuda:N, opencl or opencl:N\n"
    "                (default: $UNISORT_DEVICE, or else auto)\n"
    "  --time N      run N times, and print the times on standard error\n"
    "  --version     show the version\n"
    "  -h, --help    show this text\n";

bool option_number(const char *name, uint32_t limit, uint32_t *number, Failure *failure) {
    char *end;
    long long value = strtoll(optarg, &end, 10);
    *number = (uint32_t)value;
    return (*end == '\0' && value >= 1 && value <= limit) ||
           FAIL(failure, "%s takes a number from 1 to %u", name, limit);
}

static bool take_option(const Command *command, void *options, int code, Arguments *arguments,
                        Failure *failure) {
    switch (code) {
    case 'J':
        return arguments->wants_json = json_available(failure);
    case 'D':
        arguments->device = optarg;
        return true;
    case 'T':
        return option_number("--time", MAX_RUNS, &arguments->timed_runs, failure);
    case '?': /* getopt has said why */
        return FAIL(failure, "see --help");
    default:
        return command->take(options, code, failure);
    }
}

/* Says whether the option asks for a text in place of a run. */
static bool print_text(const Command *command, int code) {
    if (code == 'h')
        printf("%s%s", command->help, shared_help);
    if (code == 'V')
        printf("%s %s\n", program_invocation_short_name, unisort_version());
    return code == 'h' || code == 'V';
}

static int run_command(const Command *command, void *options, int argc, char **argv,
                       Failure *failure) {
    Arguments arguments = {0};
    for (int code; (code = getopt_long(argc, argv, command->letters, command->own, NULL)) != -1;) {
        if (print_text(command, code))
            return EXIT_SUCCESS;
        if (!take_option(command, options, code, &arguments, failure))
            return EXIT_USAGE;
    }
    arguments.files = argv + optind;
    arguments.file_count = argc - optind;
    if (!command->check(options, &arguments, failure))
        return EXIT_USAGE;
    return command->run(options, &arguments, failure) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_main(const Command *command, void *options, int argc, char **argv) {
    Failure failure = {0};
    argv[0] = program_invocation_short_name; /* for getopt's messages */
    int status = run_command(command, options, argc, argv, &failure);
    if (status == EXIT_SUCCESS && !report_flush(&failure))
        status = EXIT_FAILURE;
    if (status != EXIT_SUCCESS)
        report_failure(&failure);
    return status;
}
