/* Times host calls on u64 keys that exceed the device, beside bare copies to a CUDA card and back.
 * Every result is checked. */
#include <cuda_runtime_api.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "distributions.h"

static const char USAGE[] =
    "Usage: bench-beyond SIZE CASE...\n"
    "A case is `bus`, or sort (in place), argsort or topk with settings, as in\n"
    "sort,device=cuda,limit=4G,rows=1000,keys=zipf. With free=3G, the rest of the card is taken.\n";

enum { SEED = 1, TOP_K = 1000, GIB = 1 << 30 };

typedef struct Case {
    unisort_problem problem;
    const char *device;
    Distribution distribution;
    uint64_t free_bytes;
    bool is_bus;
} Case;

static void require(bool holds, const char *cause) {
    if (!holds) {
        fprintf(stderr, "bench-beyond: %s\n", cause);
        exit(EXIT_FAILURE);
    }
}

static void require_cuda(cudaError_t error) {
    require(error == cudaSuccess, cudaGetErrorString(error));
}

static uint64_t size_of(const char *text) {
    uint64_t bytes = 0;
    require(unisort_parse_memory_limit(text, &bytes) == UNISORT_OK, USAGE);
    return bytes;
}

static Case parse_case(char *text, uint64_t count) {
    enum { SORT, ARGSORT, TOPK, BUS, DEVICE, LIMIT, ROWS, KEYS, FREE };
    static char *const words[] = {"sort",  "argsort", "topk", "bus",  "device",
                                  "limit", "rows",    "keys", "free", NULL};
    Case what = {.problem = {.size = sizeof what.problem, .key_type = UNISORT_U64, .k = TOP_K},
                 .device = "auto"};
    for (char *value; *text;) {
        int word = getsubopt(&text, words, &value);
        require(word >= 0 && (word >= DEVICE) == (value != NULL), USAGE);
        what.is_bus |= word == BUS;
        if (word == ARGSORT || word == TOPK)
            what.problem.operation = word == TOPK ? UNISORT_TOP_K : UNISORT_ARGSORT;
        else if (word == DEVICE)
            what.device = value;
        else if (word == LIMIT)
            what.problem.memory_limit = size_of(value);
        else if (word == ROWS)
            what.problem.row_length = size_of(value);
        else if (word == KEYS)
            what.distribution = dist_from_name(value);
        else if (word == FREE)
            what.free_bytes = size_of(value);
    }
    if (!what.problem.row_length)
        what.problem.row_length = count;
    require(what.distribution < DIST_COUNT && what.problem.row_length <= count, USAGE);
    what.problem.count = count - count % what.problem.row_length;
    return what;
}

/* ---- Data ---- */

/* On huge pages, as NumPy's large arrays are. */
static uint64_t *new_array(uint64_t count) {
    size_t bytes = count * sizeof(uint64_t);
    uint64_t *array = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(array != MAP_FAILED, "the host is out of memory");
    madvise(array, bytes, MADV_HUGEPAGE);
    return array;
}

/* Returns a sum that no order changes. */
static uint64_t fill(uint64_t *keys, const Case *what) {
    uint64_t count = what->problem.count;
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (uint64_t i = 0; i < count; i++) {
        keys[i] = what->distribution == DIST_RANDOM
                      ? dist_draw(SEED, i)
                      : dist_key_bits(UNISORT_U64, what->distribution, SEED, i, count);
        sum += dist_mix(keys[i]);
    }
    return sum;
}

static bool is_sorted(const uint64_t *keys, const unisort_problem *problem, uint64_t wanted_sum) {
    uint64_t sum = 0;
    uint64_t falls = 0;
#pragma omp parallel for reduction(+ : sum, falls)
    for (uint64_t i = 0; i < problem->count; i++) {
        sum += dist_mix(keys[i]);
        falls += i > 0 && keys[i] < keys[i - 1] && i % problem->row_length != 0;
    }
    return sum == wanted_sum && falls == 0;
}

static bool comes_before(const uint64_t *row, uint64_t a, uint64_t b) {
    return row[a] < row[b] || (row[a] == row[b] && a < b);
}

/* Each row's indices rise strictly, and just as many items come before the last as should. */
static bool are_first(const uint64_t *keys, const uint64_t *indices, const unisort_problem *problem,
                      uint64_t kept) {
    uint64_t length = problem->row_length;
    uint64_t rows = problem->count / length;
    uint64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (uint64_t i = 0; i < rows * kept; i++)
        wrong +=
            indices[i] >= length ||
            (i % kept > 0 && !comes_before(keys + i / kept * length, indices[i - 1], indices[i]));
    if (wrong > 0 || kept == length)
        return wrong == 0;

    uint64_t before = 0;
#pragma omp parallel for reduction(+ : before) collapse(2)
    for (uint64_t row = 0; row < rows; row++)
        for (uint64_t i = 0; i < length; i++)
            before += comes_before(keys + row * length, i, indices[(row + 1) * kept - 1]);
    return before == rows * (kept - 1);
}

/* ---- The card ---- */

/* One GiB at a time, all the way there and then all the way back. */
static double round_trip(char *host, uint64_t stride, uint64_t bytes) {
    void *card = NULL;
    require_cuda(cudaMalloc(&card, GIB));
    double start = omp_get_wtime();
    for (int is_back = 0; is_back < 2; is_back++) {
        for (uint64_t done = 0; done < bytes; done += GIB) {
            char *at = host + done / GIB * stride;
            require_cuda(cudaMemcpy(is_back ? at : card, is_back ? card : at,
                                    bytes - done < GIB ? bytes - done : GIB, cudaMemcpyDefault));
        }
    }
    double seconds = omp_get_wtime() - start;
    require_cuda(cudaFree(card));
    return seconds;
}

static void time_bus(uint64_t *keys, uint64_t bytes) {
    void *pinned = NULL;
    require_cuda(cudaMallocHost(&pinned, GIB));
    memcpy(pinned, keys, bytes < GIB ? bytes : GIB);
    printf("%6.2f s from pinned memory, ", round_trip(pinned, 0, bytes));
    require_cuda(cudaFreeHost(pinned));
    printf("%.2f s from the array\n", round_trip((char *)keys, GIB, bytes));
}

static size_t free_on_card(void) {
    size_t free_bytes = 0;
    size_t total = 0;
    return cudaMemGetInfo(&free_bytes, &total) == cudaSuccess ? free_bytes : 0;
}

/* A call holds all its memory from its first report on. */
static int note_free_memory(void *free_bytes, double done) {
    if (done == 0)
        *(size_t *)free_bytes = free_on_card();
    return 0;
}

/* ---- A case ---- */

/* Starts the driver and builds the kernels. */
static void warm_up(const Case *what, unisort_arrays arrays) {
    unisort_problem problem = what->problem;
    problem.count = problem.row_length = problem.count / 256 + TOP_K;
    if (problem.count <= what->problem.count)
        require(unisort_run_host(&problem, &arrays, what->device) == UNISORT_OK,
                unisort_last_error());
}

/* `card_bytes` were free before the library started. */
static void time_call(uint64_t *keys, const Case *what, size_t card_bytes) {
    const unisort_problem *problem = &what->problem;
    uint64_t kept = problem->operation == UNISORT_TOP_K ? TOP_K : problem->row_length;
    uint64_t places = problem->count / problem->row_length * kept;
    uint64_t *results = new_array(2 * places);
    size_t free_during = 0;
    unisort_arrays arrays = {.size = sizeof arrays,
                             .keys_in = keys,
                             .keys_out = keys,
                             .progress = note_free_memory,
                             .progress_context = &free_during};
    if (problem->operation != UNISORT_SORT) {
        arrays.indices = results;
        arrays.keys_out = problem->operation == UNISORT_TOP_K ? results + places : NULL;
    }
    warm_up(what, arrays);
    uint64_t sum = fill(keys, what);
    void *taken = NULL;
    size_t taken_bytes = what->free_bytes ? free_on_card() - what->free_bytes : 0;
    if (taken_bytes)
        require_cuda(cudaMalloc(&taken, taken_bytes));

    free_during = 0;
    double start = omp_get_wtime();
    unisort_status status = unisort_run_host(problem, &arrays, what->device);
    double seconds = omp_get_wtime() - start;
    require(status == UNISORT_OK, unisort_last_error());
    require(arrays.indices ? are_first(keys, results, problem, kept)
                           : is_sorted(keys, problem, sum),
            "the result is wrong");
    printf("%6.2f s", seconds);
    if (free_during)
        printf(", in %.2f GiB of the card", (double)(card_bytes - taken_bytes - free_during) / GIB);
    printf("\n");
    if (taken)
        require_cuda(cudaFree(taken));
    munmap(results, 2 * places * sizeof *results);
}

int main(int argc, char **argv) {
    require(argc > 2, USAGE);
    uint64_t count = size_of(argv[1]) / sizeof(uint64_t);
    uint64_t *keys = new_array(count);
    fill(keys, &(Case){.problem.count = count});
    size_t card_bytes = free_on_card();
    for (int i = 2; i < argc; i++) {
        printf("%-48s", argv[i]);
        Case what = parse_case(argv[i], count);
        if (what.is_bus)
            time_bus(keys, count * sizeof *keys);
        else
            time_call(keys, &what, card_bytes);
        fflush(stdout);
    }
    return 0;
}
