/* Moving host arrays to and from a GPU. The bus reaches its speed only from pinned memory, so a
 * large array goes in pieces through two pinned buffers: one is copied while the other travels.
 * One thread cannot copy as fast as the bus, so several each take a slice. */
#ifndef UNISORT_CORE_TRANSFER_H
#define UNISORT_CORE_TRANSFER_H

#include "core/kit.h"
#include "unisort/kernels.h"

/* About 40 us on a fast bus, against some 5 us to queue it; and it stays in the cache. */
enum { DEFAULT_PIECE_BYTES = 2 << 20 };

typedef struct Span {
    const char *start;
    uint64_t bytes;
} Span;

typedef struct Producer {
    unisort_producer *produce;
    void *user;
} Producer;

/* These are ordered on the kit's stream, and complete once it has been waited for. Spans arrive end
 * to end. */
unisort_status us_upload_spans(Kit *kit, unisort_buffer to, const Span *spans, size_t count);
unisort_status us_upload(Kit *kit, unisort_buffer to, const void *from, uint64_t bytes);
unisort_status us_upload_produced(Kit *kit, unisort_buffer to, Producer source, uint64_t bytes);
unisort_status us_download(Kit *kit, void *to, unisort_buffer from, uint64_t bytes);

#endif
