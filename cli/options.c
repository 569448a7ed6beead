#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

const char options_help[] =
    "Usage: unisort sort IN.npy [OPTION...]\n"
    "       unisort argsort IN.npy [OPTION...]\n"
    "       unisort topk -k K IN.npy [OPTION...]\n"
    "       unisort unique IN.npy [OPTION...]\n"
    "       unisort devices\n"
    "\n"
    "Sorts a NumPy array along its last axis, on a GPU or the CPU. NaNs are the largest\n"
    "values. Indices and counts are int64, and ties keep their input order.\n"
    "\n"
    "  -o, --output OUT.npy   write the result here; with no file to write, print a preview\n"
    "      --descending       largest first\n"
    "      --offsets OFF.npy  work on the segments of a 1-D array that lie between\n"
    "                         S+1 non-decreasing integers\n"
    "      --device D         auto, cpu, cuda, cuda:N, opencl or opencl:N\n"
    "                         (default: $UNISORT_DEVICE, or else auto)\n"
    "      --algorithm A      auto (default), radix, quicksort or odd-even\n"
    "      --memory-limit N   use at most N bytes of the device, or 512M, 4G and so on\n"
    "                         (default: $UNISORT_MEMORY_LIMIT, or else what is free)\n"
    "      --explain          show the device and the plan\n"
    "  -h, --help             show this text\n"
    "      --version          show the version\n"
    "\n"
    "topk gives the K largest values of each row or segment, largest first.\n"
    "      --smallest         the K smallest instead, smallest first\n"
    "      --indices OUT.npy  write their indices here\n"
    "\n"
    "unique gives the distinct values of the whole array, in order.\n"
    "      --counts OUT.npy   write how often each occurs here\n"
    "      --inverse OUT.npy  write here the place of each input item among them\n"
    "      --consecutive      do not sort: give each run of equal neighbours\n"
    "      --count-distinct   give only their number, in each row or segment\n"
    "\n"
    "A file named - is standard input or output. OUT.npy may be IN.npy.\n";

enum {
    OPERAND = 1, /* getopt's code for an argument that is no option */
    DESCENDING = 256,
    OFFSETS,
    DEVICE,
    ALGORITHM,
    MEMORY_LIMIT,
    EXPLAIN,
    VERSION,
    SMALLEST,
    INDICES,
    COUNTS,
    INVERSE,
    CONSECUTIVE,
    COUNT_DISTINCT
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"descending", no_argument, NULL, DESCENDING},
    {"offsets", required_argument, NULL, OFFSETS},
    {"device", required_argument, NULL, DEVICE},
    {"algorithm", required_argument, NULL, ALGORITHM},
    {"memory-limit", required_argument, NULL, MEMORY_LIMIT},
    {"explain", no_argument, NULL, EXPLAIN},
    {"smallest", no_argument, NULL, SMALLEST},
    {"indices", required_argument, NULL, INDICES},
    {"counts", required_argument, NULL, COUNTS},
    {"inverse", required_argument, NULL, INVERSE},
    {"consecutive", no_argument, NULL, CONSECUTIVE},
    {"count-distinct", no_argument, NULL, COUNT_DISTINCT},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

static const char *const command_names[COMMAND_COUNT] = {[COMMAND_DEVICES] = "devices",
                                                         [COMMAND_SORT] = "sort",
                                                         [COMMAND_ARGSORT] = "argsort",
                                                         [COMMAND_TOPK] = "topk",
                                                         [COMMAND_UNIQUE] = "unique"};

/* The options whose meaning is settled only once the whole line is read. */
typedef struct Wishes {
    const char *only_for[COMMAND_COUNT]; /* an option that no other command takes */
    bool smallest;
    bool consecutive;
    bool count_distinct;
} Wishes;

/* ---- One argument at a time ---- */

static bool parse_algorithm(const char *name, Options *options, Failure *failure) {
    static const char *const names[] = {[UNISORT_AUTO] = "auto",
                                        [UNISORT_RADIX] = "radix",
                                        [UNISORT_QUICKSORT] = "quicksort",
                                        [UNISORT_ODD_EVEN] = "odd-even"};
    for (options->algorithm = UNISORT_AUTO; options->algorithm <= UNISORT_ODD_EVEN;
         options->algorithm++) {
        if (strcmp(name, names[options->algorithm]) == 0)
            return true;
    }
    return FAIL(failure, "unknown algorithm '%s'; use auto, radix, quicksort or odd-even", name);
}

static bool parse_k(const char *text, Options *options, Failure *failure) {
    char *end = NULL;
    errno = 0;
    options->k = strtoull(text, &end, 10);
    return (isdigit((unsigned char)text[0]) && !*end && errno == 0 && options->k > 0) ||
           FAIL(failure, "-k needs a whole number of at least 1, not '%s'", text);
}

static bool parse_command(const char *name, Options *options, Failure *failure) {
    for (Command command = COMMAND_DEVICES; command < COMMAND_COUNT; command++) {
        if (strcmp(name, command_names[command]) == 0) {
            options->command = command;
            return true;
        }
    }
    return FAIL(failure, "unknown command '%s'; use sort, argsort, topk, unique or devices", name);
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
static bool parse_option(int code, const char *argument, Options *options, Wishes *wishes,
                         Failure *failure) {
    if (code == ':' || (optarg && !*optarg && code != OPERAND))
        return FAIL(failure, "%s needs a value", argument);
    if (code == 'k' || code == SMALLEST || code == INDICES)
        wishes->only_for[COMMAND_TOPK] = argument;
    if (code >= COUNTS)
        wishes->only_for[COMMAND_UNIQUE] = argument;
    switch (code) {
    case OPERAND:
        return parse_operand(argument, options, failure);
    case ALGORITHM:
        return optarg && parse_algorithm(optarg, options, failure);
    case MEMORY_LIMIT:
        return unisort_parse_memory_limit(optarg, &options->memory_limit) == UNISORT_OK ||
               FAIL(failure, "%s", unisort_last_error());
    case 'o':
        options->outputs[RESULT_MAIN] = optarg;
        return true;
    case INDICES:
    case INVERSE:
        options->outputs[RESULT_INDICES] = optarg;
        return true;
    case COUNTS:
        options->outputs[RESULT_COUNTS] = optarg;
        return true;
    case 'k':
        return optarg && parse_k(optarg, options, failure);
    case SMALLEST:
        wishes->smallest = true;
        return true;
    case CONSECUTIVE:
        wishes->consecutive = true;
        return true;
    case COUNT_DISTINCT:
        wishes->count_distinct = true;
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

/* ---- The whole line ---- */

static bool settle_topk(Options *options, const Wishes *wishes, Failure *failure) {
    if (options->k == 0)
        return FAIL(failure, "topk needs -k K, the number of items to keep");
    if (wishes->smallest && options->direction == UNISORT_DESCENDING)
        return FAIL(failure, "--smallest and --descending are opposites; give one");
    options->operation = UNISORT_TOP_K;
    options->direction = wishes->smallest ? UNISORT_ASCENDING : UNISORT_DESCENDING;
    return true;
}

static bool settle_unique(Options *options, const Wishes *wishes, Failure *failure) {
    if (wishes->count_distinct) {
        options->operation = UNISORT_COUNT_DISTINCT;
        return !(wishes->consecutive || options->outputs[RESULT_COUNTS] ||
                 options->outputs[RESULT_INDICES]) ||
               FAIL(failure, "--count-distinct gives one array, for -o; it takes no --counts, "
                             "--inverse or --consecutive");
    }
    if (options->offsets)
        return FAIL(failure, "unique takes the whole array; --offsets needs --count-distinct");
    if (wishes->consecutive && options->direction == UNISORT_DESCENDING)
        return FAIL(failure, "--consecutive keeps the input's order, so it takes no --descending");
    options->operation = wishes->consecutive ? UNISORT_RUN_LENGTHS : UNISORT_UNIQUE;
    return true;
}

static bool settle(Options *options, const Wishes *wishes, Failure *failure) {
    for (Command other = COMMAND_SORT; other < COMMAND_COUNT; other++) {
        if (wishes->only_for[other] && other != options->command)
            return FAIL(failure, "%s is an option of %s, not of %s", wishes->only_for[other],
                        command_names[other], command_names[options->command]);
    }
    if (options->command == COMMAND_TOPK)
        return settle_topk(options, wishes, failure);
    if (options->command == COMMAND_UNIQUE)
        return settle_unique(options, wishes, failure);
    options->operation = options->command == COMMAND_SORT ? UNISORT_SORT : UNISORT_ARGSORT;
    return true;
}

bool options_parse(int argc, char **argv, Options *options, Failure *failure) {
    *options = (Options){0};
    Wishes wishes = {0};
    for (;;) {
        const char *argument = argv[optind];
        /* "-" keeps the arguments in order, and ":" keeps getopt from printing. */
        int code = getopt_long(argc, argv, "-:o:k:h", long_options, NULL);
        if (code == -1)
            break;
        if (code == 'h' || code == VERSION) {
            options->command = code == 'h' ? COMMAND_HELP : COMMAND_VERSION;
            return true;
        }
        if (!parse_option(code, argument, options, &wishes, failure))
            return false;
    }
    for (int i = optind; i < argc; i++) { /* those after "--" */
        if (!parse_operand(argv[i], options, failure))
            return false;
    }

    if (options->command == COMMAND_HELP)
        return FAIL(failure,
                    "name a command: sort, argsort, topk, unique or devices; see unisort --help");
    if (options->command == COMMAND_DEVICES)
        return argc == 2 || FAIL(failure, "devices takes no arguments");
    if (!options->input)
        return FAIL(failure, "name the .npy file to sort");
    return settle(options, &wishes, failure);
}
