#include "options.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

const char options_help[] =
    "Usage: unisort-boxcount [OPTION...] FILE...\n"
    "       unisort-boxcount [OPTION...] --generate sierpinski|carpet|menger\n"
    "\n"
    "Measures fractal dimension by box counting, in PNG, TIFF, NIfTI and .npy images.\n"
    "\n"
    "Input\n"
    "  --points              the files are lists of points: CSV, XYZ or .npy\n"
    "  --columns A,B[,C]     the coordinates' columns, by name or by number from 1\n"
    "  --frame N|each|stack  of a file's times or channels: the N-th, each in turn, or\n"
    "                        all as the planes of one volume\n"
    "  --spacing X,Y[,Z]     a voxel's sides, in place of the file's\n"
    "Foreground (default: the higher of two values, or above Otsu's threshold)\n"
    "  --threshold T         values above T, but not T itself\n"
    "  --label L             the value L\n"
    "  --foreground light|dark\n"
    "Boxes\n"
    "  --sizes S,S,...       default: 1, 2, 4, ... up to one box\n"
    "  --origin zero|bbox    start the grid at index 0 (default), or as ImageJ does at\n"
    "                        the foreground's bounding box\n"
    "  --shifts N            take the least count over N places of the grid on each axis\n"
    "  --fit auto|all|MIN:MAX  the sizes to fit (default: auto, or all of --sizes)\n"
    "Output\n"
    "  --json                one object a line\n"
    "  --plot OUT.svg        draw the counts and the fit\n"
    "  --time N              count N times, and print how long each took\n"
    "  --device D            auto, cpu, cuda, cuda:N, opencl or opencl:N\n"
    "  -h, --help, --version\n"
    "\n"
    "ImageJ's Fractal Box Count is: --origin bbox --sizes 2,3,4,6,8,12,16,32,64\n";

enum {
    POINTS = 256,
    COLUMNS,
    FRAME,
    SPACING,
    THRESHOLD,
    LABEL,
    FOREGROUND,
    SIZES,
    ORIGIN,
    SHIFTS,
    FIT,
    JSON,
    PLOT,
    TIME,
    DEVICE,
    GENERATE,
    VERSION
};

static const struct option long_options[] = {
    {"points", no_argument, NULL, POINTS},
    {"columns", required_argument, NULL, COLUMNS},
    {"frame", required_argument, NULL, FRAME},
    {"spacing", required_argument, NULL, SPACING},
    {"threshold", required_argument, NULL, THRESHOLD},
    {"label", required_argument, NULL, LABEL},
    {"foreground", required_argument, NULL, FOREGROUND},
    {"sizes", required_argument, NULL, SIZES},
    {"origin", required_argument, NULL, ORIGIN},
    {"shifts", required_argument, NULL, SHIFTS},
    {"fit", required_argument, NULL, FIT},
    {"json", no_argument, NULL, JSON},
    {"plot", required_argument, NULL, PLOT},
    {"time", required_argument, NULL, TIME},
    {"device", required_argument, NULL, DEVICE},
    {"generate", required_argument, NULL, GENERATE},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

/* ---- Values. Each parser says whether its text was right. ---- */

static bool is(const char *text, const char *word) {
    return strcmp(text, word) == 0;
}

/* Numbers above 0 with `separator` between them: how many, or 0 for any other text. */
static size_t parse_list(const char *text, char separator, double *numbers, size_t room) {
    for (size_t count = 0; count < room;) {
        char *end;
        double number = numbers[count++] = strtod(text, &end);
        if (!(number > 0 && isfinite(number)) || (*end && *end != separator))
            break;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

static bool parse_whole(const char *text, uint32_t *whole) {
    double number;
    if (parse_list(text, 0, &number, 1) == 0 || number > UINT32_MAX)
        return false;
    *whole = (uint32_t)number;
    return *whole == number;
}

static int compare_sizes(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool parse_sizes(const char *text, Request *request) {
    size_t given = parse_list(text, ',', request->sizes, MAX_SIZES);
    qsort(request->sizes, given, sizeof(double), compare_sizes);
    request->size_count = 0;
    for (size_t i = 0; i < given; i++) {
        if (i == 0 || request->sizes[i] != request->sizes[i - 1])
            request->sizes[request->size_count++] = request->sizes[i];
    }
    return request->size_count >= 2;
}

static bool parse_columns(char *text, Columns *columns) {
    size_t commas = 0;
    for (const char *at = text; *at; at++)
        commas += *at == ',';
    if (commas < 1 || commas >= AXES)
        return false;
    for (columns->count = 0; text;)
        columns->names[columns->count++] = strsep(&text, ",");
    return true;
}

static bool parse_frame(const char *text, Options *options) {
    options->frames = is(text, "each")    ? FRAMES_EACH
                      : is(text, "stack") ? FRAMES_STACKED
                                          : FRAMES_ONE;
    return options->frames != FRAMES_ONE || parse_whole(text, &options->frame);
}

static bool parse_value(const char *text, Wish *wish) {
    char *end;
    wish->value = strtold(text, &end);
    return end != text && !*end && isfinite(wish->value);
}

static bool parse_window(const char *text, Window *window) {
    double ends[2] = {0, INFINITY};
    bool is_right = is(text, "auto") || is(text, "all") || parse_list(text, ':', ends, 2) == 2;
    *window = (Window){is(text, "auto"), ends[0], ends[1]};
    return is_right && ends[0] < ends[1];
}

/* A slip such as `--plot *.png` must not overwrite a picture. */
static bool is_svg_name(const char *text) {
    const char *ending = strrchr(text, '.');
    return ending && strcasecmp(ending, ".svg") == 0;
}

/* ---- Options ---- */

/* Returns NULL, or what the option takes. */
static const char *take_option(int code, char *text, Options *options) {
    Wish *wish = &options->wish;
    switch (code) {
    case COLUMNS:
        return parse_columns(text, &options->columns) ? NULL : "two or three names or numbers";
    case FRAME:
        return parse_frame(text, options) ? NULL : "a number from 1, each or stack";
    case SPACING:
        return parse_list(text, ',', options->spacing, AXES) >= 2 ? NULL : "two or three sides";
    case THRESHOLD:
    case LABEL:
        *(code == LABEL ? &wish->has_label : &wish->has_threshold) = true;
        return parse_value(text, wish) ? NULL : "a number";
    case FOREGROUND:
        wish->tone = is(text, "dark") ? TONE_DARK : TONE_LIGHT;
        return is(text, "dark") || is(text, "light") ? NULL : "light or dark";
    case SIZES:
        return parse_sizes(text, &options->request) ? NULL : "2 to 256 sizes with commas between";
    case ORIGIN:
        options->request.from_bounds = is(text, "bbox");
        return is(text, "bbox") || is(text, "zero") ? NULL : "zero or bbox";
    case SHIFTS:
    case TIME:
        return parse_whole(text, code == TIME ? &options->timed_runs : &options->request.shifts)
                   ? NULL
                   : "a whole number from 1";
    case FIT:
        return parse_window(text, &options->window) ? NULL : "auto, all or MIN:MAX";
    case PLOT:
        options->plot = text;
        return is_svg_name(text) ? NULL : "a name that ends in .svg";
    case GENERATE:
        options->fractal = find_fractal(text);
        return options->fractal ? NULL : "sierpinski, carpet or menger";
    case DEVICE:
        options->device = text;
        return NULL;
    default:
        options->are_points |= code == POINTS;
        options->wants_json |= code == JSON;
        options->wants_help |= code == 'h';
        options->wants_version |= code == VERSION;
        return NULL;
    }
}

static bool check_options(const Options *options, const bool given[], Failure *failure) {
    const Wish *wish = &options->wish;
    if ((options->file_count > 0) == (options->fractal != NULL))
        return FAIL(failure, "give either files or --generate; see --help");
    if (wish->has_label && (wish->has_threshold || given[FOREGROUND]))
        return FAIL(failure, "--label goes with neither --threshold nor --foreground");
    if (given[COLUMNS] && !options->are_points)
        return FAIL(failure, "--columns needs --points");
    for (const struct option *option = long_options; options->are_points && option->name;
         option++) {
        bool is_for_images =
            (option->val >= FRAME && option->val <= FOREGROUND) || option->val == GENERATE;
        if (is_for_images && given[option->val])
            return FAIL(failure, "--%s is for images, not --points", option->name);
    }
    if (options->are_points && given[ORIGIN] && !options->request.from_bounds)
        return FAIL(failure, "the grid for --points always starts at their bounding box");
    return !options->wants_json || json_available(failure);
}

bool parse_options(int argc, char **argv, Options *options, Failure *failure) {
    *options = (Options){.request.shifts = 1, .window.greatest = INFINITY};
    bool given[VERSION + 1] = {false};
    opterr = 0;
    for (int code, index = 0; (code = getopt_long(argc, argv, ":h", long_options, &index)) != -1;) {
        if (code == '?' && optopt > 0 && optopt < POINTS)
            return FAIL(failure, "-%c is no option; see --help", optopt);
        if (code == '?' || code == ':')
            return FAIL(failure, "%s %s; see --help", argv[optind - 1],
                        code == ':' ? "needs a value" : "is no option");
        given[code] = true;
        const char *wanted = take_option(code, optarg, options);
        if (wanted)
            return FAIL(failure, "--%s takes %s, not '%s'", long_options[index].name, wanted,
                        optarg);
    }
    options->files = argv + optind;
    options->file_count = (size_t)(argc - optind);
    if (!given[FIT])
        options->window.is_automatic = !given[SIZES];
    return options->wants_help || options->wants_version || check_options(options, given, failure);
}
