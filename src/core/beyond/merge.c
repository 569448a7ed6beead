#include "core/beyond/merge.h"

#include <string.h>

#include "core/sorted_runs.h"

Items us_items_at(const Job *job, Items items, uint64_t position) {
    return (Items){items.keys ? items.keys + position * job->key_bytes : NULL,
                   items.values ? items.values + position * job->value_bytes : NULL};
}

void us_copy_items(const Job *job, Items to, Items from, uint64_t count) {
    if (to.keys && from.keys && to.keys != from.keys)
        memcpy(to.keys, from.keys, count * job->key_bytes);
    if (to.values && from.values && to.values != from.values)
        memcpy(to.values, from.values, count * job->value_bytes);
}

void us_find_stretches(const Job *job, const Errand *errand, Items runs, Stretch *stretches) {
    size_t count = errand->run_count;
    SortedRun sorted[MAX_FAN_IN];
    for (size_t run = 0; run < count; run++)
        sorted[run] = (SortedRun){us_items_at(job, runs, run * errand->run_stride).keys,
                                  run + 1 < count ? errand->run_items : errand->last_run_items};

    Coder coder = us_coder(job);
    const uint64_t ends[2] = {errand->rank, errand->rank + errand->problem.count};
    uint64_t cuts[2 * MAX_FAN_IN];
    uint64_t scratch[2 * CUT_SCRATCH_WORDS];
    us_cut_runs(&coder, sorted, count, ends, 2, NULL, cuts, scratch);
    for (size_t run = 0; run < count; run++)
        stretches[run] =
            (Stretch){run * errand->run_stride + cuts[run], cuts[count + run] - cuts[run]};
}

/* ---- Merging through a heap ---- */

typedef struct Head {
    uint64_t code;
    Stretch *stretch;
} Head;

static bool comes_before(Head a, Head b) {
    return a.code != b.code ? a.code < b.code : a.stretch < b.stretch;
}

static void sift_down(Head *heap, size_t count, size_t at) {
    Head sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
        if (comes_before(sinking, heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

void us_merge_stretches(const Job *job, Items to, Items runs, Stretch *stretches, size_t count) {
    Coder coder = us_coder(job);
    Head heap[MAX_FAN_IN];
    size_t heads = 0;
    for (Stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        if (stretch->count > 0)
            heap[heads++] = (Head){us_code_at(&coder, runs.keys, stretch->begin), stretch};
    }
    for (size_t at = heads / 2; at-- > 0;)
        sift_down(heap, heads, at);

    for (; heads > 0; to = us_items_at(job, to, 1)) {
        Stretch *first = heap[0].stretch;
        us_copy_items(job, to, us_items_at(job, runs, first->begin++), 1);
        if (--first->count > 0)
            heap[0].code = us_code_at(&coder, runs.keys, first->begin);
        else
            heap[0] = heap[--heads];
        sift_down(heap, heads, 0);
    }
}
