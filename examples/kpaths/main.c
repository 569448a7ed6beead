/* unisort-kpaths: the k shortest loopless paths between two nodes of a graph. */
#include <stdio.h>
#include <strings.h>

#include "arrays.h"
#include "command.h"
#include "report.h"
#include "rounding.h"
#include "stopwatch.h"

extern const unisort_source search_source;

enum { MAX_K = 1000000 };

static const char help[] =
    "Usage: unisort-kpaths GRAPH --from S --to T [-k K] [OPTION...]\n"
    "\n"
    "Finds the K shortest loopless paths from node S to node T. GRAPH is a DIMACS\n"
    ".gr file, or a table (CSV, TSV) with a row FROM, TO, COST for each arc.\n"
    "\n"
    "  -k K          how many paths (default: 1)\n"
    "  --columns FROM,TO,COST\n"
    "                the table's columns, by name or by number from 1\n"
    "  --undirected  each row is an edge that leads both ways\n";

typedef struct Options {
    const char *from, *to;
    char *columns[COLUMNS];
    u32 k;
    bool is_undirected;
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

static bool take_option(void *own, int code, Failure *failure) {
    Options *options = own;
    if (code == 'k')
        return option_number("-k", MAX_K, &options->k, failure);
    if (code == 'c')
        return parse_columns(optarg, options, failure);
    if (code == 'u')
        options->is_undirected = true;
    else
        *(code == 'f' ? &options->from : &options->to) = optarg;
    return true;
}

static bool check_options(const void *own, const Arguments *arguments, Failure *failure) {
    const Options *options = own;
    return (arguments->file_count == 1 && options->from && options->to) ||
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

static bool read_graph(const char *path, const Options *options, Graph *graph, Failure *failure) {
    const char *extension = strrchr(path, '.');
    failure->subject = strcmp(path, "-") == 0 ? "standard input" : path;
    graph->is_undirected = options->is_undirected;
    if (!extension || strcasecmp(extension, ".gr") != 0)
        return edge_list_read(path, options->columns, graph, failure);
    if (options->columns[FROM])
        return FAIL(failure, "--columns is for tables, and this is a DIMACS file");
    return dimacs_read(path, graph, failure);
}

static bool solve(const Arguments *arguments, Graph *graph, Question question, Paths *paths,
                  Failure *failure) {
    Device device;
    Searcher searcher = {.device = &device};
    failure->subject = NULL;
    bool is_solved = device_open(&device, &search_source, arguments->device, failure);
    Stopwatch watch = {.runs = arguments->timed_runs};
    while (is_solved && stopwatch_lap(&watch)) {
        paths_free(paths);
        is_solved = solve_precisely(&searcher, graph, question, paths);
    }
    device_close(&device);
    return is_solved;
}

static bool run(const void *own, const Arguments *arguments, Failure *failure) {
    const Options *options = own;
    Graph graph = {0};
    Paths paths = {0};
    Question question = {.k = options->k};
    bool is_solved = read_graph(arguments->files[0], options, &graph, failure) &&
                     graph_node(&graph, options->from, &question.source, failure) &&
                     graph_node(&graph, options->to, &question.target, failure) &&
                     solve(arguments, &graph, question, &paths, failure);
    if (is_solved)
        (arguments->wants_json ? print_json : print_table)(&graph, question, &paths);
    paths_free(&paths);
    graph_free(&graph);
    return is_solved;
}

int main(int argc, char **argv) {
    static const struct option names[] = {
        {"from", required_argument, NULL, 'f'},
        {"to", required_argument, NULL, 't'},
        {"columns", required_argument, NULL, 'c'},
        {"undirected", no_argument, NULL, 'u'},
        SHARED_OPTIONS,
    };
    const Command command = {help, "k:h", names, take_option, check_options, run};
    return command_main(&command, &(Options){.k = 1}, argc, argv);
}
