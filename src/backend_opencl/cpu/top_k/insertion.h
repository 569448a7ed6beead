/* The best few keys of short rows. Each lane has a row, and keeps its best so far in order, in
 * registers. Every key is inserted among them, at a cost that no input changes. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_TOP_K_INSERTION_H
#define UNISORT_BACKEND_OPENCL_CPU_TOP_K_INSERTION_H

#include "backend_opencl/cpu/top_k/codes.h"
#include "backend_opencl/cpu/top_k/params.h"

/* LANES neighbouring rows, of which the last may lie past the input's end. */
typedef struct Rows {
    KeyOrder order;
    GLOBAL const StoredKey *keys;
    u32 length;
    u64 keys_left; /* in the input */
} Rows;

/* Vector i gets key `at + i` of every row. */
INLINE void load_columns(const Rows *rows, u32 at, Codes columns[LANES]) {
    if (RARELY(rows->keys_left < LANES * rows->length + LANES)) {
        NO_UNROLL
        for (u32 row = 0; row < LANES; row++) {
            u64 first = MIN(row * rows->length + at, rows->keys_left);
            columns[row] = load_last_keys(rows->keys + first, (u32)(rows->keys_left - first));
        }
    } else {
        UNROLL_FULLY
        for (size_t row = 0; row < LANES; row++) {
            prefetch_vector(rows->keys + (rows->length + at) * LANES + row * LANES);
            columns[row] = load_keys(rows->keys + row * rows->length + at);
        }
    }
    transpose_codes(columns);
}

/* Places from `filled` on are empty, and take any key. An earlier key keeps its place in a tie. */
INLINE void insert(Codes codes, u32 column, u32 filled, int places, Codes best[],
                   Vector positions[]) {
    UNROLL_FULLY
    for (int place = places - 1; place >= 0; place--) {
        Truths moves = CONVERT(codes < best[place], int) | -(place >= filled);
        if (place + 1 < places) {
            best[place + 1] = MIN(best[place + 1], MAX(best[place], codes));
            positions[place + 1] = moves ? positions[place] : positions[place + 1];
        }
        positions[place] = moves ? (Vector)column : positions[place];
    }
    best[0] = MIN(best[0], codes);
}

/* `places` is a constant, so that the arrays become registers. */
INLINE void find_best(const Rows *rows, int places, Vector found[MAX_INSERTED]) {
    Codes best[MAX_INSERTED], columns[LANES];
    Vector positions[MAX_INSERTED];
    UNROLL_FULLY
    for (int place = 0; place < places; place++) {
        best[place] = (Code)-1;
        positions[place] = 0;
    }
    for (u32 at = 0; at < rows->length; at += LANES) {
        load_columns(rows, at, columns);
        NO_UNROLL
        for (u32 column = at; column < MIN(at + LANES, rows->length); column++) {
            Codes codes = tie_codes(rows->order, rough_codes(rows->order, columns[column - at]));
            if (column < places)
                insert(codes, column, column, places, best, positions);
            else
                insert(codes, column, places, places, best, positions);
        }
    }
    UNROLL_FULLY
    for (int place = 0; place < places; place++)
        found[place] = positions[place];
}

/* Vector i gets the position of each row's i-th best key. */
INLINE void best_of_rows(const Rows *rows, u32 k, Vector found[MAX_INSERTED]) {
    if (k <= 2)
        find_best(rows, 2, found);
    else if (k <= 4)
        find_best(rows, 4, found);
    else if (k <= 8)
        find_best(rows, 8, found);
    else
        find_best(rows, MAX_INSERTED, found);
}

#endif
