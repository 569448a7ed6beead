/* unisort-kpaths: the k shortest loopless paths between two nodes of a graph. */
#include <getopt.h>
#include <stdio.h>
#include <strings.h>

#include "arrays.h"
#include "report.h"
#include "rounding.h"
#include "stopwatch.h"

extern const unisort_source search_source;

enum { MAX_K = 1000000, EXIT_USAGE = 2 };

static const char help[] =
    "Usage: unisort-kpaths GRAPH --from S --to T [-k K] [OPTION...]\n"
    "\n"
    "Finds the K shortest loopless paths from node S to node T. GRAPH is a DIMACS\n"
    ".gr file, or a table (CSV, TSV) with a row FROM, TO, COST for each arc.\n"
    "\n"
    "  -k K                    how many paths (default: 1)\n"
    "  --columns FROM,TO,COST  the table's columns, by name or by number from 1\n"
    "  --undirected            each row is an edge that leads both ways\n"
    "  --json                  print one JSON object\n"
    "  --device D              auto, cpu, cuda, cuda:N, opencl or opencl:N\n"
    "                          (default: $UNISORT_DEVICE, or else auto)\n"
    "  --time N                solve N times, and print the times on standard error\n"
    "  -h, --help              show this text\n";

typedef struct Options {
    const char *path, *from, *to, *device;
    char *columns[COLUMNS];
    u32 k, timed_runs;
    bool is_undirected, wants_json, wants_help;
} Options;

/* ---- The command line ---- */

static bool parse_columns(char *list, Options *options, Failure *failure) {
    bool is_whole = true;
    for (int column = 0; column < COLUMNS && is_whole; column++) {
        char *name = strsep(&list, ",");
        options->columns[column] = name ? name + strspn(name, " ") : NULL;
        is_whole = name && *options->columns[column];
    }
    return (is_whole && !list) || FAIL(failure, "--columns takes three names: FROM,TO,COST");
}

static bool parse_option(int code, Options *options, Failure *failure) {
    switch (code) {
    case 'f':
        options->from = optarg;
        return true;
    case 't':
        options->to = optarg;
        return true;
    case 'k':
        return (parse_count(optarg, MAX_K, &options->k) && options->k > 0) ||
               FAIL(failure, "-k takes a number from 1 to %d", MAX_K);
    case 'c':
        return parse_columns(optarg, options, failure);
    case 'u':
        return options->is_undirected = true;
    case 'j':
        return options->wants_json = json_available(failure);
    case 'd':
        options->device = optarg;
        return true;
    case 'T':
        return parse_count(optarg, NONE, &options->timed_runs) ||
               FAIL(failure, "--time takes a number of runs");
    case 'h':
        return options->wants_help = true;
    default: /* getopt has said why */
        return FAIL(failure, "see --help");
    }
}

static bool parse_options(int argc, char **argv, Options *options, Failure *failure) {
    static const struct option names[] = {
        {"from", required_argument, NULL, 'f'},
        {"to", required_argument, NULL, 't'},
        {"columns", required_argument, NULL, 'c'},
        {"undirected", no_argument, NULL, 'u'},
        {"json", no_argument, NULL, 'j'},
        {"device", required_argument, NULL, 'd'},
        {"time", required_argument, NULL, 'T'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int code; (code = getopt_long(argc, argv, "k:h", names, NULL)) != -1;) {
        if (!parse_option(code, options, failure))
            return false;
    }
    options->path = argv[optind];
    return options->wants_help || (optind + 1 == argc && options->from && options->to) ||
           FAIL(failure, "name one graph, and its nodes with --from and --to; see --help");
}

/* ---- Output ---- */

static void print_node(const char *before, const char *name) {
    char *printable = printable_copy(name);
    printf("%s%s", before, printable ? printable : "?");
    free(printable);
}

static void print_table(const Graph *graph, Question question, const Paths *paths) {
    if (paths->count > 0)
        printf("path\tcost\tnodes\n");
    for (u32 i = 0; i < paths->count; i++) {
        const Path *path = &paths->items[i];
        char cost[COST_CHARS];
        format_path_cost(graph, path, cost);
        printf("%u\t%s", i + 1, cost);
        print_node("\t", graph->nodes.texts[question.source]);
        for (u32 step = 0; step < arcs_in(path->cost); step++)
            print_node(" > ", graph->nodes.texts[graph->heads[path->arcs[step]]]);
        printf("\n");
    }
    if (paths->count < question.k)
        printf("There is no %spath.\n", paths->count > 0 ? "other loopless " : "");
}

#ifdef HAVE_JSON
static json_object *node_as_json(const Graph *graph, u32 node, bool is_number) {
    const char *name = graph->nodes.texts[node];
    return is_number ? json_object_new_int64(strtoll(name, NULL, 10)) : json_text(name);
}

static json_object *path_as_json(const Graph *graph, u32 source, const Path *path, bool numbers) {
    json_object *nodes = json_object_new_array(), *lines = json_object_new_array();
    json_object_array_add(nodes, node_as_json(graph, source, numbers));
    for (u32 step = 0; step < arcs_in(path->cost); step++) {
        json_object_array_add(nodes, node_as_json(graph, graph->heads[path->arcs[step]], numbers));
        json_object_array_add(lines, json_object_new_uint64(graph->lines[path->arcs[step]]));
    }
    char cost[COST_CHARS];
    format_path_cost(graph, path, cost);
    json_object *object = json_object_new_object();
    json_object_object_add(object, "cost", json_object_new_double_s(strtod(cost, NULL), cost));
    json_object_object_add(object, "nodes", nodes);
    json_object_object_add(object, "lines", lines);
    return object;
}

static void print_value(const char *before, json_object *value) {
    printf("%s%s", before, json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(value);
}

/* A path at a time, since as objects many paths would take gigabytes. */
static void print_json(const Graph *graph, Question question, const Paths *paths) {
    bool numbers = names_count_numbers(&graph->nodes) == graph->nodes.count;
    print_value("{\"from\":", node_as_json(graph, question.source, numbers));
    print_value(",\"to\":", node_as_json(graph, question.target, numbers));
    printf(",\"paths\":[");
    for (u32 i = 0; i < paths->count; i++)
        print_value(i > 0 ? "," : "",
                    path_as_json(graph, question.source, &paths->items[i], numbers));
    printf("]}\n");
}
#else
#define print_json print_table
#endif

/* ---- The program ---- */

static bool read_graph(const Options *options, Graph *graph, Failure *failure) {
    const char *extension = strrchr(options->path, '.');
    failure->subject = options->path;
    graph->is_undirected = options->is_undirected;
    if (!extension || strcasecmp(extension, ".gr") != 0)
        return edge_list_read(options->path, options->columns, graph, failure);
    if (options->columns[FROM])
        return FAIL(failure, "--columns is for tables, and this is a DIMACS file");
    return dimacs_read(options->path, graph, failure);
}

static bool solve(const Options *options, Graph *graph, Question question, Paths *paths,
                  Failure *failure) {
    Device device;
    Searcher searcher = {.device = &device};
    failure->subject = NULL;
    bool is_solved = device_open(&device, &search_source, options->device, failure);
    Stopwatch watch = {.runs = options->timed_runs};
    while (is_solved && stopwatch_lap(&watch)) {
        paths_free(paths);
        is_solved = solve_precisely(&searcher, graph, question, paths);
    }
    device_close(&device);
    return is_solved;
}

static bool run(const Options *options, Failure *failure) {
    Graph graph = {0};
    Paths paths = {0};
    Question question = {.k = options->k};
    bool is_solved = read_graph(options, &graph, failure) &&
                     graph_node(&graph, options->from, &question.source, failure) &&
                     graph_node(&graph, options->to, &question.target, failure) &&
                     solve(options, &graph, question, &paths, failure);
    if (is_solved)
        (options->wants_json ? print_json : print_table)(&graph, question, &paths);
    paths_free(&paths);
    graph_free(&graph);
    return is_solved;
}

int main(int argc, char **argv) {
    Options options = {.k = 1};
    Failure failure = {0};
    if (!parse_options(argc, argv, &options, &failure)) {
        report_failure(&failure);
        return EXIT_USAGE;
    }
    if (options.wants_help)
        fputs(help, stdout);
    if ((options.wants_help || run(&options, &failure)) && report_flush(&failure))
        return EXIT_SUCCESS;
    report_failure(&failure);
    return EXIT_FAILURE;
}
