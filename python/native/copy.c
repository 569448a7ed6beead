/* The copy goes in tiles. A tile's rows run along the output's last axis, and its columns along the
 * other axis on which the input's items lie closest. Columns are read into a buffer and rows are
 * written from it, so each cache line on either side is visited once, whatever the strides. */
#include "copy.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 64,
    TILE_BYTES = 16 << 10,    /* half of a small first-level cache */
    TILE_SIDE = 64,           /* for most items, several lines either way */
    LINES_AHEAD = 4,          /* short runs far apart are beyond the processor's own prefetching */
    BYTES_A_THREAD = 1 << 20, /* fewer would not pay for starting it */
    MAX_THREADS = 8           /* enough to fill the memory bus */
};

typedef struct Axis {
    Py_ssize_t length;
    Py_ssize_t from_stride;
    Py_ssize_t to_stride;
    Py_ssize_t tile_length; /* 1, but for the two axes of a tile */
} Axis;

typedef struct Copy {
    char *to;
    const char *from;
    Py_ssize_t item_bytes;
    int rank;
    Axis axes[PyBUF_MAX_NDIM + 2]; /* a tile's row, its column, and then the others */
} Copy;

typedef struct Share {
    const Copy *copy;
    Py_ssize_t first_tile;
    Py_ssize_t end_tile;
} Share;

static Py_ssize_t smaller(Py_ssize_t a, Py_ssize_t b) {
    return a < b ? a : b;
}

static Py_ssize_t tiles_along(const Axis *axis) {
    return (axis->length + axis->tile_length - 1) / axis->tile_length;
}

/* ---- One tile ---- */

/* Inlined, so that a constant `bytes` makes each memcpy() one move. */
static inline __attribute__((always_inline)) void gather(char *to, const char *from, Axis axis,
                                                         Py_ssize_t bytes) {
#pragma GCC unroll 8
    for (Py_ssize_t i = 0; i < axis.length; i++)
        memcpy(to + i * bytes, from + i * axis.from_stride, (size_t)bytes);
}

static void copy_run(char *to, const char *from, Axis axis, Py_ssize_t bytes) {
    if (axis.from_stride == bytes)
        memcpy(to, from, (size_t)(axis.length * bytes));
    else if (bytes == 1)
        gather(to, from, axis, 1);
    else if (bytes == 2)
        gather(to, from, axis, 2);
    else if (bytes == 4)
        gather(to, from, axis, 4);
    else if (bytes == 8)
        gather(to, from, axis, 8);
    else
        gather(to, from, axis, bytes);
}

static void prefetch(const char *start, Py_ssize_t bytes) {
    for (Py_ssize_t at = 0; at < smaller(bytes, TILE_SIDE * 8); at += LINE_BYTES)
        __builtin_prefetch(start + at);
}

/* The output is dense along `inner`. */
static void copy_plane(char *to, const char *from, Axis outer, Axis inner, Py_ssize_t bytes) {
    for (Py_ssize_t i = 0; i < outer.length; i++) {
        if (i + LINES_AHEAD < outer.length) {
            prefetch(to + (i + LINES_AHEAD) * outer.to_stride, inner.length * bytes);
            if (inner.from_stride == bytes)
                prefetch(from + (i + LINES_AHEAD) * outer.from_stride, inner.length * bytes);
        }
        copy_run(to + i * outer.to_stride, from + i * outer.from_stride, inner, bytes);
    }
}

static void copy_tile(char *to, const char *from, Axis row, Axis column, Py_ssize_t bytes) {
    if (labs(row.from_stride) <= LINE_BYTES || column.length == 1) {
        copy_plane(to, from, column, row, bytes); /* a row's items share lines as they are */
        return;
    }
    _Alignas(LINE_BYTES) char buffer[TILE_BYTES];
    row.to_stride = column.length * bytes;
    copy_plane(buffer, from, row, column, bytes);
    row.from_stride = row.to_stride;
    column.from_stride = bytes;
    copy_plane(to, buffer, column, row, bytes);
}

static void *copy_share(void *argument) {
    const Share *share = argument;
    const Copy *copy = share->copy;
    for (Py_ssize_t tile = share->first_tile; tile < share->end_tile; tile++) {
        char *to = copy->to;
        const char *from = copy->from;
        Axis sides[2] = {copy->axes[0], copy->axes[1]};
        Py_ssize_t rest = tile;
        for (int at = 0; at < copy->rank; at++) {
            const Axis *axis = &copy->axes[at];
            Py_ssize_t start = rest % tiles_along(axis) * axis->tile_length;
            rest /= tiles_along(axis);
            to += start * axis->to_stride;
            from += start * axis->from_stride;
            if (at < 2)
                sides[at].length = smaller(axis->tile_length, axis->length - start);
        }
        copy_tile(to, from, sides[0], sides[1], copy->item_bytes);
    }
    return NULL;
}

/* ---- Cutting the array into tiles ---- */

/* Last axis first. Axes of length 1 go, and those that continue one another are joined. */
static void list_axes(Copy *copy, const Py_buffer *from) {
    Py_ssize_t to_stride = from->itemsize;
    for (int at = from->ndim - 1; at >= 0; at--) {
        Axis axis = {from->shape[at], from->strides[at], to_stride, 1};
        Axis *previous = copy->rank > 0 ? &copy->axes[copy->rank - 1] : NULL;
        if (previous && axis.from_stride == previous->from_stride * previous->length)
            previous->length *= axis.length;
        else if (axis.length > 1)
            copy->axes[copy->rank++] = axis;
        to_stride *= axis.length;
    }
    while (copy->rank < 2)
        copy->axes[copy->rank++] = (Axis){.length = 1, .tile_length = 1};
}

static void choose_tiles(Copy *copy) {
    Axis *row = &copy->axes[0];
    Axis *column = &copy->axes[1];
    for (Axis *other = column + 1; other < copy->axes + copy->rank; other++) {
        if (labs(other->from_stride) < labs(column->from_stride)) {
            Axis closer = *other;
            *other = *column;
            *column = closer;
        }
    }
    /* Where one side is short, the other takes up the room. */
    Py_ssize_t items = TILE_BYTES / copy->item_bytes;
    row->tile_length = smaller(row->length, items / smaller(column->length, TILE_SIDE));
    column->tile_length = items / row->tile_length;
}

static Py_ssize_t thread_count(Py_ssize_t bytes) {
    cpu_set_t cores;
    if (bytes / BYTES_A_THREAD < 2 || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return smaller(bytes / BYTES_A_THREAD, smaller(CPU_COUNT(&cores), MAX_THREADS));
}

void copy_to_c_order(void *to, const Py_buffer *from) {
    Copy copy = {.to = to, .from = from->buf, .item_bytes = from->itemsize};
    list_axes(&copy, from);
    choose_tiles(&copy);
    Py_ssize_t tiles = 1;
    for (int at = 0; at < copy.rank; at++)
        tiles *= tiles_along(&copy.axes[at]);

    /* The calling thread takes the first share, and any whose thread does not start. */
    Py_ssize_t count = thread_count(from->len);
    Share shares[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    bool started[MAX_THREADS];
    for (Py_ssize_t i = 0; i < count; i++) {
        shares[i] = (Share){&copy, tiles * i / count, tiles * (i + 1) / count};
        started[i] = i > 0 && pthread_create(&threads[i], NULL, copy_share, &shares[i]) == 0;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (started[i])
            pthread_join(threads[i], NULL);
        else
            copy_share(&shares[i]);
    }
}
