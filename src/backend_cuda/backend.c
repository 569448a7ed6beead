/* The CUDA backend's memory and streams, and its table of functions. */
#include <inttypes.h>

#include "backend_cuda/cuda_device.h"
#include "core/error.h"

static CUdeviceptr address_of(unisort_buffer buffer) {
    return (uintptr_t)buffer.memory + buffer.offset;
}

static unisort_status leave_after(CUresult result, const char *call) {
    return us_cu_leave(us_cu_check(result, call));
}

static unisort_status alloc_pinned(Memory *memory) {
    US_TRY(us_cu_check(us_cu.MemHostAlloc(&memory->host, memory->bytes, 0), "cuMemHostAlloc"));
    memory->handle = memory->host;
    return UNISORT_OK;
}

static unisort_status alloc_on_device(const Device *device, Memory *memory) {
    CUdeviceptr address = 0;
    CUresult result = us_cu.MemAlloc(&address, memory->bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY,
                       "%s has no room for another %" PRIu64 " bytes; sort fewer items at a time",
                       device->info.id, memory->bytes);
    memory->handle = (void *)(uintptr_t)address;
    return us_cu_check(result, "cuMemAlloc");
}

static unisort_status alloc_memory(Device *device, Memory *memory) {
    if (memory->kind != MEMORY_DEVICE && memory->kind != MEMORY_PINNED)
        return US_FAIL(UNISORT_ERROR_UNSUPPORTED, "CUDA kernels cannot borrow host arrays");
    US_TRY(us_cu_enter(device));
    return us_cu_leave(memory->kind == MEMORY_PINNED ? alloc_pinned(memory)
                                                     : alloc_on_device(device, memory));
}

static void free_memory(Device *device, const Memory *memory) {
    if (us_cu_enter(device) != UNISORT_OK)
        return;
    if (memory->kind == MEMORY_PINNED)
        us_cu.MemFreeHost(memory->handle);
    else
        us_cu.MemFree((uintptr_t)memory->handle);
    us_cu_leave(UNISORT_OK);
}

/* The driver cannot tell where an array ends: frameworks carve many out of one allocation, or
 * map one from several. */
static unisort_status locate(Device *device, unisort_buffer buffer, Location *location) {
    (void)device;
    CUdeviceptr address = address_of(buffer);
    bool wraps = address < buffer.offset;
    *location = (Location){.address = address, .room = wraps ? 0 : UINT64_MAX - address};
    return UNISORT_OK;
}

static unisort_status load(Device *device, const KernelId *id, const Kernel *sibling,
                           Kernel **kernel) {
    US_TRY(us_cu_enter(device));
    return us_cu_leave(us_cu_load_kernel(device, id, sibling, kernel));
}

static unisort_status open_stream(Device *device, unisort_stream *stream) {
    CUstream created = NULL;
    US_TRY(us_cu_enter(device));
    US_TRY(leave_after(us_cu.StreamCreate(&created, CU_STREAM_NON_BLOCKING), "cuStreamCreate"));
    *stream = created;
    return UNISORT_OK;
}

static void close_stream(Device *device, unisort_stream stream) {
    if (us_cu_enter(device) != UNISORT_OK)
        return;
    us_cu.StreamSynchronize(stream);
    us_cu.StreamDestroy(stream);
    us_cu_leave(UNISORT_OK);
}

static unisort_status write_buffer(Device *device, unisort_buffer to, const void *from,
                                   uint64_t bytes, unisort_stream stream) {
    US_TRY(us_cu_enter(device));
    return leave_after(us_cu.MemcpyHtoDAsync(address_of(to), from, bytes, stream),
                       "cuMemcpyHtoDAsync");
}

static unisort_status read_buffer(Device *device, void *to, unisort_buffer from, uint64_t bytes,
                                  unisort_stream stream) {
    US_TRY(us_cu_enter(device));
    return leave_after(us_cu.MemcpyDtoHAsync(to, address_of(from), bytes, stream),
                       "cuMemcpyDtoHAsync");
}

static unisort_status submit(Device *device, const Command *command, unisort_stream stream) {
    const Step *step = command->step;
    CUdeviceptr to = address_of(command->places[0]);
    CUdeviceptr from = address_of(command->places[1]);
    US_TRY(us_cu_enter(device));
    if (step->kind == STEP_FILL)
        return leave_after(us_cu.MemsetD8Async(to, step->fill_byte, step->bytes, stream),
                           "cuMemsetD8Async");
    if (step->kind == STEP_COPY)
        return leave_after(us_cu.MemcpyDtoDAsync(to, from, step->bytes, stream),
                           "cuMemcpyDtoDAsync");
    return us_cu_leave(us_cu_launch(command, stream));
}

static unisort_status wait_for(Device *device, unisort_stream stream) {
    US_TRY(us_cu_enter(device));
    return leave_after(us_cu.StreamSynchronize(stream), "cuStreamSynchronize");
}

const Backend us_backend_cuda = {
    .name = "cuda",
    .enumerate = us_cu_enumerate,
    .open = us_cu_open,
    .adopt = us_cu_adopt,
    .close = us_cu_close,
    .alloc = alloc_memory,
    .free = free_memory,
    .locate = locate,
    .load = load,
    .open_stream = open_stream,
    .close_stream = close_stream,
    .write = write_buffer,
    .read = read_buffer,
    .submit = submit,
    .wait = wait_for,
};
