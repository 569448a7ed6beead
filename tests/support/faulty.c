#include "support/faulty.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/error.h"

enum { MAX_STREAMS = 64 };

/* The library may call from several threads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct State {
    const Backend *real;
    unsigned failing_call;
    bool stays_broken;
    bool armed;
    uint64_t free_bytes;
    uint64_t buffer_bytes;
    Ledger ledger;
    unisort_stream busy[MAX_STREAMS];
} state;

/* ---- The ledger ---- */

static bool call_fails(unisort_status status) {
    pthread_mutex_lock(&lock);
    const bool fails = state.armed && (++state.ledger.calls == state.failing_call ||
                                       (state.stays_broken && state.ledger.injected));
    if (fails && !state.ledger.injected)
        state.ledger.injected = status;
    pthread_mutex_unlock(&lock);
    return fails;
}

static unisort_status next_call(unisort_status failure) {
    return call_fails(failure) ? US_FAIL(failure, "an injected fault") : UNISORT_OK;
}

static unisort_status tally(int *count, int change, unisort_status status) {
    pthread_mutex_lock(&lock);
    *count += status == UNISORT_OK ? change : 0;
    pthread_mutex_unlock(&lock);
    return status;
}

static unisort_status set_busy(unisort_stream stream, bool busy, unisort_status status) {
    pthread_mutex_lock(&lock);
    int *count = &state.ledger.busy_streams;
    for (int i = 0; i < *count; i++)
        if (state.busy[i] == stream)
            state.busy[i] = state.busy[--*count];
    if (busy && *count < MAX_STREAMS)
        state.busy[(*count)++] = stream;
    pthread_mutex_unlock(&lock);
    return status;
}

static uint64_t device_bytes(const Memory *memory) {
    return memory->kind == MEMORY_DEVICE ? memory->bytes : 0;
}

static bool take_bytes(const Memory *memory) {
    pthread_mutex_lock(&lock);
    Ledger *ledger = &state.ledger;
    const bool fits =
        memory->kind == MEMORY_PINNED || (memory->bytes <= state.buffer_bytes &&
                                          ledger->bytes + device_bytes(memory) <= state.free_bytes);
    ledger->bytes += fits ? device_bytes(memory) : 0;
    if (ledger->bytes > ledger->peak_bytes)
        ledger->peak_bytes = ledger->bytes;
    pthread_mutex_unlock(&lock);
    return fits;
}

static void give_back_bytes(const Memory *memory) {
    pthread_mutex_lock(&lock);
    state.ledger.bytes -= device_bytes(memory);
    pthread_mutex_unlock(&lock);
}

/* ---- The backend ---- */

static unisort_status faulty_open(size_t index, Device **device) {
    US_TRY(next_call(UNISORT_ERROR_DEVICE));
    return tally(&state.ledger.devices, 1, state.real->open(index, device));
}

static void faulty_close(Device *device) {
    state.real->close(device);
    tally(&state.ledger.devices, -1, UNISORT_OK);
}

static unisort_status faulty_alloc(Device *device, Memory *memory) {
    US_TRY(next_call(UNISORT_ERROR_OUT_OF_MEMORY));
    if (!take_bytes(memory))
        return US_FAIL(UNISORT_ERROR_OUT_OF_MEMORY, "the shrunken device is full");
    return tally(&state.ledger.memories, 1, state.real->alloc(device, memory));
}

static void faulty_free(Device *device, const Memory *memory) {
    state.real->free(device, memory);
    give_back_bytes(memory);
    tally(&state.ledger.memories, -1, UNISORT_OK);
}

static unisort_status faulty_locate(Device *device, unisort_buffer buffer, Location *location) {
    US_TRY(next_call(UNISORT_ERROR_DEVICE));
    return state.real->locate(device, buffer, location);
}

static unisort_status faulty_load(Device *device, const KernelId *id, const Kernel *sibling,
                                  Kernel **kernel) {
    US_TRY(next_call(UNISORT_ERROR_DEVICE));
    return state.real->load(device, id, sibling, kernel);
}

static unisort_status faulty_open_stream(Device *device, unisort_stream *stream) {
    US_TRY(next_call(UNISORT_ERROR_DEVICE));
    return tally(&state.ledger.streams, 1, state.real->open_stream(device, stream));
}

static void faulty_close_stream(Device *device, unisort_stream stream) {
    state.real->close_stream(device, stream);
    tally(&state.ledger.streams, -1, set_busy(stream, false, UNISORT_OK));
}

static unisort_status faulty_write(Device *device, unisort_buffer to, const void *from,
                                   uint64_t bytes, unisort_stream stream) {
    US_TRY(next_call(UNISORT_ERROR_DEVICE));
    return set_busy(stream, true, state.real->write(device, to, from, bytes, stream));
}

static unisort_status faulty_read(Device *device, void *to, unisort_buffer from, uint64_t bytes,
                                  unisort_stream stream) {
    US_TRY(next_call(UNISORT_ERROR_DEVICE));
    return set_busy(stream, true, state.real->read(device, to, from, bytes, stream));
}

static unisort_status faulty_submit(Device *device, const Command *command, unisort_stream stream) {
    US_TRY(next_call(UNISORT_ERROR_DEVICE));
    return set_busy(stream, true, state.real->submit(device, command, stream));
}

/* A driver that reports a failure from a wait has stopped the work. */
static unisort_status faulty_wait(Device *device, unisort_stream stream) {
    US_TRY(set_busy(stream, false, state.real->wait(device, stream)));
    return next_call(UNISORT_ERROR_DEVICE);
}

const Backend *faulty_backend(const Backend *real, unsigned failing_call, bool stays_broken) {
    static Backend backend;
    state =
        (struct State){.real = real, .failing_call = failing_call, .stays_broken = stays_broken};
    faulty_shrink(UINT64_MAX, UINT64_MAX);
    backend = *real;
    backend.open = faulty_open;
    backend.close = faulty_close;
    backend.alloc = faulty_alloc;
    backend.free = faulty_free;
    backend.locate = faulty_locate;
    backend.load = faulty_load;
    backend.open_stream = faulty_open_stream;
    backend.close_stream = faulty_close_stream;
    backend.write = faulty_write;
    backend.read = faulty_read;
    backend.submit = faulty_submit;
    backend.wait = faulty_wait;
    return &backend;
}

void faulty_restart(unsigned failing_call) {
    state.failing_call = failing_call;
    state.ledger.calls = 0;
    state.ledger.injected = UNISORT_OK;
}

void faulty_shrink(uint64_t free_bytes, uint64_t buffer_bytes) {
    state.free_bytes = free_bytes;
    state.buffer_bytes = buffer_bytes;
}

void faulty_forget_peak(void) {
    state.ledger.peak_bytes = state.ledger.bytes;
}

void faulty_arm(bool armed) {
    state.armed = armed;
}

Ledger faulty_ledger(void) {
    return state.ledger;
}

/* ---- The host's allocator, under the names that the linker dictates ---- */

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t bytes);

void *__wrap_malloc(size_t bytes) {
    return call_fails(UNISORT_ERROR_OUT_OF_MEMORY) ? NULL : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t size) {
    return call_fails(UNISORT_ERROR_OUT_OF_MEMORY) ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t bytes) {
    return call_fails(UNISORT_ERROR_OUT_OF_MEMORY) ? NULL : __real_realloc(memory, bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */
