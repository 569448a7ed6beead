#include "core/choice.h"

#include <math.h>
#include <pthread.h>

#include "backend_direct/direct.h"
#include "core/beyond/chunks.h"
#include "core/error.h"
#include "core/operands.h"
#include "core/threads.h"

/* The figures were fitted on an H100 on PCIe 5 beside 16 virtual cores of a Xeon. */

enum {
    GPU_START_NS = 130000000,
    DIRECT_START_NS = 40000000,
    /* The programs are loaded too, and the first time they take seconds to compile. */
    LAUNCHED_START_NS = 125000000,

    GPU_CALL_NS = 33000,
    LAUNCHED_CALL_NS = 20000,
    WAKE_NS_A_THREAD = 8000, /* a direct call wakes those that have work, and a launch all */
    ITEMS_A_THREAD = 40000,
    FEWEST_LANES = 2,        /* among which a call in chunks shares the memory */
    UNSTAGED_BYTES = 8 << 20 /* beyond these, a transfer gets threads of its own */
};

static const double UNSTAGED_NS_A_BYTE = 0.085;
static const double STAGED_NS_A_BYTE = 0.03;
static const double MEMORY_NS_A_BYTE = 0.015;
static const double SCALING_POWER = 0.72; /* threads share cores, caches and memory */

static double transfer_ns(uint64_t bytes) {
    uint64_t first = us_min(bytes, UNSTAGED_BYTES);
    return (double)first * UNSTAGED_NS_A_BYTE + (double)(bytes - first) * STAGED_NS_A_BYTE;
}

/* On one thread. Sorting networks cost the square of the logarithm, and partitions keep to it. */
static double cpu_ns_an_item(const Job *job) {
    double length = 1 + (double)job->count / (double)us_max(us_range_count(job), 1);
    /* Where segments are uneven, most items lie in the long ones. */
    double bits = job->segment_count ? log2(length * (1 + (double)job->count)) / 2 : log2(length);
    double width = 0.75 + (job->key_bytes + job->value_bytes) / 16.0;
    double sort_ns = (0.45 + 0.014 * bits * bits) * width;
    double pass_ns = 0.125 * job->key_bytes;
    if (job->task == TASK_TOP_K) /* only a few times k items get past the filter */
        return pass_ns + sort_ns * fmin(1, 4 * (double)job->k / length);
    bool is_counted = job->key_bytes <= 2 && job->payload == PAYLOAD_NONE;
    return job->task == TASK_RUN_LENGTHS || is_counted ? fmin(sort_ns, 1.5) : sort_ns;
}

/* A GPU sorts in a fraction of the time that the arrays take to reach it. */
Estimate us_estimate(const Job *job, uint32_t cpu_threads, bool is_direct) {
    Operands operands = us_operands(job, 0);
    double bus_ns = 0;
    double memory_ns = 0;
    for (Slot slot = SLOT_KEYS_IN; slot < SLOT_COUNT; slot++) {
        bus_ns += transfer_ns(operands.at[slot].bytes);
        memory_ns += (double)operands.at[slot].bytes * MEMORY_NS_A_BYTE;
    }
    uint64_t threads = us_max(us_min(job->count / ITEMS_A_THREAD, cpu_threads), 1);
    double work_ns = (double)job->count * cpu_ns_an_item(job) / pow((double)threads, SCALING_POWER);
    uint64_t delay_ns = is_direct ? (threads - 1) * WAKE_NS_A_THREAD
                                  : LAUNCHED_CALL_NS + (uint64_t)cpu_threads * WAKE_NS_A_THREAD;
    return (Estimate){
        .call_ns[UNISORT_DEVICE_GPU] = GPU_CALL_NS + (uint64_t)bus_ns,
        .call_ns[UNISORT_DEVICE_CPU] = delay_ns + (uint64_t)fmax(work_ns, memory_ns),
        .start_ns[UNISORT_DEVICE_GPU] = GPU_START_NS,
        .start_ns[UNISORT_DEVICE_CPU] = is_direct ? DIRECT_START_NS : LAUNCHED_START_NS,
    };
}

Estimate us_estimate_within(Estimate whole, const Job *job, unisort_device_kind kind,
                            uint64_t room) {
    /* A sort takes a spare copy of its items. A CPU works on the arrays where they lie, and deals
     * one range for each thread at most. */
    uint64_t item_bytes = job->key_bytes + (job->task == TASK_TOP_K ? 0 : job->value_bytes);
    uint64_t length = job->count / us_max(us_range_count(job), 1);
    bool is_cpu = kind == UNISORT_DEVICE_CPU;
    uint64_t spare = job->task == TASK_TOP_K ? 0 : is_cpu ? length : job->count;
    if (((is_cpu ? 0 : job->count) + spare) * item_bytes <= room)
        return whole;

    uint64_t chunk_items = us_max(room / (2 * FEWEST_LANES * item_bytes), MIN_CHUNK_ITEMS);
    uint64_t passes = job->task == TASK_TOP_K ? 1 : 1 + us_merges_for(length, chunk_items);
    uint64_t chunk_ns = is_cpu ? LAUNCHED_CALL_NS : GPU_CALL_NS;
    whole.call_ns[kind] = passes * (whole.call_ns[kind] + job->count / chunk_items * chunk_ns);
    return whole;
}

static uint64_t charged_ns(const History *history, Estimate estimate, unisort_device_kind kind) {
    uint64_t earned = us_min(history->missed_ns[kind], estimate.start_ns[kind]);
    return estimate.call_ns[kind] + estimate.start_ns[kind] - earned;
}

unisort_device_kind us_faster_kind(const History *history, Estimate estimate) {
    bool is_cpu_faster = charged_ns(history, estimate, UNISORT_DEVICE_CPU) <
                         charged_ns(history, estimate, UNISORT_DEVICE_GPU);
    return is_cpu_faster ? UNISORT_DEVICE_CPU : UNISORT_DEVICE_GPU;
}

void us_record_call(History *history, Estimate estimate, unisort_device_kind kind) {
    unisort_device_kind other =
        kind == UNISORT_DEVICE_CPU ? UNISORT_DEVICE_GPU : UNISORT_DEVICE_CPU;
    if (estimate.call_ns[other] < estimate.call_ns[kind])
        history->missed_ns[other] += estimate.call_ns[kind] - estimate.call_ns[other];
}

/* ---- This process ---- */

static History past_calls;
static atomic_bool cpu_has_launched;
static atomic_bool has_no_gpu;

/* Stands in for the CPU until OpenCL runs, since asking it would start it. */
static unisort_device_info likely_cpu = {.kind = UNISORT_DEVICE_CPU};

static void count_cores(void) {
    likely_cpu.compute_units = us_core_count();
}

static bool is_direct_on(const FoundDevice *device, const Job *job) {
    (void)job; /* in a build without direct calls */
    return us_backend_for_host_call(device, job) != device->backend;
}

static Estimate estimate_now(const Job *job) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_cores);
    FoundDevice cpu = {.info = &likely_cpu};
    bool is_listed = us_device_was_found(UNISORT_DEVICE_CPU) && us_device_try("cpu", &cpu);
    bool is_direct = is_direct_on(&cpu, job);

    Estimate estimate = us_estimate(job, cpu.info->compute_units, is_direct);
    if (us_device_was_found(UNISORT_DEVICE_GPU))
        estimate.start_ns[UNISORT_DEVICE_GPU] = 0;
    if (is_direct ? is_listed : cpu_has_launched)
        estimate.start_ns[UNISORT_DEVICE_CPU] = 0;
    return estimate;
}

static bool takes_cpu(Estimate estimate, FoundDevice *found) {
    return us_faster_kind(&past_calls, estimate) == UNISORT_DEVICE_CPU &&
           us_device_try("cpu", found);
}

static unisort_status choose(const Job *job, uint64_t limit, bool is_run, FoundDevice *found) {
    if (has_no_gpu)
        return us_device_lookup("cpu", found);
    Estimate with_cpu = us_estimate_within(estimate_now(job), job, UNISORT_DEVICE_CPU, limit);
    Estimate estimate = us_estimate_within(with_cpu, job, UNISORT_DEVICE_GPU, limit);
    if (!takes_cpu(estimate, found)) {
        US_TRY(us_device_lookup("auto", found));
        has_no_gpu = found->info->kind == UNISORT_DEVICE_CPU;
        /* Only now is the GPU's size known. */
        uint64_t room = us_min(limit, found->info->memory_bytes);
        estimate = us_estimate_within(with_cpu, job, UNISORT_DEVICE_GPU, room);
        (void)takes_cpu(estimate, found);
    }
    if (is_run)
        us_record_call(&past_calls, estimate, found->info->kind);
    return UNISORT_OK;
}

unisort_status us_choose_device(const char *name, const Job *job, uint64_t memory_limit,
                                bool is_run, FoundDevice *found) {
    US_TRY(us_device_is_auto(name) ? choose(job, memory_limit, is_run, found)
                                   : us_device_lookup(name, found));
    if (is_run && found->info->kind == UNISORT_DEVICE_CPU && !is_direct_on(found, job))
        cpu_has_launched = true;
    return UNISORT_OK;
}
