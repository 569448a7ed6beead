/* The OpenCL backend's queues, and its table of functions. */
#include <string.h>

#include "backend_opencl/opencl.h"
#include "core/error.h"

static bool query(cl_command_queue queue, cl_command_queue_info property, size_t bytes,
                  void *value) {
    return us_cl.GetCommandQueueInfo(queue, property, bytes, value, NULL) == CL_SUCCESS;
}

unisort_status us_cl_inspect_queue(cl_command_queue queue, cl_context *context, cl_device_id *id) {
    cl_command_queue_properties properties;
    if (!query(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties) ||
        !query(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), context) ||
        !query(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), id))
        return US_INVALID("the queue is not a valid cl_command_queue");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return US_INVALID("the queue runs out of order; use an in-order queue");
    return UNISORT_OK;
}

static unisort_status queue_of(const Device *device, unisort_stream stream,
                               cl_command_queue *queue) {
    const ClDevice *cl = (const ClDevice *)device;
    *queue = stream ? stream : cl->queue;
    if (!stream)
        return UNISORT_OK;
    cl_context context;
    cl_device_id id;
    US_TRY(us_cl_inspect_queue(*queue, &context, &id));
    if (context != cl->context || id != cl->id)
        return US_INVALID("the queue belongs to another OpenCL context or device");
    return UNISORT_OK;
}

static unisort_status open_stream(Device *device, unisort_stream *stream) {
    const ClDevice *cl = (ClDevice *)device;
    cl_int error;
    *stream = us_cl.CreateCommandQueue(cl->context, cl->id, 0, &error);
    return us_cl_check(error, "clCreateCommandQueue");
}

static void close_stream(Device *device, unisort_stream stream) {
    (void)device;
    us_cl.Finish(stream);
    us_cl.ReleaseCommandQueue(stream);
}

/* Transfers are flushed, so that they travel while the host prepares the next. A flush that fails
 * leaves the transfer queued, and wait() has the last word on it. */
static unisort_status write_buffer(Device *device, unisort_buffer to, const void *from,
                                   uint64_t bytes, unisort_stream stream) {
    cl_command_queue queue;
    US_TRY(queue_of(device, stream, &queue));
    cl_int error =
        us_cl.EnqueueWriteBuffer(queue, to.memory, CL_FALSE, to.offset, bytes, from, 0, NULL, NULL);
    us_cl.Flush(queue);
    return us_cl_check(error, "clEnqueueWriteBuffer");
}

static unisort_status read_buffer(Device *device, void *to, unisort_buffer from, uint64_t bytes,
                                  unisort_stream stream) {
    cl_command_queue queue;
    US_TRY(queue_of(device, stream, &queue));
    cl_int error = us_cl.EnqueueReadBuffer(queue, from.memory, CL_FALSE, from.offset, bytes, to, 0,
                                           NULL, NULL);
    us_cl.Flush(queue);
    return us_cl_check(error, "clEnqueueReadBuffer");
}

static unisort_status fill(cl_command_queue queue, unisort_buffer to, uint8_t byte,
                           uint64_t bytes) {
    /* Runtimes store one pattern at a time, so take the widest that the range allows. */
    uint8_t pattern[16];
    memset(pattern, byte, sizeof pattern);
    size_t pattern_bytes = sizeof pattern;
    while ((to.offset | bytes) % pattern_bytes != 0)
        pattern_bytes /= 2;
    return us_cl_check(us_cl.EnqueueFillBuffer(queue, to.memory, pattern, pattern_bytes, to.offset,
                                               bytes, 0, NULL, NULL),
                       "clEnqueueFillBuffer");
}

static unisort_status copy(cl_command_queue queue, unisort_buffer to, unisort_buffer from,
                           uint64_t bytes) {
    return us_cl_check(us_cl.EnqueueCopyBuffer(queue, from.memory, to.memory, from.offset,
                                               to.offset, bytes, 0, NULL, NULL),
                       "clEnqueueCopyBuffer");
}

static unisort_status submit(Device *device, const Command *command, unisort_stream stream) {
    cl_command_queue queue;
    US_TRY(queue_of(device, stream, &queue));
    const Step *step = command->step;
    if (step->kind == STEP_FILL)
        return fill(queue, command->places[0], step->fill_byte, step->bytes);
    if (step->kind == STEP_COPY)
        return copy(queue, command->places[0], command->places[1], step->bytes);
    return us_cl_launch(command, queue);
}

static unisort_status wait_for(Device *device, unisort_stream stream) {
    cl_command_queue queue;
    US_TRY(queue_of(device, stream, &queue));
    return us_cl_check(us_cl.Finish(queue), "clFinish");
}

const Backend us_backend_opencl = {
    .name = "opencl",
    .enumerate = us_cl_enumerate,
    .open = us_cl_open,
    .adopt = us_cl_adopt,
    .close = us_cl_close,
    .alloc = us_cl_alloc,
    .free = us_cl_free,
    .locate = us_cl_locate,
    .load = us_cl_load_kernel,
    .open_stream = open_stream,
    .close_stream = close_stream,
    .write = write_buffer,
    .read = read_buffer,
    .submit = submit,
    .wait = wait_for,
};
