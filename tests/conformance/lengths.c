/* Finds the lengths at which the planner changes its method, by asking it. */
#include <ctype.h>

#include "conformance/suite.h"
#include "core/seams.h"

enum { PROBE_RANGES = 3 };

typedef struct Probe {
    const Suite *suite;
    unisort_problem problem;
    Shape shape;
    List changes;
} Probe;

/* Numbers in the text change with nearly every length, so only its letters count. */
static uint64_t hash_letters(uint64_t hash, const char *text) {
    for (; *text; text++)
        if (isalpha((unsigned char)*text))
            hash = dist_mix(hash + (unsigned char)*text);
    return hash;
}

/* Equal for lengths that get the same account and the same list of kernels. */
static uint64_t method_at(const Probe *probe, uint64_t length) {
    unisort_problem problem = probe->problem;
    problem.count = probe->shape == SHAPE_ROWS ? PROBE_RANGES * length : length;
    problem.row_length = probe->shape == SHAPE_ROWS ? length : 0;
    problem.segment_count = probe->shape == SHAPE_SEGMENTS ? PROBE_RANGES : 0;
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

List method_changes(const Suite *suite, const unisort_problem *problem, Shape shape) {
    Probe probe = {suite, *problem, shape, {0}};
    /* With few buckets a level, longer arrays only add levels like those before. */
    const uint64_t items =
        suite->caps.bucket_limit ? 5 * suite->effort->usual_items : suite->effort->max_length;
    const uint64_t limit = items / (shape == SHAPE_ROWS ? PROBE_RANGES : 1);
    for (uint64_t low = 1; low < limit; low *= 2)
        bisect(&probe, low, us_min(2 * low, limit));
    return probe.changes;
}
