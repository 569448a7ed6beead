/* Sorts a range that fits the cache but is too long for a network. Vector partitions halve it until
 * the parts are short or hold one value: each halving costs half as much as a network's merge.
 *
 * Parts lie on two stacks. The one in hand is on top of its stack, and its lower half moves to the
 * top of the other, so neither outgrows the range and every part has free room after it. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_CLEAVE_H
#define UNISORT_BACKEND_OPENCL_CPU_CLEAVE_H

#include "backend_opencl/cpu/leaf.h"
#include "backend_opencl/cpu/partition.h"
#include "backend_opencl/cpu/pivots.h"

enum {
    /* With this many equal pairs in the sample, a part has so few values that partitions finish it
     * sooner than a network. */
    MANY_EQUAL_PAIRS = 6,
    /* Shorter parts are not worth a sample. */
    MIN_CLEAVED = 2 * MAX_SQUARE_WORDS
};

typedef struct Cleft {
    u32 tops[2]; /* of the two stacks, below this part */
    u32 stack;
    u32 count;
    u32 level;
} Cleft;

INLINE Tagged stack_at(const Worker *worker, u32 stack, u32 at) {
    Tagged bottom = {OWN(Code, worker, stacked_codes), OWN(u32, worker, stacked_tags)};
    return skip(bottom, stack * worker->job.stack_items + at);
}

/* ---- Tags: an item's index where the output needs no more, or else its place on the stage ---- */

INLINE bool tags_are_indices(const Worker *worker) {
    return VALUE_BYTES == 4 && !writes_keys(worker);
}

/* Readies the items of a range to be found by their tags. */
INLINE void stage_for_tags(const Worker *worker, const Range *range) {
    if (!is_bare(worker) && !tags_are_indices(worker) && range->source != FROM_STAGE)
        load_items(worker, range, 0, range->count, OWN(Item, worker, stage));
}

/* Lists `count` items of a range, from item `at` on. */
FUNCTION void make_entries(const Worker *worker, const Range *range, u32 at, size_t count,
                           const Tagged *list) {
    encode(worker, range, at, count, list->codes);
    if (is_bare(worker))
        return;
    GLOBAL u32 *tags = list->tags;
    if (!tags_are_indices(worker) || range->source == FROM_INPUT) {
        u32 first = at + (tags_are_indices(worker) ? (u32)(range->begin - range->origin) : 0);
        VECTOR_LOOP
        for (size_t i = 0; i < count; i++)
            tags[i] = first + (u32)i;
        return;
    }
#if VALUE_BYTES == 4
    GLOBAL const Item *staged = OWN(Item, worker, stage) + at;
    if (range->source == FROM_STAGE) {
        ITEM_LOOP
        for (size_t i = 0; i < count; i++)
            tags[i] = VALUE_OF(staged[i]);
    } else {
        for (size_t i = 0; i < count; i++)
            tags[i] = (u32)output_index(worker, range->begin + at + i);
    }
#endif
}

/* ---- Parts ---- */

/* The leaf that tags are positions in. */
INLINE Range as_stored(const Worker *worker, Range place) {
    return (Range){place.begin, place.count, place.begin,
                   tags_are_indices(worker) ? FROM_INPUT : FROM_STAGE};
}

/* Puts the codes or the tags of a short part in order, and returns where they then are. */
INLINE Tagged order_part(Worker *worker, const Range *place, Tagged part) {
    size_t count = place->count;
    Range output = as_stored(worker, *place);
    expect_output(worker, &output, place->source == FROM_STAGE);
    Batch batch;
    make_batch_of_one(&batch, *place);
    if (sorts_by_code(worker, &batch)) {
        sort_words((GLOBAL u32 *)part.codes, (u32)count << CODE_WIDTH, CODE_WIDTH,
                   &worker->errands);
        return part;
    }

    Tagged sorted = {OWN(Code, worker, codes), OWN(u32, worker, words)};
    GLOBAL u32 *words = sorted.tags;
    if (tags_are_indices(worker) && posts_indices(worker, place))
        sorted.tags = free_tray(worker);
    if (sorts_by_pairs(worker)) {
        sort_pairs(worker, &batch, part.codes, part.tags, ~0U, sorted.tags);
        return sorted;
    }
    u32 mask = order_positions(worker, &batch, part.codes, words);
    if (is_bare(worker)) {
        pick_codes(part.codes, words, mask, count, count, sorted.codes);
        return sorted;
    }
    SCALAR_LOOP
    for (size_t i = 0; i < count; i++)
        sorted.tags[i] = part.tags[words[i] & mask];
    return sorted;
}

INLINE void store_part(Worker *worker, Range place, Tagged part) {
    if (is_bare(worker)) {
        store_codes(worker, place.begin, part.codes, place.count);
        return;
    }
    place = as_stored(worker, place);
    store_in_order(worker, &place, part.tags, ~0U);
}

typedef enum Verdict { CLEAVE, ORDER, ALL_EQUAL } Verdict;

/* Decides what to do with a part. A pivot leaves neither half empty. Once samples have had their
 * chance, it halves the span of the codes, which bounds the levels for any input. */
INLINE Verdict judge(const Worker *worker, GLOBAL const Code *codes, const Cleft *cleft,
                     Code *pivot) {
    bool is_short = cleft->count <= worker->job.part_items;
    bool is_sampled = cleft->level < worker->job.sampled_levels;
    if (cleft->count <= MIN_CLEAVED || (is_short && !is_sampled))
        return ORDER;

    Poll found;
    take_poll(worker, codes, cleft->count, &found);
    if (is_short && found.equal_pairs < MANY_EQUAL_PAIRS)
        return ORDER;

    *pivot = found.median;
    if (found.has_lower && is_sampled)
        return CLEAVE;
    Span span = span_from(codes, cleft->count, 0);
    if (!is_sampled)
        *pivot = span.last - (span.last - span.first) / 2;
    else if (*pivot == span.first)
        ++*pivot;
    return span.first == span.last ? ALL_EQUAL : CLEAVE;
}

/* Sorts the entries at the bottom of the first stack into their `place` in the output. */
FUNCTION void sort_stacked(Worker *worker, Range place) {
    if (place.count == 0)
        return;
    Cleft waiting[MAX_LEVELS];
    u32 waiting_count = 0;
    u64 end = place.begin + place.count;
    hold_errands(&worker->errands);
    for (Cleft cleft = {.count = (u32)place.count};;) {
        Tagged part = stack_at(worker, cleft.stack, cleft.tops[cleft.stack]);
        Code pivot;
        Verdict verdict = judge(worker, part.codes, &cleft, &pivot);
        if (verdict == CLEAVE) {
            Tagged lower = stack_at(worker, !cleft.stack, cleft.tops[!cleft.stack]);
            u32 moved = (u32)partition(worker, &part, cleft.count, pivot, &lower, &part, 0);
            cleft.level++;
            cleft.count -= moved;
            waiting[waiting_count++] = cleft;
            cleft.tops[cleft.stack] += in_whole_vectors(cleft.count);
            cleft.stack = !cleft.stack;
            cleft.count = moved;
            continue;
        }
        place.count = cleft.count;
        release_errands(&worker->errands, place.count, end - place.begin);
        store_part(worker, place, verdict == ORDER ? order_part(worker, &place, part) : part);
        place.begin += cleft.count;
        if (waiting_count == 0)
            break;
        cleft = waiting[--waiting_count];
    }
}

INLINE void cleave(Worker *worker, const Range *range) {
    Tagged bottom = stack_at(worker, 0, 0);
    stage_for_tags(worker, range);
    make_entries(worker, range, 0, range->count, &bottom);
    sort_stacked(worker, *range);
}

#endif
