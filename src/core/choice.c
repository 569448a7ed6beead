#include "core/choice.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>

#include "backend_direct/direct.h"
#include "core/error.h"
#include "core/fork_guard.h"
#include "core/operands.h"

/* The figures were fitted on an H100 on PCIe 5 beside 16 virtual cores of a Xeon. */

/* The driver, a context and the first kernels. Beside a GPU the CPU starts little sooner: the
 * OpenCL loader wakes every vendor's driver, and kernels that are not yet cached take seconds. */
static const uint64_t START_NS[DEVICE_KINDS] = {
    [UNISORT_DEVICE_GPU] = 300000000, [UNISORT_DEVICE_CPU] = 295000000};

enum {
    GPU_CALL_NS = 33000,
    CPU_CALL_NS = 20000,
    WAKE_NS_A_THREAD = 8000, /* a direct call wakes those that have work, and PoCL all */
    ITEMS_A_THREAD = 40000,
    DIRECT_BYTES = 8 << 20 /* beyond these, a transfer gets threads of its own */
};

static const double DIRECT_NS_A_BYTE = 0.085;
static const double STAGED_NS_A_BYTE = 0.03;
static const double MEMORY_NS_A_BYTE = 0.02;

static double transfer_ns(uint64_t bytes) {
    uint64_t direct = us_min(bytes, DIRECT_BYTES);
    return (double)direct * DIRECT_NS_A_BYTE + (double)(bytes - direct) * STAGED_NS_A_BYTE;
}

/* On one thread. Sorting networks cost the square of the logarithm, and partitions keep to it. */
static double cpu_ns_an_item(const Job *job) {
    double length = 1 + (double)job->count / (double)us_max(us_range_count(job), 1);
    /* Where segments are uneven, most items lie in the long ones. */
    double bits = job->segment_count ? log2(length * (1 + (double)job->count)) / 2 : log2(length);
    double width = 0.75 + (job->key_bytes + job->value_bytes) / 16.0;
    double sort_ns = (0.25 + 0.008 * bits * bits) * width;
    double pass_ns = 0.07 * job->key_bytes;
    if (job->task == TASK_TOP_K) /* only a few times k items get past the filter */
        return pass_ns + sort_ns * fmin(1, 4 * (double)job->k / length);
    bool is_counted = job->key_bytes <= 2 && job->payload == PAYLOAD_NONE;
    return job->task == TASK_RUN_LENGTHS || is_counted ? fmin(sort_ns, 1) : sort_ns;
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
    /* Threads share cores, caches and memory, so the speed grows as the root of their number. */
    uint64_t threads = us_max(us_min(job->count / ITEMS_A_THREAD, cpu_threads), 1);
    double work_ns = (double)job->count * cpu_ns_an_item(job) / sqrt((double)threads);
    uint64_t call_ns = is_direct ? (threads - 1) * WAKE_NS_A_THREAD
                                 : CPU_CALL_NS + (uint64_t)cpu_threads * WAKE_NS_A_THREAD;
    return (Estimate){{
        [UNISORT_DEVICE_GPU] = GPU_CALL_NS + (uint64_t)bus_ns,
        [UNISORT_DEVICE_CPU] = call_ns + (uint64_t)fmax(work_ns, memory_ns),
    }};
}

static uint64_t charged_ns(const History *history, Estimate estimate, unisort_device_kind kind) {
    uint64_t earned = us_min(history->missed_ns[kind], START_NS[kind]);
    return estimate.ns[kind] + (history->is_running[kind] ? 0 : START_NS[kind] - earned);
}

unisort_device_kind us_faster_kind(const History *history, Estimate estimate) {
    bool is_cpu_faster = charged_ns(history, estimate, UNISORT_DEVICE_CPU) <
                         charged_ns(history, estimate, UNISORT_DEVICE_GPU);
    return is_cpu_faster ? UNISORT_DEVICE_CPU : UNISORT_DEVICE_GPU;
}

void us_record_call(History *history, Estimate estimate, unisort_device_kind kind) {
    unisort_device_kind other =
        kind == UNISORT_DEVICE_CPU ? UNISORT_DEVICE_GPU : UNISORT_DEVICE_CPU;
    history->is_running[kind] = true;
    if (estimate.ns[other] < estimate.ns[kind])
        history->missed_ns[other] += estimate.ns[kind] - estimate.ns[other];
}

/* ---- This process ---- */

/* Stands in for the CPU until OpenCL runs, since asking it would start it. */
static unisort_device_info likely_cpu = {.kind = UNISORT_DEVICE_CPU};

static void count_cores(void) {
    cpu_set_t cores;
    bool fits_set = sched_getaffinity(0, sizeof cores, &cores) == 0;
    likely_cpu.compute_units = fits_set ? (uint32_t)CPU_COUNT(&cores) : CPU_SETSIZE;
}

static Estimate estimate_on(const FoundDevice *cpu, const Job *job) {
    bool is_direct = us_backend_for_host_call(cpu, job) != cpu->backend;
    return us_estimate(job, cpu->info->compute_units, is_direct);
}

unisort_status us_choose_device(const char *name, const Job *job, bool is_run, FoundDevice *found) {
    static History history;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!us_device_is_auto(name))
        return us_device_lookup(name, found);

    US_TRY(us_claim_drivers());
    pthread_once(&once, count_cores);
    for (unisort_device_kind kind = 0; kind < (unisort_device_kind)DEVICE_KINDS; kind++)
        history.is_running[kind] = us_device_was_found(kind);
    *found = (FoundDevice){.info = &likely_cpu};
    bool has_cpu = history.is_running[UNISORT_DEVICE_CPU] && us_device_try("cpu", found);

    Estimate estimate = estimate_on(found, job);
    bool takes_cpu = us_faster_kind(&history, estimate) == UNISORT_DEVICE_CPU &&
                     (has_cpu || us_device_try("cpu", found));
    if (!takes_cpu)
        US_TRY(us_device_lookup(name, found));
    if (is_run)
        us_record_call(&history, estimate, found->info->kind);
    return UNISORT_OK;
}
