/* What each pass does with each chunk. See chunks.h. */
#include "core/beyond/chunks.h"

static bool is_last(const Division *division, uint32_t pass) {
    return pass + 1 == division->passes;
}

static Errand copy_to_output(const Chunk *chunk, Spot from) {
    return (Errand){.kind = ERRAND_COPY,
                    .problem.count = chunk->count,
                    .from = from,
                    .to = {STORE_OUTPUT, chunk->begin}};
}

/* Where the results of the chunk's first range go. */
static Spot results_of(const Division *division, const Chunk *chunk, uint64_t begin) {
    const Job *job = &division->call->job;
    return (Spot){STORE_OUTPUT, job->task == TASK_TOP_K ? chunk->first_range * job->k : begin};
}

static Errand on_group(const Division *division, const Chunk *group, uint32_t pass) {
    Spot scratch = {STORE_SCRATCH, group->scratch_at};
    if (pass > 0)
        return division->is_in_place && is_last(division, pass) ? copy_to_output(group, scratch)
                                                                : (Errand){0};
    Errand errand = {
        .kind = ERRAND_SORT,
        .problem = division->call->problem,
        .from = {STORE_INPUT, group->begin},
        .to = division->is_in_place ? scratch : results_of(division, group, group->begin),
    };
    errand.problem.count = group->count;
    if (errand.problem.segment_count) {
        errand.problem.segment_count = group->ranges;
        errand.index_base = group->begin;
    }
    return errand;
}

/* ---- Parts of a long range ---- */

static unisort_problem one_array(const Division *division, uint64_t count) {
    unisort_problem problem = division->call->problem;
    problem.count = count;
    problem.row_length = problem.segment_count = 0;
    if (problem.algorithm == UNISORT_ODD_EVEN) /* which leaves long segments to radix */
        problem.algorithm = UNISORT_RADIX;
    return problem;
}

/* The start of the run that begins with part number `part`, after this many merges. */
static Spot run_at(const Division *division, const Chunk *chunk, uint64_t part, uint32_t merges) {
    if (merges == us_merges_for(chunk->range_length, division->chunk_items))
        return results_of(division, chunk, chunk->range_begin);
    return (Spot){merges % 2 ? STORE_SPARE : STORE_SCRATCH,
                  chunk->scratch_at + part * us_min(division->chunk_items, division->kept)};
}

static Errand sort_part(const Division *division, const Chunk *chunk) {
    const Job *job = &division->call->job;
    uint64_t into_range = chunk->begin - chunk->range_begin;
    Errand errand = {
        .kind = ERRAND_SORT,
        .problem = one_array(division, chunk->count),
        .from = {STORE_INPUT, chunk->begin},
        .to = run_at(division, chunk, into_range / division->chunk_items, 0),
        .index_base = job->segment_count ? chunk->begin : into_range,
    };
    if (job->payload == PAYLOAD_INDICES && division->kept >= chunk->count)
        errand.problem.operation = UNISORT_ARGSORT_WITH_KEYS;
    if (job->task == TASK_TOP_K && into_range == 0)
        errand.places_over = job->k - us_min(job->k, chunk->range_length);
    return errand;
}

/* The chunk's share of merge number `merge`, counted from 1. */
static Errand merge_part(const Division *division, const Chunk *chunk, uint32_t merge) {
    uint64_t parts_a_run = 1;
    for (uint32_t earlier = 1; earlier < merge; earlier++)
        parts_a_run *= division->fan_in;
    uint64_t run_span = parts_a_run * division->chunk_items; /* in items of the input */
    uint64_t full_span = run_span * division->fan_in;

    uint64_t rank = (chunk->begin - chunk->range_begin) % full_span;
    uint64_t begin = chunk->begin - chunk->range_begin - rank;
    uint64_t span = us_min(full_span, chunk->range_length - begin);
    if (rank >= division->kept)
        return (Errand){0};

    Errand errand = {
        .kind = ERRAND_MERGE,
        .problem = one_array(division, us_min(chunk->count, division->kept - rank)),
        .from = run_at(division, chunk, begin / division->chunk_items, merge - 1),
        .to = run_at(division, chunk, begin / division->chunk_items, merge),
        .rank = rank,
        .run_count = us_div_up(span, run_span),
        .run_stride = parts_a_run * us_min(division->chunk_items, division->kept),
        .run_items = us_min(run_span, division->kept),
        .last_run_items = us_min((span - 1) % run_span + 1, division->kept),
    };
    errand.to.item += rank;
    if (division->call->job.payload == PAYLOAD_INDICES) {
        errand.problem.operation = UNISORT_SORT_PAIRS;
        errand.problem.value_size = division->call->job.value_bytes;
    }
    return errand;
}

/* Every range's last merge waits for the last pass. */
static Errand on_part(const Division *division, const Chunk *part, uint32_t pass) {
    uint32_t merges = us_merges_for(part->range_length, division->chunk_items);
    if (pass == 0)
        return sort_part(division, part);
    if (pass < merges || (is_last(division, pass) && merges > 0))
        return merge_part(division, part, (uint32_t)us_min(pass, merges));
    return (Errand){0};
}

Errand us_errand(const Division *division, const Chunk *chunk, uint32_t pass) {
    if (chunk->kind == CHUNK_GAP)
        return pass == 0 ? copy_to_output(chunk, (Spot){STORE_INPUT, chunk->begin}) : (Errand){0};
    return chunk->kind == CHUNK_GROUP ? on_group(division, chunk, pass)
                                      : on_part(division, chunk, pass);
}
