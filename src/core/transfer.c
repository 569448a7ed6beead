#include "core/transfer.h"

#include <stdatomic.h>
#include <string.h>

#include "core/error.h"
#include "core/planner.h"
#include "core/threads.h"

enum {
    MAX_COPIERS = 8,       /* at 5 to 10 GB/s each, enough for PCIe 5 */
    PIECES_PER_THREAD = 2, /* fewer would not pay for starting it */
    PRODUCED_PARTS = 8     /* of a piece, since making bytes takes longer than copying them */
};

/* One thread's part of a transfer: the bytes from `begin` to `end`. */
typedef struct Slice {
    const Kit *kit;
    Producer source;           /* of an upload */
    _Atomic uint64_t *claimed; /* its threads share all bytes, so that a late one takes fewer */
    char *target;              /* of a download; or of an upload, if the device's bytes lie there */
    unisort_buffer device;
    uint64_t begin;
    uint64_t end;
    uint64_t piece_bytes;
    char *staging; /* room for two pieces */
} Slice;

typedef struct Piece {
    uint64_t begin;
    uint64_t bytes; /* 0 past the slice's end */
    char *staging;
    unisort_buffer device;
} Piece;

static Piece piece_of(const Slice *slice, uint64_t index) {
    uint64_t piece_bytes = slice->piece_bytes;
    uint64_t begin = us_min(slice->claimed ? atomic_fetch_add(slice->claimed, piece_bytes)
                                           : slice->begin + index * piece_bytes,
                            slice->end);
    return (Piece){
        .begin = begin,
        .bytes = us_min(piece_bytes, slice->end - begin),
        .staging = slice->staging + index % 2 * piece_bytes,
        .device = {slice->device.memory, slice->device.offset + begin},
    };
}

static void gather(void *spans, void *piece, uint64_t skip, uint64_t bytes) {
    char *to = piece;
    for (const Span *span = spans; bytes > 0; span++) {
        uint64_t skipped = us_min(skip, span->bytes);
        uint64_t taken = us_min(span->bytes - skipped, bytes);
        memcpy(to, span->start + skipped, taken);
        to += taken;
        bytes -= taken;
        skip -= skipped;
    }
}

static unisort_status upload_slice(void *task) {
    const Slice *slice = task;
    const Backend *backend = slice->kit->context->backend;
    Device *device = slice->kit->context->device;
    unisort_stream stream = slice->kit->stream;
    for (uint64_t index = 0;; index++) {
        Piece piece = piece_of(slice, index);
        if (piece.bytes == 0)
            return backend->wait(device, stream);
        slice->source.produce(slice->source.user, piece.staging, piece.begin, piece.bytes);
        US_TRY(backend->wait(device, stream)); /* the previous piece has left the other buffer */
        US_TRY(backend->write(device, piece.device, piece.staging, piece.bytes, stream));
    }
}

static unisort_status produce_in_place(void *task) {
    const Slice *slice = task;
    for (uint64_t at; (at = atomic_fetch_add(slice->claimed, slice->piece_bytes)) < slice->end;)
        slice->source.produce(slice->source.user, slice->target + at, at,
                              us_min(slice->piece_bytes, slice->end - at));
    return UNISORT_OK;
}

static unisort_status download_slice(void *task) {
    const Slice *slice = task;
    const Backend *backend = slice->kit->context->backend;
    Device *device = slice->kit->context->device;
    unisort_stream stream = slice->kit->stream;
    Piece arrived = {0};
    for (uint64_t index = 0;; index++) {
        Piece piece = piece_of(slice, index);
        if (piece.bytes > 0)
            US_TRY(backend->read(device, piece.staging, piece.device, piece.bytes, stream));
        if (arrived.bytes > 0)
            memcpy(slice->target + arrived.begin, arrived.staging, arrived.bytes);
        if (piece.bytes == 0)
            return UNISORT_OK;
        US_TRY(backend->wait(device, stream));
        arrived = piece;
    }
}

static unisort_status share_out(Kit *kit, ThreadWork *move, Slice whole, uint64_t most_threads) {
    const uint64_t piece_bytes = whole.piece_bytes, pieces = us_div_up(whole.end, piece_bytes);
    most_threads = us_min(kit->lane_cores ? kit->lane_cores : us_core_count(), most_threads);
    size_t count = us_max(1, us_min(pieces / PIECES_PER_THREAD, most_threads));
    bool is_staged = move != produce_in_place;
    if (is_staged)
        US_TRY(us_kit_grow(kit, &kit->staging, MEMORY_PINNED, count * 2 * piece_bytes));

    _Atomic uint64_t claimed = 0;
    Slice slices[MAX_SIDE_BY_SIDE];
    for (size_t i = 0; i < count; i++) {
        slices[i] = whole;
        if (whole.source.produce) {
            slices[i].claimed = &claimed;
        } else {
            slices[i].begin = pieces * i / count * piece_bytes;
            slices[i].end = us_min(pieces * (i + 1) / count * piece_bytes, whole.end);
        }
        if (is_staged)
            slices[i].staging = (char *)kit->staging.host + i * 2 * piece_bytes;
    }
    return us_side_by_side(move, slices, sizeof *slices, count);
}

static unisort_status move_staged(Kit *kit, ThreadWork *move, Slice whole) {
    /* An array too short for all the threads gets twice as many, which saves up to a third.
     * Lanes have threads enough, and the driver would not keep up with their smaller pieces. */
    whole.piece_bytes = kit->context->piece_bytes;
    if (!kit->lane_cores && whole.end < whole.piece_bytes * PIECES_PER_THREAD * MAX_COPIERS)
        whole.piece_bytes = us_div_up(whole.piece_bytes, 2);
    return share_out(kit, move, whole, MAX_COPIERS);
}

/* A CPU has no bus to cross. One thread stages no faster than the driver does, but lanes would
 * queue for the driver's staging. */
static bool goes_directly(const Kit *kit, uint64_t bytes) {
    bool is_small = bytes < kit->context->piece_bytes * 2 * PIECES_PER_THREAD;
    return kit->context->caps.is_cpu || (is_small && !kit->lane_cores);
}

unisort_status us_upload_spans(Kit *kit, unisort_buffer to, const Span *spans, size_t count) {
    Slice whole = {.kit = kit, .source = {gather, (void *)spans}, .device = to};
    for (size_t i = 0; i < count; i++)
        whole.end += spans[i].bytes;
    if (!goes_directly(kit, whole.end))
        return move_staged(kit, upload_slice, whole);

    const unisort_context *context = kit->context;
    for (const Span *span = spans; span < spans + count; to.offset += span++->bytes) {
        if (span->bytes > 0)
            US_TRY(context->backend->write(context->device, to, span->start, span->bytes,
                                           kit->stream));
    }
    return UNISORT_OK;
}

unisort_status us_upload(Kit *kit, unisort_buffer to, const void *from, uint64_t bytes) {
    return us_upload_spans(kit, to, &(Span){from, bytes}, 1);
}

unisort_status us_upload_produced(Kit *kit, unisort_buffer to, Producer source, uint64_t bytes) {
    const unisort_context *context = kit->context;
    Slice whole = {.kit = kit, .source = source, .device = to, .end = bytes};
    whole.piece_bytes = us_div_up(context->piece_bytes, PRODUCED_PARTS);
    Location place;
    US_TRY(context->backend->locate(context->device, to, &place));
    if (!context->caps.is_cpu || place.space)
        return share_out(kit, upload_slice, whole, MAX_SIDE_BY_SIDE);

    /* Writing a buffer from its own host memory tells OpenCL of the change, and copies nothing. */
    whole.target = (char *)(uintptr_t)place.address; /* NOLINT(performance-no-int-to-ptr) */
    US_TRY(share_out(kit, produce_in_place, whole, MAX_SIDE_BY_SIDE));
    return context->backend->write(context->device, to, whole.target, bytes, kit->stream);
}

unisort_status us_download(Kit *kit, void *to, unisort_buffer from, uint64_t bytes) {
    const unisort_context *context = kit->context;
    if (goes_directly(kit, bytes))
        return context->backend->read(context->device, to, from, bytes, kit->stream);
    return move_staged(kit, download_slice,
                       (Slice){.kit = kit, .target = to, .device = from, .end = bytes});
}
