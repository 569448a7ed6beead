/* unisort-mpi-sort: sorts a .npy file with all the ranks of an MPI job. Rank 0 deals with headers
 * and names, and every rank reads, sorts and writes its share of the items. */
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

#include "files.h"
#include "key_type.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, MAX_RUNS = 1000000 };

static const char help[] =
    "Usage: mpirun -n N unisort-mpi-sort IN.npy OUT.npy [OPTION...]\n"
    "Sorts one array across N ranks. Both files must be in folders that all ranks share.\n"
    "\n"
    "  --descending   largest first\n"
    "  --device D     auto (default), cpu, cuda, cuda:N, opencl or opencl:N\n"
    "  --verbose      print each rank's device and share\n"
    "  --time N       sort N times, and print how long each phase takes\n"
    "  -h, --help     print this text\n";

typedef struct Options {
    const char *input;
    const char *output;
    const char *device;
    unisort_direction direction;
    long timed_runs;
    bool is_verbose;
    bool wants_help;
} Options;

typedef struct Run {
    int rank;
    int ranks;
    Options options;
    Outputs outputs; /* on rank 0 */
    SharedFile input;
    unisort_mpi_share share;
    NpyArray keys;
    NpyArray sorted;
    Failure failure;
} Run;

/* ---- Options ---- */

static bool parse_runs(const char *text, long *runs, Failure *failure) {
    char *end;
    *runs = strtol(text, &end, 10);
    return (*end == '\0' && *runs >= 1 && *runs <= MAX_RUNS) ||
           FAIL(failure, "--time needs a number from 1 to %d, not '%s'", MAX_RUNS, text);
}

static bool parse_options(int argc, char **argv, Options *options, Failure *failure) {
    static const struct option known[] = {
        {"descending", no_argument, NULL, 'r'}, {"device", required_argument, NULL, 'd'},
        {"verbose", no_argument, NULL, 'v'},    {"time", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},       {0}};
    for (int code; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (code == '?' && optopt && argv[optind - 1][1] != '-')
            return FAIL(failure, "there is no option -%c; see --help", optopt);
        if (code == '?' || code == ':')
            return FAIL(failure, "%s %s; see --help", argv[optind - 1],
                        code == '?' ? "is no option" : "needs a value");
        if (code == 't' && !parse_runs(optarg, &options->timed_runs, failure))
            return false;
        if (code == 'd')
            options->device = optarg;
        if (code == 'r')
            options->direction = UNISORT_DESCENDING;
        options->is_verbose |= code == 'v';
        options->wants_help |= code == 'h';
    }
    if (argc - optind != 2)
        return options->wants_help || FAIL(failure, "name IN.npy and OUT.npy; see --help");
    options->input = argv[optind];
    options->output = argv[optind + 1];
    return true;
}

/* ---- Staying in step ---- */

/* Whether a step succeeded on all ranks. The lowest on which it failed says why. */
static bool all_succeed(const Run *run, const char *subject, bool succeeded) {
    int culprit = succeeded ? run->ranks : run->rank;
    MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (culprit == run->rank) {
        char rank[32] = "";
        if (culprit > 0)
            snprintf(rank, sizeof rank, "rank %d: ", culprit);
        fprintf(stderr, "unisort-mpi-sort: %s%s%s%s\n", rank, subject ? subject : "",
                subject ? ": " : "", run->failure.cause);
    }
    return culprit == run->ranks;
}

static void broadcast(SharedFile *file) {
    MPI_Bcast(file, sizeof *file, MPI_BYTE, 0, MPI_COMM_WORLD);
}

/* ---- The steps ---- */

static bool check_output(Run *run) {
    bool is_added =
        outputs_add(&run->outputs, run->options.output, NULL, run->options.input, &run->failure);
    OutputKind kind = run->outputs.at[0].kind;
    if (kind == OUTPUT_STREAM || kind == OUTPUT_STDOUT)
        return FAIL(&run->failure, "this is not a regular file, which ranks could write in parts");
    return is_added;
}

static bool inspect_files(Run *run) {
    const Options *options = &run->options;
    if (!all_succeed(run, options->input,
                     run->rank > 0 || file_inspect(options->input, &run->input, &run->failure)))
        return false;
    broadcast(&run->input);
    return all_succeed(run, options->output, run->rank > 0 || check_output(run));
}

static bool read_share(Run *run) {
    run->share = unisort_mpi_share_of(npy_count(&run->input.header), run->rank, run->ranks);
    run->keys.header = run->sorted.header = (NpyHeader){
        .item_size = run->input.header.item_size, .rank = 1, .shape = {run->share.count}};
    return npy_allocate(&run->keys, &run->failure) && npy_allocate(&run->sorted, &run->failure) &&
           file_read(&run->input, run->share, run->keys.items, &run->failure);
}

static void print_times(long number, const unisort_mpi_report *report) {
    fprintf(stderr, "run %ld: setup %.3f sort %.3f split %.3f exchange %.3f merge %.3f ms\n",
            number, 1e3 * report->setup_seconds, 1e3 * report->sort_seconds,
            1e3 * report->split_seconds, 1e3 * report->exchange_seconds,
            1e3 * report->merge_seconds);
}

static bool sort_shares(Run *run) {
    const unisort_problem problem = {.size = sizeof problem,
                                     .key_type = key_type_of(&run->input.header),
                                     .direction = run->options.direction,
                                     .count = run->share.count};
    const unisort_arrays arrays = {
        .size = sizeof arrays, .keys_in = run->keys.items, .keys_out = run->sorted.items};
    unisort_mpi_report report = {.size = sizeof report};
    long runs = 0;
    do {
        if (unisort_mpi_sort(&problem, &arrays, run->share.count, run->options.device,
                             MPI_COMM_WORLD, &report) != UNISORT_OK)
            return FAIL(&run->failure, "%s", unisort_mpi_last_error());
        if (run->options.timed_runs && run->rank == 0)
            print_times(runs + 1, &report);
    } while (++runs < run->options.timed_runs);
    if (run->options.is_verbose)
        fprintf(stderr, "rank %d: %" PRIu64 " items from position %" PRIu64 ", sorted on %s\n",
                run->rank, report.share.count, report.share.first, report.device);
    return true;
}

static bool start_output(Run *run, SharedFile *output) {
    bool started = outputs_begin(&run->outputs, &run->failure) &&
                   file_start(outputs_temporary(0), &run->input, output, &run->failure);
    output->is_only_copy = run->outputs.replace_input;
    return started;
}

/* The ranks fill a temporary file, which rank 0 puts in place once all have succeeded. */
static bool write_shares(Run *run) {
    const char *name = run->options.output;
    SharedFile output = {0};
    bool written = all_succeed(run, name, run->rank > 0 || start_output(run, &output));
    broadcast(&output);
    written =
        written &&
        all_succeed(run, name, file_write(&output, run->share, run->sorted.items, &run->failure));
    bool is_in_place = run->rank > 0 || outputs_end(&run->outputs, written, &run->failure);
    return written && all_succeed(run, name, is_in_place);
}

static int run_job(Run *run, int argc, char **argv) {
    if (!all_succeed(run, NULL, parse_options(argc, argv, &run->options, &run->failure)))
        return EXIT_USAGE;
    if (run->options.wants_help) {
        if (run->rank == 0)
            fputs(help, stdout);
        return 0;
    }
    bool succeeded = inspect_files(run) && all_succeed(run, run->options.input, read_share(run)) &&
                     all_succeed(run, NULL, sort_shares(run)) && write_shares(run);
    npy_free(&run->keys);
    npy_free(&run->sorted);
    return succeeded ? 0 : EXIT_FAILED;
}

int main(int argc, char **argv) {
    static Run run;
    signal(SIGXFSZ, SIG_IGN); /* a file size limit becomes an ordinary write error */
    /* Open MPI sets up a shared file pointer, unused here. These kinds fail on long paths. */
    setenv("OMPI_MCA_sharedfp", "^lockedfile,sm", false);
    int threading; /* the drivers have threads, but none of them calls MPI */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &run.ranks);
    int status = run_job(&run, argc, argv);
    MPI_Finalize();
    return status;
}
