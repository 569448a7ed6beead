/* The planner: a pure function from a job and a device's capabilities to a list of steps. */
#ifndef UNISORT_CORE_PLANNER_H
#define UNISORT_CORE_PLANNER_H

#include <stddef.h>

#include "core/step.h"
#include "kernels/key_order.h"
#include "unisort/unisort.h"

typedef enum Payload {
    PAYLOAD_NONE,
    PAYLOAD_INDICES, /* made by the sort; values_in is unused */
    PAYLOAD_VALUES
} Payload;

typedef enum Task {
    TASK_SORT,
    TASK_TOP_K,
    TASK_UNIQUE,
    TASK_RUN_LENGTHS,
    TASK_COUNT_DISTINCT
} Task;

/* A validated problem in the solvers' terms. Any output of a sort may turn out to be its input. */
typedef struct Job {
    Task task;
    unisort_algorithm algorithm; /* of whatever sorting the task needs */
    uint64_t count;              /* above 0 by the time a solver sees it */
    uint64_t row_length;         /* `count` for one array; 0 for segments */
    uint64_t segment_count;      /* 0 unless segments */
    uint64_t k;                  /* top-k: the items kept of each range */
    uint32_t key_bytes;
    Payload payload;
    uint32_t value_bytes; /* of one index or value; 0 without a payload */
    uint32_t count_bytes; /* of one of `counts` */
    bool is_float;
    /* Keys that tie are identical and carry nothing, so `order` can be undone and ties may land
     * in any order. False with a payload or a bit range. */
    bool bare;
    KeyOrder order;
    Place keys_in;
    Place keys_out; /* SLOT_NONE for an argsort without keys */
    Place values_in;
    Place values_out; /* values or indices */
    Place offsets;
    Place counts;
    Place run_count;
    /* If not 0, where a u32 lies in the workspace that is set when nobody will read the outputs.
     * A sort may then leave its work undone. */
    uint64_t needless_at;
} Job;

/* Rows or segments. An empty array counts as one row, and an empty batch of rows as none. */
static inline uint64_t us_range_count(const Job *job) {
    if (job->segment_count != 0)
        return job->segment_count;
    return job->row_length != 0 ? job->count / job->row_length : 1;
}

/* The most items that 32-bit positions serve. They are rounded up to whole tiles, and must not
 * wrap round. */
#define US_MAX_NARROW_SPAN (UINT32_MAX - UINT16_MAX)

enum { MAX_METHOD_CHARS = 256 };

typedef struct Schedule {
    Step *steps;
    size_t step_count;
    uint64_t workspace_bytes;
    /* Where us_reserve() puts its next region. A solver may set it back to reuse regions that
     * the steps still to come do not need. */
    uint64_t workspace_top;
    bool out_of_memory;
    bool unsolved; /* no solver applied to the job, or to a part of it */
    char method[MAX_METHOD_CHARS];
} Schedule;

/* One way to do some jobs. The planner takes the first solver of its table that applies. */
typedef struct Solver {
    bool (*applies)(const Job *job, const Capabilities *caps);
    void (*plan)(Schedule *schedule, const Job *job, const Capabilities *caps);
} Solver;

unisort_status us_schedule_make(const Job *job, const Capabilities *caps, Schedule *schedule);
void us_schedule_free(Schedule *schedule);

/* ---- For solvers. None of these fails: us_schedule_make() reports a lack of memory. ---- */

/* Plans a job as a part of another. */
void us_solve(Schedule *schedule, const Job *job, const Capabilities *caps);

/* Adds a phrase to the plan's account of its method, unless the account ends with it. */
void us_explain(Schedule *schedule, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A region of the workspace that starts at a multiple of 256 bytes. */
Place us_reserve(Schedule *schedule, uint64_t bytes);

/* `launch` gives the kernel, its geometry and its places, which end at place_count. */
void us_add_launch(Schedule *schedule, const Step *launch, const void *params, size_t param_bytes);
void us_add_fill(Schedule *schedule, Place to, uint8_t byte, uint64_t bytes);
void us_add_copy(Schedule *schedule, Place to, Place from, uint64_t bytes);

static inline uint64_t us_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t us_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t us_clamp(uint64_t x, uint64_t low, uint64_t high) {
    return us_min(us_max(x, low), high);
}

static inline uint64_t us_div_up(uint64_t a, uint64_t b) {
    return (a + b - 1) / b;
}

static inline uint64_t us_round_up(uint64_t a, uint64_t multiple) {
    return us_div_up(a, multiple) * multiple;
}

#endif
