/* The direct backend's table of functions. Memory is plain memory, and work is done as it is
 * submitted. It serves only host calls, so it has no more than those need. */
#include <stdlib.h>
#include <string.h>

#include "backend_direct/crew.h"
#include "backend_direct/direct.h"
#include "backend_direct/programs.h"
#include "backend_opencl/pages.h"
#include "core/error.h"

typedef struct DirectKernel {
    Kernel base;
    DirectProgram *program;
} DirectKernel;

typedef struct DirectStream {
    DirectProgram *idle_program; /* whose launches need no helpers, until the next wait */
} DirectStream;

static unisort_status open_device(size_t index, Device **result) {
    const unisort_device_info *infos;
    size_t count;
    US_TRY(us_backend_opencl.enumerate(&infos, &count));
    *result = malloc(sizeof **result);
    if (!*result)
        return US_NO_HOST_MEMORY();
    **result = (Device){.info = infos[index], .caps = us_direct_capabilities(&infos[index])};
    return UNISORT_OK;
}

static void close_device(Device *device) {
    for (Kernel *kernel = device->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        free(kernel);
    }
    free(device);
}

static unisort_status alloc_memory(Device *device, Memory *memory) {
    (void)device;
    memory->handle = memory->kind == MEMORY_DEVICE ? us_alloc_pages(memory->bytes) : memory->host;
    return memory->handle ? UNISORT_OK : US_NO_HOST_MEMORY();
}

static void free_memory(Device *device, const Memory *memory) {
    (void)device;
    if (memory->kind == MEMORY_DEVICE)
        free(memory->handle);
}

static unisort_status load(Device *device, const KernelId *id, const Kernel *sibling,
                           Kernel **kernel) {
    (void)device;
    (void)sibling;
    DirectProgram *program = us_direct_program(id);
    if (!program)
        return US_FAIL(UNISORT_ERROR_UNSUPPORTED, "%s<%u,%u> is not compiled into the library",
                       id->program, id->key_bytes, id->value_bytes);
    DirectKernel *loaded = malloc(sizeof *loaded);
    if (!loaded)
        return US_NO_HOST_MEMORY();
    *loaded = (DirectKernel){.base.max_group_size = 1, .program = program};
    *kernel = &loaded->base;
    return UNISORT_OK;
}

static unisort_status open_stream(Device *device, unisort_stream *stream) {
    (void)device;
    *stream = calloc(1, sizeof(DirectStream));
    return *stream ? UNISORT_OK : US_NO_HOST_MEMORY();
}

static void close_stream(Device *device, unisort_stream stream) {
    (void)device;
    us_crew_dismiss();
    free(stream);
}

static char *address_of(unisort_buffer buffer) {
    return (char *)buffer.memory + buffer.offset;
}

static unisort_status write_buffer(Device *device, unisort_buffer to, const void *from,
                                   uint64_t bytes, unisort_stream stream) {
    (void)device;
    (void)stream;
    memcpy(address_of(to), from, bytes);
    return UNISORT_OK;
}

static unisort_status read_buffer(Device *device, void *to, unisort_buffer from, uint64_t bytes,
                                  unisort_stream stream) {
    (void)device;
    (void)stream;
    if (to != address_of(from))
        memcpy(to, address_of(from), bytes);
    return UNISORT_OK;
}

/* ---- Launches ---- */

typedef struct Launch {
    const Command *command;
    DirectProgram *program;
    DirectStream *stream;
    char *places[MAX_STEP_PLACES];
    _Atomic bool is_unknown;
} Launch;

/* What this thread is running, for the three functions that kernels call. */
static _Thread_local struct {
    Launch *launch;
    uint32_t group;
} running;

uint32_t us_direct_group_id(void) {
    return running.group;
}

uint32_t us_direct_group_count(void) {
    return running.launch->command->step->groups;
}

void us_direct_expect_no_work(void) {
    running.launch->stream->idle_program = running.launch->program;
}

static void run_group(void *task, uint32_t group) {
    Launch *launch = running.launch = task;
    running.group = group;
    const Command *command = launch->command;
    if (!launch->program(command->step->kernel.entry, command->params, launch->places))
        launch->is_unknown = true;
}

static unisort_status launch_kernel(const Device *device, const Command *command,
                                    DirectStream *stream) {
    const Step *step = command->step;
    Launch launch = {.command = command,
                     .program = ((const DirectKernel *)command->kernel)->program,
                     .stream = stream};
    for (uint32_t i = 0; i < step->place_count; i++)
        launch.places[i] = command->places[i].memory ? address_of(command->places[i]) : NULL;
    uint32_t threads = launch.program == stream->idle_program ? 1 : device->caps.compute_units;
    us_crew_run(threads, run_group, &launch, step->groups);
    if (launch.is_unknown)
        return US_FAIL(UNISORT_ERROR_UNSUPPORTED, "%s.%s is not compiled into the library",
                       step->kernel.program, step->kernel.entry);
    return UNISORT_OK;
}

static unisort_status submit(Device *device, const Command *command, unisort_stream stream) {
    const Step *step = command->step;
    if (step->kind == STEP_LAUNCH)
        return launch_kernel(device, command, stream);
    char *to = address_of(command->places[0]);
    if (step->kind == STEP_FILL)
        memset(to, step->fill_byte, step->bytes);
    else
        memcpy(to, address_of(command->places[1]), step->bytes);
    return UNISORT_OK;
}

static unisort_status wait_for(Device *device, unisort_stream stream) {
    (void)device;
    us_crew_dismiss();
    ((DirectStream *)stream)->idle_program = NULL;
    return UNISORT_OK;
}

const Backend us_backend_direct = {
    .name = "direct",
    .open = open_device,
    .close = close_device,
    .alloc = alloc_memory,
    .free = free_memory,
    .load = load,
    .open_stream = open_stream,
    .close_stream = close_stream,
    .write = write_buffer,
    .read = read_buffer,
    .submit = submit,
    .wait = wait_for,
};
