/* Finds the lengths at which the planner changes its method, by asking it. */
#include <ctype.h>

#include "conformance/suite.h"
#include "core/seams.h"

enum { PROBE_RANGES = 3 };

typedef struct Probe {
    const Suite *suite;
    unisort_problem problem;
    Shape shape;
    bool varies_k; /* and not the length */
    List changes;
} Probe;

/* Numbers in the text change with nearly every length, so only its letters count. */
static uint64_t hash_letters(uint64_t hash, const char *text) {
    for (; *text; text++)
        if (isalpha((unsigned char)*text))
            hash = dist_mix(hash + (unsigned char)*text);
    return hash;
}

static unisort_problem problem_at(const Probe *probe, uint64_t length) {
    unisort_problem problem = probe->problem;
    if (probe->varies_k) {
        problem.k = length;
        return problem;
    }
    problem.count = probe->shape == SHAPE_ROWS ? PROBE_RANGES * length : length;
    problem.row_length = probe->shape == SHAPE_ROWS ? length : 0;
    problem.segment_count = probe->shape == SHAPE_SEGMENTS ? PROBE_RANGES : 0;
    return problem;
}

/* Equal for lengths that get the same account and the same list of kernels. */
static uint64_t method_at(const Probe *probe, uint64_t length) {
    const unisort_problem problem = fit_to_shape(probe->suite, problem_at(probe, length));
    Job job;
    Schedule schedule;
    assert_ok(us_job_make(&problem, &job));
    assert_ok(us_schedule_make(&job, &probe->suite->caps, &schedule));
    uint64_t hash = hash_letters(0, schedule.method);
    for (const Step *step = schedule.steps; step < schedule.steps + schedule.step_count; step++) {
        if (step->kind != STEP_LAUNCH)
            continue;
        for (const char *letter = step->kernel.entry; *letter; letter++)
            hash = dist_mix(hash + (unsigned char)*letter);
        hash = hash_letters(hash, step->phase ? step->phase : "");
    }
    us_schedule_free(&schedule);
    return hash;
}

static void bisect(Probe *probe, uint64_t low, uint64_t high) {
    if (method_at(probe, low) == method_at(probe, high))
        return;
    if (high == low + 1) {
        list_add(&probe->changes, high);
        return;
    }
    bisect(probe, low, (low + high) / 2);
    bisect(probe, (low + high) / 2, high);
}

static List changes_up_to(Probe probe, uint64_t limit) {
    for (uint64_t low = 1; low < limit; low *= 2)
        bisect(&probe, low, us_min(2 * low, limit));
    return probe.changes;
}

List method_changes(const Suite *suite, const unisort_problem *problem, Shape shape) {
    /* With few buckets a level, longer arrays only add levels like those before. */
    const uint64_t items =
        suite->caps.bucket_limit ? 5 * suite->effort->usual_items : suite->effort->max_length;
    uint64_t limit = items / (shape == SHAPE_ROWS ? PROBE_RANGES : 1);
    if (problem->algorithm == UNISORT_ODD_EVEN)
        limit = UNISORT_ODD_EVEN_LIMIT;
    return changes_up_to((Probe){.suite = suite, .problem = *problem, .shape = shape}, limit);
}

List method_changes_in_k(const Suite *suite, const unisort_problem *problem, uint64_t most) {
    return changes_up_to((Probe){.suite = suite, .problem = *problem, .varies_k = true}, most);
}
