/* Top-k on a CPU. Each group is one work-item, with a core and a piece of the input to itself.
 *
 *     select_pieces    finishes the ranges within its piece. Of a range that the piece's border
 *                      cuts, it lists the best k in the piece, as finalists
 *     select_finals    finishes the ranges that were cut, from their finalists
 *     select_rows      does all the work where rows are short and k is small
 *     take_first       copies the first k of each sorted range, and marks the places left over
 *
 * A k above MAX_RANKED comes out in input order, for a stable sort to finish. */
#include "backend_opencl/cpu/top_k/insertion.h"
#include "backend_opencl/cpu/top_k/search.h"
#include "backend_opencl/cpu/top_k/selector.h"

/* ---- Finishing a range ---- */

/* A candidate is at `begin` plus its position, or else its position picks one of the finalists. */
typedef struct Whereabouts {
    u64 begin;
    GLOBAL const u64 *finalists;
} Whereabouts;

INLINE void put_candidate(const Selector *selector, u64 range, u64 place, Whereabouts where,
                          u32 position) {
    u64 at = where.finalists ? where.finalists[position] : where.begin + position;
    put(selector, range * selector->job.k + place, selector->in.keys[at],
        at - range * selector->job.row_length);
}

INLINE void put_in_order(const Selector *selector, u64 range, const Candidates *list,
                         Whereabouts where) {
    u32 in_order[MAX_RANKED_CODES];
    rank_few(list, in_order);
    u32 filled = (u32)MIN(list->count, selector->job.k);
    SCALAR_LOOP
    for (u32 place = 0; place < filled; place++)
        put_candidate(selector, range, place, where, in_order[place]);
    mark_left_over(selector, range, filled);
}

/* Places left over get a copy of the worst key, so that the sort leaves them last. */
INLINE void put_unsorted(const Selector *selector, u64 range, const Candidates *list,
                         Whereabouts where) {
    SCALAR_LOOP
    for (u32 place = 0; place < list->count; place++)
        put_candidate(selector, range, place, where, list->positions[place]);
    u32 worst = 0;
    for (u32 i = 1; list->count < selector->job.k && i < list->count; i++)
        worst = list->codes[i] > list->codes[worst] ? i : worst;
    u64 first = range * selector->job.k;
    for (u64 place = list->count; place < selector->job.k; place++)
        put(selector, first + place, list->count ? selector->out.keys[first + worst] : 0, 0);
}

INLINE void finish_range(const Selector *selector, u64 range, Candidates *list, Whereabouts where) {
    u32 k = (u32)selector->job.k;
    bool ranks = k <= MAX_RANKED;
    if (list->count > k + ranks * RANKED_EXCESS)
        keep_best(list, k);
    if (ranks)
        put_in_order(selector, range, list, where);
    else
        put_unsorted(selector, range, list, where);
}

/* ---- Selecting ---- */

INLINE Candidates empty_list(const Selector *selector, u32 piece) {
    return (Candidates){ON_DESK(Code, selector, piece, codes),
                        ON_DESK(u32, selector, piece, positions),
                        ON_DESK(Code, selector, piece, spare), 0, selector->job.seed};
}

/* Each piece has two lists: for the range that comes in, and for its own last range. */
INLINE GLOBAL u64 *finalists_of(const Selector *selector, u64 piece, bool is_own) {
    return (GLOBAL u64 *)(selector->workspace + selector->job.finalists) +
           (2 * piece + is_own) * selector->job.k;
}

INLINE void list_finalists(Candidates *list, u32 k, u64 begin, GLOBAL u64 *finalists) {
    if (list->count > k)
        keep_best(list, k);
    for (u32 i = 0; i < list->count; i++)
        finalists[i] = begin + list->positions[i];
}

SELECTOR_KERNEL(select_pieces) {
    const CpuTopKParams *job = &selector->job;
    u64 from = piece_start(selector, piece), to = piece_start(selector, piece + 1);
    u64 own = first_range_of(selector, piece), last = first_range_of(selector, piece + 1);
    bool one_comes_in = own > 0 && start_of(selector, own) > from;
    for (u64 range = own - one_comes_in; range < last; range++) {
        u64 begin = MAX(start_of(selector, range), from), end = start_of(selector, range + 1);
        Stretch stretch = {job->order, selector->in.keys + begin, (u32)(MIN(end, to) - begin),
                           MIN(end, to) + LANES > job->count};
        Candidates list = empty_list(selector, piece);
        search(&stretch, (u32)job->k, &list, ON_DESK(u32, selector, piece, blocks));
        if (range >= own && end <= to)
            finish_range(selector, range, &list, (Whereabouts){begin, 0});
        else
            list_finalists(&list, (u32)job->k, begin, finalists_of(selector, piece, range >= own));
    }
}

SELECTOR_KERNEL(select_finals) {
    const CpuTopKParams *job = &selector->job;
    u64 next = first_range_of(selector, piece + 1), end = start_of(selector, next);
    if (next == first_range_of(selector, piece) || end <= piece_start(selector, piece + 1))
        return;
    Candidates list = empty_list(selector, piece);
    GLOBAL const u64 *all = finalists_of(selector, 0, false);
    for (u64 from = start_of(selector, next - 1), part = piece; from < end; part++) {
        u64 to = MIN(piece_start(selector, part + 1), end);
        GLOBAL const u64 *finalists = finalists_of(selector, part, part == piece);
        for (u32 i = 0; i < MIN(to - from, job->k); i++, list.count++) {
            list.codes[list.count] = order_code(job->order, selector->in.keys[finalists[i]]);
            list.positions[list.count] = (u32)(finalists + i - all);
        }
        from = to;
    }
    finish_range(selector, next - 1, &list, (Whereabouts){0, all});
}

SELECTOR_KERNEL(select_rows) {
    const CpuTopKParams *job = &selector->job;
    Share share = share_of_ranges(selector, piece);
    for (u64 first = share.from; first < share.to; first += LANES) {
        Rows rows = {job->order, selector->in.keys + first * job->row_length, (u32)job->row_length,
                     job->count - first * job->row_length};
        union {
            Vector vectors[MAX_INSERTED];
            u32 at[MAX_INSERTED][LANES];
        } found;
        best_of_rows(&rows, (u32)job->k, found.vectors);
        for (size_t place = 0; place < job->k; place++) {
            SCALAR_LOOP
            for (size_t row = 0; row < MIN(share.to - first, (u64)LANES); row++)
                put(selector, (first + row) * job->k + place,
                    rows.keys[row * rows.length + found.at[place][row]], found.at[place][row]);
        }
    }
}

/* The input may be the output, if its pitch is k. */
SELECTOR_KERNEL(take_first) {
    const CpuTopKParams *job = &selector->job;
    Share share = share_of_ranges(selector, piece);
    for (u64 range = share.from; range < share.to; range++) {
        u64 filled = MIN(start_of(selector, range + 1) - start_of(selector, range), job->k);
        u64 from = job->pitch ? range * job->pitch : start_of(selector, range);
        for (u64 i = 0; i < filled; i++)
            put(selector, range * job->k + i, selector->in.keys[from + i],
                job->index_bytes == 4 ? ((GLOBAL const u32 *)selector->in.indices)[from + i]
                                      : ((GLOBAL const u64 *)selector->in.indices)[from + i]);
        mark_left_over(selector, range, filled);
    }
}
