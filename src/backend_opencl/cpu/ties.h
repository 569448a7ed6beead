/* Words that hold only the top bits of their codes can tie: they differ only under `mask`, where
 * their positions are. A few ties are settled one by one. Many are mostly equal keys, which are in
 * order already, or else are sorted again: as wide words, or on the next bits of their codes. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TIES_H
#define UNISORT_BACKEND_OPENCL_CPU_TIES_H

#include "backend_opencl/cpu/compress.h"
#include "backend_opencl/cpu/scale.h"
#include "backend_opencl/cpu/store.h"
#include "backend_opencl/cpu/wide.h"

/* Settling a tie costs as much as fetching this many codes in order, or sorting as many again. */
enum { WORDS_A_TIE = 24 };

/* ---- Marks: for each vector of words, a bit for each lane ---- */

/* Marks the words that tie with the next, and returns their number. */
INLINE u32 mark_ties(GLOBAL const u32 *words, u32 count, u32 mask, GLOBAL u32 *marks) {
    size_t last = (count - 1) / LANES;
    for (size_t first = 0; first <= last; first += LANES) {
        UNROLL_FULLY
        for (size_t i = 0; i < LANES; i++) {
            GLOBAL const u32 *at = words + (first + i) * LANES;
            marks[first + i] = bits_of((load_unaligned(at) ^ load_unaligned(at + 1)) <= mask);
        }
    }
    marks[last] %= 1U << (count - 1) % LANES;
    store_unaligned(marks + last + 1, 0);
    u32 marked = 0;
    VECTOR_LOOP
    for (size_t i = 0; i < (last / LANES + 1) * LANES; i++)
        marked += popcount(marks[i]);
    return marked;
}

/* Marks those of the ties whose codes descend, and returns their number. */
INLINE u32 mark_descents(GLOBAL const Code *picked, u32 count, GLOBAL const u32 *ties,
                         GLOBAL u32 *marks) {
    u32 marked = 0;
    NO_UNROLL
    for (size_t i = 0; i * LANES < count; i++) {
        GLOBAL const Code *at = picked + i * LANES;
        marks[i] = ties[i] & lanes_where(load_code_vector(at) > load_code_vector(at + 1));
        marked += popcount(marks[i]);
    }
    return marked;
}

/* Keeps the marks that are not empty, each below its vector's number, and returns how many. */
INLINE u32 list_marks(GLOBAL u32 *marks, u32 count) {
    u32 vectors = (count + LANES - 1) / LANES, listed = 0;
    for (u32 first = 0; first < vectors; first += LANES) {
        Vector lanes = load_unaligned(marks + first), numbers = LANE_NUMBERS + first;
        listed += keep_lanes(marks + listed, numbers << LANES | lanes,
                             bits_of(lanes != 0 && numbers < vectors));
    }
    return listed;
}

/* ---- Many ties ---- */

/* The bits in which the squeezed codes of tied words differ. */
INLINE Code bits_in_dispute(GLOBAL const u32 *words, GLOBAL Code *picked, size_t count, u32 mask,
                            Squeeze squeeze) {
    for (size_t i = 0; i < count; i += LANES)
        store_code_vector(picked + i, squeezed(load_code_vector(picked + i), squeeze));
    Code disputed = 0;
    VECTOR_LOOP
    for (size_t i = 0; i < count - 1; i++) {
        Code difference = picked[i] ^ picked[i + 1];
        disputed |= (words[i] ^ words[i + 1]) <= mask ? difference : 0;
    }
    return disputed;
}

/* Gives each word the number of its run of ties, and below that as many bits of its code as fit,
 * from the highest in dispute. Says whether that is all of those. */
INLINE bool refine_words(GLOBAL u32 *words, GLOBAL Code *picked, u32 count, u32 mask,
                         Squeeze squeeze, GLOBAL const u32 *ties, u32 tie_count) {
    Code disputed = bits_in_dispute(words, picked, count, mask, squeeze);
    u32 agreed_bits = 8 * sizeof(Code) - bit_width(disputed),
        run_bits = bit_width((count - tie_count - 1) | 1);
    for (u32 at = 0, run = 0; at < count; at += LANES) {
        u32 run_ends = ~ties[at / LANES];
        Vector runs = run + popcounts(run_ends & (((Vector)1 << LANE_NUMBERS) - 1));
        Vector next_bits = top_words(load_code_vector(picked + at) << agreed_bits) >> run_bits;
        store_unaligned(words + at, runs << (32 - run_bits) | (next_bits & ~mask) |
                                        (load_unaligned(words + at) & mask));
        run += popcount(run_ends % (1 << LANES));
    }
    return (Code)(disputed << agreed_bits << (32 - run_bits - bit_width(mask))) == 0;
}

/* ---- A few ties ---- */

/* Orders a run of tied words by their full codes, unless it is long and out of order. */
INLINE bool insert_run(GLOBAL u32 *run, u32 count, GLOBAL const Code *codes, u32 mask) {
    if (count == 2) { /* the usual case, and a toss-up, so it gets no branch */
        u32 swap = (run[0] ^ run[1]) * (codes[run[0] & mask] > codes[run[1] & mask]);
        run[0] ^= swap;
        run[1] ^= swap;
        return true;
    }
    for (u32 i = 1; i < count; i++) {
        u32 word = run[i];
        for (u32 to = i; to > 0 && codes[run[to - 1] & mask] > codes[word & mask]; to--) {
            if (count > MAX_INSERTION)
                return false;
            run[to] = run[to - 1];
            run[to - 1] = word;
        }
    }
    return true;
}

/* Settles the run of ties round word `at`, within `bounds`, or else parks it. Returns its end. */
INLINE u32 settle_run(Worker *worker, GLOBAL const Code *codes, GLOBAL u32 *words, u32 mask, u32 at,
                      Stripe bounds) {
    u32 begin = at, end = at + 1;
    while (begin > bounds.from && (words[begin - 1] ^ words[at]) <= mask)
        begin--;
    while (end < bounds.to && (words[end] ^ words[at]) <= mask)
        end++;
    if (!insert_run(words + begin, end - begin, codes, mask))
        park(worker, (Range){begin, end - begin});
    return end;
}

INLINE void settle_marked(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                          GLOBAL u32 *words, u32 mask, GLOBAL u32 *marks) {
    u32 listed = list_marks(marks, (u32)batch->all.count);
    for (u32 i = 0, r = 0, end = 0; i < listed; i++) {
        u32 first = (marks[i] >> LANES) * LANES, lanes = marks[i] % (1 << LANES);
        for (; lanes; lanes &= lanes - 1) {
            u32 at = first + highest_bit(lanes & -lanes);
            if (at < end)
                continue;
            while (batch->starts[r + 1] <= at)
                r++;
            end = settle_run(worker, codes, words, mask, at,
                             (Stripe){batch->starts[r], batch->starts[r + 1]});
        }
    }
}

/* Sorts a run again on a scale of its own. Any runs that this leaves span far fewer codes. */
FUNCTION void sort_run(Worker *worker, GLOBAL const Code *codes, GLOBAL u32 *words, u32 mask,
                       Stripe run) {
    GLOBAL Code *picked = OWN(Code, worker, picked);
    GLOBAL u32 *own = words + run.from, *finer = OWN(u32, worker, slots);
    u32 count = (u32)(run.to - run.from), bits = 32 - bit_width(mask);
    pick_codes(codes, own, mask, count, count, picked);
    Scale scale = fit_scale(picked, count, bits, 0, false);
    Squeeze squeeze = squeeze_for(scale, bits);
    for (size_t i = 0; i < count; i += LANES)
        store_unaligned(finer + i, make_words(load_code_vector(picked + i), squeeze, mask) |
                                       (load_unaligned(own + i) & mask));
    sort_words(finer, count, NARROW, &worker->errands);
    Vector beyond = load_unaligned(own + count);
    copy_vectors(own, finer, count * sizeof(u32));
    store_unaligned(own + count, beyond);
    for (u32 at = (u32)run.from; at < run.to && scale.shift > 0;)
        at = settle_run(worker, codes, words, mask, at, run);
}

/* The words are sorted, and start with their codes as `squeeze` makes them. */
FUNCTION void settle_ties(Worker *worker, const Batch *batch, GLOBAL const Code *codes,
                          GLOBAL u32 *words, u32 mask, Squeeze squeeze) {
    u32 count = (u32)batch->all.count;
    GLOBAL Code *picked = OWN(Code, worker, picked);
    GLOBAL u32 *ties = OWN(u32, worker, slots), *descents = ties + MAX_SLOT_WORDS / 2,
               *marks = ties;
    for (u32 tie_count; (tie_count = mark_ties(words, count, mask, ties)) > count / WORDS_A_TIE;) {
        pick_codes(codes, words, mask, count, count, picked);
        bool are_few = mark_descents(picked, count, ties, descents) <= count / WORDS_A_TIE;
        if (!are_few || count / batch->count <= WIDE_IF_TIED)
            expect_ties(worker);
        if (are_few) {
            marks = descents;
            break;
        }
        if (HAS_WIDE_PAIRS) {
            sort_pairs(worker, batch, picked, words, mask, words);
            return;
        }
        bool is_exact = refine_words(words, picked, count, mask, squeeze, ties, tie_count);
        sort_each_range(worker, batch, words, NARROW);
        if (is_exact)
            return;
    }
    u32 parked_before = worker->parked_count;
    settle_marked(worker, batch, codes, words, mask, marks);
    while (worker->parked_count > parked_before) {
        Range run = unpark(worker);
        sort_run(worker, codes, words, mask, (Stripe){run.begin, run.begin + run.count});
    }
}

#endif
