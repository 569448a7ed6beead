/* unisort: sort, argsort, top-k and unique on GPUs and CPUs, with the same bytes out on every
 * device.
 *
 * There are two levels. unisort_sort(), unisort_argsort() and unisort_run_host() take host arrays
 * and need no set-up. For device memory, open a context, make a plan once and run it many times.
 *
 * Order is NumPy's: every NaN is above +inf, NaNs tie with each other and -0 ties with +0. Ties
 * keep their input order in both directions. Key bits are never changed.
 *
 * Every function may be called from any thread, and contexts and plans may be shared between
 * threads. The library never prints or aborts: it returns a status and keeps a message. */
#ifndef UNISORT_UNISORT_H
#define UNISORT_UNISORT_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define UNISORT_API __attribute__((visibility("default")))
#else
#define UNISORT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum unisort_status {
    UNISORT_OK = 0,
    UNISORT_ERROR_INVALID,       /* an argument breaks a rule of this header */
    UNISORT_ERROR_UNSUPPORTED,   /* a valid request that this device cannot run */
    UNISORT_ERROR_NO_DEVICE,     /* no device at all, or not the one asked for */
    UNISORT_ERROR_OUT_OF_MEMORY, /* on the host or on the device */
    UNISORT_ERROR_DEVICE,        /* the driver reported a failure */
    UNISORT_ERROR_FORKED,        /* the drivers were started before this process was forked */
    UNISORT_ERROR_STOPPED        /* the caller's progress function asked for it */
} unisort_status;

/* One line on the calling thread's latest failure: its cause and, where there is one, its cure. */
UNISORT_API const char *unisort_last_error(void);

/* "major.minor.patch" */
UNISORT_API const char *unisort_version(void);

/* ---- What to sort ---- */

typedef enum unisort_type {
    UNISORT_U8 = 1,
    UNISORT_U16,
    UNISORT_U32,
    UNISORT_U64,
    UNISORT_I8,
    UNISORT_I16,
    UNISORT_I32,
    UNISORT_I64,
    UNISORT_F16,
    UNISORT_BF16,
    UNISORT_F32,
    UNISORT_F64
} unisort_type;

/* Bytes in one key, and the type's short name ("f32"); 0 and NULL for what is not a type. */
UNISORT_API size_t unisort_type_size(unisort_type type);
UNISORT_API const char *unisort_type_name(unisort_type type);

typedef enum unisort_operation {
    UNISORT_SORT = 0,          /* keys_in -> keys_out */
    UNISORT_ARGSORT,           /* keys_in -> indices */
    UNISORT_ARGSORT_WITH_KEYS, /* keys_in -> indices, keys_out */
    UNISORT_SORT_PAIRS,        /* keys_in, values_in -> keys_out, values_out */

    /* keys_in -> keys_out, indices: the first k items of each sorted row or segment, so
     * UNISORT_DESCENDING gives the largest. A segment shorter than k leaves places over, which get
     * a key of all zero bits and an index of all one bits. */
    UNISORT_TOP_K,

    /* The next three find runs of keys that tie: all NaNs are one value, and so are both zeros.
     * keys_out and counts need room for `count` runs, and hold run_count of them. */

    /* One array. keys_in -> keys_out, run_count: the distinct keys in order. See `extras`. */
    UNISORT_UNIQUE,
    /* One array, taken as it lies. keys_in -> keys_out, counts, run_count: the first key and the
     * length of each run of neighbours that tie. See `extras`. */
    UNISORT_RUN_LENGTHS,
    /* keys_in -> counts: the number of distinct keys in each row or segment. */
    UNISORT_COUNT_DISTINCT
} unisort_operation;

typedef enum unisort_direction { UNISORT_ASCENDING = 0, UNISORT_DESCENDING } unisort_direction;

/* Every algorithm gives the same bytes. */
typedef enum unisort_algorithm {
    UNISORT_AUTO = 0,
    UNISORT_RADIX,
    UNISORT_QUICKSORT,
    UNISORT_ODD_EVEN /* rows of up to UNISORT_ODD_EVEN_LIMIT items */
} unisort_algorithm;

enum { UNISORT_ODD_EVEN_LIMIT = 1024 };

/* Further outputs of UNISORT_UNIQUE and UNISORT_RUN_LENGTHS, to be combined with |. */
enum {
    UNISORT_WITH_COUNTS = 1, /* counts: how many keys each run has */
    UNISORT_WITH_INVERSE = 2 /* indices: for each key of keys_in, the number of its run */
};

/* Set `size` to sizeof(unisort_problem). Zero is the default of every field but `key_type`. */
typedef struct unisort_problem {
    size_t size;
    unisort_operation operation;
    unisort_type key_type;
    unisort_direction direction;
    unisort_algorithm algorithm;

    /* `count` items in all, sorted as one array unless one of the next two is set. */
    uint64_t count;
    /* Rows of this length, which divides `count`. Indices count from the row's start. */
    uint64_t row_length;
    /* Segments given by segment_count + 1 non-decreasing offsets, none above `count`. Indices
     * count from the array's start. Items outside all segments keep their place. */
    uint64_t segment_count;

    uint32_t value_size; /* pairs: bytes in one opaque value, 1 to 16 */
    uint32_t index_size; /* bytes in one unsigned index or count, 4 or 8; 0 means 8 */

    /* Integer keys only: compare bits [begin_bit, end_bit) and let the others travel along. An
     * end_bit of 0 means the key's width. A sign bit inside the range counts as a sign. */
    uint32_t begin_bit;
    uint32_t end_bit;

    uint64_t k;      /* top-k: at least 1, and for rows at most their length */
    uint64_t extras; /* unique and run lengths: UNISORT_WITH_COUNTS, UNISORT_WITH_INVERSE */

    /* Host arrays only: the most bytes of a device's memory that this process's host calls may hold
     * between them. 0 means the variable UNISORT_MEMORY_LIMIT, or else no limit. */
    uint64_t memory_limit;
} unisort_problem;

/* ---- Host arrays ---- */

/* Reads a memory limit as users write it: a number of bytes above 0, or one with K, M or G. */
UNISORT_API unisort_status unisort_parse_memory_limit(const char *text, uint64_t *bytes);

/* Told what share of the work is done, from 0 to 1. A result other than 0 stops the call, unless it
 * has begun to replace its input. It runs on the calling thread, and must not call the library. */
typedef int unisort_progress(void *context, double done);

/* The arrays that the operation names; leave the others NULL. Inputs stay intact unless the
 * output of a sort is its input, which sorts in place. Any other overlap with an output is refused.
 */
typedef struct unisort_arrays {
    size_t size; /* sizeof(unisort_arrays) */
    const void *keys_in;
    void *keys_out;
    const void *values_in;
    void *values_out;
    void *indices;
    const uint64_t *offsets;
    void *counts;
    uint64_t *run_count;

    /* If set, a call that works in chunks reports to progress(progress_context, ...). */
    unisort_progress *progress;
    void *progress_context;
} unisort_arrays;

/* Sorts `keys` in place, ascending, on the default device. */
UNISORT_API unisort_status unisort_sort(void *keys, uint64_t count, unisort_type type);

/* Writes the indices that would sort `keys` ascending, on the default device. */
UNISORT_API unisort_status unisort_argsort(const void *keys, uint64_t *indices, uint64_t count,
                                           unisort_type type);

/* Solves any problem on host arrays of any alignment, and returns when the outputs are written.
 * `device` is "auto", "cpu", "cuda", "cuda:N", "opencl" or "opencl:N". NULL means the variable
 * UNISORT_DEVICE, or else "auto". "auto" takes the best GPU or the CPU, whichever should finish
 * sooner, counting transfers and the start of a driver. A device asked for by name is never
 * replaced by another.
 *
 * A sort or top-k that exceeds the device's memory or the limit goes through it in chunks. If that
 * fails, the inputs are intact, in place too. */
UNISORT_API unisort_status unisort_run_host(const unisort_problem *problem,
                                            const unisort_arrays *arrays, const char *device);

/* ---- Devices and contexts ---- */

typedef enum unisort_device_kind { UNISORT_DEVICE_GPU, UNISORT_DEVICE_CPU } unisort_device_kind;

typedef struct unisort_device_info {
    size_t size;    /* set to sizeof(unisort_device_info) before the call */
    char id[16];    /* "cuda:0", "opencl:1" */
    char name[128]; /* as the driver reports it */
    unisort_device_kind kind;
    uint32_t compute_units;
    uint64_t memory_bytes;
} unisort_device_info;

/* Devices are listed best first. With none at all, the message names what to install. */
UNISORT_API unisort_status unisort_device_count(size_t *count);
UNISORT_API unisort_status unisort_device_get(size_t index, unisort_device_info *info);

/* The device on which unisort_run_host() would now solve the problem. */
UNISORT_API unisort_status unisort_host_device(const unisort_problem *problem, const char *device,
                                               unisort_device_info *info);

typedef struct unisort_context unisort_context;

/* `device` is named as for unisort_run_host(). On CUDA this uses the primary context, which the
 * CUDA runtime uses too. */
UNISORT_API unisort_status unisort_context_create(const char *device, unisort_context **context);

/* Works in the caller's CUcontext (NULL: the current one), which must outlive the result. */
UNISORT_API unisort_status unisort_context_adopt_cuda(void *cu_context, unisort_context **context);

/* Works on the context and device of the caller's in-order cl_command_queue, and retains it. */
UNISORT_API unisort_status unisort_context_adopt_opencl(void *queue, unisort_context **context);

UNISORT_API unisort_status unisort_context_device(const unisort_context *context,
                                                  unisort_device_info *info);

/* Destroy the context's plans and free its buffers first. NULL is ignored. */
UNISORT_API void unisort_context_destroy(unisort_context *context);

/* ---- Device memory ---- */

/* A place in device memory: `offset` bytes past a CUDA device pointer, or into a cl_mem. */
typedef struct unisort_buffer {
    void *memory;
    uint64_t offset;
} unisort_buffer;

/* A CUstream or cudaStream_t, or an in-order cl_command_queue. NULL is CUDA's legacy default
 * stream, or the OpenCL context's own queue. */
typedef void *unisort_stream;

/* For programs with no CUDA or OpenCL code of their own. Reads and writes are ordered on `stream`
 * and return when they are done. */
UNISORT_API unisort_status unisort_buffer_alloc(unisort_context *context, uint64_t bytes,
                                                unisort_buffer *buffer);
UNISORT_API void unisort_buffer_free(unisort_context *context, unisort_buffer buffer);
UNISORT_API unisort_status unisort_buffer_write(unisort_context *context, unisort_buffer to,
                                                const void *from, uint64_t bytes,
                                                unisort_stream stream);
UNISORT_API unisort_status unisort_buffer_read(unisort_context *context, void *to,
                                               unisort_buffer from, uint64_t bytes,
                                               unisort_stream stream);

/* Returns when all work on `stream` is done. */
UNISORT_API unisort_status unisort_wait(unisort_context *context, unisort_stream stream);

/* ---- Plans ---- */

typedef struct unisort_plan unisort_plan;

/* As unisort_arrays, in device memory. Keys, indices, counts, offsets and values of 2, 4 or 8 bytes
 * are aligned to their size, and the workspace to 16 bytes. The workspace may hold anything, and
 * serves one run at a time. Offsets that break their rules count as empty segments. */
typedef struct unisort_buffers {
    size_t size; /* sizeof(unisort_buffers) */
    unisort_buffer keys_in;
    unisort_buffer keys_out;
    unisort_buffer values_in;
    unisort_buffer values_out;
    unisort_buffer indices;
    unisort_buffer offsets;
    unisort_buffer workspace;
    uint64_t workspace_bytes;
    unisort_buffer counts;
    unisort_buffer run_count; /* one uint64_t */
} unisort_buffers;

/* Chooses the steps and loads their kernels. The plan never changes afterwards. */
UNISORT_API unisort_status unisort_plan_create(unisort_context *context,
                                               const unisort_problem *problem, unisort_plan **plan);

/* May be 0; the plan then needs no workspace. */
UNISORT_API uint64_t unisort_plan_workspace_bytes(const unisort_plan *plan);

/* The problem, the method and the steps as lines of text, valid while the plan lives. */
UNISORT_API const char *unisort_plan_describe(const unisort_plan *plan);

/* Queues the plan's steps on `stream`. It never allocates, waits or reads back, so a CUDA graph
 * can capture it. */
UNISORT_API unisort_status unisort_plan_run(const unisort_plan *plan,
                                            const unisort_buffers *buffers, unisort_stream stream);

/* NULL is ignored. */
UNISORT_API void unisort_plan_destroy(unisort_plan *plan);

#ifdef __cplusplus
}
#endif

#endif
