#include "core/transfer.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/error.h"
#include "core/planner.h"

enum {
    MAX_THREADS = 8,      /* at 5 to 10 GB/s each, enough for PCIe 5 */
    PIECES_PER_THREAD = 2 /* fewer would not pay for starting it */
};

typedef struct Slice {
    unisort_status (*move)(const struct Slice *slice);
    const Kit *kit;
    char *host;
    unisort_buffer device;
    uint64_t bytes;
    uint64_t piece_bytes;
    char *staging; /* room for two pieces */

    unisort_status status;
    char message[MAX_MESSAGE_CHARS]; /* a thread's own message ends with it */
} Slice;

typedef struct Piece {
    char *host;
    char *staging;
    unisort_buffer device;
    uint64_t bytes; /* 0 past the slice's end */
} Piece;

static Piece piece_of(const Slice *slice, uint64_t index) {
    uint64_t piece_bytes = slice->piece_bytes;
    uint64_t start = us_min(index * piece_bytes, slice->bytes);
    return (Piece){
        .host = slice->host + start,
        .staging = slice->staging + index % 2 * piece_bytes,
        .device = {slice->device.memory, slice->device.offset + start},
        .bytes = us_min(piece_bytes, slice->bytes - start),
    };
}

static unisort_status upload_slice(const Slice *slice) {
    const Backend *backend = slice->kit->context->backend;
    Device *device = slice->kit->context->device;
    unisort_stream stream = slice->kit->stream;
    for (uint64_t index = 0;; index++) {
        Piece piece = piece_of(slice, index);
        memcpy(piece.staging, piece.host, piece.bytes);
        US_TRY(backend->wait(device, stream)); /* the previous piece has left the other buffer */
        if (piece.bytes == 0)
            return UNISORT_OK;
        US_TRY(backend->write(device, piece.device, piece.staging, piece.bytes, stream));
    }
}

static unisort_status download_slice(const Slice *slice) {
    const Backend *backend = slice->kit->context->backend;
    Device *device = slice->kit->context->device;
    unisort_stream stream = slice->kit->stream;
    Piece arrived = {0};
    for (uint64_t index = 0;; index++) {
        Piece piece = piece_of(slice, index);
        if (piece.bytes > 0)
            US_TRY(backend->read(device, piece.staging, piece.device, piece.bytes, stream));
        if (arrived.bytes > 0)
            memcpy(arrived.host, arrived.staging, arrived.bytes);
        if (piece.bytes == 0)
            return UNISORT_OK;
        US_TRY(backend->wait(device, stream));
        arrived = piece;
    }
}

static void *move_slice(void *argument) {
    Slice *slice = argument;
    slice->status = slice->move(slice);
    if (slice->status != UNISORT_OK)
        snprintf(slice->message, sizeof slice->message, "%s", unisort_last_error());
    return NULL;
}

/* The calling thread takes the first slice, and any whose thread does not start. */
static unisort_status move_slices(Slice *slices, size_t count) {
    pthread_t threads[MAX_THREADS];
    bool started[MAX_THREADS] = {false};
    for (size_t i = 1; i < count; i++)
        started[i] = pthread_create(&threads[i], NULL, move_slice, &slices[i]) == 0;

    unisort_status status = UNISORT_OK;
    for (size_t i = 0; i < count; i++) {
        if (started[i])
            pthread_join(threads[i], NULL);
        else
            move_slice(&slices[i]);
        if (slices[i].status != UNISORT_OK)
            status = US_FAIL(slices[i].status, "%s", slices[i].message);
    }
    return status;
}

static size_t thread_count(uint64_t pieces) {
    uint64_t cores = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    return us_max(1, us_min(pieces / PIECES_PER_THREAD, us_min(cores, MAX_THREADS)));
}

static unisort_status move_staged(Kit *kit, const Slice *whole) {
    /* An array too short for all the threads gets twice as many, which saves up to a third. */
    uint64_t piece_bytes = kit->context->piece_bytes;
    if (whole->bytes < piece_bytes * PIECES_PER_THREAD * MAX_THREADS)
        piece_bytes = us_div_up(piece_bytes, 2);
    uint64_t pieces = us_div_up(whole->bytes, piece_bytes);
    size_t count = thread_count(pieces);
    US_TRY(us_kit_grow(kit, &kit->staging, MEMORY_PINNED, count * 2 * piece_bytes));

    Slice slices[MAX_THREADS];
    for (size_t i = 0; i < count; i++) {
        uint64_t start = pieces * i / count * piece_bytes;
        uint64_t end = us_min(pieces * (i + 1) / count * piece_bytes, whole->bytes);
        slices[i] = *whole;
        slices[i].host += start;
        slices[i].device.offset += start;
        slices[i].bytes = end - start;
        slices[i].piece_bytes = piece_bytes;
        slices[i].staging = (char *)kit->staging.host + i * 2 * piece_bytes;
    }
    return move_slices(slices, count);
}

/* A CPU has no bus to cross, and one thread stages no faster than the driver does. */
static bool goes_directly(const unisort_context *context, uint64_t bytes) {
    return context->caps.is_cpu || bytes < context->piece_bytes * 2 * PIECES_PER_THREAD;
}

unisort_status us_upload(Kit *kit, unisort_buffer to, const void *from, uint64_t bytes) {
    const unisort_context *context = kit->context;
    if (goes_directly(context, bytes))
        return context->backend->write(context->device, to, from, bytes, kit->stream);
    Slice whole = {
        .move = upload_slice, .kit = kit, .host = (char *)from, .device = to, .bytes = bytes};
    return move_staged(kit, &whole);
}

unisort_status us_download(Kit *kit, void *to, unisort_buffer from, uint64_t bytes) {
    const unisort_context *context = kit->context;
    if (goes_directly(context, bytes))
        return context->backend->read(context->device, to, from, bytes, kit->stream);
    Slice whole = {.move = download_slice, .kit = kit, .host = to, .device = from, .bytes = bytes};
    return move_staged(kit, &whole);
}
