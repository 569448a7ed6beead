/* The host's side of a merge. */
#ifndef UNISORT_CORE_BEYOND_MERGE_H
#define UNISORT_CORE_BEYOND_MERGE_H

#include "core/beyond/chunks.h"

/* Either is NULL where it is not wanted. */
typedef struct Items {
    char *keys;
    char *values; /* or indices */
} Items;

Items us_items_at(const Job *job, Items items, uint64_t position);

/* Skips arrays that either side lacks, or that both share. */
void us_copy_items(const Job *job, Items to, Items from, uint64_t count);

typedef struct Stretch {
    uint64_t begin; /* from the start of the first run */
    uint64_t count;
} Stretch;

/* For each run, the items that a merge errand takes of it. */
void us_find_stretches(const Job *job, const Errand *errand, Items runs, Stretch *stretches);

/* Much slower than a device. It uses the stretches up. */
void us_merge_stretches(const Job *job, Items to, Items runs, Stretch *stretches, size_t count);

#endif
