/* Looks a range over for a shortcut, and takes it. Workers that share the range survey a stripe
 * each; once all have, each writes a stripe. A worker alone has just one stripe. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SURVEY_H
#define UNISORT_BACKEND_OPENCL_CPU_SURVEY_H

#include "backend_opencl/cpu/histogram.h"
#include "backend_opencl/cpu/trend.h"

/* A tally that fails may take as long as sorting a few hundred keys. */
enum { MIN_TALLY_ITEMS = 4096 };

/* Ranges that fit a leaf are too short to pay for a histogram. */
INLINE bool gets_histograms(const Worker *worker, const Range *range) {
    return has_histograms(worker) && !worker->job.only_glances &&
           range->count > worker->job.leaf_items;
}

FUNCTION void survey(const Worker *worker, const Range *range, Stripe stripe, GLOBAL Survey *found,
                     GLOBAL Count *histogram) {
    found->distinct = 0;
    u64 count = stripe.to - stripe.from;
    /* Partitions finish a pile of few values sooner than hashing would. */
    if (is_bare(worker) && count > MIN(worker->job.network_items, (u32)MIN_TALLY_ITEMS))
        take_tally(worker, found, keys_of(worker, *range) + stripe.from, count,
                   range->source != FROM_STAGE);
    /* Of a constant stripe, only the last key is left to compare. */
    Stripe unseen = {found->distinct == 1 ? stripe.to - 1 : stripe.from, stripe.to};
    found->trend = find_trend(worker, range, unseen);
    if (gets_histograms(worker, range))
        take_histogram(worker, range, stripe, found, histogram);
}

/* Writes a stripe of the sorted range, if the surveys of all `count` stripes allow it. */
FUNCTION bool take_shortcut(const Worker *worker, const Range *range, Stripe stripe,
                            GLOBAL const Survey *surveys, GLOBAL const Count *histograms,
                            u32 count) {
    u32 trend = 0;
    bool tallied = is_bare(worker);
    for (u32 i = 0; i < count; i++) {
        trend |= surveys[i].trend;
        tallied &= surveys[i].distinct > 0;
    }
    if (!(trend & NOT_IN_ORDER))
        keep_order(worker, range, stripe);
    else if (tallied)
        write_tallied(worker, range, stripe, surveys, count);
    else if (!(trend & NOT_REVERSED))
        reverse_order(worker, range, stripe);
    else if (gets_histograms(worker, range))
        write_counted(worker, range, stripe, histograms, count);
    else
        return false;
    return true;
}

#endif
