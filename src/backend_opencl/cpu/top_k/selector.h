/* What every top-k kernel knows: the job, its piece of the input, and where the outputs go. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TOP_K_SELECTOR_H
#define UNISORT_BACKEND_OPENCL_CPU_TOP_K_SELECTOR_H

#include "backend_opencl/cpu/offsets.h"
#include "backend_opencl/cpu/top_k/params.h"
#include "backend_opencl/cpu/vectors.h"
#include "kernels/keys.h"

typedef struct Indexed {
    GLOBAL StoredKey *keys;
    GLOBAL char *indices;
} Indexed;

typedef struct Selector {
    CpuTopKParams job;
    Indexed in;
    Indexed out;
    Shape shape;
    GLOBAL char *workspace;
    bool is_broken; /* the offsets break their rules, which makes every segment empty */
} Selector;

#define ON_DESK(type, selector, piece, name)                                                       \
    ((GLOBAL type *)((selector)->workspace + (piece) * (selector)->job.desk_bytes +                \
                     (selector)->job.name))

#define SELECTOR_KERNEL(name)                                                                      \
    INLINE void name##_body(const Selector *selector, u32 piece);                                  \
    KERNEL void name(CpuTopKParams job, BUFFER(keys_in), BUFFER(indices_in), BUFFER(keys_out),     \
                     BUFFER(indices_out), BUFFER(offsets), BUFFER(workspace)) {                    \
        Selector selector = {job,                                                                  \
                             {POINTER(StoredKey, keys_in), POINTER(char, indices_in)},             \
                             {POINTER(StoredKey, keys_out), POINTER(char, indices_out)},           \
                             {job.count, job.row_length, job.range_count, POINTER(u64, offsets)},  \
                             POINTER(char, workspace)};                                            \
        selector.workspace += (0 - (size_t)selector.workspace) % sizeof(Vector);                   \
        selector.is_broken = !shape_is_valid(selector.shape);                                      \
        name##_body(&selector, group_id());                                                        \
    }                                                                                              \
    INLINE void name##_body(const Selector *selector, u32 piece)

/* ---- Ranges and pieces ---- */

INLINE u64 start_of(const Selector *selector, u64 range) {
    return selector->is_broken ? 0 : range_start(selector->shape, range);
}

typedef struct Share {
    u64 from;
    u64 to;
} Share;

INLINE Share share_of_ranges(const Selector *selector, u32 piece) {
    const CpuTopKParams *job = &selector->job;
    return (Share){job->range_count * piece / job->pieces,
                   job->range_count * (piece + 1) / job->pieces};
}

INLINE u64 piece_start(const Selector *selector, u32 piece) {
    const CpuTopKParams *job = &selector->job;
    return job->cuts_ranges ? job->count * piece / job->pieces
                            : share_of_ranges(selector, piece).from * job->row_length;
}

/* A range belongs to the piece that it starts in. */
INLINE u64 first_range_of(const Selector *selector, u32 piece) {
    if (piece == selector->job.pieces || (selector->is_broken && piece > 0))
        return selector->job.range_count;
    return ranges_starting_before(selector->shape, piece_start(selector, piece));
}

/* ---- Writing the outputs ---- */

INLINE void put(const Selector *selector, u64 place, StoredKey key, u64 index) {
    selector->out.keys[place] = key;
    if (selector->job.index_bytes == 4)
        ((GLOBAL u32 *)selector->out.indices)[place] = (u32)index;
    else
        ((GLOBAL u64 *)selector->out.indices)[place] = index;
}

INLINE void mark_left_over(const Selector *selector, u64 range, u64 filled) {
    for (u64 place = filled; place < selector->job.k; place++)
        put(selector, range * selector->job.k + place, 0, (u64)-1);
}

#endif
