/* OpenCL buffers. */
#include <inttypes.h>
#include <stdlib.h>

#include "backend_opencl/opencl.h"
#include "backend_opencl/pages.h"
#include "core/error.h"

static uint64_t max_buffer_bytes(const ClDevice *device) {
    return us_cl_device_number(device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
}

/* Some drivers grant more than their stated cap, so the driver decides. */
static unisort_status create(const ClDevice *device, cl_mem_flags flags, void *host,
                             Memory *memory) {
    cl_int error;
    memory->handle = us_cl.CreateBuffer(device->context, flags, memory->bytes, host, &error);
    if (error == CL_INVALID_BUFFER_SIZE)
        return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY,
                       "a buffer of %" PRIu64 " bytes is needed, but %s allows at most %" PRIu64
                       " in one; sort fewer items at a time",
                       memory->bytes, device->base.info.id, max_buffer_bytes(device));
    return us_cl_check(error, "clCreateBuffer");
}

static void CL_CALLBACK free_pages(cl_mem buffer, void *pages) {
    (void)buffer;
    free(pages);
}

/* A CPU runtime's own buffers use small pages, whose faults and TLB misses nearly halve the speed
 * of a sort. */
static unisort_status create_on_huge_pages(const ClDevice *device, Memory *memory) {
    void *pages = us_alloc_pages(memory->bytes);
    if (!pages)
        return US_NO_HOST_MEMORY();

    unisort_status status = create(device, CL_MEM_USE_HOST_PTR, pages, memory);
    if (status == UNISORT_OK) {
        status =
            us_cl_check(us_cl.SetMemObjectDestructorCallback(memory->handle, free_pages, pages),
                        "clSetMemObjectDestructorCallback");
        if (status != UNISORT_OK)
            us_cl.ReleaseMemObject(memory->handle);
    }
    if (status != UNISORT_OK)
        free(pages);
    return status;
}

static unisort_status create_pinned(const ClDevice *device, Memory *memory) {
    US_TRY(create(device, CL_MEM_ALLOC_HOST_PTR, NULL, memory));
    cl_int error;
    memory->host =
        us_cl.EnqueueMapBuffer(device->queue, memory->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                               0, memory->bytes, 0, NULL, NULL, &error);
    if (error != CL_SUCCESS)
        us_cl.ReleaseMemObject(memory->handle);
    return us_cl_check(error, "clEnqueueMapBuffer");
}

unisort_status us_cl_alloc(Device *device, Memory *memory) {
    const ClDevice *cl = (ClDevice *)device;
    if (memory->kind == MEMORY_BORROWED)
        return create(cl, CL_MEM_USE_HOST_PTR, memory->host, memory);
    if (memory->kind == MEMORY_BORROWED_CONST)
        return create(cl, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, memory->host, memory);
    if (memory->kind == MEMORY_PINNED)
        return create_pinned(cl, memory);
    if (device->caps.is_cpu && memory->bytes >= HUGE_PAGE_BYTES &&
        memory->bytes <= max_buffer_bytes(cl))
        return create_on_huge_pages(cl, memory);
    return create(cl, CL_MEM_READ_WRITE, NULL, memory);
}

void us_cl_free(Device *device, const Memory *memory) {
    const ClDevice *cl = (ClDevice *)device;
    if (memory->kind == MEMORY_PINNED) {
        us_cl.EnqueueUnmapMemObject(cl->queue, memory->handle, memory->host, 0, NULL, NULL);
        us_cl.Finish(cl->queue);
    }
    us_cl.ReleaseMemObject(memory->handle);
}

static bool query(cl_mem buffer, cl_mem_info property, size_t bytes, void *value) {
    return us_cl.GetMemObjectInfo(buffer, property, bytes, value, NULL) == CL_SUCCESS;
}

unisort_status us_cl_locate(Device *device, unisort_buffer buffer, Location *location) {
    cl_context context;
    cl_mem parent;
    size_t origin;
    size_t bytes;
    void *host;
    if (!query(buffer.memory, CL_MEM_CONTEXT, sizeof(cl_context), &context) ||
        !query(buffer.memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent) ||
        !query(buffer.memory, CL_MEM_OFFSET, sizeof origin, &origin) ||
        !query(buffer.memory, CL_MEM_SIZE, sizeof bytes, &bytes) ||
        !query(buffer.memory, CL_MEM_HOST_PTR, sizeof host, &host) ||
        context != ((ClDevice *)device)->context)
        return US_INVALID("the buffer is not a cl_mem of this context");

    uint64_t room = buffer.offset < bytes ? bytes - buffer.offset : 0;
    if (host && device->caps.is_cpu) /* kernels will see this very address */
        *location = (Location){NULL, (uintptr_t)host + buffer.offset, room};
    else
        *location = (Location){parent ? parent : buffer.memory, origin + buffer.offset, room};
    return UNISORT_OK;
}
