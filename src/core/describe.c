/* A plan as text. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/plan.h"

static void print_problem(FILE *out, const unisort_problem *problem) {
    static const char *const operations[] = {
        [UNISORT_SORT] = "sort",
        [UNISORT_ARGSORT] = "argsort",
        [UNISORT_ARGSORT_WITH_KEYS] = "argsort with keys",
        [UNISORT_SORT_PAIRS] = "sort pairs",
        [UNISORT_TOP_K] = "top-k",
        [UNISORT_UNIQUE] = "unique",
        [UNISORT_RUN_LENGTHS] = "run lengths",
        [UNISORT_COUNT_DISTINCT] = "count distinct",
    };
    fprintf(out, "problem: %s, %" PRIu64 " %s keys", operations[problem->operation], problem->count,
            unisort_type_name(problem->key_type));
    if (problem->row_length)
        fprintf(out, " in rows of %" PRIu64, problem->row_length);
    if (problem->segment_count)
        fprintf(out, " in %" PRIu64 " segments", problem->segment_count);

    if (problem->operation == UNISORT_TOP_K)
        fprintf(out, ", k = %" PRIu64, problem->k);
    if (problem->operation == UNISORT_SORT_PAIRS)
        fprintf(out, ", %u-byte values", problem->value_size);
    else if (problem->operation != UNISORT_SORT && problem->operation <= UNISORT_TOP_K)
        fprintf(out, ", %u-byte indices", problem->index_size ? problem->index_size : 8);

    if (problem->operation == UNISORT_UNIQUE && problem->extras & UNISORT_WITH_COUNTS)
        fputs(", with counts", out);
    if (problem->operation >= UNISORT_UNIQUE && problem->extras & UNISORT_WITH_INVERSE)
        fputs(", with the inverse", out);

    if (problem->begin_bit || problem->end_bit)
        fprintf(out, ", bits [%u, %zu)", problem->begin_bit,
                problem->end_bit ? problem->end_bit : 8 * unisort_type_size(problem->key_type));
    fprintf(out, ", %s\n", problem->direction == UNISORT_DESCENDING ? "descending" : "ascending");
}

static void print_step(FILE *out, const Step *step) {
    switch (step->kind) {
    case STEP_LAUNCH:
        fprintf(out, "launch %s.%s<%u,%u>, %u groups of %u", step->kernel.program,
                step->kernel.entry, step->kernel.key_bytes, step->kernel.value_bytes, step->groups,
                step->group_size);
        if (step->phase)
            fprintf(out, ", to %s", step->phase);
        if (step->local_bytes)
            fprintf(out, ", %u bytes of local memory", step->local_bytes);
        break;
    case STEP_FILL:
        fprintf(out, "set %" PRIu64 " bytes of %s to %u", step->bytes,
                us_slot_name(step->places[0].slot), step->fill_byte);
        break;
    case STEP_COPY:
        fprintf(out, "copy %" PRIu64 " bytes from %s to %s", step->bytes,
                us_slot_name(step->places[1].slot), us_slot_name(step->places[0].slot));
        break;
    }
}

char *us_describe(const unisort_plan *plan) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;

    const Schedule *schedule = &plan->schedule;
    print_problem(out, &plan->problem);
    fprintf(out, "method: %s\n", schedule->step_count ? schedule->method : "nothing to do");
    fprintf(out, "workspace: %" PRIu64 " bytes\n", schedule->workspace_bytes);
    for (size_t i = 0; i < schedule->step_count; i++) {
        fprintf(out, "step %zu: ", i + 1);
        print_step(out, &schedule->steps[i]);
        fputc('\n', out);
    }

    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
