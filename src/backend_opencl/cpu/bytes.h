/* An argsort of one-byte keys is a counting sort. Each stripe is counted by itself, and the counts
 * of all say where its indices go. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_BYTES_H
#define UNISORT_BACKEND_OPENCL_CPU_BYTES_H

#include "backend_opencl/cpu/store.h"

enum { BYTE_CODES = 256 };

/* Copies of a code wait for each other's increments, so neighbours count in different tables. */
FUNCTION void count_bytes(const Worker *worker, const Range *range, Stripe stripe,
                          GLOBAL Survey *found) {
    enum { TABLES = 4 };
    GLOBAL Code *codes = OWN(Code, worker, codes);
    Count copies[BYTE_CODES][TABLES] = {{0}};
    for (u64 at = stripe.from; at < stripe.to; at += CHUNK_ITEMS) {
        size_t count = MIN(stripe.to - at, (u64)CHUNK_ITEMS);
        encode(worker, range, at, count, codes);
        SCALAR_LOOP
        for (size_t i = 0; i < count; i++)
            copies[codes[i]][i % TABLES]++;
    }
    for (u32 code = 0; code < BYTE_CODES; code++) {
        Count sum = 0;
        for (u32 table = 0; table < TABLES; table++)
            sum += copies[code][table];
        found->byte_copies[code] = sum;
    }
}

/* Writes the indices of the items in stripe `own` of `count`, wherever they belong. */
FUNCTION void write_byte_order(const Worker *worker, const Range *range, Stripe stripe,
                               GLOBAL const Survey *surveys, u32 count, u32 own) {
    u64 next[BYTE_CODES], position = range->begin;
    for (u32 code = 0; code < BYTE_CODES; code++) {
        for (u32 other = 0; other < count; other++) {
            if (other == own)
                next[code] = position;
            position += surveys[other].byte_copies[code];
        }
    }
    GLOBAL Code *codes = OWN(Code, worker, codes);
    GLOBAL u32 *narrow = (GLOBAL u32 *)worker->values_out;
    GLOBAL u64 *wide = (GLOBAL u64 *)worker->values_out;
    for (u64 at = stripe.from; at < stripe.to; at += CHUNK_ITEMS) {
        size_t chunk = MIN(stripe.to - at, (u64)CHUNK_ITEMS);
        u64 first = range->begin - range->origin + at;
        encode(worker, range, at, chunk, codes);
        if (worker->job.index_bytes == 4) {
            SCALAR_LOOP
            for (size_t i = 0; i < chunk; i++) {
                GLOBAL u32 *to = &narrow[next[codes[i]]++];
                *to = (u32)(first + i);
                PREFETCH_TO_WRITE((GLOBAL char *)to + LINE_BYTES);
            }
        } else {
            SCALAR_LOOP
            for (size_t i = 0; i < chunk; i++) {
                GLOBAL u64 *to = &wide[next[codes[i]]++];
                *to = first + i;
                PREFETCH_TO_WRITE((GLOBAL char *)to + LINE_BYTES);
            }
        }
    }
}

#endif
