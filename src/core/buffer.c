/* Device memory for programs with no CUDA or OpenCL code of their own. */
#include <inttypes.h>

#include "core/context.h"
#include "core/error.h"
#include "core/planner.h"
#include "core/transfer.h"
#include "unisort/kernels.h"

static unisort_status clear_result(const unisort_context *context, unisort_buffer *buffer) {
    if (!buffer)
        return US_INVALID("the place for the new buffer is NULL");
    *buffer = (unisort_buffer){0};
    return us_context_check(context);
}

unisort_status unisort_buffer_alloc(unisort_context *context, uint64_t bytes,
                                    unisort_buffer *buffer) {
    US_TRY(clear_result(context, buffer));
    if (bytes > PTRDIFF_MAX)
        return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY, "no device has %" PRIu64 " bytes", bytes);
    Memory memory = {.kind = MEMORY_DEVICE, .bytes = us_max(bytes, 1)}; /* drivers refuse 0 */
    US_TRY(context->backend->alloc(context->device, &memory));
    buffer->memory = memory.handle;
    return UNISORT_OK;
}

unisort_status unisort_buffer_borrow(unisort_context *context, const void *array, uint64_t bytes,
                                     unisort_buffer *buffer) {
    US_TRY(clear_result(context, buffer));
    if (context->device->info.kind != UNISORT_DEVICE_CPU)
        return US_FAIL(UNISORT_ERROR_UNSUPPORTED, "%s is not a CPU; write the array to a buffer",
                       context->device->info.id);
    if (!array || bytes == 0)
        return US_INVALID("the array to borrow is %s", array ? "empty" : "NULL");
    Memory memory = {.kind = MEMORY_BORROWED_CONST, .bytes = bytes, .host = (void *)array};
    US_TRY(context->backend->alloc(context->device, &memory));
    buffer->memory = memory.handle;
    return UNISORT_OK;
}

void unisort_buffer_free(unisort_context *context, unisort_buffer buffer) {
    Memory memory = {.kind = MEMORY_DEVICE, .handle = buffer.memory};
    if (buffer.memory && us_context_check(context) == UNISORT_OK)
        context->backend->free(context->device, &memory);
}

static unisort_status check_range(unisort_context *context, unisort_buffer buffer, uint64_t bytes,
                                  Location *location) {
    if (!buffer.memory)
        return US_INVALID("the buffer is NULL");
    US_TRY(context->backend->locate(context->device, buffer, location));
    if (bytes > location->room)
        return US_INVALID("%" PRIu64 " bytes do not fit in a buffer that ends after %" PRIu64,
                          bytes, location->room);
    return UNISORT_OK;
}

static unisort_status check_transfer(unisort_context *context, unisort_buffer buffer,
                                     const void *host, uint64_t bytes) {
    Location location;
    return host ? check_range(context, buffer, bytes, &location)
                : US_INVALID("the host array is NULL");
}

/* A large array crosses the bus several times faster through a kit's pinned memory. */
static bool pays_to_stage(const unisort_context *context, uint64_t bytes) {
    return !context->caps.is_cpu && bytes >= 4 * context->piece_bytes;
}

/* The kit has a stream of its own, so the caller's is emptied first. */
static unisort_status begin_staging(unisort_context *context, unisort_stream stream, Kit **kit) {
    US_TRY(context->backend->wait(context->device, stream));
    return us_kit_take(context, kit);
}

static unisort_status end_staging(Kit *kit, unisort_status status) {
    if (status == UNISORT_OK)
        status = kit->context->backend->wait(kit->context->device, kit->stream);
    if (status == UNISORT_OK)
        us_kit_return(kit);
    else
        us_kit_destroy(kit);
    return status;
}

unisort_status unisort_buffer_write(unisort_context *context, unisort_buffer to, const void *from,
                                    uint64_t bytes, unisort_stream stream) {
    US_TRY(us_context_check(context));
    if (bytes == 0)
        return UNISORT_OK;
    US_TRY(check_transfer(context, to, from, bytes));
    if (pays_to_stage(context, bytes)) {
        Kit *kit;
        US_TRY(begin_staging(context, stream, &kit));
        return end_staging(kit, us_upload(kit, to, from, bytes));
    }
    US_TRY(context->backend->write(context->device, to, from, bytes, stream));
    return context->backend->wait(context->device, stream);
}

unisort_status unisort_buffer_produce(unisort_context *context, unisort_buffer to,
                                      unisort_producer *producer, void *user, uint64_t bytes,
                                      unisort_stream stream) {
    US_TRY(us_context_check(context));
    if (bytes == 0)
        return UNISORT_OK;
    if (!producer)
        return US_INVALID("the producer is NULL");
    Location location;
    Kit *kit;
    US_TRY(check_range(context, to, bytes, &location));
    US_TRY(begin_staging(context, stream, &kit));
    return end_staging(kit, us_upload_produced(kit, to, (Producer){producer, user}, bytes));
}

unisort_status unisort_buffer_read(unisort_context *context, void *to, unisort_buffer from,
                                   uint64_t bytes, unisort_stream stream) {
    US_TRY(us_context_check(context));
    if (bytes == 0)
        return UNISORT_OK;
    US_TRY(check_transfer(context, from, to, bytes));
    if (pays_to_stage(context, bytes)) {
        Kit *kit;
        US_TRY(begin_staging(context, stream, &kit));
        return end_staging(kit, us_download(kit, to, from, bytes));
    }
    US_TRY(context->backend->read(context->device, to, from, bytes, stream));
    return context->backend->wait(context->device, stream);
}

unisort_status unisort_buffer_fill(unisort_context *context, unisort_buffer to, uint8_t byte,
                                   uint64_t bytes, unisort_stream stream) {
    US_TRY(us_context_check(context));
    if (bytes == 0)
        return UNISORT_OK;
    Location location;
    US_TRY(check_range(context, to, bytes, &location));
    Step step = {.kind = STEP_FILL, .place_count = 1, .bytes = bytes, .fill_byte = byte};
    return context->backend->submit(context->device, &(Command){.step = &step, .places = {to}},
                                    stream);
}

unisort_status unisort_buffer_copy(unisort_context *context, unisort_buffer to, unisort_buffer from,
                                   uint64_t bytes, unisort_stream stream) {
    US_TRY(us_context_check(context));
    if (bytes == 0)
        return UNISORT_OK;
    Location target, origin;
    US_TRY(check_range(context, to, bytes, &target));
    US_TRY(check_range(context, from, bytes, &origin));
    if (target.space == origin.space &&
        us_max(target.address, origin.address) - us_min(target.address, origin.address) < bytes)
        return US_INVALID("the two ranges of a copy overlap");
    Step step = {.kind = STEP_COPY, .place_count = 2, .bytes = bytes};
    return context->backend->submit(context->device,
                                    &(Command){.step = &step, .places = {to, from}}, stream);
}

unisort_status unisort_wait(unisort_context *context, unisort_stream stream) {
    US_TRY(us_context_check(context));
    return context->backend->wait(context->device, stream);
}
