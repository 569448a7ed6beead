/* Memory that will soon be needed, and indices that are yet to be written. The networks leave the
 * memory system idle, so they see to both a little at a time as they go. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_ERRANDS_H
#define UNISORT_BACKEND_OPENCL_CPU_ERRANDS_H

#include "backend_opencl/cpu/item.h"
#include "backend_opencl/cpu/layout.h"

/* Processors drop prefetches that come in longer bursts. All errands together are a quarter of a
 * MiB, which leaves room in L2 for the work in hand. */
enum { ERRAND_BYTES = 512, MAX_ERRANDS = 512 };

INLINE void prefetch_bytes(GLOBAL const void *from, size_t bytes) {
    UNROLL_FULLY
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        PREFETCH((GLOBAL const char *)from + at);
}

/* Words that are to be written past the cache, as 8-byte indices from `base` up. */
typedef struct Outbox {
    GLOBAL const u32 *words;
    GLOBAL ulong8 *lines;
    u64 base;
    u32 mask;
    u32 rest; /* after the whole lines */
    u64 line_count;
    u64 lines_a_turn;
    /* It keeps counting past the last line. One counter does for all, since a store of it among
     * those of vectors costs as much as several of them. */
    u64 sent;
} Outbox;

typedef struct Errands {
    Outbox outbox;
    u32 skips; /* turns without a prefetch after each with one; one less than a power of two */
    u32 tries;
    u32 added;
    u32 done;
    GLOBAL const char *at[MAX_ERRANDS];
} Errands;

/* Forgets those that it is too late for. */
INLINE void clear_errands(Errands *errands) {
    errands->added = errands->done = 0;
}

/* Says whether there is room for more. */
INLINE bool add_errands(Errands *errands, GLOBAL const void *from, size_t bytes) {
    if (errands->done == errands->added)
        clear_errands(errands);
    u32 added = errands->added;
    NO_UNROLL
    for (size_t at = 0; at < bytes && added < MAX_ERRANDS; at += ERRAND_BYTES)
        errands->at[added++] = (GLOBAL const char *)from + at;
    errands->added = added;
    return added < MAX_ERRANDS;
}

INLINE void start_errands(Errands *errands) {
    errands->outbox = (Outbox){.lines_a_turn = 1};
    errands->skips = errands->tries = 0;
    clear_errands(errands);
}

INLINE void send_lines(Outbox *outbox, u64 most) {
    Outbox was = *outbox;
    outbox->sent += most;
    NO_UNROLL
    for (size_t i = was.sent; i < MIN(was.sent + most, was.line_count); i++)
        STREAM(was.lines + i, was.base + convert_ulong8(vload8(i, was.words) & was.mask));
}

INLINE void send_singly(const Outbox *outbox, GLOBAL u64 *indices, GLOBAL const u32 *words,
                        size_t count) {
    NO_UNROLL
    for (size_t i = 0; i < count; i++)
        STREAM(&indices[i], outbox->base + (words[i] & outbox->mask));
}

/* Due before a kernel ends. What is posted is final, so nothing reads it sooner. */
FUNCTION void empty_outbox(Errands *errands) {
    Outbox *outbox = &errands->outbox;
    send_lines(outbox, outbox->line_count);
    send_singly(outbox, (GLOBAL u64 *)(outbox->lines + outbox->line_count),
                outbox->words + 8 * outbox->line_count, outbox->rest);
    outbox->rest = 0;
}

/* Takes `count` words. Their first part of a line goes out right after
 * the last part of the words before, so that neighbours reach memory as one line. Whole lines go
 * out evenly, if the next words take as many turns to sort as these did: a burst would hold up all
 * other stores. */
FUNCTION void refill_outbox(Errands *errands, GLOBAL u64 *indices, GLOBAL const u32 *words,
                            u32 count, u32 mask, u64 base) {
    u32 first = MIN((u32)((0 - (size_t)indices) % LINE_BYTES / sizeof(u64)), count);
    u32 lines = (count - first) / 8;
    u64 turns = errands->outbox.sent / errands->outbox.lines_a_turn;
    empty_outbox(errands);
    errands->outbox = (Outbox){.words = words + first,
                               .lines = (GLOBAL ulong8 *)(indices + first),
                               .base = base,
                               .mask = mask,
                               .rest = (count - first) % 8,
                               .line_count = lines,
                               .lines_a_turn = lines / MAX(turns, 1UL) + 1};
    send_singly(&errands->outbox, indices, words, first);
}

/* Says how many `turns` are to come, or 0 if there may be few. Those of a long network come too
 * quickly for the memory to keep up. The spacing holds until the next network, likely as long. */
INLINE void space_errands(Errands *errands, u32 turns) {
    errands->skips = turns == 0 ? 0 : 4 * (errands->added - errands->done) <= turns ? 3 : 1;
}

INLINE void fetch_some(Errands *errands) {
    GLOBAL const char *from = errands->at[errands->done++];
    UNROLL_FULLY
    for (int byte = 0; byte < ERRAND_BYTES; byte += LINE_BYTES)
        PREFETCH_TO_WRITE(from + byte);
}

INLINE void run_all_errands(Errands *errands) {
    while (errands->done < errands->added)
        fetch_some(errands);
}

INLINE void run_errand(Errands *errands) {
    if (MAY_BE_INDEX)
        send_lines(&errands->outbox, errands->outbox.lines_a_turn);
    if (errands->done < errands->added && (errands->tries++ & errands->skips) == 0)
        fetch_some(errands);
}

#endif
