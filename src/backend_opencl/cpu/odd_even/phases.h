/* Odd-even transposition sort on a CPU. Neighbouring rows or segments are sorted together as they
 * lie, with no padding. Their items at even and at odd positions go to two arrays, so that a phase
 * compares whole vectors, and pairs that straddle two ranges are cut. Equal keys never swap, so the
 * sort is stable. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_ODD_EVEN_PHASES_H
#define UNISORT_BACKEND_OPENCL_CPU_ODD_EVEN_PHASES_H

#include "backend_opencl/cpu/launches.h"
#include "backend_opencl/cpu/vectors.h"

enum {
    BATCH_ITEMS = 1024, /* UNISORT_ODD_EVEN_LIMIT; all arrays of a batch stay in L1 */
    BATCH_RANGES = 255, /* more would overflow WITHIN_ROW() */
    HALF_ITEMS = BATCH_ITEMS / 2 + LANES
};

/* Item i of a batch is at [i % 2][i / 2]. */
typedef struct __attribute__((aligned(LINE_BYTES))) Halves {
    Code code[2][HALF_ITEMS];
    u32 position[2][HALF_ITEMS];
    Code cut[2][HALF_ITEMS]; /* all ones if the item is the last of its range */
} Halves;

/* Neighbouring ranges, each of at most `longest` items. */
typedef struct ShortRanges {
    Range all;
    u32 count;
    u32 longest;
} ShortRanges;

/* Orders each item of one parity with the next. Whole vectors reach past the last cut. */
INLINE void run_phase(Halves *halves, u32 parity, size_t pairs, bool with_positions) {
    Code *left = halves->code[parity], *right = halves->code[!parity] + parity;
    u32 *left_from = halves->position[parity], *right_from = halves->position[!parity] + parity;
    VECTOR_LOOP
    for (size_t i = 0; i < pairs; i++) {
        Code a = left[i], b = right[i], bar = b | halves->cut[parity][i];
        left[i] = MIN(a, bar);
        right[i] = a ^ b ^ left[i];
        if (with_positions) {
            u32 change = a > bar ? left_from[i] ^ right_from[i] : 0;
            left_from[i] ^= change;
            right_from[i] ^= change;
        }
    }
}

/* Leaves the batch's positions or else its codes, in order, in the worker's words. */
INLINE void sort_halves(Worker *worker, Halves *halves, const ShortRanges *batch,
                        bool with_positions) {
    GLOBAL Code *codes = OWN(Code, worker, words);
    size_t count = batch->all.count, pairs = (count + 2 * LANES - 1) / (2 * LANES) * LANES;
    encode(worker, &batch->all, 0, count, codes);
    VECTOR_LOOP
    for (size_t i = 0; i < pairs; i++) {
        UNROLL_FULLY
        for (u32 parity = 0; parity < 2; parity++) {
            halves->code[parity][i] = codes[2 * i + parity];
            if (with_positions)
                halves->position[parity][i] = 2 * (u32)i + parity;
        }
    }
    NO_UNROLL
    for (u32 phase = 0; phase < batch->longest; phase++)
        run_phase(halves, phase % 2, pairs, with_positions);

    GLOBAL u32 *words = OWN(u32, worker, words);
    VECTOR_LOOP
    for (size_t i = 0; i < pairs; i++) {
        UNROLL_FULLY
        for (u32 parity = 0; parity < 2; parity++) {
            if (with_positions)
                words[2 * i + parity] = halves->position[parity][i];
            else
                codes[2 * i + parity] = halves->code[parity][i];
        }
    }
}

INLINE void sort_short_ranges(Worker *worker, Halves *halves, const ShortRanges *batch) {
    if (is_bare(worker)) {
        sort_halves(worker, halves, batch, false);
        store_codes(worker, batch->all.begin, OWN(Code, worker, words), batch->all.count);
    } else {
        sort_halves(worker, halves, batch, true);
        store_in_order(worker, &batch->all, OWN(u32, worker, words), BATCH_ITEMS - 1);
    }
}

/* Takes as many of the ranges [first, end) as fit, which may be none, and marks their cuts. */
INLINE ShortRanges take_ranges(const Worker *worker, u64 first, u64 end, Halves *halves) {
    ShortRanges batch = {input_range(worker, first), 0, 0};
    u64 room = MIN(worker->job.shared_above, (u64)BATCH_ITEMS), taken = 0;
    VECTOR_LOOP
    for (size_t i = 0; i < HALF_ITEMS; i++)
        halves->cut[0][i] = halves->cut[1][i] = 0;
    for (; batch.count < MIN(end - first, (u64)BATCH_RANGES); batch.count++) {
        u64 length = start_of(worker, first + batch.count + 1) - batch.all.begin - taken;
        if (taken + length > room)
            break;
        taken += length;
        batch.longest = MAX(batch.longest, (u32)length);
        if (length > 0)
            halves->cut[(taken - 1) % 2][(taken - 1) / 2] = ~(Code)0;
    }
    batch.all.count = taken;
    if (worker->job.row_length)
        batch.all.row_inverse = (1 << 24) / worker->job.row_length + 1;
    return batch;
}

FUNCTION void sort_ranges(Worker *worker, u64 first, u64 end) {
    Halves halves;
    ShortRanges batch = {.count = 0};
    for (; first < end; first += MAX(batch.count, 1U)) {
        Range range = input_range(worker, first);
        if (worker->job.row_length && batch.count > 0 && first + batch.count <= end)
            batch.all.begin = batch.all.origin = range.begin; /* rows keep their cuts */
        else
            batch = take_ranges(worker, first, end, &halves);
        if (batch.count > 0)
            sort_short_ranges(worker, &halves, &batch);
        else if (range.count <= worker->job.shared_above)
            sort_alone(worker, range);
    }
}

#endif
