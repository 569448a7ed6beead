/* Looks a range over for a shortcut, and takes it. Workers that share the range survey a stripe
 * each; once all have, each writes its share. A worker alone has just one stripe. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SURVEY_H
#define UNISORT_BACKEND_OPENCL_CPU_SURVEY_H

#include "backend_opencl/cpu/bytes.h"
#include "backend_opencl/cpu/classes.h"
#include "backend_opencl/cpu/histogram.h"
#include "backend_opencl/cpu/trend.h"

/* A tally that fails may take as long as sorting a few hundred keys. */
enum { MIN_TALLY_ITEMS = 4096 };

/* Ranges that fit a leaf are too short to pay for a histogram. */
INLINE bool gets_histograms(const Worker *worker, const Range *range) {
    return has_histograms(worker) && !worker->job.only_glances &&
           range->count > worker->job.leaf_items;
}

/* Shorter ranges are quicker in a network. */
INLINE bool gets_byte_counts(const Worker *worker, const Range *range) {
    return KEY_BYTES == 1 && needs_only_positions(worker, range) && !worker->job.only_glances &&
           range->count > 8 * BYTE_CODES;
}

INLINE bool gets_tallies(const Worker *worker, const Range *range) {
    return is_bare(worker) || needs_only_positions(worker, range);
}

INLINE bool allows_shortcut(GLOBAL const Survey *found) {
    return found->trend != SHUFFLED || found->distinct;
}

FUNCTION void survey(const Worker *worker, const Range *range, Stripe stripe, GLOBAL Survey *found,
                     GLOBAL Count *histogram) {
    found->distinct = 0;
    u64 count = stripe.to - stripe.from;
    /* Partitions finish a pile of few values sooner than hashing would. */
    if (gets_tallies(worker, range) && count > MIN(worker->job.network_items, (u32)MIN_TALLY_ITEMS))
        take_tally(worker, found, keys_of(worker, *range) + stripe.from, count,
                   range->source != FROM_STAGE);
    /* Of a constant stripe, only the last key is left to compare. */
    Stripe unseen = {found->distinct == 1 ? stripe.to - 1 : stripe.from, stripe.to};
    found->trend = find_trend(worker, range, unseen);
    if (found->distinct == 1 && !is_bare(worker))
        found->trend |= NOT_REVERSED; /* that would turn its ties round */
    bool is_settled = count == range->count && allows_shortcut(found);
    if (gets_histograms(worker, range) && !is_settled)
        take_histogram(worker, range, stripe, found, histogram);
    else if (gets_byte_counts(worker, range) && !is_settled)
        count_bytes(worker, range, stripe, found);
}

/* Writes a stripe of the sorted range, if the surveys of all `count` stripes allow it. */
FUNCTION bool take_shortcut(const Worker *worker, const Range *range, Stripe stripe,
                            GLOBAL const Survey *surveys, GLOBAL const Count *histograms,
                            u32 count) {
    u32 trend = 0, own = count > 1 ? worker->id : 0;
    bool tallied = gets_tallies(worker, range);
    for (u32 i = 0; i < count; i++) {
        trend |= surveys[i].trend;
        tallied &= surveys[i].distinct > 0;
    }
    if (!(trend & NOT_IN_ORDER))
        keep_order(worker, range, stripe);
    else if (tallied && is_bare(worker))
        write_tallied(worker, range, stripe, surveys, count);
    else if (tallied)
        write_classes(worker, range, stripe, surveys, count, own);
    else if (!(trend & NOT_REVERSED))
        reverse_order(worker, range, stripe);
    else if (gets_histograms(worker, range))
        write_counted(worker, range, stripe, histograms, count);
    else if (gets_byte_counts(worker, range))
        write_byte_order(worker, range, stripe, surveys, count, own);
    else
        return false;
    return true;
}

#endif
