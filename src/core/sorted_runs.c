#include "core/sorted_runs.h"

#include <string.h>

typedef struct Runs {
    const Coder *coder;
    const SortedRun *at;
    size_t count;
} Runs;

static uint64_t count_below(const Coder *coder, const SortedRun *run, uint64_t code) {
    uint64_t low = 0;
    uint64_t high = run->count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (us_code_at(coder, run->keys, middle) < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t count_ties(const Coder *coder, const SortedRun *run, uint64_t code) {
    uint64_t up_to = code == UINT64_MAX ? run->count : count_below(coder, run, code + 1);
    return up_to - count_below(coder, run, code);
}

static uint64_t sum_over(const Runs *runs, uint64_t code,
                         uint64_t (*count)(const Coder *, const SortedRun *, uint64_t)) {
    uint64_t sum = 0;
    for (size_t run = 0; run < runs->count; run++)
        sum += count(runs->coder, &runs->at[run], code);
    return sum;
}

/* Finds, from the top bit down, the highest code with at most targets[t] items below it, and their
 * number. That is the splitter: the cut lies among its ties. The lower bits are not needed once
 * every target is met exactly. */
static void find_splitters(const Runs *runs, const uint64_t *targets, size_t count,
                           const Peers *peers, uint64_t *splitters, uint64_t *below,
                           uint64_t *tried) {
    for (size_t t = 0; t < count; t++)
        splitters[t] = below[t] = 0;
    for (uint64_t bit = UINT64_C(1) << 63; bit != 0; bit >>= 1) {
        if (memcmp(below, targets, count * sizeof *below) == 0)
            break;
        if (!(bit & runs->coder->order.mask))
            continue;
        for (size_t t = 0; t < count; t++)
            tried[t] = sum_over(runs, splitters[t] | bit, count_below);
        if (peers)
            peers->add_all(peers->group, tried, count);
        for (size_t t = 0; t < count; t++) {
            if (tried[t] <= targets[t]) {
                splitters[t] |= bit;
                below[t] = tried[t];
            }
        }
    }
}

/* Takes all items below the splitter, and the first `ties` of those equal to it. */
static void cut_at(const Runs *runs, uint64_t splitter, uint64_t ties, uint64_t *cuts) {
    for (size_t run = 0; run < runs->count; run++) {
        uint64_t taken = us_min(ties, count_ties(runs->coder, &runs->at[run], splitter));
        cuts[run] = count_below(runs->coder, &runs->at[run], splitter) + taken;
        ties -= taken;
    }
}

void us_cut_runs(const Coder *coder, const SortedRun *runs, size_t run_count,
                 const uint64_t *targets, size_t target_count, const Peers *peers, uint64_t *cuts,
                 uint64_t *scratch) {
    const Runs all = {coder, runs, run_count};
    uint64_t *splitters = scratch;
    uint64_t *below = splitters + target_count;
    uint64_t *earlier_ties = below + target_count;
    find_splitters(&all, targets, target_count, peers, splitters, below, earlier_ties);

    for (size_t t = 0; t < target_count; t++)
        earlier_ties[t] = peers ? sum_over(&all, splitters[t], count_ties) : 0;
    if (peers)
        peers->add_earlier(peers->group, earlier_ties, target_count);
    for (size_t t = 0; t < target_count; t++) {
        uint64_t ties = targets[t] - below[t];
        cut_at(&all, splitters[t], ties - us_min(ties, earlier_ties[t]), cuts + t * run_count);
    }
}
