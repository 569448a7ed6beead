#include "options.h"

#include <getopt.h>
#include <string.h>

const char options_help[] =
    "Usage: unisort sort IN.npy [OPTION...]\n"
    "       unisort argsort IN.npy [OPTION...]\n"
    "       unisort devices\n"
    "\n"
    "Sorts a NumPy array along its last axis, on a GPU or the CPU. NaNs are the largest\n"
    "values. argsort gives int64 indices, and ties keep their input order.\n"
    "\n"
    "  -o, --output OUT.npy   write the result here instead of printing a preview\n"
    "      --descending       largest first\n"
    "      --offsets OFF.npy  sort the segments of a 1-D array that lie between\n"
    "                         S+1 non-decreasing integers\n"
    "      --device D         auto, cpu, cuda, cuda:N, opencl or opencl:N\n"
    "                         (default: $UNISORT_DEVICE, or else auto)\n"
    "      --algorithm A      auto (default) or radix\n"
    "      --explain          show the device and the plan\n"
    "  -h, --help             show this text\n"
    "      --version          show the version\n"
    "\n"
    "A file named - is standard input or output. OUT.npy may be IN.npy.\n";

enum {
    OPERAND = 1, /* getopt's code for an argument that is no option */
    DESCENDING = 256,
    OFFSETS,
    DEVICE,
    ALGORITHM,
    EXPLAIN,
    VERSION
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"descending", no_argument, NULL, DESCENDING},
    {"offsets", required_argument, NULL, OFFSETS},
    {"device", required_argument, NULL, DEVICE},
    {"algorithm", required_argument, NULL, ALGORITHM},
    {"explain", no_argument, NULL, EXPLAIN},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

static bool parse_algorithm(const char *name, Options *options, Failure *failure) {
    if (strcmp(name, "auto") == 0)
        options->algorithm = UNISORT_AUTO;
    else if (strcmp(name, "radix") == 0)
        options->algorithm = UNISORT_RADIX;
    else
        return FAIL(failure, "unknown algorithm '%s'; use auto or radix", name);
    return true;
}

static bool parse_command(const char *name, Options *options, Failure *failure) {
    if (strcmp(name, "sort") == 0)
        options->command = COMMAND_SORT;
    else if (strcmp(name, "argsort") == 0)
        options->command = COMMAND_ARGSORT;
    else if (strcmp(name, "devices") == 0)
        options->command = COMMAND_DEVICES;
    else
        return FAIL(failure, "unknown command '%s'; use sort, argsort or devices", name);
    return true;
}

static bool parse_operand(const char *operand, Options *options, Failure *failure) {
    if (options->command == COMMAND_HELP)
        return parse_command(operand, options, failure);
    if (options->command == COMMAND_DEVICES)
        return FAIL(failure, "devices takes no arguments");
    if (options->input)
        return FAIL(failure, "unexpected argument '%s'; name the output with -o", operand);
    options->input = operand;
    return true;
}

/* `argument` is the one on the command line that gave `code`. */
static bool parse_option(int code, const char *argument, Options *options, Failure *failure) {
    if (code == ':' || (optarg && !*optarg && code != OPERAND))
        return FAIL(failure, "%s needs a value", argument);
    switch (code) {
    case OPERAND:
        return parse_operand(argument, options, failure);
    case ALGORITHM:
        return optarg && parse_algorithm(optarg, options, failure);
    case 'o':
        options->output = optarg;
        return true;
    case OFFSETS:
        options->offsets = optarg;
        return true;
    case DEVICE:
        options->device = optarg;
        return true;
    case DESCENDING:
        options->direction = UNISORT_DESCENDING;
        return true;
    case EXPLAIN:
        options->explain = true;
        return true;
    default:
        return FAIL(failure, "unknown option '%s'; see unisort --help", argument);
    }
}

bool options_parse(int argc, char **argv, Options *options, Failure *failure) {
    *options = (Options){0};
    for (;;) {
        const char *argument = argv[optind];
        /* "-" keeps the arguments in order, and ":" keeps getopt from printing. */
        int code = getopt_long(argc, argv, "-:o:h", long_options, NULL);
        if (code == -1)
            break;
        if (code == 'h' || code == VERSION) {
            options->command = code == 'h' ? COMMAND_HELP : COMMAND_VERSION;
            return true;
        }
        if (!parse_option(code, argument, options, failure))
            return false;
    }
    for (int i = optind; i < argc; i++) { /* those after "--" */
        if (!parse_operand(argv[i], options, failure))
            return false;
    }

    if (options->command == COMMAND_HELP)
        return FAIL(failure, "name a command: sort, argsort or devices; see unisort --help");
    if (options->command == COMMAND_DEVICES)
        return argc == 2 || FAIL(failure, "devices takes no arguments");
    return options->input || FAIL(failure, "name the .npy file to sort");
}
