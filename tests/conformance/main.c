/* The conformance suite: every device must give the reference's bytes. */
#include <getopt.h>
#include <stdio.h>

#include "conformance/suite.h"
#include "core/seams.h"

enum { EXIT_USAGE = 2, MAX_PROFILES = 16, MAX_TESTS = 64, MAX_NAME_CHARS = 96 };

static const Effort efforts[] = {
    {.name = "quick",
     .sweeps = true,
     .usual_items = 1 << 14,
     .max_length = 1 << 20,
     .random_cases = 150},
    {.name = "light",
     .sweeps = true,
     .usual_items = 1 << 12,
     .max_length = 1 << 16,
     .random_cases = 40},
    {.name = "tiny", .usual_items = 1 << 11, .max_length = 20000},
    {.name = "full",
     .sweeps = true,
     .usual_items = 1 << 16,
     .max_length = 1 << 23,
     .large_items = 1 << 24,
     .random_cases = 400},
};

static void print_usage(void) {
    printf(
        "usage: conformance [OPTION]...\n"
        "  --device NAME        only this device (default: every device)\n"
        "  --profile NAME,...   plan for invented capabilities (default: native)\n"
        "  --family NAME,...    only sort, top_k, runs, quicksort or odd_even (default: all)\n"
        "  --effort LEVEL       tiny (for simulators), light, quick (default) or full (for GPUs)\n"
        "  --widths K:V,...     only keys of K bytes with V: 0 alone, 8 with 8-byte values,\n"
        "                       4 with indices, other values or a bit range\n"
        "  --filter PATTERN     only the tests whose names match, as in 'each_method*';\n"
        "                       outside sort, a name starts with its family\n"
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
    unsigned families;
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

static bool parse_families(Options *options, char *list) {
    options->families = 0;
    for (const char *name = strsep(&list, ","); name; name = strsep(&list, ",")) {
        Family family = 0;
        while (family < FAMILY_COUNT && strcmp(family_names[family], name) != 0)
            family++;
        options->families |= 1U << family;
    }
    return options->families <= FOR_ALL;
}

static bool parse_option(Options *options, int letter, char *value) {
    switch (letter) {
    case 'd':
        options->suite.device = value;
        return true;
    case 'p':
        return parse_profiles(options, value);
    case 'F':
        return parse_families(options, value);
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
    static const struct option names[] = {{"device", required_argument, NULL, 'd'},
                                          {"profile", required_argument, NULL, 'p'},
                                          {"effort", required_argument, NULL, 'e'},
                                          {"widths", required_argument, NULL, 'w'},
                                          {"filter", required_argument, NULL, 'f'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {"family", required_argument, NULL, 'F'},
                                          {0}};
    *options = (Options){
        .suite.effort = efforts, .profiles = {profiles}, .profile_count = 1, .families = FOR_ALL};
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

/* One test of one family. */
typedef struct Sitting {
    Suite suite;
    char name[MAX_NAME_CHARS];
} Sitting;

static struct CMUnitTest prepare(Sitting *sitting, const Suite *suite, struct CMUnitTest test) {
    const bool is_prefixed = suite->family != FAMILY_SORT;
    (void)snprintf(sitting->name, sizeof sitting->name, "%s%s%s",
                   is_prefixed ? family_names[suite->family] : "", is_prefixed ? "_" : "",
                   test.name);
    sitting->suite = *suite;
    Dice *dice = &sitting->suite.dice;
    dice->state = suite->seed;
    for (const char *letter = sitting->name; *letter; letter++)
        dice->state = dist_mix(dice->state + (unsigned char)*letter);
    test.name = sitting->name;
    test.initial_state = &sitting->suite;
    return test;
}

static void run_family(Suite suite, Family family, Tally *tally) {
    const Tests groups[] = {known_fault_tests, top_k_tests,   run_tests,
                            method_tests,      feature_tests, chunk_tests};
    enter_family(&suite, family);
    if (suite.width_count == 0)
        return;
    struct CMUnitTest tests[MAX_TESTS];
    Sitting *sittings = allocate(MAX_TESTS, sizeof *sittings);
    size_t count = 0;
    for (const Tests *group = groups; group < groups + LENGTH_OF(groups); group++) {
        for (const Test *test = group->at; test < group->at + group->count; test++) {
            if (test->families & 1U << family) {
                assert_true(count < MAX_TESTS);
                tests[count] = prepare(&sittings[count], &suite, test->test);
                count++;
            }
        }
    }
    tally->failures += _cmocka_run_group_tests(suite.device, tests, count, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        tally->cases += sittings[i].suite.cases_run;
        free(sittings[i].suite.offsets.at);
    }
    free(sittings);
}

static void run_profile(Suite suite, unsigned families, Tally *tally) {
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
        for (Family family = 0; family < FAMILY_COUNT; family++)
            if (families & 1U << family)
                run_family(suite, family, tally);
    }
    unisort_context_destroy(suite.context);
}

static void run_device(const Options *options, const char *device, Tally *tally) {
    Suite suite = options->suite;
    suite.device = device;
    for (size_t i = 0; i < options->profile_count; i++) {
        suite.profile = options->profiles[i];
        run_profile(suite, options->families, tally);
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
