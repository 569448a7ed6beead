/* Splits one array of bare keys into buckets by vector partitions, which take the same time for any
 * keys. A tree of pivots grows from a sample. Each slab of the array is cut along that tree while
 * it is in the cache, and leaves one run for each bucket in the pool. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_SLABS_H
#define UNISORT_BACKEND_OPENCL_CPU_SLABS_H

#include "backend_opencl/cpu/cleave.h"
#include "backend_opencl/cpu/piles.h"
#include "backend_opencl/cpu/tally.h"

enum {
    /* Stands in the tree for a bucket. No code is below it, so it is no use as a pivot. */
    NO_PIVOT = 0,
    /* Half as many again as a bucket's share, so that buckets come out right on average. */
    MAX_BUCKET_SAMPLES = SAMPLES_A_BUCKET * 3 / 2
};

INLINE Tagged pooled_slab(const Worker *worker, u32 slab) {
    size_t at = (size_t)slab * (worker->job.slab_items + PARTITION_OVERRUN);
    return (Tagged){SHARED(Code, worker, pool) + at};
}

/* For each slab, where the bucket's run starts. */
INLINE GLOBAL u32 *run_starts(const Worker *worker, u32 bucket) {
    return SHARED(u32, worker, run_starts) + (size_t)bucket * worker->job.slabs;
}

/* ---- Cutting ---- */

/* The entries that have reached a node of the tree, and the codes that can. */
typedef struct Branch {
    u32 count;
    Span span;
} Branch;

/* A heavy code is cut off from below and then from above, which leaves it a bucket to itself. */
INLINE Code choose_pivot(const Worker *worker, GLOBAL const Code *sample, Branch branch) {
    if (branch.count <= MAX_BUCKET_SAMPLES || branch.span.first == branch.span.last)
        return NO_PIVOT;
    Poll poll;
    take_poll(worker, sample, branch.count, &poll);
    return poll.median + (poll.median == branch.span.first);
}

/* Moves `count` entries from the first stack to `runs`, in the order of their buckets. If it
 * `grows`, they are the sample, and the tree is made on the way.
 *
 * Lower halves go to where their runs belong, and upper halves wait on the stack. */
FUNCTION void cut_along_tree(Worker *worker, u32 count, const Tagged *runs, u32 slab, bool grows) {
    GLOBAL Tree *tree = SHARED(Tree, worker, tree);
    Branch waiting[MAX_TREE_DEPTH], branch = {count, {0, ~(Code)0}};
    Tagged top = stack_at(worker, 0, 0), part = top;
    u32 depth = 0, bucket = 0, placed = 0;
    for (GLOBAL u64 *node = tree->pivots;; node++) {
        if (grows) {
            bool has_room = depth < MAX_TREE_DEPTH && bucket + depth + 1 < worker->job.max_buckets;
            *node = has_room ? choose_pivot(worker, part.codes, branch) : NO_PIVOT;
        }
        Tagged run = skip(*runs, placed);
        Code pivot = (Code)*node;
        if (pivot != NO_PIVOT) {
            u32 below =
                (u32)partition(worker, &part, branch.count, pivot, &run, &top, &worker->errands);
            waiting[depth++] = (Branch){branch.count - below, {pivot, branch.span.last}};
            top = skip(top, in_whole_vectors(branch.count - below));
            branch = (Branch){below, {branch.span.first, pivot - 1}};
            part = run;
            continue;
        }
        if (grows) {
            tree->lowest_code[bucket] = branch.span.first;
            tree->has_one_code[bucket] = branch.span.first == branch.span.last;
        }
        if (part.codes != run.codes && !tree->has_one_code[bucket])
            copy_vectors(run.codes, part.codes, branch.count * sizeof(Code));
        run_starts(worker, bucket++)[slab] = placed;
        placed += branch.count;
        if (depth == 0)
            break;
        branch = waiting[--depth];
        part = top = skip(top, -(long)in_whole_vectors(branch.count));
    }
    run_starts(worker, bucket)[slab] = placed;
    if (grows)
        tree->buckets = bucket;
}

INLINE void grow_tree(Worker *worker, const Range *range) {
    Tagged spare = stack_at(worker, 1, 0);
    draw_sample(worker, *range, worker->job.tree_samples, stack_at(worker, 0, 0).codes);
    cut_along_tree(worker, worker->job.tree_samples, &spare, 0, true);
}

INLINE u32 slab_length(const Worker *worker, u32 slab) {
    return MIN((u32)worker->job.count - slab * worker->job.slab_items, worker->job.slab_items);
}

INLINE void expect_slab(Worker *worker, u32 slab) {
    add_errands(&worker->errands, pooled_slab(worker, slab).codes,
                slab_length(worker, slab) * sizeof(Code));
    expect(worker, (u64)slab * worker->job.slab_items, slab_length(worker, slab), FROM_INPUT);
}

INLINE void cut_slab(Worker *worker, const Range *range, u32 slab) {
    Tagged bottom = stack_at(worker, 0, 0), runs = pooled_slab(worker, slab);
    make_entries(worker, range, slab * worker->job.slab_items, slab_length(worker, slab), &bottom);
    cut_along_tree(worker, slab_length(worker, slab), &runs, slab, false);
}

/* ---- Joining ---- */

INLINE u32 bucket_start(const Worker *worker, u32 bucket) {
    GLOBAL const u32 *starts = run_starts(worker, bucket);
    u32 sum = 0;
    VECTOR_LOOP
    for (size_t slab = 0; slab < worker->job.slabs; slab++)
        sum += starts[slab];
    return sum;
}

INLINE Range bucket_place(const Worker *worker, u32 bucket) {
    u32 begin = bucket_start(worker, bucket);
    return (Range){begin, bucket_start(worker, bucket + 1) - begin, 0, FROM_STAGE};
}

typedef struct Run {
    GLOBAL const Code *codes;
    u32 count;
} Run;

INLINE Run run_of(const Worker *worker, u32 bucket, u32 slab) {
    u32 start = run_starts(worker, bucket)[slab];
    return (Run){pooled_slab(worker, slab).codes + start,
                 run_starts(worker, bucket + 1)[slab] - start};
}

INLINE void expect_bucket(Worker *worker, u32 bucket) {
    for (u32 slab = 0; slab < worker->job.slabs; slab++) {
        Run run = run_of(worker, bucket, slab);
        if (!add_errands(&worker->errands, run.codes, run.count * sizeof(Code)))
            return;
    }
}

/* Joins a bucket's runs at the bottom of the first stack. */
FUNCTION void stack_bucket(const Worker *worker, u32 bucket) {
    GLOBAL Code *to = stack_at(worker, 0, 0).codes;
    for (u32 slab = 0; slab < worker->job.slabs; slab++) {
        Run run = run_of(worker, bucket, slab);
        copy_vectors(to, run.codes, run.count * sizeof(Code));
        to += run.count;
    }
}

/* A bucket of one code needs no more than the length of its runs. */
INLINE void fill_bucket(const Worker *worker, Code code, Range place) {
    write_run(worker->keys_out + place.begin, (Stripe){0, place.count}, 0, place.count,
              (StoredKey)key_of_code(worker->job.order, code));
}

/* Joins a long bucket's runs in the output instead. */
FUNCTION void store_bucket(const Worker *worker, u32 bucket, u64 position) {
    for (u32 slab = 0; slab < worker->job.slabs; slab++) {
        Run run = run_of(worker, bucket, slab);
        store_codes(worker, position, run.codes, run.count);
        position += run.count;
    }
}

#endif
