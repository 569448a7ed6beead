/* Device memory for programs with no CUDA or OpenCL code of their own. */
#include <inttypes.h>

#include "core/context.h"
#include "core/error.h"
#include "core/planner.h"

unisort_status unisort_buffer_alloc(unisort_context *context, uint64_t bytes,
                                    unisort_buffer *buffer) {
    if (!buffer)
        return US_INVALID("the place for the new buffer is NULL");
    *buffer = (unisort_buffer){0};
    US_TRY(us_context_check(context));
    if (bytes > PTRDIFF_MAX)
        return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY, "no device has %" PRIu64 " bytes", bytes);
    Memory memory = {.kind = MEMORY_DEVICE, .bytes = us_max(bytes, 1)}; /* drivers refuse 0 */
    US_TRY(context->backend->alloc(context->device, &memory));
    buffer->memory = memory.handle;
    return UNISORT_OK;
}

void unisort_buffer_free(unisort_context *context, unisort_buffer buffer) {
    Memory memory = {.kind = MEMORY_DEVICE, .handle = buffer.memory};
    if (buffer.memory && us_context_check(context) == UNISORT_OK)
        context->backend->free(context->device, &memory);
}

static unisort_status check_transfer(unisort_context *context, unisort_buffer buffer,
                                     const void *host, uint64_t bytes) {
    if (!buffer.memory || !host)
        return US_INVALID("the %s is NULL", host ? "buffer" : "host array");
    Location location;
    US_TRY(context->backend->locate(context->device, buffer, &location));
    if (bytes > location.room)
        return US_INVALID("%" PRIu64 " bytes do not fit in a buffer that ends after %" PRIu64,
                          bytes, location.room);
    return UNISORT_OK;
}

unisort_status unisort_buffer_write(unisort_context *context, unisort_buffer to, const void *from,
                                    uint64_t bytes, unisort_stream stream) {
    US_TRY(us_context_check(context));
    if (bytes == 0)
        return UNISORT_OK;
    US_TRY(check_transfer(context, to, from, bytes));
    US_TRY(context->backend->write(context->device, to, from, bytes, stream));
    return context->backend->wait(context->device, stream);
}

unisort_status unisort_buffer_read(unisort_context *context, void *to, unisort_buffer from,
                                   uint64_t bytes, unisort_stream stream) {
    US_TRY(us_context_check(context));
    if (bytes == 0)
        return UNISORT_OK;
    US_TRY(check_transfer(context, from, to, bytes));
    US_TRY(context->backend->read(context->device, to, from, bytes, stream));
    return context->backend->wait(context->device, stream);
}

unisort_status unisort_wait(unisort_context *context, unisort_stream stream) {
    US_TRY(us_context_check(context));
    return context->backend->wait(context->device, stream);
}
