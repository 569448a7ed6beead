/* Memory that will soon be needed, and indices that are yet to be written. The networks leave the
 * memory system idle, so they see to both a little at a time as they go. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_ERRANDS_H
#define UNISORT_BACKEND_OPENCL_CPU_ERRANDS_H

#include "backend_opencl/cpu/item.h"
#include "backend_opencl/cpu/layout.h"

/* Processors drop prefetches that come in longer bursts. All errands together cover a leaf. */
enum { ERRAND_BYTES = 512, MAX_ERRANDS = 2048 };

/* In turns. Each errand also sends indices, which must not go out in long bursts. */
enum { MAX_SPACING = 4 };

INLINE void prefetch_bytes(GLOBAL const void *from, size_t bytes) {
    UNROLL_FULLY
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        PREFETCH((GLOBAL const char *)from + at);
}

/* An access holds up the networks until its page is found in the page tables, which in a virtual
 * machine takes as long as a trip to memory. Asked for together, pages are found side by side. */
INLINE void find_pages(GLOBAL const void *from, size_t bytes) {
    enum { PAGE_BYTES = 4096 };
    NO_UNROLL
    for (size_t at = 0; at < bytes; at += PAGE_BYTES)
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

/* The prefetches form a stack, since what is asked for last is needed first. */
typedef struct Errands {
    Outbox outbox;
    u32 count;
    u32 held;    /* at the bottom, which are not to be run yet */
    u32 spacing; /* in turns */
    u32 wait;
    GLOBAL const char *at[MAX_ERRANDS];
} Errands;

/* Forgets those that it is too late for. */
INLINE void clear_errands(Errands *errands) {
    errands->count = errands->held = 0;
}

/* Says whether there is room for more. */
INLINE bool add_errands(Errands *errands, GLOBAL const void *from, size_t bytes) {
    u32 count = errands->count;
    size_t added = MIN((bytes + ERRAND_BYTES - 1) / ERRAND_BYTES, (size_t)MAX_ERRANDS - count);
    NO_UNROLL
    while (added-- > 0)
        errands->at[count++] = (GLOBAL const char *)from + added * ERRAND_BYTES;
    errands->count = count;
    return count < MAX_ERRANDS;
}

/* Work that is done in parts holds its errands, and releases them as each `part` of the `rest` is
 * begun. The first part would otherwise wait for them all. */
INLINE void hold_errands(Errands *errands) {
    errands->held = errands->count;
}

INLINE void release_errands(Errands *errands, u64 part, u64 rest) {
    errands->held -= (u32)(errands->held * part / rest);
}

INLINE void start_errands(Errands *errands) {
    errands->outbox = (Outbox){.lines_a_turn = 1};
    errands->spacing = errands->wait = 1;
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

/* Spreads the errands over the `turns` that are to come, which may be 0 if they are few. Bursts
 * would wait for the memory. */
INLINE void space_errands(Errands *errands, u32 turns) {
    errands->spacing = MAX(MIN(turns / (errands->count - errands->held + 1), (u32)MAX_SPACING), 1U);
    errands->wait = 1;
}

INLINE void fetch_some(Errands *errands) {
    GLOBAL const char *from = errands->at[--errands->count];
    UNROLL_FULLY
    for (int byte = 0; byte < ERRAND_BYTES; byte += LINE_BYTES)
        PREFETCH_TO_WRITE(from + byte);
}

INLINE void run_all_errands(Errands *errands) {
    while (errands->count > errands->held)
        fetch_some(errands);
}

INLINE void run_errand(Errands *errands) {
    bool may_have_work = MAY_BE_INDEX || errands->count > errands->held;
    if (!may_have_work || --errands->wait > 0)
        return;
    errands->wait = errands->spacing;
    if (MAY_BE_INDEX)
        send_lines(&errands->outbox, errands->outbox.lines_a_turn);
    if (errands->count > errands->held)
        fetch_some(errands);
}
#endif
