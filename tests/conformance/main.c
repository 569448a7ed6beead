/* The conformance suite: every device must give the reference's bytes. */
#include <getopt.h>
#include <stdio.h>

#include "conformance/suite.h"
#include "core/seams.h"

enum { EXIT_USAGE = 2, MAX_PROFILES = 16 };

static const Effort efforts[] = {
    {.name = "quick",
     .sweeps = true,
     .usual_items = 1 << 14,
     .max_length = 1 << 20,
     .random_cases = 150},
    {.name = "tiny", .usual_items = 1 << 11, .max_length = 20000},
    {.name = "full",
     .sweeps = true,
     .usual_items = 1 << 16,
     .max_length = 1 << 23,
     .large_items = 1 << 24,
     .random_cases = 400},
};

static void print_usage(void) {
    printf("usage: conformance [OPTION]...\n"
           "  --device NAME        only this device (default: every device)\n"
           "  --profile NAME,...   plan for invented capabilities (default: native)\n"
           "  --effort LEVEL       tiny (for simulators), quick (default) or full (for GPUs)\n"
           "  --widths K:V,...     only keys of K bytes with V: 0 alone, 8 with 8-byte values,\n"
           "                       4 with indices, other values or a bit range\n"
           "  --filter PATTERN     only the tests whose names match, as in 'each_method*'\n"
           "  --seed N             draw other cases\n"
           "  --verbose            print each case before it runs\n"
           "profiles:\n");
    for (const Profile *profile = profiles; profile->name; profile++)
        printf("  %-20s %s\n", profile->name, profile->purpose);
}

/* ---- Options ---- */

typedef struct Options {
    Suite suite;
    const Profile *profiles[MAX_PROFILES];
    size_t profile_count;
} Options;

static bool parse_effort(Suite *suite, const char *name) {
    for (suite->effort = efforts; suite->effort < efforts + LENGTH_OF(efforts); suite->effort++)
        if (strcmp(suite->effort->name, name) == 0)
            return true;
    return false;
}

static bool parse_widths(Suite *suite, char *list) {
    suite->width_count = 0;
    for (const char *pair = strsep(&list, ","); pair; pair = strsep(&list, ",")) {
        if (suite->width_count == MAX_WIDTHS || strlen(pair) != 3 || !strchr("1248", pair[0]) ||
            pair[1] != ':' || !strchr("048", pair[2]))
            return false;
        suite->widths[suite->width_count++] = (Widths){pair[0] - '0', pair[2] - '0'};
    }
    return true;
}

static bool parse_profiles(Options *options, char *list) {
    options->profile_count = 0;
    for (const char *name = strsep(&list, ","); name; name = strsep(&list, ",")) {
        if (options->profile_count == MAX_PROFILES || !find_profile(name))
            return false;
        options->profiles[options->profile_count++] = find_profile(name);
    }
    return true;
}

static bool parse_option(Options *options, int letter, char *value) {
    switch (letter) {
    case 'd':
        options->suite.device = value;
        return true;
    case 'p':
        return parse_profiles(options, value);
    case 'e':
        return parse_effort(&options->suite, value);
    case 'w':
        return parse_widths(&options->suite, value);
    case 'f':
        cmocka_set_test_filter(value);
        return true;
    case 's':
        options->suite.seed = strtoull(value, &value, 10);
        return *value == '\0';
    case 'v':
        options->suite.verbose = true;
        return true;
    default:
        return false;
    }
}

static bool parse_options(Options *options, int argc, char **argv) {
    static const struct option names[] = {
        {"device", required_argument, NULL, 'd'}, {"profile", required_argument, NULL, 'p'},
        {"effort", required_argument, NULL, 'e'}, {"widths", required_argument, NULL, 'w'},
        {"filter", required_argument, NULL, 'f'}, {"seed", required_argument, NULL, 's'},
        {"verbose", no_argument, NULL, 'v'},      {0}};
    *options = (Options){.suite.effort = efforts, .profiles = {profiles}, .profile_count = 1};
    for (uint32_t w = 0; w < MAX_WIDTHS; w++)
        options->suite.widths[options->suite.width_count++] = (Widths){1U << w / 3, w % 3 * 4};
    for (int letter = 0; (letter = getopt_long(argc, argv, "", names, NULL)) != -1;)
        if (!parse_option(options, letter, optarg))
            return false;
    return optind == argc;
}

/* ---- Running ---- */

typedef struct Tally {
    int failures;
    unsigned cases;
} Tally;

static void run_group(const Suite *suite, Tests tests, Tally *tally) {
    struct CMUnitTest *copies = allocate(tests.count, sizeof *copies);
    Suite *suites = allocate(tests.count, sizeof *suites);
    for (size_t i = 0; i < tests.count; i++) {
        suites[i] = *suite;
        suites[i].dice.state = suite->seed;
        for (const char *letter = tests.at[i].name; *letter; letter++)
            suites[i].dice.state = dist_mix(suites[i].dice.state + (unsigned char)*letter);
        copies[i] = tests.at[i];
        copies[i].initial_state = &suites[i];
    }
    tally->failures += _cmocka_run_group_tests(suite->device, copies, tests.count, NULL, NULL);
    for (size_t i = 0; i < tests.count; i++) {
        tally->cases += suites[i].cases_run;
        free(suites[i].offsets.at);
    }
    free(suites);
    free(copies);
}

static void run_profile(Suite suite, Tally *tally) {
    const unisort_status status = unisort_context_create(suite.device, &suite.context);
    if (!succeeded(status)) {
        tally->failures += status != UNISORT_ERROR_NO_DEVICE;
        return;
    }
    const bool applied = apply_profile(suite.profile, suite.context);
    print_message("#### %s as %s%s\n", suite.device, suite.profile->name,
                  applied ? "" : ": skipped, as the device cannot run such plans");
    if (applied) {
        suite.caps = us_context_capabilities(suite.context);
        run_group(&suite, known_fault_tests, tally);
        run_group(&suite, method_tests, tally);
        run_group(&suite, feature_tests, tally);
    }
    unisort_context_destroy(suite.context);
}

static void run_device(const Options *options, const char *device, Tally *tally) {
    Suite suite = options->suite;
    suite.device = device;
    for (size_t i = 0; i < options->profile_count; i++) {
        suite.profile = options->profiles[i];
        run_profile(suite, tally);
    }
}

int main(int argc, char **argv) {
    Options options;
    if (!parse_options(&options, argc, argv)) {
        print_usage();
        return EXIT_USAGE;
    }
    Tally tally = {0};
    size_t devices = 0;
    if (options.suite.device)
        run_device(&options, options.suite.device, &tally);
    else if (!succeeded(unisort_device_count(&devices)))
        return EXIT_SKIPPED;
    for (size_t i = 0; i < devices; i++) {
        unisort_device_info info = {.size = sizeof info};
        if (!succeeded(unisort_device_get(i, &info)))
            return EXIT_FAILURE;
        run_device(&options, info.id, &tally);
    }
    print_message("#### %u cases, %d failed tests\n", tally.cases, tally.failures);
    if (tally.failures)
        return EXIT_FAILURE;
    return tally.cases ? EXIT_SUCCESS : EXIT_SKIPPED;
}
